cimport cython
from libc.stdint cimport int32_t, int64_t

from crsklearn.features._buffers cimport Buffer, Names
from crsklearn.features._spellings cimport AFTER, BEFORE, Spellings
from crsklearn.features._vocabulary cimport Vocabulary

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
    cdef Vocabulary distinct  # the markers and then the words, by code
    cdef Spellings spellings  # of those
    cdef Names pending  # tokens that wait to be looked up together
    cdef Buffer buffer  # the int32 code of each token before those

    cdef int add(self, word) except -1
    cdef Py_ssize_t add_plain(self, list words, list later) except -1
    cdef int flush(self) except -1
    cdef Buffer locate(self, int anchor, const int64_t* offsets, Py_ssize_t n_sequences)


cdef inline int32_t code_at(
    const int32_t* codes, Py_ssize_t token, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    if token < start:
        return BEFORE
    return codes[token] if token < end else <int32_t>AFTER
