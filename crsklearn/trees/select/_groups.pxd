cimport cython
from libc.stdint cimport int32_t

from crsklearn._native.vector cimport vector


# A row of `Grouping.table`.
cdef struct CandidateRow:
    int32_t start
    int32_t end
    int32_t outer
    int32_t inner
    int32_t group
    int32_t tag_path
    int32_t kind
    int32_t text  # the first candidate with the same text
    int32_t name  # of `outer`: its tag and first class
    int32_t column  # like `group`, but whatever the names above it, which may differ by row
    int32_t is_extra  # whether it is a piece or a run
    int32_t is_crowded  # whether only lists may take it


cdef struct Copies:
    int next  # candidate with the same text, or 0
    int last  # of those; set only in the first, as is `count`
    int count


@cython.final
cdef class Grouping:
    cdef readonly object table
    cdef CandidateRow[::1] rows
    cdef list tokens  # by node: the words that say what it is, or None if it holds no candidate
    cdef dict firsts  # the first candidate of each text
    cdef vector[Copies] copies  # by candidate
