cimport cython
from libc.stdint cimport int32_t, uint64_t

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
    cdef vector[int32_t] _owners, _bagged
    cdef Buffer _utf8

    # For a value that recurs, and is therefore spelled once.
    cdef int share(self, str value) except -1
    cdef int numeral(self, size_t value) except -1
    # Write the values of `TEXT_COLUMNS`, and list those of the text's words.
    cdef int describe(self, str text, int32_t* cells, vector[int32_t]& words) except -1

    # The types of some characters, of which it writes at most `most`.
    cdef int shape(
        self, str text, Py_ssize_t start, Py_ssize_t end, bint merges, int most=*
    ) except -1
    cdef int characters(self, const Py_UCS4* first, int size) except -1
    # Return the rows of owner and bag since the last call, and the value of each.
    cdef tuple take_bags(self)

    cdef inline int bag(self, int32_t owner, int bag, int32_t value) except -1:
        """Give a value to a family of which its owner has any number."""
        self._owners.push_back(owner)
        self._owners.push_back(bag)
        self._bagged.push_back(value)
        return 0

    cdef inline int close(self) except -1:
        """End the value that has been written to `spelled.text`."""
        self.spelled.close()
        return self.spelled.count - 1

    cdef int _add(self, const char* start, const char* end, int cut=*) except -1
    cdef const char* _encode(self, str text) except NULL


cdef inline bint is_digit(Py_UCS4 character) noexcept:
    return "0" <= character <= "9" if character < 128 else character.isdigit()


cdef inline bint is_letter(Py_UCS4 character) noexcept:
    return 97 <= <int>character | 32 <= 122 if character < 128 else character.isalpha()


cdef inline bint is_upper(Py_UCS4 character) noexcept:
    return "A" <= character <= "Z" if character < 128 else character.isupper()


cdef inline uint64_t pack(const Py_UCS4* trigram) noexcept:
    return <uint64_t>trigram[0] << 42 | <uint64_t>trigram[1] << 21 | <uint64_t>trigram[2]


cdef int grade(Py_ssize_t size) noexcept
cdef str shape_of(str text, bint merge_runs)
cdef list words_of(str text, Py_ssize_t most, bint with_numbers=*)
