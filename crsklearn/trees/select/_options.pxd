cimport cython
from libc.stdint cimport int32_t

from crsklearn._native.vector cimport vector


# A row of `EncodedPage.options`.
cdef struct Option:
    int32_t candidate
    int32_t rule
    int32_t n_pieces
    int32_t value  # the same for equal results
    int32_t length  # of its first piece
    int32_t n_votes  # how many of the field's options have its value


# The options of a decision that have one value.
cdef struct Pool:
    int value
    int best
    double score  # of the best one
    double odds  # of all, as a multiple of its own


@cython.final
cdef class Pools:
    cdef vector[Pool] pools
    cdef vector[size_t] _places  # by value. One that is stale leads to another value's pool.

    cdef inline void clear(self) noexcept nogil:
        self.pools.clear()

    cdef int add(self, int value, int option, double score) except -1 nogil
