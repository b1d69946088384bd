"""Byte strings, end to end in one buffer."""

cimport cython
from libc.string cimport memcpy

from crsklearn.features._buffer cimport SPILL, put_before


cdef str decode(const char* name, Py_ssize_t length):
    try:
        return name[:length].decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return name[:length].decode("utf-8", "backslashreplace")


@cython.final
@cython.auto_pickle(False)
cdef class Names:
    """A list of byte strings."""

    def __cinit__(self):
        self.text = Buffer()
        self.text.extend(0)  # So that even an empty name has an address.
        self.offsets = Buffer()
        self.offsets.put_int32(0)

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
