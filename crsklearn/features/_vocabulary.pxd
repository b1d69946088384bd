cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from crsklearn.features._buffer cimport Buffer


cdef enum:
    ABSENT = -1
    # Names looked up together: enough to overlap their cache misses, few enough to stay in L1.
    BATCH = 128


cdef struct Slot:
    uint32_t hash
    int32_t id  # ABSENT in a free slot


@cython.final
cdef class Names:
    # Byte strings, end to end. Write one to `text`, then `close` it.
    cdef Buffer text
    cdef Buffer offsets  # int64, one more than there are names
    cdef Py_ssize_t count

    cdef inline const char* start(self, Py_ssize_t i) noexcept:
        return self.text.data + (<int64_t*>self.offsets.data)[i]

    cdef inline Py_ssize_t length(self, Py_ssize_t i) noexcept:
        return self.start(i + 1) - self.start(i)

    cdef inline int close(self) except -1:
        self.offsets.put_int64(self.text.size)
        self.count += 1
        return 0

    cdef inline void clear(self) noexcept:
        self.count = self.text.size = 0
        self.offsets.size = sizeof(int64_t)


@cython.final
cdef class Vocabulary:
    cdef Names names
    cdef Buffer table  # of Slot: a power of two of them, at most half in use
    cdef size_t mask
    cdef object matches
    cdef object __weakref__

    cdef int resolve(self, Names names, int32_t* ids, bint grow) except -1
    cdef int resolve_batch(
        self, Names names, Py_ssize_t first, int count, int32_t* ids, bint grow
    ) except -1
    cdef int reserve(self, Py_ssize_t extra) except -1


cdef str decode(const char* name, Py_ssize_t length)
