cimport cython
from libc.stdint cimport int32_t, uint8_t

from crsklearn._native.vector cimport vector
from crsklearn.trees.build.task._grammar cimport Grammar
from crsklearn.trees.build.task._tree cimport TargetTree

cpdef enum:
    STOP = -1  # the operation that ends a leaf


# The phases of the program.
cpdef enum:
    CHOOSE_ROOT
    CHOOSE_OPERATION
    START_PLACING  # from any open element
    GO_ON_PLACING  # from the deepest
    FINISHED


cdef struct Cursor:
    int phase
    int leaf
    int operation  # the latest on this leaf, or STOP
    int n_operations  # on this leaf
    int piece  # among all of the corpus, like the next two
    int first_piece
    int end_piece
    int last_leaf  # the latest to be placed
    int last_parent  # the labels that the last two values went into
    int parent_before


# A move from the open element at a depth, or else a root or an operation in place of the move.
cdef struct Option:
    int depth
    int move


# What it takes to go back to before a decision.
cdef struct Checkpoint:
    Cursor at
    size_t n_nodes
    size_t n_operations
    int deepest_open


# The rules of building a tree from the leaves of a source, with no thought of learning.
@cython.final
cdef class Builder:
    cdef Grammar grammar
    cdef const uint8_t[::1] kinds  # by leaf
    cdef const int32_t[::1] first_pieces  # by leaf and operation, and then their end
    cdef const int32_t[::1] text_ids  # by piece, in training
    cdef const int32_t[:, ::1] scopes  # by leaf, as `Scopes.find` gives them
    cdef const int32_t[::1] scope_columns  # by label
    cdef const uint8_t[:, ::1] takes  # by label and operation
    cdef const uint8_t[:, ::1] limits
    cdef int n_operations
    cdef int empty_operation
    cdef int most_operations
    cdef bint may_skip
    cdef bint drops_repeats

    cdef TargetTree tree
    cdef Cursor at
    cdef int end_leaf
    cdef vector[int] open_nodes  # from the root down
    cdef vector[int] operations  # all so far; the last `at.n_operations` are on this leaf
    cdef vector[Option] options  # the choices now; more than one, unless it is the root
    # In training: how many texts the latest `take` dropped as repeats, of those that the target
    # lacks there, and of those that it does not have.
    cdef int n_dropped_right, n_dropped_wrong

    cdef int start(self, int first_leaf, int end_leaf) except -1 nogil
    cdef int take(self, Option option) except -1 nogil
    cdef Checkpoint checkpoint(self) noexcept nogil
    cdef int restore(self, Checkpoint checkpoint) except -1 nogil
    cdef int operation_on_leaf(self, int index) noexcept nogil
    cdef int first_piece(self, int operation) noexcept nogil
    cdef int label_at(self, int depth) noexcept nogil

    cdef int _list_options(self) except -1 nogil
    cdef int _scope_of(self, int depth) noexcept nogil
    cdef int _list_moves(self, int depth) except -1 nogil
    cdef int _operate(self, int operation) except -1 nogil
    cdef int _move(self, Option option) except -1 nogil
    cdef int _add(self, int label) except -1 nogil
    cdef void _drop(self, int label) noexcept nogil
    cdef void _next_piece(self) noexcept nogil
