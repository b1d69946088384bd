# cython: boundscheck=False, cdivision=True, wraparound=False
"""A text's feature values. They are written as bytes, since a `str` each would be slow."""

import numpy as np

cimport cython
from libc.string cimport memcpy

from crsklearn.features._spellings cimport put_cut

cdef extern from "Python.h":
    int PyUnicode_4BYTE_KIND
    str PyUnicode_FromKindAndData(int kind, const void* buffer, Py_ssize_t size)

TEXT_COLUMNS = (
    "text", "word1", "word2", "word-1", "word-2", "shape1", "shape-1", "types1", "pattern",
    "length", "n_words", "char1", "char-1", "prefix", "suffix", "brackets",
)

# The same, as indices.
cdef enum:
    WHOLE, WORD_1, WORD_2, LAST_WORD, WORD_BEFORE_LAST, FIRST_SHAPE, LAST_SHAPE, TYPES, PATTERN
    LENGTH, N_WORDS, FIRST_CHAR, LAST_CHAR, PREFIX, SUFFIX, BRACKETS

cdef enum:
    LONGEST_SHAPE = 12
    LARGEST_NUMERAL = 64
    LONGEST_SCANNED = 200  # for words

cdef tuple NUMERALS = tuple(map(str, range(<int>LARGEST_NUMERAL + 1)))
cdef Py_UCS4[128] ASCII_TYPES = [character_type(code) for code in range(128)]


@cython.final
cdef class ValueWriter:
    def __cinit__(self):
        self.spelled, self._shared, self._utf8 = Names(), {}, Buffer()
        self._numerals.resize(LARGEST_NUMERAL + 1, -1)

    cdef int share(self, str value) except -1:
        index = self._shared.get(value)
        if index is None:
            self.spelled.text.put_text(value)
            self._shared[value] = index = self.close()
        return index

    cdef int numeral(self, size_t value) except -1:
        if self._numerals[value] < 0:
            self._numerals[value] = self.share(NUMERALS[value])
        return self._numerals[value]

    cdef int describe(self, str text, int32_t* cells, vector[int32_t]& words) except -1:
        cdef Py_ssize_t length = len(text), n_words = 1, n_open = 0
        cdef Py_ssize_t head = min(length, 4 * LONGEST_VALUE), tail = max(length - LONGEST_VALUE, 0)
        cdef Py_ssize_t first_end = 0, last_start = length
        cdef Py_UCS4 character
        for character in text:
            n_words += character == " "
            n_open += (character == "(") - (character == ")")
        while first_end < head and text[first_end] != " ":
            first_end += 1
        while last_start > tail and text[last_start - 1] != " ":
            last_start -= 1
        cells[FIRST_SHAPE] = self.shape(text, 0, first_end, True)
        cells[LAST_SHAPE] = self.shape(text, last_start, length, True)
        cells[TYPES] = self.shape(text, 0, first_end, False)
        cells[PATTERN] = self.shape(text, 0, head, True)
        cells[FIRST_CHAR] = self.shape(text, 0, min(length, 1), True)
        cells[LAST_CHAR] = self.shape(text, max(length - 1, 0), length, True)
        cells[LENGTH], cells[N_WORDS] = self.numeral(grade(length)), self.numeral(grade(n_words))
        cells[BRACKETS] = self.numeral(1 + min(max(n_open, -1), 1))
        self.spelled.text.put_text(text[max(length - 3, 0):])
        cells[SUFFIX] = self.close()

        cdef const char* start = self._encode(text[:head].lower())
        cdef const char* end = start + self._utf8.size
        cdef const char* at = start
        cdef const char* word
        cells[WHOLE] = self.share("\0") if tail else self._add(start, end)
        cells[PREFIX] = self._add(start, end, 3)
        words.clear()
        while at <= end and words.size() < MOST_WORDS:
            word = at
            while at < end and at[0] != c" ":
                at += 1
            words.push_back(self._add(word, at))
            at += 1
        cells[WORD_1], cells[WORD_2] = words[0], words[1] if words.size() > 1 else self.share("")
        if n_words == 1:
            words.clear()

        if tail:
            start = self._encode(text[tail:].lower())
            end = start + self._utf8.size
        word = start_of_word(start, end)
        cells[LAST_WORD] = self._add(word, end)
        end = word - (word > start)
        cells[WORD_BEFORE_LAST] = self._add(start_of_word(start, end), end)
        return 0

    cdef int _add(self, const char* start, const char* end, int cut=0) except -1:
        put_cut(self.spelled.text, start, end - start, cut)
        return self.close()

    cdef int shape(
        self, str text, Py_ssize_t start, Py_ssize_t end, bint merges, int most=LONGEST_SHAPE
    ) except -1:
        cdef Py_UCS4[LONGEST_SHAPE] types
        return self.characters(types, min(write_shape(text, start, end, merges, types), most))

    cdef int characters(self, const Py_UCS4* first, int size) except -1:
        cdef int index
        for index in range(size):
            if first[index] < 128:
                self.spelled.text.extend(1)[0] = <char>first[index]
            else:
                self.spelled.text.put_text(chr(first[index]))
        return self.close()

    cdef tuple take_bags(self):
        return take(self._owners).reshape(-1, 2), take(self._bagged)

    cdef const char* _encode(self, str text) except NULL:
        self._utf8.size = 0
        self._utf8.put_text(text)
        return self._utf8.data


cdef object take(vector[int32_t]& numbers):
    cdef vector[int32_t] taken
    taken.swap(numbers)
    array = np.empty(taken.size(), np.int32)
    cdef int32_t[::1] view = array
    if taken.size():
        memcpy(&view[0], taken.data(), taken.size() * sizeof(int32_t))
    return array


cdef inline const char* start_of_word(const char* start, const char* end) noexcept:
    while end > start and (end - 1)[0] != c" ":
        end -= 1
    return end


cdef int grade(Py_ssize_t size) noexcept:
    """Number a size: small ones exactly, and others by their logarithm."""
    cdef int n_steps = 0
    while size > 4:
        size = size * 2 // 3
        n_steps += 1
    return min(n_steps + size, LARGEST_NUMERAL)


cdef str shape_of(str text, bint merge_runs):
    cdef Py_UCS4[LONGEST_SHAPE] types
    cdef int size = write_shape(text, 0, len(text), merge_runs, types)
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, types, size)


cdef inline int write_shape(
    str text, Py_ssize_t start, Py_ssize_t end, bint merges, Py_UCS4* types
) except -1:
    """Write the first characters' types: "McDonald's" is "XxXx'x" if it `merges` their runs."""
    cdef Py_UCS4 kind, before = 0
    cdef int size = 0
    while start < end and size < LONGEST_SHAPE:
        kind = text[start]
        types[size] = kind = ASCII_TYPES[kind] if kind < 128 else character_type(kind)
        size += (size == 0) | (kind != before) | (not merges)
        before = kind
        start += 1
    return size


cdef Py_UCS4 character_type(Py_UCS4 character) noexcept:
    if character.isdigit():
        return "9"
    if character.isalpha():
        return "X" if character.isupper() else "x"
    return character


cdef list words_of(str text, Py_ssize_t most, bint with_numbers=True):
    """List the first words in lower case. camelCase is two, and every number is "9"."""
    cdef list words = []
    cdef Py_ssize_t at = 0, start, size = min(len(text), LONGEST_SCANNED)
    cdef Py_UCS4 character
    cdef bint has_upper, is_lower
    while at < size and len(words) < most:
        start, character = at, text[at]
        at += 1
        if is_digit(character):
            while at < size and is_digit(text[at]):
                at += 1
            if with_numbers:
                words.append("9")
        elif is_letter(character):
            has_upper = is_upper(character)
            is_lower = not has_upper
            while at < size and is_letter(character := text[at]):
                if is_upper(character):
                    if is_lower:
                        break
                    has_upper = True
                else:
                    is_lower = True
                at += 1
            words.append(text[start:at].lower() if has_upper else text[start:at])
    return words
