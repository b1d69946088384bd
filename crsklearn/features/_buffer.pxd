cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy


cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT_ASCII(object text)


cdef extern from *:
    """
    #if defined(__GNUC__) || defined(__clang__)
    #define crsklearn_prefetch(address) __builtin_prefetch(address)
    #elif defined(_M_X64)
    #include <xmmintrin.h>
    #define crsklearn_prefetch(address) _mm_prefetch((const char*)(address), _MM_HINT_T0)
    #else
    #define crsklearn_prefetch(address) ((void)(address))
    #endif
    """
    void prefetch "crsklearn_prefetch"(const void* address) noexcept nogil


cdef enum:
    # This many bytes past the end of a buffer may be read and written. Short names are thus
    # copied, hashed and compared whole, with no branch on their lengths to mispredict.
    SLACK = 32


@cython.final
cdef class Buffer:
    # Any call that adds to the buffer may move `data`.
    cdef char* data
    cdef Py_ssize_t size
    cdef Py_ssize_t capacity
    cdef bytearray storage

    cdef int grow(self, Py_ssize_t extra) except -1
    cdef int put_utf8(self, object text) except -1
    cdef object release(self, object dtype)

    cdef inline char* extend(self, Py_ssize_t extra) except NULL:
        """Add `extra` uninitialised bytes, and return their address."""
        if extra > self.capacity - self.size - SLACK:
            self.grow(extra)
        self.size += extra
        return self.data + self.size - extra

    cdef inline int put(self, const void* source, Py_ssize_t size) except -1:
        memcpy(self.extend(size), source, size)
        return 0

    cdef inline int put_buffered(self, const char* source, Py_ssize_t size) except -1:
        """A faster `put` for bytes that lie in another buffer."""
        if size > SLACK:
            return self.put(source, size)
        memcpy(self.extend(size), source, SLACK)
        return 0

    cdef inline int put_int32(self, int32_t value) except -1:
        return self.put(&value, sizeof(value))

    cdef inline int put_int64(self, int64_t value) except -1:
        return self.put(&value, sizeof(value))

    cdef inline int put_bytes(self, object raw) except -1:
        return self.put(PyBytes_AS_STRING(raw), PyBytes_GET_SIZE(raw))

    cdef inline int put_text(self, object text) except -1:
        """Add a `str`, or an instance of a subclass, as UTF-8."""
        if PyUnicode_IS_COMPACT_ASCII(text):
            return self.put(PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text))
        return self.put_utf8(text)
