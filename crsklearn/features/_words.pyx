"""Reads raw words and rows of columns, keeping each distinct word once."""

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_GET_ITEM

from crsklearn._native.prefetch cimport prefetch
from crsklearn.features._spellings cimport FIRST_WORD, ZERO, ends_in_punctuation

from crsklearn._input.tokens import normalise
from crsklearn.features._checks import (
    ONE_SEQUENCE, InputError, as_float32, holds_names, list_sequences
)
from crsklearn.features._spellings import MARKERS
from crsklearn.features._with_vectors import WithVectors

ANCHORS = ("token", "punctuated_before", "punctuated_after", "from_start", "from_end", "tenth")

cdef enum:
    MOST_PENDING = 4096

# No text has the byte 0xFF, so a word that is spelled like a marker still gets a code of its own.
cdef Vocabulary ONLY_MARKERS = Vocabulary()
ONLY_MARKERS.ids([b"\xff" + marker.encode() for marker in MARKERS], grow=True)


@cython.final
cdef class Column:
    """A column of text: its distinct words, and which of them each token is."""

    def __cinit__(self):
        self.distinct, self.pending, self.buffer = ONLY_MARKERS.copy(), Names(), Buffer()
        self.spellings = Spellings(self.distinct.names)

    def add_to(self, Vocabulary known not None):
        """Add the markers and then the distinct words to `known`."""
        known.adopt(self.distinct, np.arange(len(self.distinct), dtype=np.int64))

    def words(self):
        """Return the markers and then the distinct words."""
        return [*MARKERS, *map(self.distinct.__getitem__, range(FIRST_WORD, len(self.distinct)))]

    def codes(self):
        return np.frombuffer(self.buffer.data[:self.buffer.size], np.int32)

    def normalised(self):
        """Return the column with each word in its normal form."""
        cdef Names names = self.distinct.names
        cdef Py_ssize_t code
        for code in range(FIRST_WORD, names.count):
            if not is_ascii(names.start(code), names.length(code)):
                word = self.distinct[code]
                if normalise(word) != word:
                    break
        else:
            return self
        cdef Column column = Column()
        for word in self.words()[FIRST_WORD:]:
            column.add(normalise(word))
        column.flush()
        codes = column.codes()[self.codes() - FIRST_WORD]
        column.buffer = Buffer()
        column.buffer.put_bytes(codes.tobytes())
        return column

    cdef int add(self, word) except -1:
        if not isinstance(word, str):
            raise InputError(TypeError, f"expected a str, not a {type(word).__name__}")
        self.pending.text.put_text(word)
        self.pending.close()
        return self.flush() if self.pending.count == MOST_PENDING else 0

    cdef Py_ssize_t add_plain(self, list words, list later) except -1:
        """Add the leading items that are a plain `str`, and return how many they are.

        Meanwhile it starts to fetch the `later` ones, which may lie anywhere in memory.
        """
        cdef Py_ssize_t count = 0
        while count < len(words) and type(<object>PyList_GET_ITEM(words, count)) is str:
            prefetch_items(later, count, count + 1)
            self.add(<object>PyList_GET_ITEM(words, count))
            count += 1
        prefetch_items(later, count, 256)
        return count

    cdef int flush(self) except -1:
        cdef int32_t* codes = <int32_t*>self.buffer.extend(self.pending.count * sizeof(int32_t))
        self.distinct.resolve(self.pending, codes, True)
        self.pending.clear()
        return 0

    @cython.cdivision(True)
    cdef Buffer locate(self, int anchor, const int64_t* offsets, Py_ssize_t n_sequences):
        """For each token, the code of what `anchor` points to."""
        if anchor == TOKEN:
            return self.buffer
        cdef Buffer result = Buffer(), flags = Buffer()
        cdef int32_t* out = <int32_t*>result.extend(self.buffer.size)
        cdef const int32_t* codes = <int32_t*>self.buffer.data
        cdef Names words = self.distinct.names
        cdef char* punctuated = NULL
        cdef Py_ssize_t i, t, start, end
        cdef int32_t last
        if anchor in (PUNCTUATED_BEFORE, PUNCTUATED_AFTER):
            punctuated = flags.extend(words.count)
            for i in range(FIRST_WORD, words.count):
                punctuated[i] = ends_in_punctuation(words.start(i), words.length(i))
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
    if type(X) is WithVectors and len(X.vectors):
        if widths is None or widths[-1] == X.vectors.shape[1]:
            bounds, others = read_words(X.sequences, widths and widths[:-1])
            return bounds, [*others, X.vectors]
    cdef Buffer offsets = Buffer()
    cdef list columns = None if widths is None else make_columns(widths)
    cdef Py_ssize_t first, n_tokens = 0
    offsets.put_int64(0)
    for position, tokens in enumerate(list_sequences(X)):
        PyErr_CheckSignals()
        first = n_tokens
        try:
            if columns is not None and len(columns) == 1 and type(columns[0]) is Column:
                n_tokens += (<Column>columns[0]).add_plain(tokens, list_after(X, position))
            else:
                prefetch_items(tokens, 0, 256)
            for token in (<list>tokens)[n_tokens - first:]:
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


cdef inline bint is_ascii(const char* word, Py_ssize_t size) noexcept:
    cdef unsigned char bits = 0
    for byte in word[:size]:
        bits |= byte
    return bits < 0x80


cdef list list_after(X, Py_ssize_t position):
    """The next sequence, if it is at hand as a list."""
    if type(X) is not list or position + 2 >= len(<list>X):
        return []
    prefetch(PyList_GET_ITEM(X, position + 2))
    following = (<list>X)[position + 1]
    return following if type(following) is list else []


cdef inline void prefetch_items(list tokens, Py_ssize_t first, Py_ssize_t end) noexcept:
    cdef Py_ssize_t i
    for i in range(first, min(len(tokens), end)):
        prefetch(PyList_GET_ITEM(tokens, i))
        prefetch(<char*>PyList_GET_ITEM(tokens, i) + 56)  # its text, past the header


cdef list measure(token):
    cells = token[1:] if isinstance(token, (tuple, list)) or holds_names(token) else ()
    return [0] + [cell.size if isinstance(cell, np.ndarray) else 0 for cell in cells]


cdef list make_columns(widths):
    return [Vectors(width) if width else Column() for width in widths]


cdef int read_token(list columns, token) except -1:
    if isinstance(token, str):
        if len(columns) == 1:
            return (<Column>columns[0]).add(token)
        token = (token,)
    elif not (isinstance(token, (tuple, list)) or holds_names(token)):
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
        (<Column>column).flush()
        return column
    return (<Vectors>column).buffer.release(np.float32).reshape(-1, (<Vectors>column).width)
