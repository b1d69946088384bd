cimport cython
from libc.float cimport DBL_MAX
from libc.stdint cimport uint64_t
from libcpp.utility cimport pair

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._native.vector cimport vector

cdef enum:
    WAITS = -1  # in place of a row: the path goes on as it is


# A way in which a path of the beam might go on.
cdef struct Expansion:
    double rank
    int parent
    int row
    Action action
    float cost


cdef struct Column:
    double rank
    float cost
    int column


# The expansions that extend one path by the columns of one row.
cdef struct Siblings:
    int top  # the best of its `columns` that are left
    int first
    int end
    int parent
    int row
    int group


# The expansions of one step, which come out best first, and in the order listed where they tie.
# Few of them ever do, so they are not sorted: each set of siblings only knows its best.
@cython.final
cdef class Expansions:
    cdef vector[Siblings] groups
    cdef vector[pair[double, int]] queue  # a heap: the rank of a group's best, and minus its index
    cdef vector[Column] columns  # one that has come out ranks minus infinity
    cdef int size  # how many of them are in use
    cdef double max_lag  # one that ranks this far behind the best never comes out
    cdef double floor  # that rank

    cdef void clear(self) noexcept nogil
    cdef int add_waiting(self, int path, double rank) except -1 nogil
    # List the valid candidates that cost at most `max_cost`, ranked by `base` plus their score
    # plus `margin` times their cost. `costs` may be NULL, for all 0.
    cdef int add(
        self, int parent, Candidates candidates, const float* costs, float max_cost, double base,
        double margin,
    ) except -1 nogil
    # Take out the best one. Return whether there is any.
    cdef int pop(self, Expansion* expansion) except -1 nogil

    cdef Column* _reserve(self, int size) except NULL nogil
    cdef int _add_group(self, int parent, int row, int group, int size, double top) except -1 nogil
    cdef int _queue_best(self, int group) except -1 nogil


cdef struct Slot:
    uint64_t key
    int place


# Where the path with each key stands in a beam: a hash table that is emptied at every step.
@cython.final
cdef class Places:
    cdef vector[Slot] slots  # a power of two, under half full; the key 0 marks a free one

    cdef int clear(self, size_t n_keys) except -1 nogil
    # Return the place of a key, or else return `place`, and note it unless it is negative.
    cdef int setdefault(self, uint64_t key, int place) noexcept nogil


# Rank a score that has overflowed last, but keep it: it may be the only way on.
cdef inline double listable(double rank) noexcept nogil:
    return rank if rank > -DBL_MAX else -DBL_MAX
