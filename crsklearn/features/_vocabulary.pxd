cimport cython
from libc.stdint cimport int32_t, uint32_t

from crsklearn.features._buffer cimport Buffer
from crsklearn.features._names cimport Names


cdef enum:
    ABSENT = -1
    # Names looked up together: enough to overlap their cache misses, few enough to stay in L1.
    BATCH = 128


@cython.final
cdef class Vocabulary:
    cdef Names names
    cdef Py_ssize_t size  # fewer than `names` has, if a fork has added to those
    # A power of two of uint32 slots, at most half in use. A free one is 0. Any other has an id
    # plus one in the bits of `mask`, and the rest from the hash of that name.
    cdef Buffer table
    cdef uint32_t mask
    cdef object matches
    cdef object __weakref__

    cdef int resolve(self, Names names, int32_t* ids, bint grow) except -1
    cdef int resolve_batch(
        self, Names names, Py_ssize_t first, int count, int32_t* ids, bint grow
    ) except -1
    cdef int reserve(self, Py_ssize_t extra) except -1
    cdef int part_from_forks(self) except -1
    cdef int index_names(self, Names names, size_t n_slots) except -1
    cdef int check_table(self) except -1
