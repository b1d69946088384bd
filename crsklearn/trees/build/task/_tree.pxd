cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t

from crsklearn._native.hash_table cimport HashTable
from crsklearn._native.vector cimport vector
from crsklearn.trees.build.task._grammar cimport Grammar

cpdef enum:
    # In place of a label
    TEXT = -1
    NONE = -2


# An element or a text, as it is handed out. Its index is the order of its creation.
cdef struct Item:
    int32_t parent
    int32_t label
    int32_t leaf  # the one that was being placed
    int32_t operation
    int32_t piece


# A slot of the table of the target's subtrees.
cdef struct Subtree:
    uint32_t tag  # this and the next are the halves of its hash
    uint32_t check
    int32_t n_unmatched  # may be negative


cdef struct Node:
    Item item
    int last_child  # the labels of the two latest children
    int child_before
    int n_children
    int first_entry  # of a list in `TargetTree.entries`, or -1
    uint64_t content  # a sum over the children, so that one of them can change in O(1)
    uint64_t position  # tells its place among its siblings once they are sorted
    uint64_t share  # if the tree is scored: what it adds to its parent's content,
    Subtree* subtree  # and the target's equal one, or NULL
    int previous_alike  # for `undo_add`: the latest earlier sibling of its label, or -1,
    int displaced  # and its parent's `child_before`


# What a node knows of its children of one label.
cdef struct Entry:
    int label
    int latest
    int count
    int next


# The tree being built, and its F1 over whole subtrees against a target.
@cython.final
cdef class TargetTree:
    cdef Grammar grammar
    cdef vector[Node] nodes
    cdef vector[Entry] entries
    cdef bint is_scored
    cdef HashTable subtrees  # of the target
    cdef int n_wanted
    cdef int n_elements
    cdef int n_matched

    cdef void clear(self) noexcept nogil
    # Make the tree so far the target, and start again.
    cdef int become_target(self) except -1 nogil
    # Append an item. Equal texts have equal `text_id`.
    cdef int add(self, Item item, int text_id) except -1 nogil
    cdef void undo_add(self) noexcept nogil
    cdef int latest_child(self, int parent, int label) noexcept nogil  # -1 if there is none
    cdef double f1(self) noexcept nogil
    # How many more elements of only this text the target has, or -1 if it has none at all.
    cdef int n_missing(self, int label, int text_id) noexcept nogil

    cdef int _add_child(self, int node) except -1 nogil
    cdef int _rank(self, const Node* parent, int label) noexcept nogil
    cdef void _score(self, int node, int sign) noexcept nogil
    cdef void _count_in(self, Node* node) noexcept nogil
    cdef void _count_out(self, const Node* node) noexcept nogil
    cdef Subtree* _find(self, uint64_t hash) noexcept nogil
