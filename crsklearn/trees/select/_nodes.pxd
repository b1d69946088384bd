cimport cython

from crsklearn._engine.model.keys cimport Key, KeyTable
from crsklearn._native.vector cimport vector

cdef enum:
    LONGEST_NAME = 40
    MOST_TOKENS = 16  # words of one attribute


cdef struct Node:
    int parent
    int index  # among its siblings of one tag
    int name
    int path  # numbers the names of the nodes from the root to it, like `tag_path` their tags
    int tag_path


@cython.final
cdef class NodeNames:
    cdef vector[Node] nodes
    cdef list names


cdef int mark_ancestors(vector[char]& is_marked, list parents) except -1


cdef inline int number(KeyTable table, int a, int b, int c=0) except -1:
    cdef Key key = Key(0, a, b, c)
    return table.insert(&key)
