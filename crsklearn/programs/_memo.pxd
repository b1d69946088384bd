cimport cython
from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from crsklearn.features._named cimport NamedReader, TokenRow


cdef struct Entry:
    uint64_t fingerprint  # 0 in a free entry
    int32_t id


@cython.final
cdef class NameMemo:
    cdef NamedReader reader
    cdef vector[Entry] entries  # open addressing: a power of two of them, at most half in use
    cdef size_t n_used
    cdef vector[uint64_t] fingerprints
    cdef vector[int32_t] ids

    # As `NamedReader.read_alone`.
    cdef int read(self, features, TokenRow* row) except -1

    cdef bint take_fingerprints(self, list names) except -1
    cdef int learn(self, list names) except -1
    cdef Entry* find(self, uint64_t fingerprint) noexcept
