cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

cdef extern from "Python.h":
    ctypedef struct PyASCIIObject:
        Py_ssize_t length

    bint PY_LITTLE_ENDIAN
    bint PyUnicode_IS_COMPACT_ASCII(object text)


cdef enum:
    # This many bytes past the end of a buffer may be read and written. Short names are thus
    # copied, hashed and compared whole, with no branch on their lengths to mispredict.
    SLACK = 32
    # What `put_before` copies of a short string: no more than the header of an empty one.
    SPILL = 16


# The characters of a compact ASCII `str`, which come right after its header.
cdef struct Ascii:
    const char* end
    Py_ssize_t size


@cython.final
cdef class Buffer:
    # Any call that adds to the buffer may move `data`.
    cdef char* data
    cdef Py_ssize_t size
    cdef Py_ssize_t capacity
    cdef bytearray storage
    cdef object borrowed  # the array that `data` points into, until the buffer grows

    cdef int borrow(self, const unsigned char[::1] contents, Py_ssize_t size) except -1
    cdef Buffer copy(self)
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
            put_ascii(self.extend(PyUnicode_GET_LENGTH(text)), text)
            return 0
        return self.put_utf8(text)


cdef inline bint is_ascii(PyObject* value) noexcept:
    return type(<object>value) is str and PyUnicode_IS_COMPACT_ASCII(<object>value)


cdef inline Ascii ascii_of(PyObject* text) noexcept:
    cdef Py_ssize_t size = (<PyASCIIObject*>text).length
    return Ascii(<char*>text + sizeof(PyASCIIObject) + size, size)


cdef inline char* put_before(char* end, Ascii text, Py_ssize_t longest_short) noexcept:
    """Write `text` up to `end`, and return its start. A short one spoils the bytes before that."""
    if text.size <= longest_short:
        memcpy(end - SPILL, text.end - SPILL, SPILL)
    else:
        memcpy(end - text.size, text.end - text.size, text.size)
    return end - text.size


cdef inline char* put_ascii(char* out, object text) noexcept:
    """Write a compact ASCII `str` into a buffer, and return where it ends."""
    cdef const char* start = <char*>PyUnicode_DATA(text)
    cdef Py_ssize_t size = PyUnicode_GET_LENGTH(text)
    cdef Py_ssize_t short_by = (8 - size) * (size < 8)
    cdef uint64_t head
    if size > 16 or not PY_LITTLE_ENDIAN:
        memcpy(out, start, size)
        return out + size
    # Two overlapping words, whatever the size. Those of a short string begin in its header.
    memcpy(out + size + short_by - 8, start + size - 8, 8)
    memcpy(&head, start - short_by, 8)
    head >>= (8 * short_by) & 63
    memcpy(out, &head, 8)
    return out + size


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

    # Add names that lie end to end in `text`.
    cdef int extend(self, const char* text, const size_t* ends, Py_ssize_t count) except -1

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
