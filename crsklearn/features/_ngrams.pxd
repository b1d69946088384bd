cimport cython
from libc.stdint cimport int32_t, uint32_t

from crsklearn._native.hash_table cimport HashTable
from crsklearn._native.vector cimport vector
from crsklearn.features._buffers cimport Names
from crsklearn.features._vocabulary cimport Vocabulary

cdef enum:
    LONGEST_NGRAM = 3
    # In place of a word's number: it has a bar, so only the name says which n-gram it is part of.
    HAS_BAR = -3


@cython.final
cdef class NgramTable:
    cdef int length
    cdef Names prefixes
    cdef Vocabulary words
    cdef Py_ssize_t n_names_read  # how many of the features `update` has seen
    # A slot has a hash, the numbers of an n-gram's words, and its feature id for each prefix.
    cdef HashTable table
    cdef size_t n_ngrams
    cdef vector[int32_t] no_ids  # those of an n-gram that is not in the table

    cdef NgramTable copy(self)
    cdef int update(self, Vocabulary features) except -1
    # Write the number of each word, or ABSENT, or HAS_BAR.
    cdef int number(self, Names words, int32_t* numbers) except -1
    # Point to the feature ids of the `count` n-grams that start at each of `numbers`.
    cdef void find_all(self, const int32_t* numbers, Py_ssize_t count, int32_t** found) noexcept

    cdef int split(self, const char* text, const char* end, Names words) except -1
    cdef inline uint32_t hash(self, const int32_t* ngram) noexcept
    cdef inline int32_t* probe(self, const int32_t* ngram, uint32_t hash) noexcept
