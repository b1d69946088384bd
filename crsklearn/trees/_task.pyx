# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""Tree building as a task of the engine: the features of each option, and the reward."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from crsklearn._engine.candidates cimport Action, Candidates
from crsklearn._engine.random cimport mix
from crsklearn._engine.rewinding cimport RewindingTask, Visit
from crsklearn._engine.rows cimport NO_ROW
from crsklearn._vector cimport vector
from crsklearn.trees._builder cimport (
    CHOOSE_OPERATION, CHOOSE_ROOT, FINISHED, START_PLACING, Builder, Checkpoint, Cursor, Option
)
from crsklearn.trees._grammar cimport Grammar, Move
from crsklearn.trees._oracle cimport Oracle
from crsklearn.trees._tree cimport Entry, Item, Node

cdef enum Head:
    ROOTS
    OPERATIONS  # a column for STOP, then one for each
    FIRST_MOVES  # a column for each move, then one for each tag, shared by the moves that go to it
    LATER_MOVES
    LOCAL_MOVES  # a column for each move of one tag, which the keys name
    STAYING  # one column: whether to start from an open element at all

cdef enum:
    MOST_ENTRIES = 12


# The rows of `Features.leaves` and `Features.nodes`.
cdef struct Leaf:
    int32_t node, path, signature, pattern, word, first_char, last_char, ups


cdef struct SourceNode:
    int32_t parent, first_leaf, signature


# How the leaf stands to an earlier one in the source.
cdef struct Kinship:
    int fork  # the signature of the deepest node that has both
    int branch  # that of its child towards the leaf
    int height  # of the fork above the leaf
    int lead  # how much of the fork lies before the earlier leaf: none, one leaf, or more


@cython.final
cdef class TreeTask(RewindingTask):
    """Convert the documents of a `TreeProblem`."""

    cdef Grammar grammar
    cdef Builder builder
    cdef Oracle oracle
    cdef const int64_t[::1] first_leaves  # by document, and then their end
    cdef const int64_t[::1] indptr
    cdef const int32_t[::1] indices
    cdef const int32_t[:, ::1] leaves
    cdef const int32_t[:, ::1] source_nodes
    cdef const double[::1] weights  # by document
    cdef tuple counts  # `input_counts`: given for a shard of a task, else once asked for
    cdef Py_ssize_t document
    cdef vector[Checkpoint] checkpoints  # by depth
    cdef vector[vector[Item]] outputs
    cdef vector[int] local_rows, staying_rows  # by depth
    cdef vector[int64_t] wanted_at  # by column: the latest decision that used it
    cdef int64_t n_decisions
    cdef int n_keys  # in the open row so far, which gives each its kind

    def __init__(
        self, problem, extraction, Grammar grammar not None, int n_features, truth=None, counts=None
    ):
        self.grammar, self.counts = grammar, counts
        self.builder = Builder(
            grammar, extraction, problem.kinds, problem.first_pieces, truth and truth.text_ids
        )
        self.first_leaves, self.indptr = problem.first_leaves, problem.indptr
        self.indices = problem.indices
        self.leaves, self.source_nodes = problem.leaves, problem.nodes
        if truth is not None:
            self.oracle, self.weights = Oracle(truth), truth.weights
        self.n_examples = len(problem.first_leaves) - 1
        self.outputs.resize(self.n_examples)
        self.flush_interval = 32
        self.always_has_costs = True
        is_collapsed = grammar.steps.size() > grammar.moves.size()
        n_moves = grammar.moves.size() + (1 + is_collapsed) * (grammar.n_tags + 1)
        self.wanted_at.resize(n_moves)
        self.heads = (
            (n_features, grammar.roots.size()),
            (n_features, len(extraction.operations) + 1),
            (n_features, n_moves),
            (n_features, n_moves),
            (0, grammar.most_moves),
            (0, 1),
        )

    def output(self, Py_ssize_t document):
        """Return a row for each `Item` that was built."""
        cdef vector[Item]* items = &self.outputs.at(document)
        cdef int32_t[:, ::1] table = np.empty((items.size(), sizeof(Item) // 4), np.int32)
        memcpy(&table[0, 0], items.data(), items.size() * sizeof(Item))
        return np.asarray(table)

    def situation(self):
        """Return the builder's cursor, options and open labels, and how many items it has built."""
        cdef int depth
        labels = [self.builder.label_at(depth) for depth in range(self.builder.open_nodes.size())]
        options = [option for option in self.builder.options]
        return self.builder.at, options, labels, self.builder.tree.nodes.size()

    def best_rewards(self):
        return np.asarray(self.weights)

    def input_counts(self):
        if self.counts is None:
            counts = np.bincount(self.indices, minlength=self.heads[0][0])
            self.counts = counts, self.leaves.shape[0]
        return self.counts

    cdef int begin(self, Py_ssize_t document) except -1 nogil:
        self.document = document
        self.checkpoints.clear()
        self.builder.tree.clear()
        if self.oracle is not None:
            self.oracle.start(self.builder, document)
            self.reward_unit = 1.0 / self.builder.tree.n_wanted
        return self.builder.start(self.first_leaves[document], self.first_leaves[document + 1])

    cdef int rewind(self, int depth) except -1 nogil:
        self.builder.restore(self.checkpoints[depth])
        self.checkpoints.resize(depth)
        return depth

    cdef int inspect(self, Visit* visit) except -1 nogil:
        cdef const Cursor* at = &self.builder.at
        cdef const Node* node
        cdef int index, entry
        visit.is_final = at.phase == FINISHED
        visit.progress = at.leaf + 1
        if not self.forks or visit.is_final:
            return 0
        # What the features can see: the cursor and the open elements.
        visit.key = fold(fold(1, at.leaf, at.phase), at.last_leaf, at.last_holder)
        visit.key = fold(visit.key, at.holder_before, at.piece if at.n_operations else 0)
        for index in range(at.n_operations):
            visit.key = fold(visit.key, index, self.builder.operation_on_leaf(index))
        for index in self.builder.open_nodes:
            node = &self.builder.tree.nodes[index]
            visit.key = fold(visit.key, node.item.label, node.item.leaf)
            visit.key = fold(visit.key, node.last_child, node.child_before)
            entry = node.first_entry
            while entry >= 0:
                visit.key = fold(
                    visit.key, self.builder.tree.entries[entry].label, min(node.n_children, 6)
                )
                entry = self.builder.tree.entries[entry].next
        return 0

    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil:
        cdef int row
        if self.builder.at.phase == CHOOSE_ROOT:
            row = self.open_leaf(ROOTS)
        elif self.builder.at.phase == CHOOSE_OPERATION:
            row = self.describe_operations()
        else:
            row = self.describe_moves()
        candidates.offer(group, row)
        return 0

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        cdef size_t index
        self.oracle.costs(self.builder, costs)
        for index in range(self.builder.options.size()):
            costs[index] *= self.weights[self.document]
        return True

    cdef int advance(self, Action action, double* reward) except -1 nogil:
        cdef double before = self.builder.tree.f1()
        if self.forks:
            self.checkpoints.push_back(self.builder.checkpoint())
        self.builder.take(self.builder.options[action.column])
        if self.oracle is not None:
            reward[0] += self.weights[self.document] * (self.builder.tree.f1() - before)
        return 0

    cdef int finish(self, int state) except -1 nogil:
        cdef size_t node
        self.outputs[self.document].clear()
        for node in range(self.builder.tree.nodes.size()):
            self.outputs[self.document].push_back(self.builder.tree.nodes[node].item)
        return 0

    # Features. A key's kind is its position in its row, so stored models need new ones to go last.
    # `_narrator.py` names them in the same order.

    cdef inline int open(self, Head head) except -1 nogil:
        self.n_keys = 0
        return self.rows.open(head, NO_ROW)

    cdef inline int add_key(self, int a=0, int b=0, int c=0) except -1 nogil:
        self.n_keys += 1
        return self.rows.add_keyed(self.n_keys, a, b, c, 1)

    cdef inline const Leaf* leaf(self, int leaf) noexcept nogil:
        return <const Leaf*>&self.leaves[leaf, 0]

    cdef int open_leaf(self, Head head) except -1 nogil:
        """Open a row with the leaf's own features, and those of the latest decisions."""
        cdef const Cursor* at = &self.builder.at
        cdef const Leaf* leaf = self.leaf(at.leaf)
        cdef int row = self.open(head), gap = min(at.leaf - at.last_leaf, 4)
        cdef int64_t first = self.indptr[at.leaf]
        self.rows.add_inputs(&self.indices[first], NULL, self.indptr[at.leaf + 1] - first)
        self.add_key(at.operation, min(at.piece - at.first_piece, 3) if head > OPERATIONS else 0)
        self.add_key(at.operation, leaf.path)
        self.add_key(at.operation, leaf.signature)
        self.add_key(at.last_holder, gap)
        self.add_key(at.last_holder, at.holder_before)
        self.add_key(at.last_holder, gap, leaf.signature)
        self.add_key(at.last_holder, leaf.path)
        self.add_key(at.last_holder, leaf.pattern)
        self.add_key(at.last_holder, leaf.word)
        self.add_key(at.last_holder, self.leaf(at.last_leaf).last_char, leaf.first_char)
        return row

    cdef int add_children(self, const Node* node, int a, int b) except -1 nogil:
        """Add a key for each label that a node has among its children."""
        cdef const Entry* entry
        cdef int index = node.first_entry
        for _ in range(MOST_ENTRIES):
            if index >= 0:
                entry = &self.builder.tree.entries[index]
                self.rows.add_keyed(0, entry.label, a, b, 1)
                index = entry.next
        return 0

    cdef int describe_operations(self) except -1 nogil:
        cdef int index, scores = self.open_leaf(OPERATIONS)
        cdef int row = self.rows.open_sums(self.builder.options.size())
        for index in range(self.builder.options.size()):
            self.rows.add_term(index, scores, self.builder.options[index].move + 1)
        return row

    cdef int describe_moves(self) except -1 nogil:
        cdef bint is_first = self.builder.at.phase == START_PLACING
        cdef int scores = self.open_leaf(FIRST_MOVES if is_first else LATER_MOVES)
        cdef int index, row, tag, column, depth = -1
        cdef int[3] columns
        cdef Option option
        self.want_moves()
        self.local_rows.resize(self.builder.open_nodes.size())
        self.staying_rows.resize(self.builder.open_nodes.size())
        for option in self.builder.options:
            if option.depth != depth:
                depth = option.depth
                self.describe_open_element(depth, is_first)

        row = self.rows.open_sums(self.builder.options.size())
        for index in range(self.builder.options.size()):
            option = self.builder.options[index]
            tag = self.grammar.tags[self.builder.label_at(option.depth)]
            for column in range(self.columns_of(option.move, columns)):
                self.rows.add_term(index, scores, columns[column])
            self.rows.add_term(
                index, self.local_rows[option.depth], option.move - self.grammar.first_moves[tag]
            )
            if is_first:
                self.rows.add_term(index, self.staying_rows[option.depth], 0)
        return row

    cdef int want_moves(self) except -1 nogil:
        """Have the leaf's row score only the columns that the options use: a small share."""
        cdef int column
        cdef int[3] columns
        cdef Option option
        self.n_decisions += 1
        for option in self.builder.options:
            for column in range(self.columns_of(option.move, columns)):
                if self.wanted_at[columns[column]] != self.n_decisions:
                    self.wanted_at[columns[column]] = self.n_decisions
                    self.rows.want(columns[column])
        return 0

    cdef int columns_of(self, int index, int* columns) noexcept nogil:
        """Write the columns of a leaf's row that score a move, and return how many they are."""
        cdef const Move* move = &self.grammar.moves[index]
        columns[0] = index
        columns[1] = self.grammar.moves.size() + move.first_tag
        columns[2] = self.grammar.moves.size() + self.grammar.n_tags + 1 + move.last_tag
        return 3 if move.n_steps > 1 else 2

    cdef int describe_open_element(self, int depth, bint is_first) except -1 nogil:
        cdef const Node* node = &self.builder.tree.nodes[self.builder.open_nodes[depth]]
        cdef const Leaf* leaf = self.leaf(self.builder.at.leaf)
        cdef const Leaf* opening = self.leaf(node.item.leaf)
        cdef int tag = self.grammar.tags[node.item.label], last = node.last_child
        cdef int parent = self.builder.label_at(depth - 1)
        cdef int height = self.builder.open_nodes.size() - 1 - depth
        cdef Kinship kinship = self.kinship(node.item.leaf)
        cdef Kinship of_child = kinship
        cdef const Node* child
        if height:
            child = &self.builder.tree.nodes[self.builder.open_nodes[depth + 1]]
            of_child = self.kinship(child.item.leaf)

        self.local_rows[depth] = self.open(LOCAL_MOVES)
        self.add_key(node.item.label, parent, last)
        self.add_key(tag, parent, self.builder.label_at(depth - 2))
        self.add_key(tag, last)
        self.add_key(tag, last, node.child_before)
        self.add_key(tag, last, leaf.pattern)
        self.add_key(tag, last, leaf.word)
        self.add_key(tag, last, leaf.signature)
        self.add_key(tag, last, self.leaf(self.builder.at.last_leaf).last_char)
        self.add_key(tag, parent, leaf.word)
        self.add_key(tag, parent, leaf.pattern)
        self.add_key(tag, min(node.n_children, 6), min(height, 3))
        self.add_key(tag, kinship.fork, kinship.lead)
        self.add_key(tag, kinship.fork, kinship.branch)
        self.add_key(tag, opening.word, min(node.n_children, 3))
        self.add_children(node, tag, 0)
        if not is_first:
            return 0

        self.staying_rows[depth] = self.open(STAYING)
        self.add_key(height, leaf.ups)
        self.add_key(kinship.lead, of_child.lead, min(kinship.height - of_child.height, 2))
        self.add_key(tag, kinship.lead, min(kinship.height - of_child.height, 2))
        self.add_key(kinship.fork, kinship.lead)
        self.add_key(kinship.fork, kinship.branch, of_child.fork)
        self.add_key(tag, kinship.height, leaf.signature)
        self.add_key(last, of_child.fork, of_child.branch)
        self.add_key(last, of_child.lead, of_child.height)
        self.add_key(opening.path, leaf.path, min(height, 3))
        self.add_key(tag, opening.pattern, leaf.pattern)
        return 0

    cdef Kinship kinship(self, int earlier) noexcept nogil:
        cdef const SourceNode* nodes = <const SourceNode*>&self.source_nodes[0, 0]
        cdef const SourceNode* node = nodes + self.leaf(self.builder.at.leaf).node
        cdef Kinship kinship = Kinship(0, -2, 0, 0)
        while node.first_leaf > earlier:
            kinship.branch = node.signature
            kinship.height += 1
            node = nodes + node.parent
        kinship.fork, kinship.lead = node.signature, min(earlier - node.first_leaf, 2)
        return kinship


cdef inline uint64_t fold(uint64_t key, int a, int b) noexcept nogil:
    return mix(mix(key + a) + b)
