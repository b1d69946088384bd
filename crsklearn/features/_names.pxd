cimport cython
from libc.stdint cimport UINT32_MAX, uint32_t

from crsklearn.features._buffer cimport Ascii, Buffer


cdef struct Pair:
    Ascii key
    Ascii value  # of the size -1 if the name is the key alone


@cython.final
cdef class Names:
    # Byte strings, end to end. Write one to `text`, then `close` it.
    cdef Buffer text
    cdef Buffer offsets  # uint32, one more than there are names
    cdef Py_ssize_t count

    # Add the name `key:value` for each pair.
    cdef int append_pairs(self, const Pair* pairs, Py_ssize_t count) except -1

    cdef inline const char* start(self, Py_ssize_t i) noexcept:
        return self.text.data + (<uint32_t*>self.offsets.data)[i]

    cdef inline Py_ssize_t length(self, Py_ssize_t i) noexcept:
        return self.start(i + 1) - self.start(i)

    cdef inline int close(self) except -1:
        if <size_t>self.text.size > UINT32_MAX:
            raise OverflowError("The feature names take more than 4 GiB.")
        self.offsets.put_int32(self.text.size)
        self.count += 1
        return 0

    cdef inline int append(self, const char* buffered, Py_ssize_t length) except -1:
        """Add a name, in place of any that a failed allocation left unclosed."""
        self.text.size = self.start(self.count) - self.text.data
        self.text.put_buffered(buffered, length)
        return self.close()

    cdef inline void clear(self) noexcept:
        self.count = self.text.size = 0
        self.offsets.size = sizeof(uint32_t)


cdef str decode(const char* name, Py_ssize_t length)
