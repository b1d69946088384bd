cimport cython
from libc.stdint cimport int32_t, uint32_t

from crsklearn._vector cimport vector


# A feature made on the fly. The task that makes it gives the four numbers their meaning.
cdef struct Key:
    uint32_t kind
    uint32_t a
    uint32_t b
    uint32_t c


# Keys of the form (kind, 0, b, 0) whose numbers go up with `b`, and so need no lookup.
cdef struct Stretch:
    uint32_t first_b
    uint32_t first_number
    uint32_t size


# Numbers keys from 0, in the order of their insertion.
@cython.final
cdef class KeyTable:
    cdef const Key* keys
    cdef size_t size
    cdef const int32_t* slots  # open addressing: an index into `keys`, or -1; at most half full
    cdef size_t mask  # the number of slots, less one
    # The memory behind both is the table's own, or until the first insertion a stored state's.
    cdef vector[Key] _keys
    cdef vector[int32_t] _slots
    cdef dict _state
    cdef vector[Stretch] _stretches  # by kind

    # Write the number of each key, or -1 if it is absent.
    cdef void find_all(self, const Key* keys, size_t size, int32_t* found) noexcept nogil
    cdef int insert(self, const Key* key) except -1 nogil
    cdef int _find_stretches(self) except -1
    cdef int _reserve(self, size_t size) except -1 nogil
    cdef size_t _probe(self, const Key* key, size_t slot) noexcept nogil
