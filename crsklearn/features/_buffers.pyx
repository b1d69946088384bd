"""Growing blocks of bytes that end as NumPy arrays without a copy, and lists of names in them."""

from numpy import frombuffer

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING
from cpython.pyport cimport PY_SSIZE_T_MAX
from cpython.unicode cimport PyUnicode_GetLength, PyUnicode_KIND, PyUnicode_READ

cdef extern from "Python.h":
    # Cython's own declaration lets a failed allocation pass.
    int PyByteArray_Resize(object array, Py_ssize_t size) except -1


cdef unsigned char[4] LEADING_BITS = [0x00, 0xC0, 0xE0, 0xF0]


@cython.final
cdef class Buffer:
    """Unlike a C++ vector, it grows by `realloc`, which moves large blocks without copying."""

    def __cinit__(self):
        self.storage = bytearray()

    cdef int borrow(self, const unsigned char[::1] contents, Py_ssize_t size) except -1:
        """Read `contents` in place, the first `size` bytes being in use. Growing copies them."""
        self.borrowed, self.data = contents, <char*>&contents[0]
        self.size = self.capacity = size
        return 0

    cdef Buffer copy(self):
        cdef Buffer twin = Buffer()
        twin.put(self.data, self.size)
        return twin

    cdef int grow(self, Py_ssize_t extra) except -1:
        if extra > PY_SSIZE_T_MAX // 2 - self.size:
            raise MemoryError()
        cdef Py_ssize_t capacity = max((self.size + extra) // 2 * 3, 4096)
        PyByteArray_Resize(self.storage, capacity)
        if self.borrowed is not None:
            memcpy(PyByteArray_AS_STRING(self.storage), self.data, self.size)
        self.borrowed, self.data = None, PyByteArray_AS_STRING(self.storage)
        self.capacity = capacity
        return 0

    cdef int put_utf8(self, object text) except -1:
        # CPython's encoder would refuse lone surrogates, and cache a copy in the caller's string.
        cdef Py_ssize_t i, length = PyUnicode_GetLength(text)
        cdef unsigned int kind = PyUnicode_KIND(text)
        cdef void* characters = PyUnicode_DATA(text)
        cdef unsigned char* out = <unsigned char*>self.extend(4 * length)
        cdef uint32_t code
        cdef int n_trailing
        for i in range(length):
            code = PyUnicode_READ(kind, characters, i)
            if code < 0x800:  # most alphabets, without a branch on where the accents are
                n_trailing = code >= 0x80
                out[0] = code ^ (-n_trailing & (code ^ (0xC0 | code >> 6)))
                out[1] = 0x80 | (code & 0x3F)
                out += 1 + n_trailing
                continue
            n_trailing = 2 + (code >= 0x10000)
            out[0] = LEADING_BITS[n_trailing] | (code >> 6 * n_trailing)
            out += 1
            while n_trailing:
                n_trailing -= 1
                out[0] = 0x80 | ((code >> 6 * n_trailing) & 0x3F)
                out += 1
        self.size = <char*>out - self.data
        return 0

    cdef object release(self, object dtype):
        """Hand the contents over as an array, and start empty again."""
        storage, size = self.storage, self.size
        self.storage = bytearray()
        self.data = NULL
        self.size = self.capacity = 0
        PyByteArray_Resize(storage, size)
        return frombuffer(storage, dtype)


cdef str decode(const char* name, Py_ssize_t length):
    try:
        return name[:length].decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return name[:length].decode("utf-8", "backslashreplace")


@cython.final
cdef class Names:
    """A list of byte strings."""

    def __cinit__(self):
        self.text = Buffer()
        self.text.extend(0)  # So that even an empty name has an address.
        self.offsets = Buffer()
        self.offsets.put_int32(0)

    def __iter__(self):
        return iter([decode(self.start(i), self.length(i)) for i in range(self.count)])

    cdef int extend(self, const char* text, const size_t* ends, Py_ssize_t count) except -1:
        cdef Py_ssize_t i, first = self.text.size
        self.text.put(text, ends[count - 1] if count else 0)
        for i in range(count):
            self.text.size = first + ends[i]
            self.close()
        return 0

    cdef int append_pairs(self, const Pair* pairs, Py_ssize_t count) except -1:
        # From the last string to the first, so that each covers the spill of the one after it.
        cdef Py_ssize_t i, size = count
        cdef char[SPILL] earlier
        for i in range(count):
            size += pairs[i].key.size + pairs[i].value.size
        if <size_t>(self.text.size + size) > UINT32_MAX:
            raise OverflowError("The feature names take more than 4 GiB.")
        cdef Py_ssize_t longest_short = SPILL if self.text.size >= SPILL else -1
        cdef char* out = self.text.extend(size) + size
        cdef const char* text = self.text.data
        cdef uint32_t* ends = <uint32_t*>self.offsets.extend(count * sizeof(uint32_t))
        if longest_short > 0:
            memcpy(earlier, out - size - SPILL, SPILL)
        for i in range(count - 1, -1, -1):
            ends[i] = out - text
            if pairs[i].value.size >= 0:
                out = put_before(out, pairs[i].value, longest_short) - 1
                out[0] = c":"
            out = put_before(out, pairs[i].key, longest_short)
        if longest_short > 0:
            memcpy(out - SPILL, earlier, SPILL)
        self.count += count
        return 0
