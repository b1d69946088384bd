cimport cython
from libc.stdint cimport int32_t, int64_t

from crsklearn.features._buffer cimport Buffer
from crsklearn.features._vocabulary cimport Names


# A column's first codes are markers: the places beyond a sequence's ends, and the digits in which
# positions are written. Those of real words follow.
cdef enum:
    BEFORE = 0
    AFTER = 1
    ZERO = 2
    FIRST_WORD = 12


# The ways to spell a word, in the order of `FORMS`.
cdef enum:
    TEXT
    LOWER
    SHAPE
    PATTERN


# What a template can read for a token, in the order of `ANCHORS`.
cdef enum:
    TOKEN
    PUNCTUATED_BEFORE  # the nearest word before it that ends in punctuation
    PUNCTUATED_AFTER
    FROM_START  # digits: its distance from an end, up to 9, and its tenth of the sequence
    FROM_END
    TENTH


@cython.final
cdef class Column:
    cdef readonly list words  # distinct, by code
    cdef dict index
    cdef Buffer buffer  # the int32 code of each token
    cdef list spellings  # by form, once asked for

    cdef int add(self, word) except -1
    cdef Names spell(self, int form)
    cdef Buffer locate(self, int anchor, const int64_t* offsets, Py_ssize_t n_sequences)


cdef inline int32_t code_at(
    const int32_t* codes, Py_ssize_t token, Py_ssize_t start, Py_ssize_t end
) noexcept:
    if token < start:
        return BEFORE
    return codes[token] if token < end else <int32_t>AFTER


cdef inline int put_cut(Buffer out, const char* word, Py_ssize_t size, int cut) except -1:
    """Write the first `cut` or the last `-cut` characters of UTF-8 text; with 0, all of it."""
    cdef Py_ssize_t at
    if cut > 0:
        at = 0
        while cut and at < size:
            at += 1
            cut -= at == size or starts_character(word[at])
        return out.put_buffered(word, at)
    at = size if cut else 0
    while cut and at:
        at -= 1
        cut += starts_character(word[at])
    return out.put_buffered(word + at, size - at)


cdef inline bint starts_character(unsigned char byte) noexcept:
    return byte & 0xC0 != 0x80
