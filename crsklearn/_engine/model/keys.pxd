cimport cython
from libc.stdint cimport int32_t, uint32_t

from crsklearn._native.hash_table cimport HashTable
from crsklearn._native.vector cimport vector


# A feature made on the fly. The task that makes it gives the four numbers their meaning.
cdef struct Key:
    uint32_t kind
    uint32_t a
    uint32_t b
    uint32_t c


# Keys of the form (kind, 0, b, 0) whose numbers go up with `b`, and so need no lookup.
cdef struct KeyRange:
    uint32_t first_b
    uint32_t first_number
    uint32_t size


# Numbers keys from 0, in the order of their insertion.
@cython.final
cdef class KeyTable:
    cdef const Key* keys
    cdef size_t size
    cdef HashTable table
    # `keys` points into the first of these, or until the first insertion into the second.
    cdef vector[Key] _keys
    cdef object _stored
    cdef vector[KeyRange] _ranges  # by kind

    # Write the number of each key, or -1 if it is absent.
    cdef void find_all(self, const Key* keys, size_t size, int32_t* found) noexcept nogil
    cdef int insert(self, const Key* key) except -1 nogil
    cdef int _find_ranges(self) except -1
    cdef int _reserve(self, size_t size) except -1 nogil
    cdef inline size_t _probe(self, const Key* key, uint32_t hash) noexcept nogil
