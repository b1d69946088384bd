cimport cython
from libc.stdint cimport uint64_t

from crsklearn._native.vector cimport vector


cdef struct Likeness:
    int field
    float cosine


@cython.final
cdef class KeyLikeness:
    cdef dict fields  # by trigram, those whose keys have it
    cdef vector[int] sizes  # by field
    cdef dict known  # numbers the texts so far
    cdef vector[size_t] bounds  # by that number, its part of `found`
    cdef vector[Likeness] found
    cdef vector[uint64_t] _trigrams
    cdef vector[int] _n_shared  # by field

    # Raise each field's item of `best` to the likeness of its key to a text.
    cdef int compare(self, str text, float* best) except -1
    cdef int _measure(self, str text) except -1
    cdef int _find_trigrams(self, str text) except -1
