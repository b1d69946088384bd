cimport cython
from libc.stdint cimport int32_t

from crsklearn._native.vector cimport vector

cdef enum:
    NO_WORD = 0  # the code of "", which stands beyond the ends of a sequence


# A row of `Candidates.places`.
cdef struct Place:
    int32_t sequence
    int32_t start
    int32_t end
    int32_t layer


@cython.final
cdef class Words:
    cdef dict distinct  # the code of each word, counting up
    cdef vector[int] codes  # of all tokens
    cdef vector[size_t] offsets  # by sequence, where those start

    cdef inline const int* of(self, int sequence) noexcept nogil:
        return self.codes.data() + self.offsets[sequence]

    cdef inline int length(self, int sequence) noexcept nogil:
        return self.offsets[sequence + 1] - self.offsets[sequence]
