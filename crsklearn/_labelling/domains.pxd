cimport cython
from libc.stdint cimport int32_t, uint64_t, uint8_t

from crsklearn._native.vector cimport vector


# The labels that may stand on one side of each label, and lastly of the edge of the sequence.
@cython.final
cdef class Neighbours:
    cdef int n_words
    cdef const int32_t[::1] groups  # by label
    cdef vector[uint64_t] of_groups  # a set for each group
    cdef vector[size_t] firsts  # by label: where its further neighbours start in `others`
    cdef vector[int] others
    cdef vector[uint64_t] of_labels  # the whole set of each label, if that is one word

    cdef void add_to(self, uint64_t* labels, int label, bint with_group) noexcept nogil


# The labels that each position can still take in some sequence of allowed transitions.
# A set of labels is `n_words` words of bits.
@cython.final
cdef class Domains:
    cdef int n_labels
    cdef int n_words
    cdef Neighbours successors, predecessors
    cdef vector[uint64_t] _support
    cdef bint is_loose  # whether the edges narrow only the domains next to them
    cdef vector[uint64_t] sets  # by position
    cdef int length
    cdef int first_narrowed  # the stretch of positions that the last `fix` changed
    cdef int last_narrowed
    cdef int dead_end  # the first position that the last `reset` could not reach

    # Start a sequence, and return whether it has any allowed labelling. `permitted` flags the
    # labels that each position may take, or is NULL.
    cdef int reset(
        self, int length, bint opens, bint closes, const uint8_t* permitted
    ) except -1 nogil
    # Give a position one of its labels, and narrow the others to match.
    cdef void fix(self, int position, int label) noexcept nogil
    # Flag the labels of a position that may follow `previous`, or all of them if it is negative.
    cdef void flag(self, int position, int previous, uint8_t* valid) noexcept nogil
    cdef void _restrict(self, int position, Neighbours side, int label) noexcept nogil
    cdef void _sweep(self, int position, int direction) noexcept nogil
    cdef bint _narrow(self, int position, int direction) noexcept nogil
