cimport cython
from libc.stdint cimport int32_t

from crsklearn._documents.source cimport Source
from crsklearn._native.vector cimport vector

cdef enum:
    LONGEST_NAME = 40
    MOST_TOKENS = 16  # words of one attribute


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


cdef struct Node:
    int parent
    bint is_used  # whether it holds a candidate
    int index  # among its siblings of one tag
    int name
    int path  # numbers the names of the nodes from the root to it, like `tag_path` their tags
    int tag_path


@cython.final
cdef class Grouping:
    cdef readonly object table
    cdef CandidateRow[::1] rows
    cdef vector[Node] nodes
    cdef list names, tokens  # by node
    cdef dict copies  # the candidates of each text

    cdef int name_nodes(self, Source source) except -1
