cimport cython

from crsklearn._engine.decoding.rows cimport Rows
from crsklearn._native.vector cimport vector
from crsklearn._user_code.reader cimport FeatureReader

cdef enum:
    ROOT = 0
    NO_NODE = -1


cdef struct Node:
    int parent
    int first_child  # NO_NODE until it is expanded
    int end_child
    int state  # the same number for nodes with equal keys
    int row  # NO_ROW until it is described
    double quality  # 0 if it is no goal, and negative until it is tested


# The nodes that one episode has met, by number. The problem is asked about each only once, even
# if the search goes back and tries another way.
@cython.final
cdef class SearchTree:
    cdef object space
    cdef FeatureReader reader
    cdef Rows rows
    cdef Py_ssize_t example
    cdef bint is_new  # whether the features of this example are still to be counted
    cdef vector[Node] nodes
    cdef list values  # the user's object for each node
    cdef dict states  # by key
    cdef int n_states

    cdef int reset(self, Py_ssize_t example, Rows rows) except -1
    cdef int expand(self, int node) except -1
    cdef double test(self, int node) except -1
    # Give each node a row of its features, which lasts for the episode.
    cdef int describe(self, vector[int]& nodes) except -1
    cdef list path(self, int node)

    cdef int _add(self, value, int parent) except -1
    cdef int _open_row(self, value, features) except -1
