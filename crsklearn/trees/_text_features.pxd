cimport cython
from libc.stdint cimport int32_t

from crsklearn._native.vector cimport vector
from crsklearn.features._buffers cimport Buffer, Names

cdef enum:
    LONGEST_VALUE = 48
    MOST_WORDS = 12


# Spells values out, for a vocabulary to look up together. Each gets its index in `spelled`.
@cython.final
cdef class ValueWriter:
    cdef Names spelled
    cdef dict _shared
    cdef vector[int32_t] _numerals  # by their value, or -1
    cdef Buffer _utf8

    # For a value that recurs, and is therefore spelled once.
    cdef int share(self, str value) except -1
    cdef int numeral(self, size_t value) except -1
    # Write the values of `TEXT_COLUMNS`, and list those of the text's words.
    cdef int describe(self, str text, int32_t* cells, vector[int32_t]& words) except -1

    cdef inline int close(self) except -1:
        """End the value that has been written to `spelled.text`."""
        self.spelled.close()
        return self.spelled.count - 1

    cdef int _add(self, const char* start, const char* end, int cut=*) except -1
    cdef int _add_shape(self, str text, Py_ssize_t start, Py_ssize_t end, bint merges) except -1
    cdef const char* _encode(self, str text) except NULL


cdef str magnitude(Py_ssize_t size)
cdef str shape(str text, bint merge_runs)
cdef list words_of(str text, Py_ssize_t most, bint with_numbers=*)
