# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""Tree building as a task of the engine: the features of each option, and the reward."""

import numpy as np

cimport cython
from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t
from libc.string cimport memcpy

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.rows cimport NO_ROW, Term
from crsklearn._engine.decoding.task cimport RewindingTask, Visit
from crsklearn._engine.model.keys cimport Key
from crsklearn._native.random cimport mix
from crsklearn._native.vector cimport vector
from crsklearn.trees.build.task._builder cimport (
    CHOOSE_OPERATION, CHOOSE_ROOT, FINISHED, GO_ON_PLACING, START_PLACING, Builder, Checkpoint,
    Cursor, Option
)
from crsklearn.trees.build.task._grammar cimport Grammar, Move
from crsklearn.trees.build.task._oracle cimport Oracle
from crsklearn.trees.build.task._tree cimport Item, Node

from crsklearn.features._matrices import count_ids
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build.task import _templates

# The heads of weights.
cpdef enum:
    ROOTS
    OPERATIONS  # a column for STOP, then one for each
    FIRST_MOVES  # a column for each move, then one for each tag, shared by the moves that go to it
    LATER_MOVES
    LOCAL_MOVES  # a column for each move of one tag, which the keys name
    STAYING  # one column: whether to start from an open element at all

cdef enum:
    MOST_ENTRIES = 12  # labels of an element's children that become features

cdef double WRONG_VALUE = settings.WRONG_VALUE


# The rows of `LeafFeatures.leaves` and `LeafFeatures.nodes`.
cdef struct Leaf:
    int32_t node, path, signature, pattern, word, first_char, last_char, ups


cdef struct SourceNode:
    int32_t parent, first_leaf, signature


# How the leaf stands to an earlier one in the source.
cdef struct CommonAncestor:
    int fork  # the signature of the deepest node that has both
    int branch  # that of its child towards the leaf
    int height  # of the fork above the leaf
    int lead  # how much of the fork lies before the earlier leaf: none, one leaf, or more


# The parts of the features in `_templates.py`. The explainer names each by its struct's kind.
cdef struct Strings:
    int path, node, pattern, word1, char1, ups  # of the leaf
    int last_char  # of the latest leaf that was placed
    int opening_path, opening_word, opening_pattern  # of the leaf that opened the element
    int fork, branch  # the `CommonAncestor` with that leaf,
    int child_fork, child_branch  # and with the one that opened the element's open child


cdef struct Labels:
    int last_parent, parent_before  # where the last two values went
    int in_label, in_parent, in_grandparent  # the element, and those above it
    int last_child, child_before, has_child  # its children


cdef struct Numbers:
    int zero  # for templates of fewer than three parts
    int operation, in_tag  # indices, which the explainer looks up
    int piece  # which of the operation's pieces is being placed
    int gap  # how many leaves back the latest placed one is
    int n_children
    int closes  # how many open elements lie below the element
    int height, lead, child_height, child_lead  # of the two common ancestors
    int climb  # how much higher the first of those is


cdef struct Parts:
    Numbers numbers
    Labels labels
    Strings strings


cdef struct Template:
    int number
    int parts[3]  # indices of the integers in a `Parts`
    int limits[3]


cdef Parts BLANK_PARTS
#: The names of the parts, by their kind.
PARTS = {kind: tuple(names) for kind, names in (<object>BLANK_PARTS).items()}


cdef vector[Template] compile_templates(dict table):
    cdef vector[Template] compiled
    cdef Template template
    cdef int at
    names = sum(PARTS.values(), ())
    for template.number, text in table.items():
        parts = _templates.parse(text) + [("zero", 0)] * 3
        for at in range(3):
            template.parts[at], template.limits[at] = names.index(parts[at][0]), parts[at][1]
        compiled.push_back(template)
    return compiled


cdef vector[Template] LEAF = compile_templates(_templates.LEAF)
cdef vector[Template] ELEMENT = compile_templates(_templates.ELEMENT)
cdef vector[Template] CHILD = compile_templates(_templates.CHILD)
cdef vector[Template] START = compile_templates(_templates.START)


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
    cdef tuple counts  # of each feature, and of the leaves: given for a shard, else once asked for
    cdef bint shares_fields
    cdef Py_ssize_t document
    cdef vector[Checkpoint] checkpoints  # by depth
    cdef vector[vector[Item]] outputs
    cdef vector[int] local_rows, staying_rows  # by depth
    cdef Parts parts
    cdef int n_matched, n_elements  # before the latest step
    cdef vector[uint8_t] is_needed  # by leaf: whether it may not be skipped

    def __init__(
        self, problem, extraction, schema, restrictions, int n_features, truth=None, counts=None
    ):
        cdef Grammar grammar = schema.grammar
        self.grammar, self.counts, self.shares_fields = grammar, counts, restrictions.shares_fields
        self.builder = Builder(grammar, extraction, restrictions, problem, truth and truth.text_ids)
        self.first_leaves, self.indptr = problem.first_leaves, problem.indptr
        self.indices = problem.indices
        self.leaves, self.source_nodes = problem.leaves, problem.nodes
        if truth is not None:
            self.oracle, self.weights = Oracle(truth), truth.weights
        self.traits.n_examples = len(problem.first_leaves) - 1
        self.outputs.resize(self.traits.n_examples)
        self.is_needed.resize(len(problem.leaves))
        self.traits.flush_interval = 32
        self.traits.always_has_costs = True
        self.traits.safe_lead = settings.SAFE_LEAD if truth and truth.has_many_values else 0
        is_collapsed = grammar.steps.size() > grammar.moves.size()
        n_moves = grammar.moves.size() + (1 + is_collapsed) * (grammar.n_tags + 1)
        self.traits.heads = (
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

    def need(self, size_t leaf, bint is_needed):
        """Forbid skipping a leaf that could be skipped, or allow it again."""
        if leaf < self.is_needed.size():
            self.is_needed[leaf] = is_needed

    def snapshot(self):
        """Return the builder's cursor, options and open labels, and how many items it has built."""
        cdef int depth
        labels = [self.builder.label_at(depth) for depth in range(self.builder.open_nodes.size())]
        options = [option for option in self.builder.options]
        return self.builder.at, options, labels, self.builder.tree.nodes.size()

    cpdef object input_counts(self):
        if self.counts is None:
            counts = count_ids(self.indices, self.traits.heads[0][0])
            self.counts = counts, self.leaves.shape[0]
        return self.counts[0]

    cpdef tuple density(self):
        counts = self.input_counts()
        return counts.sum() / max(self.counts[1], 1), len(counts)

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
        visit.key = fold(fold(1, at.leaf, at.phase), at.last_leaf, at.last_parent)
        visit.key = fold(visit.key, at.parent_before, at.piece if at.n_operations else 0)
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
        cdef uint8_t* valid = candidates.offer(group, row)
        # A decision is about a leaf, which has an even number here, or about a piece.
        if self.builder.at.phase == CHOOSE_OPERATION:
            candidates.subject = 2 * <Py_ssize_t>self.builder.at.leaf
            if self.is_needed[self.builder.at.leaf] and not self.builder.at.n_operations:
                valid[self.builder.options.size() - 1] = False  # which is STOP
        elif self.builder.at.phase != CHOOSE_ROOT:
            candidates.subject = 2 * <Py_ssize_t>self.builder.at.piece + 1
        return 0

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        cdef size_t index
        self.oracle.costs(self.builder, costs)
        for index in range(self.builder.options.size()):
            costs[index] *= self.weights[self.document]
        return True

    cdef int advance(self, Action action, double* reward) except -1 nogil:
        cdef double before = self.builder.tree.f1()
        self.n_matched, self.n_elements = self.builder.tree.n_matched, self.builder.tree.n_elements
        if self.forks:
            self.checkpoints.push_back(self.builder.checkpoint())
        self.builder.take(self.builder.options[action.column])
        if self.oracle is not None:
            reward[0] += self.weights[self.document] * (self.builder.tree.f1() - before)
        return 0

    cdef double sample_weight(self) noexcept nogil:
        return self.weights[self.document]

    cdef double shape_reward(self, double reward) noexcept nogil:
        """Where most of a page is skipped, judge each value on its own.

        Exploration soon fills every field with a wrong text, after which F1 no longer changes.
        """
        if not self.builder.drops_repeats:
            return RewindingTask.shape_reward(self, reward)
        cdef int n_right = self.builder.tree.n_matched - self.n_matched
        cdef int n_wrong = self.builder.tree.n_elements - self.n_elements - n_right
        n_right += self.builder.n_dropped_right
        n_wrong += self.builder.n_dropped_wrong
        cdef int64_t n_leaves = self.builder.end_leaf - self.first_leaves[self.document]
        return self.sample_weight() * (n_right - WRONG_VALUE * log(1.0 + n_leaves) * n_wrong)

    cdef int finish(self, int state) except -1 nogil:
        cdef size_t node
        self.outputs[self.document].clear()
        for node in range(self.builder.tree.nodes.size()):
            self.outputs[self.document].push_back(self.builder.tree.nodes[node].item)
        return 0

    cdef int add_features(self, const vector[Template]& templates) except -1 nogil:
        cdef const int* parts = <int*>&self.parts
        cdef const Template* each = templates.data()
        cdef Key* key = self.rows.new_keys(templates.size())
        for _ in range(templates.size()):
            key.kind = each.number
            key.a = min(parts[each.parts[0]], each.limits[0])
            key.b = min(parts[each.parts[1]], each.limits[1])
            key.c = min(parts[each.parts[2]], each.limits[2])
            key += 1
            each += 1
        return 0

    cdef inline const Leaf* leaf(self, int leaf) noexcept nogil:
        return <const Leaf*>&self.leaves[leaf, 0]

    cdef int open_leaf(self, int head) except -1 nogil:
        """Open a row with the leaf's own features, and those of the latest decisions."""
        cdef const Cursor* at = &self.builder.at
        cdef const Leaf* leaf = self.leaf(at.leaf)
        cdef Parts* parts = &self.parts
        cdef int row = self.rows.open(head, NO_ROW)
        cdef const int32_t* ids = &self.indices[0] if self.indices.shape[0] else NULL
        cdef int64_t first = self.indptr[at.leaf]
        self.rows.add_inputs(ids + first, NULL, self.indptr[at.leaf + 1] - first)
        if not (at.phase == GO_ON_PLACING or at.leaf + 1 == self.builder.end_leaf):
            first = self.indptr[at.leaf + 1]
            self.rows.prefetch_inputs(head, ids + first, self.indptr[at.leaf + 2] - first)
        parts.strings.path, parts.strings.node = leaf.path, leaf.signature
        parts.strings.pattern, parts.strings.word1 = leaf.pattern, leaf.word
        parts.strings.char1, parts.strings.ups = leaf.first_char, leaf.ups
        parts.strings.last_char = self.leaf(at.last_leaf).last_char
        parts.labels.last_parent, parts.labels.parent_before = at.last_parent, at.parent_before
        parts.numbers.operation, parts.numbers.gap = at.operation, at.leaf - at.last_leaf
        parts.numbers.piece = min(at.piece - at.first_piece, 3) if head > OPERATIONS else 0
        self.add_features(LEAF)
        return row

    cdef int describe_operations(self) except -1 nogil:
        cdef int index, scores = self.open_leaf(OPERATIONS)
        cdef int row = self.rows.open_sums(self.builder.options.size())
        for index in range(self.builder.options.size()):
            self.rows.add_term(index, scores, self.builder.options[index].move + 1)
        return row

    cdef int describe_moves(self) except -1 nogil:
        cdef bint is_first = self.builder.at.phase == START_PLACING
        # What a leaf's field is should carry over between the middle of a record and its start.
        cdef bint shares = self.shares_fields and not is_first
        cdef int shared = self.open_leaf(FIRST_MOVES) if shares else NO_ROW
        cdef int scores = self.open_leaf(FIRST_MOVES if is_first else LATER_MOVES)
        cdef int row, depth = -1
        cdef Option option
        self.rows.make_partial()  # the options use a small share of its columns
        self.local_rows.resize(self.builder.open_nodes.size())
        self.staying_rows.resize(self.builder.open_nodes.size())
        for option in self.builder.options:
            if option.depth != depth:
                depth = option.depth
                self.describe_open_element(depth, is_first)

        row = self.rows.open_sums(self.builder.options.size())
        self.add_leaf_terms(scores, shared)
        self.add_element_terms(is_first)
        return row

    cdef int add_leaf_terms(self, int row, int shared) except -1 nogil:
        """Score each move by its own column of the leaf's row, and by those of its tags."""
        cdef int index, column, size = self.builder.options.size()
        cdef int first_tags = self.grammar.moves.size()
        cdef int last_tags = first_tags + self.grammar.n_tags + 1
        cdef const Option* options = self.builder.options.data()
        cdef const Move* moves = self.grammar.moves.data()
        cdef Term* terms = self.rows.new_terms(2 * size)
        for index in range(size):
            column = first_tags + moves[options[index].move].first_tag
            terms[index] = Term(row, options[index].move, index, 1)
            terms[size + index] = Term(row, column, index, 1)
            self.rows.want(options[index].move)
            self.rows.want(column)
        for index in range(size):
            if moves[options[index].move].n_steps > 1:
                column = last_tags + moves[options[index].move].last_tag
                self.rows.add_term(index, row, column)
                self.rows.want(column)
        for index in range(size if shared != NO_ROW else 0):
            self.rows.add_term(index, shared, first_tags + moves[options[index].move].first_tag)
        return 0

    cdef int add_element_terms(self, bint is_first) except -1 nogil:
        """Score each move by the rows of the open element that it starts from."""
        cdef int index, depth, column, size = self.builder.options.size()
        cdef const Option* options = self.builder.options.data()
        cdef Term* terms = self.rows.new_terms((1 + is_first) * size)
        for index in range(size):
            depth = options[index].depth
            column = self.grammar.moves[options[index].move].local_column
            terms[index] = Term(self.local_rows[depth], column, index, 1)
            if is_first:
                terms[size + index] = Term(self.staying_rows[depth], 0, index, 1)
        return 0

    cdef int describe_open_element(self, int depth, bint is_first) except -1 nogil:
        """Open its rows. `open_leaf` has set the parts that are about the leaf."""
        cdef const Node* nodes = self.builder.tree.nodes.data()
        cdef const Node* node = nodes + self.builder.open_nodes[depth]
        cdef const Leaf* opening = self.leaf(node.item.leaf)
        cdef Strings* strings = &self.parts.strings
        cdef Labels* labels = &self.parts.labels
        cdef Numbers* numbers = &self.parts.numbers
        cdef CommonAncestor own = self.ancestor(node.item.leaf), of_child = own
        cdef int entry = node.first_entry
        numbers.closes = self.builder.open_nodes.size() - 1 - depth
        if numbers.closes:
            of_child = self.ancestor(nodes[self.builder.open_nodes[depth + 1]].item.leaf)
        strings.opening_path, strings.opening_word = opening.path, opening.word
        strings.opening_pattern = opening.pattern
        strings.fork, strings.branch = own.fork, own.branch
        strings.child_fork, strings.child_branch = of_child.fork, of_child.branch
        labels.in_label, labels.in_parent = node.item.label, self.builder.label_at(depth - 1)
        labels.in_grandparent = self.builder.label_at(depth - 2)
        labels.last_child, labels.child_before = node.last_child, node.child_before
        numbers.in_tag, numbers.n_children = self.grammar.tags[node.item.label], node.n_children
        numbers.height, numbers.lead = own.height, own.lead
        numbers.child_height, numbers.child_lead = of_child.height, of_child.lead
        numbers.climb = own.height - of_child.height

        self.local_rows[depth] = self.rows.open(LOCAL_MOVES, NO_ROW)
        self.add_features(ELEMENT)
        for _ in range(MOST_ENTRIES):
            if entry < 0:
                break
            labels.has_child = self.builder.tree.entries[entry].label
            self.add_features(CHILD)
            entry = self.builder.tree.entries[entry].next
        if is_first:
            self.staying_rows[depth] = self.rows.open(STAYING, NO_ROW)
            self.add_features(START)
        return 0

    cdef CommonAncestor ancestor(self, int earlier) noexcept nogil:
        cdef const SourceNode* nodes = <const SourceNode*>&self.source_nodes[0, 0]
        cdef const SourceNode* node = nodes + self.leaf(self.builder.at.leaf).node
        cdef CommonAncestor ancestor = CommonAncestor(0, -2, 0, 0)
        while node.first_leaf > earlier:
            ancestor.branch = node.signature
            ancestor.height += 1
            node = nodes + node.parent
        ancestor.fork, ancestor.lead = node.signature, min(earlier - node.first_leaf, 2)
        return ancestor


cdef inline uint64_t fold(uint64_t key, int a, int b) noexcept nogil:
    return mix(mix(key + a) + b)
