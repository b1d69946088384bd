# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""The program that builds a target: choose a root, then for each leaf choose operations until STOP,
and place each piece that they give.
"""

cimport cython
from libcpp.algorithm cimport reverse

from crsklearn.trees.build.task._grammar cimport NOTHING_STEP, TEXT_STEP, Move
from crsklearn.trees.build.task._tree cimport NONE, TEXT, Item, Node

from crsklearn._documents.values.operations import Constant

cdef enum:
    UNKNOWN
    INSIDE
    OUTSIDE


@cython.final
cdef class Builder:
    def __init__(self, Grammar grammar not None, extraction, restrictions, problem, text_ids):
        self.grammar = grammar
        self.kinds, self.first_pieces, self.text_ids = problem.kinds, problem.first_pieces, text_ids
        self.scopes, self.scope_columns = problem.scopes, restrictions.scope_columns
        self.takes = restrictions.takes
        self.limits = extraction.limits
        self.n_operations = len(extraction.operations)
        empty = Constant("")
        operations = extraction.operations
        self.empty_operation = operations.index(empty) if empty in operations else STOP
        self.most_operations = extraction.most_operations
        self.may_skip = extraction.skipped > 0
        self.drops_repeats = extraction.is_selective
        self.tree = TargetTree(grammar)

    cdef int start(self, int first_leaf, int end_leaf) except -1 nogil:
        self.at = Cursor(CHOOSE_ROOT, first_leaf, STOP, 0, 0, 0, 0, first_leaf, NONE, NONE)
        self.end_leaf = end_leaf
        self.open_nodes.clear()
        self.operations.clear()
        return self._list_options()

    cdef int take(self, Option option) except -1 nogil:
        """Take an option, and then every one after it that has no alternative."""
        self.n_dropped_right = self.n_dropped_wrong = 0
        while True:
            if self.at.phase == CHOOSE_ROOT:
                self._add(self.grammar.roots[option.move])
                self.at.phase = CHOOSE_OPERATION
            elif self.at.phase == CHOOSE_OPERATION:
                self._operate(option.move)
            else:
                self._move(option)
            self._list_options()
            while self.options.empty() and self.at.phase != FINISHED:
                self._next_piece()  # this root has no place for it
                self._list_options()
            if self.options.size() != 1:
                return 0
            option = self.options[0]

    cdef Checkpoint checkpoint(self) noexcept nogil:
        cdef int deepest = -1 if self.open_nodes.empty() else self.open_nodes.back()
        return Checkpoint(self.at, self.tree.nodes.size(), self.operations.size(), deepest)

    cdef int restore(self, Checkpoint checkpoint) except -1 nogil:
        cdef int node = checkpoint.deepest_open
        self.at = checkpoint.at
        while self.tree.nodes.size() > checkpoint.n_nodes:
            self.tree.undo_add()
        self.operations.resize(checkpoint.n_operations)
        self.open_nodes.clear()
        while node >= 0:
            self.open_nodes.push_back(node)
            node = self.tree.nodes[node].item.parent
        reverse(self.open_nodes.begin(), self.open_nodes.end())
        return self._list_options()

    cdef int operation_on_leaf(self, int index) noexcept nogil:
        return self.operations[self.operations.size() - self.at.n_operations + index]

    cdef int first_piece(self, int operation) noexcept nogil:
        return self.first_pieces[<Py_ssize_t>self.at.leaf * self.n_operations + operation]

    cdef int label_at(self, int depth) noexcept nogil:
        if not 0 <= depth < <int>self.open_nodes.size():
            return NONE
        return self.tree.nodes[self.open_nodes[depth]].item.label

    cdef int _list_options(self) except -1 nogil:
        cdef int index, done, n_done, kind
        cdef bint has_room
        self.options.clear()
        if self.at.phase == CHOOSE_ROOT:
            for index in range(self.grammar.roots.size()):
                self.options.push_back(Option(0, index))
        elif self.at.phase == CHOOSE_OPERATION:
            kind = self.kinds[self.at.leaf]
            has_room = self.at.n_operations < self.most_operations
            for index in range(self.n_operations if has_room else 0):
                if self.first_piece(index) < self.first_piece(index + 1):
                    n_done = 0
                    for done in range(self.at.n_operations):
                        n_done += self.operation_on_leaf(done) == index
                    if n_done < self.limits[kind, index]:
                        self.options.push_back(Option(0, index))
            if self.options.empty() or self.may_skip or self.at.n_operations or kind:
                self.options.push_back(Option(0, STOP))
        elif self.at.phase == START_PLACING:
            for index in range(self.open_nodes.size()):
                if self._scope_of(index) == OUTSIDE:
                    break
                self._list_moves(index)
        elif self.at.phase == GO_ON_PLACING:
            self._list_moves(self.open_nodes.size() - 1)
        return 0

    cdef int _scope_of(self, int depth) noexcept nogil:
        """Tell where the leaf lies, seen from the source element of an open record."""
        cdef int label = self.label_at(depth), now, first
        if label == NONE or self.scope_columns[label] < 0:
            return UNKNOWN
        now = self.scopes[self.at.leaf, self.scope_columns[label]]
        first = self.tree.nodes[self.open_nodes[depth]].item.leaf
        first = self.scopes[first, self.scope_columns[label]]
        return UNKNOWN if min(now, first) < 0 else INSIDE if now == first else OUTSIDE

    cdef int _list_moves(self, int depth) except -1 nogil:
        cdef const Node* node = &self.tree.nodes[self.open_nodes[depth]]
        cdef int index, step, last, tag = self.grammar.tags[node.item.label]
        cdef int open_child = self.label_at(depth + 1)
        cdef bint is_in_record = self._scope_of(depth + 1) == INSIDE
        cdef bint is_empty = self.at.operation == self.empty_operation
        cdef bint is_first = self.at.phase == START_PLACING
        cdef bint is_unique = depth == 0 or self.grammar.unique[
            self.grammar.tags[self.label_at(depth - 1)], node.item.label
        ]
        cdef const Move* move
        for index in range(self.grammar.first_moves[tag], self.grammar.first_moves[tag + 1]):
            move = &self.grammar.moves[index]
            step = self.grammar.steps[move.first_step]
            if depth + move.reach[is_empty] >= self.grammar.max_depth:
                continue
            last = self.grammar.steps[move.first_step + max(move.n_steps - 2, 0)]
            if not self.takes[last >> 1 if last >= 0 else node.item.label, self.at.operation]:
                continue
            if is_in_record and step == 2 * open_child:
                continue
            if step >= 0 and (step & 1 or self.grammar.unique[tag, step >> 1]):
                # An open child is reached from itself, and a missing one cannot be entered.
                if step >> 1 == open_child:
                    continue
                if step & 1 and self.tree.latest_child(self.open_nodes[depth], step >> 1) < 0:
                    continue
            if step == NOTHING_STEP and is_first:
                continue
            # A text that may not be joined goes to a new element, if there may be another.
            if step == TEXT_STEP and is_first and node.last_child == TEXT:
                if not self.grammar.joining[tag] and not (is_unique and self.drops_repeats):
                    continue
            self.options.push_back(Option(depth, index))
        return 0

    cdef int _operate(self, int operation) except -1 nogil:
        self.at.operation = operation
        if operation == STOP:
            self.at.leaf += 1
            self.at.n_operations = 0
            if self.at.leaf == self.end_leaf:
                self.at.phase = FINISHED
        else:
            self.at.n_operations += 1
            self.operations.push_back(operation)
            self.at.piece = self.at.first_piece = self.first_piece(operation)
            self.at.end_piece = self.first_piece(operation + 1)
            self.at.phase = START_PLACING
        return 0

    cdef int _move(self, Option option) except -1 nogil:
        cdef const Move* move = &self.grammar.moves[option.move]
        cdef int index, step = 0, node, tag, child
        self.open_nodes.resize(option.depth + 1)
        for index in range(move.first_step, move.first_step + move.n_steps):
            step, node = self.grammar.steps[index], self.open_nodes.back()
            tag = self.grammar.tags[self.tree.nodes[node].item.label]
            if step == TEXT_STEP:
                if self.grammar.joining[tag] or not (
                    self.drops_repeats and self.tree.nodes[node].last_child == TEXT
                ):
                    self._add(TEXT)
                elif self.tree.is_scored:
                    self._drop(self.tree.nodes[node].item.label)
            elif step >= 0:
                child = -1
                if step & 1 or self.grammar.unique[tag, step >> 1]:
                    child = self.tree.latest_child(node, step >> 1)
                if child < 0:
                    self._add(step >> 1)
                else:
                    self.open_nodes.push_back(child)
        if step >= 0:
            self.at.phase = GO_ON_PLACING
            return 0
        self.at.parent_before = self.at.last_parent
        self.at.last_parent = self.label_at(self.open_nodes.size() - 1)
        self.at.last_leaf = self.at.leaf
        self._next_piece()
        return 0

    cdef int _add(self, int label) except -1 nogil:
        """Add a child to the deepest open element. An element is left open."""
        cdef int parent = -1 if self.open_nodes.empty() else self.open_nodes.back()
        cdef int text_id = 0
        if label == TEXT and self.text_ids is not None:
            text_id = self.text_ids[self.at.piece]
        cdef int node = self.tree.add(
            Item(parent, label, self.at.leaf, self.at.operation, self.at.piece), text_id
        )
        if label != TEXT:
            self.open_nodes.push_back(node)
        return 0

    cdef void _drop(self, int label) noexcept nogil:
        cdef int n_missing = self.tree.n_missing(label, self.text_ids[self.at.piece])
        self.n_dropped_right += n_missing > 0
        self.n_dropped_wrong += n_missing < 0

    cdef void _next_piece(self) noexcept nogil:
        self.at.piece += 1
        self.at.phase = START_PLACING if self.at.piece < self.at.end_piece else CHOOSE_OPERATION
