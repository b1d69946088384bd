cimport cython

from crsklearn.features._buffer cimport Buffer
from crsklearn.features._vocabulary cimport Names


# The codes of the places beyond a sequence's ends. Those of real words follow.
cdef enum:
    BEFORE
    AFTER
    FIRST_WORD


# The ways to spell a word, in the order of `FORMS`.
cdef enum:
    TEXT
    LOWER
    SHAPE
    PATTERN


@cython.final
cdef class Column:
    cdef readonly list words  # distinct, by code
    cdef dict index
    cdef Buffer buffer  # the int32 code of each token

    cdef int add(self, word) except -1
    cdef Names spell(self, int form)
