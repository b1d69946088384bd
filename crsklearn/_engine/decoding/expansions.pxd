cimport cython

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


# The expansions that extend one path by the columns of one row.
cdef struct Siblings:
    double top_rank  # of its best expansion that is left, or minus infinity
    int top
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
    cdef vector[double] ranks  # minus infinity if it is not valid, or has come out
    cdef vector[float] costs
    cdef int size

    cdef void clear(self) noexcept nogil
    cdef int add_waiting(self, int path, double rank) except -1 nogil
    # List the valid candidates that cost at most `max_cost`, ranked by `base` plus their score
    # plus `margin` times their cost. `costs` may be NULL, for all 0.
    cdef int add(
        self, int parent, Candidates candidates, const float* costs, float max_cost, double base,
        double margin,
    ) except -1 nogil
    # Take out the best one, if its rank is above `floor`. Return whether it is.
    cdef bint pop(self, Expansion* expansion, double floor) noexcept nogil

    cdef int _open(self, int parent, int row, int group, int size) except -1 nogil
    cdef void _find_top(self, Siblings* siblings) noexcept nogil
