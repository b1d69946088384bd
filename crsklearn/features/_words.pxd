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
