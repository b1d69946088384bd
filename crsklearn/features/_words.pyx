"""Reads raw words and rows of columns, keeping each distinct word once."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_FromObject

from crsklearn.features._buffer cimport Ascii, PyUnicode_IS_COMPACT_ASCII, ascii_of
from crsklearn.features._vocabulary cimport Vocabulary

from unicodedata import category

import numpy as np

from crsklearn.features._checks import (
    ONE_SEQUENCE,
    InputError,
    as_float32,
    is_frame,
    iterate_sequences,
    list_tokens,
)

FORMS = ("text", "lower", "shape", "pattern")
ANCHORS = ("token", "punctuated_before", "punctuated_after", "from_start", "from_end", "tenth")
MARKERS = ("<s>", "</s>", *"0123456789")

cdef char[128] ASCII_CLASSES = [ord(character_class(code, 0)) for code in range(128)]


@cython.final
@cython.auto_pickle(False)
cdef class Column:
    """A column of text: its distinct words, and which of them each token is."""

    def __cinit__(self):
        self.words = list(MARKERS)
        self.spellings = [None] * len(FORMS)
        self.index = {}
        self.buffer = Buffer()
        self.buffer.extend(0)

    def add_to(self, Vocabulary known not None):
        """Add the markers and then the distinct words to `known`."""
        cdef Buffer ids = Buffer()
        cdef Names words = self.spell(TEXT)
        known.resolve(words, <int32_t*>ids.extend(words.count * sizeof(int32_t)), True)

    def codes(self):
        return np.frombuffer(self.buffer.data[:self.buffer.size], np.int32)

    cdef int add(self, word) except -1:
        if type(word) is not str:
            if not isinstance(word, str):
                raise InputError(TypeError, f"expected a str, not a {type(word).__name__}")
            word = PyUnicode_FromObject(word)
        code = self.index.get(word)
        if code is None:
            code = self.index[word] = len(self.words)
            self.words.append(word)
        return self.buffer.put_int32(code)

    cdef Names spell(self, int form):
        """Every distinct word in one of its forms, by code."""
        if self.spellings[form] is not None:
            return self.spellings[form]
        cdef Names names = Names()
        cdef str word
        for word in self.words:
            if form == TEXT or names.count < FIRST_WORD:
                names.text.put_text(word)
            elif form == LOWER:
                put_lower(names.text, word)
            else:
                put_shape(names.text, word, 1 if form == SHAPE else 4)
            names.close()
            if names.count % 4096 == 0:
                PyErr_CheckSignals()
        self.spellings[form] = names
        return names

    @cython.cdivision(True)
    cdef Buffer locate(self, int anchor, const int64_t* offsets, Py_ssize_t n_sequences):
        """For each token, the code of what `anchor` points to."""
        if anchor == TOKEN:
            return self.buffer
        cdef Buffer result = Buffer(), flags = Buffer()
        cdef int32_t* out = <int32_t*>result.extend(self.buffer.size)
        cdef const int32_t* codes = <int32_t*>self.buffer.data
        cdef char* punctuated = NULL
        cdef Py_ssize_t i, t, start, end
        cdef int32_t last
        if anchor in (PUNCTUATED_BEFORE, PUNCTUATED_AFTER):
            punctuated = flags.extend(len(self.words))
            for i in range(len(self.words)):
                punctuated[i] = ends_in_punctuation(self.words[i])
        for i in range(n_sequences):
            start, end = offsets[i], offsets[i + 1]
            if anchor == PUNCTUATED_BEFORE:
                last = BEFORE
                for t in range(start, end):
                    out[t] = last
                    last = codes[t] if punctuated[codes[t]] else last
            elif anchor == PUNCTUATED_AFTER:
                last = AFTER
                for t in range(end - 1, start - 1, -1):
                    out[t] = last
                    last = codes[t] if punctuated[codes[t]] else last
            elif anchor == TENTH:
                for t in range(start, end):
                    out[t] = ZERO + 10 * (t - start) // (end - start)
            else:
                for t in range(start, end):
                    out[t] = ZERO + min(t - start if anchor == FROM_START else end - 1 - t, 9)
        return result


@cython.final
@cython.auto_pickle(False)
cdef class Vectors:
    """A column of 1-D arrays."""

    cdef Buffer buffer
    cdef Py_ssize_t width

    def __cinit__(self, Py_ssize_t width):
        self.buffer = Buffer()
        self.width = width

    cdef int add(self, vector) except -1:
        if not isinstance(vector, np.ndarray) or np.asarray(vector).shape != (self.width,):
            raise InputError(ValueError, f"expected a 1-D array of {self.width} numbers")
        return self.buffer.put_bytes(as_float32(vector).tobytes())


def read_words(X, widths):
    """Return the offsets of the sequences, and for each column a `Column` or a 2-D array.

    `widths` has 0 for each column of text and the length for each column of vectors. If it is
    None, the first token decides.
    """
    cdef Buffer offsets = Buffer()
    cdef list columns = None if widths is None else make_columns(widths)
    cdef Py_ssize_t first, n_tokens = 0
    offsets.put_int64(0)
    for position, sequence in enumerate(iterate_sequences(X)):
        PyErr_CheckSignals()
        try:
            if type(sequence) is not list and is_frame(sequence):
                sequence = sequence.to_numpy(dtype=object)
            tokens = sequence.tolist() if isinstance(sequence, np.ndarray) else sequence
            tokens = list_tokens(tokens)
        except InputError as error:
            raise error.at(position) from None
        first = n_tokens
        try:
            for token in <list>tokens:
                if columns is None:
                    columns = make_columns(measure(token))
                read_token(columns, token)
                n_tokens += 1
                if n_tokens % 4096 == 0:
                    PyErr_CheckSignals()
        except InputError as error:
            error.token = n_tokens - first
            raise error.at(position) from None
        offsets.put_int64(n_tokens)
    return offsets.release(np.int64), [finish(column) for column in columns or ()]


cdef list measure(token):
    cells = token[1:] if isinstance(token, (tuple, list)) else ()
    return [0] + [cell.size if isinstance(cell, np.ndarray) else 0 for cell in cells]


cdef list make_columns(widths):
    return [Vectors(width) if width else Column() for width in widths]


cdef int read_token(list columns, token) except -1:
    if isinstance(token, str):
        if len(columns) == 1:
            return (<Column>columns[0]).add(token)
        token = (token,)
    elif not isinstance(token, (tuple, list)):
        raise InputError(
            TypeError,
            f"a token must be a str or a tuple of columns, not a {type(token).__name__}",
        )
    if len(token) != len(columns):
        raise InputError(
            ValueError,
            f"it has {len(token)} columns, but {len(columns)} are expected. {ONE_SEQUENCE}",
        )
    cdef Py_ssize_t j
    for j in range(len(columns)):
        column = columns[j]
        if type(column) is Column:
            (<Column>column).add(token[j])
        else:
            (<Vectors>column).add(token[j])
    return 0


cdef object finish(column):
    if type(column) is Column:
        return column
    return (<Vectors>column).buffer.release(np.float32).reshape(-1, (<Vectors>column).width)


cdef bint ends_in_punctuation(str word) except -1:
    if not word:
        return False
    cdef Py_UCS4 last = word[len(word) - 1]
    return not last.isalnum() and category(last).startswith("P")


cdef int put_lower(Buffer out, str word) except -1:
    if not PyUnicode_IS_COMPACT_ASCII(word):
        return out.put_text(word.lower())
    cdef Ascii text = ascii_of(<PyObject*>word)
    cdef char* end = out.extend(text.size) + text.size
    cdef Py_ssize_t i
    for i in range(-text.size, 0):
        end[i] = text.end[i] + 32 * (<unsigned char>(text.end[i] - c"A") < 26)
    return 0


cdef int put_shape(Buffer out, str word, Py_ssize_t longest_run) except -1:
    """Write the class of each character, with runs of one class cut to `longest_run`."""
    cdef Py_UCS4 character, kind, previous = 0
    cdef Py_ssize_t run = 0
    if PyUnicode_IS_COMPACT_ASCII(word):
        return put_ascii_shape(out, ascii_of(<PyObject*>word), longest_run)
    for character in word:
        kind = character_class(character, previous)
        run = run + 1 if kind == previous else 1
        previous = kind
        if run > longest_run:
            continue
        if kind < 0x80:
            out.extend(1)[0] = <char>kind
        else:
            out.put_text(chr(kind))
    return 0


cdef inline int put_ascii_shape(Buffer out, Ascii word, Py_ssize_t longest_run) except -1:
    """The same by a table, and with no branch to mispredict."""
    cdef char* end = out.extend(word.size)
    cdef char kind, previous = 0
    cdef Py_ssize_t i, run = 0
    for i in range(-word.size, 0):
        kind = ASCII_CLASSES[<unsigned char>word.end[i]]
        run = run * (kind == previous) + 1
        end[0] = previous = kind
        end += run <= longest_run
    out.size = end - out.data
    return 0


cdef inline Py_UCS4 character_class(Py_UCS4 character, Py_UCS4 previous) except? 0:
    if "a" <= character <= "z" or character.islower():
        return "x"
    if character.isupper() or character.istitle():
        return "X"
    if character.isdigit():
        return "9"
    if character.isalpha():
        # In Japanese a change of script says what capitals say elsewhere.
        if 0x3040 <= character < 0x30A0:
            return "h"
        if 0x30A0 <= character < 0x3100:
            return "k"
        if 0x3400 <= character < 0xA000 or 0x20000 <= character:
            return "c"
        return "a"
    # Accents and vowel signs belong to the letter before them.
    if character >= 0x300 and previous and category(character).startswith("M"):
        return previous
    return character
