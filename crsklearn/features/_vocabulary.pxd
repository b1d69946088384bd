cimport cython
from libc.stdint cimport int32_t

from crsklearn._native.hash_table cimport HashTable
from crsklearn.features._buffers cimport Names

cdef enum:
    # Names looked up together: enough to overlap their cache misses, few enough to stay in L1.
    BATCH = 128


@cython.final
cdef class Vocabulary:
    cdef Names names
    cdef Py_ssize_t size  # fewer than `names` has, if a fork has added to those
    cdef HashTable table
    cdef dict stored  # its state, where that exists anyway
    cdef tuple summed  # its size and its checksum then
    cdef object matches  # what `ids_in` remembers
    cdef object __weakref__

    cdef int resolve(self, Names names, int32_t* ids, bint grow) except -1
    cdef int resolve_batch(
        self, Names names, Py_ssize_t first, int count, int32_t* ids, bint grow
    ) except -1
    cdef int reserve(self, Py_ssize_t extra) except -1
    cdef int unshare(self) except -1
    cdef int index_names(self, Names names, size_t capacity) except -1
    cdef tuple match(self, Vocabulary other)
    cdef int check_table(self) except -1
