cimport cython
from libc.stdint cimport int32_t

from crsklearn._vector cimport vector
from crsklearn.features._names cimport Names
from crsklearn.features._vocabulary cimport Vocabulary


cdef enum:
    LONGEST_RUN = 3
    # In place of a word's number: it has a bar, so only the name says which run it is part of.
    BARRED = -3


@cython.final
cdef class RunTable:
    cdef int length
    cdef Names prefixes
    cdef Vocabulary words
    cdef Py_ssize_t n_names_read
    # A power of two of slots, at most half in use. Each has the numbers of a run's words, and then
    # its feature id for each prefix. A free one is ABSENT throughout.
    cdef vector[int32_t] slots
    cdef size_t stride, mask, n_runs

    cdef RunTable copy(self)
    cdef int catch_up(self, Vocabulary features) except -1
    # Write the number of each word, or ABSENT, or BARRED.
    cdef int number(self, Names words, int32_t* numbers) except -1
    # Point to the feature ids of the `count` runs that start at each of `numbers`.
    cdef void find_all(self, const int32_t* numbers, Py_ssize_t count, int32_t** found) noexcept

    cdef int split(self, const char* text, const char* end, Names words) except -1
    cdef int make_room(self, size_t n_runs) except -1
    cdef size_t home(self, const int32_t* run) noexcept
    cdef int32_t* probe(self, const int32_t* run) noexcept
