# cython: boundscheck=False, cdivision=True, initializedcheck=False, wraparound=False
"""Relating the spans of a text: each decision settles one pair, the surest first."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.rows cimport NO_ROW
from crsklearn._engine.decoding.task cimport RewindingTask, Visit
from crsklearn._native.vector cimport vector

from crsklearn._engine.model.weights import Weights

# What is known of a pair. "a" is its earlier span and "b" its later one. A name with "#" is a
# number, and any other is a string of the vocabulary. An item is a word, or the label of a span.
COLUMNS = (
    "labels", "label_a", "label_b", "text_a", "text_b", "first_a", "first_b", "last_a", "last_b",
    "before_a", "before_b", "after_a", "after_b", "second_after_a", "second_before_b",
    "third_before_b", "span_before_a", "span_after_a", "span_before_b", "span_after_b",
    "#items_between", "#spans_between", "#like_a_between", "#like_b_between", "#lines_between",
    "#doubt_a", "#doubt_b", "between", "#role_a", "#role_b", "handicap",
)

cdef enum:
    LABELS, LABEL_A, LABEL_B, TEXT_A, TEXT_B, FIRST_A, FIRST_B, LAST_A, LAST_B
    BEFORE_A, BEFORE_B, AFTER_A, AFTER_B, SECOND_AFTER_A, SECOND_BEFORE_B
    THIRD_BEFORE_B, SPAN_BEFORE_A, SPAN_AFTER_A, SPAN_BEFORE_B, SPAN_AFTER_B
    ITEMS_BETWEEN, SPANS_BETWEEN, LIKE_A_BETWEEN, LIKE_B_BETWEEN, LINES_BETWEEN
    DOUBT_A, DOUBT_B, N_COLUMNS

# Stored models number templates by position, so new ones go last. The first few are repeated for
# each item between the spans, and for each relation that a span has so far.
TEMPLATES = (
    "labels between", "last_a label_b between", "labels #role_a", "labels #role_b",
    "labels #role_a #role_b", "labels #role_a #spans_between", "labels #role_b #spans_between",
    "handicap", "", "labels", "labels #items_between", "labels #spans_between #lines_between",
    "labels #like_a_between #like_b_between", "#doubt_a", "#doubt_b", "#items_between",
    "labels text_a", "labels text_b", "labels first_a", "labels first_b", "labels last_a",
    "labels last_b", "last_a last_b", "labels before_a", "labels after_b", "labels after_a",
    "labels before_b", "after_a #items_between", "before_b #items_between",
    "labels after_a before_b", "labels after_a second_after_a", "labels second_before_b before_b",
    "third_before_b second_before_b before_b", "labels before_a after_a", "labels before_b after_b",
    "last_a label_b before_b", "last_a label_b #like_b_between", "label_a last_b #like_a_between",
    "labels before_b #like_a_between", "labels after_a #like_b_between",
    "labels span_before_a span_after_a", "labels span_before_b span_after_b",
    "labels span_before_b before_b", "labels before_b #items_between",
    "labels after_a #items_between",
)

cdef enum:
    BETWEEN, BETWEEN_BY_WORD, ROLE_A, ROLE_B, SHARED, ROLE_A_APART, ROLE_B_APART, HANDICAP
    FIRST_PLAIN

cpdef enum:
    UNRELATED = 0  # the column of a pair that has no relation
    EDGE = -2  # in place of a string, beyond the text

cdef enum:
    MOST_BETWEEN = 6  # items from each end
    MOST_ROLES = 4  # the latest of a span

# The best F1 comes from relating a pair that is half as likely as that F1, so prediction lowers
# the score of "none": between given spans, and between predicted ones.
cdef float[2] HANDICAPS = [0.8, 1.4]

cdef int32_t[:, ::1] PARTS = np.array(
    [
        [*map(COLUMNS.index, each.split()), N_COLUMNS, N_COLUMNS, N_COLUMNS][:3]
        for each in TEMPLATES
    ],
    np.int32,
)


# A row of `Problem.spans`. Its place counts items.
cdef struct Span:
    int32_t start
    int32_t end
    int32_t line
    int32_t label
    int32_t text
    int32_t first
    int32_t last
    int32_t doubt


# A row of `Problem.pairs`.
cdef struct Pair:
    int32_t a
    int32_t b
    int32_t labels
    int32_t kind  # its row of `allowed`
    int32_t truth


# A relation that a span has: twice its column, plus 1 if the span is the later one.
cdef struct Role:
    int role
    int partner
    int earlier  # the span's role before this one, or -1


@cython.final
cdef class RelationTask(RewindingTask):
    """An example is a stretch of pairs that shares no span with others. Each pair is a group."""

    cdef const int32_t[::1] items
    cdef const Span[::1] spans
    cdef const Pair[::1] all_pairs
    cdef const int64_t[:, ::1] stretches
    cdef const uint8_t[:, ::1] allowed
    cdef const double[::1] weights

    # The current stretch. Its spans count from `first_span`.
    cdef bint has_final_weights  # if not, it is learning
    cdef const Pair* pairs
    cdef Py_ssize_t first_pair
    cdef int n_pairs, n_open, first_span, n_spans
    cdef vector[char] is_open  # by pair
    cdef vector[Role] roles
    cdef vector[int] latest_role  # by span
    cdef vector[vector[int]] pairs_of  # by span

    def __init__(self, problem, allowed):
        self.items, self.spans, self.all_pairs, self.stretches, self.weights = problem
        self.allowed = allowed
        self.traits.n_examples = len(self.stretches)
        self.traits.heads = ((0, self.allowed.shape[1]),)
        self.traits.uses_agenda = self.traits.always_has_costs = True
        self.traits.knows_every_state = self.traits.rewards_at_once = True
        self.traits.wants_probabilities = True
        self.traits.flush_interval = 32
        others = [0] * (self.allowed.shape[1] - 1)
        self.traits.initial_weights[0] = {(HANDICAP, 0, 0, 0): [-1, *others]}

    cdef double sample_weight(self) noexcept nogil:
        return self.reward_unit

    cdef int begin(self, Py_ssize_t example) except -1 nogil:
        cdef int pair
        with gil:
            self.has_final_weights = isinstance(self.rows.policy[0], Weights)
        self.first_pair, self.reward_unit = self.stretches[example, 0], self.weights[example]
        self.n_pairs = self.stretches[example, 1] - self.first_pair
        self.pairs = &self.all_pairs[0] + self.first_pair
        self.first_span, self.n_spans = self.pairs[0].a if self.n_pairs else 0, 0
        self.pairs_of.clear()
        for pair in range(self.n_pairs):
            self.n_spans = max(self.n_spans, self.pairs[pair].b + 1 - self.first_span)
            self.pairs_of.resize(self.n_spans)
            self.pairs_of[self.pairs[pair].a - self.first_span].push_back(pair)
            self.pairs_of[self.pairs[pair].b - self.first_span].push_back(pair)
            self.open_row(self.pairs[pair])  # so that it is scored once, whatever else changes
        self.rows.keep()
        return self.rewind(0)

    cdef int rewind(self, int depth) except -1 nogil:
        cdef int pair
        self.n_open = self.n_pairs
        self.is_open.assign(self.n_pairs, True)
        self.roles.clear()
        self.latest_role.assign(self.n_spans, -1)
        self.agenda.clear()
        for pair in range(self.n_pairs):
            self.agenda.announce(pair)
        return 0

    cdef int open_row(self, Pair pair) except -1 nogil:
        cdef Span a = self.spans[pair.a], b = self.spans[pair.b]
        cdef int at, n_between = b.start - a.end
        cdef int32_t[N_COLUMNS + 1] v
        v[N_COLUMNS], v[LABELS], v[LINES_BETWEEN] = 0, pair.labels, min(b.line - a.line, 3)
        v[LABEL_A], v[TEXT_A], v[FIRST_A], v[LAST_A] = a.label, a.text, a.first, a.last
        v[LABEL_B], v[TEXT_B], v[FIRST_B], v[LAST_B] = b.label, b.text, b.first, b.last
        v[DOUBT_A], v[DOUBT_B] = a.doubt, b.doubt
        v[BEFORE_A], v[BEFORE_B] = self.items[a.start - 1], self.items[b.start - 1]
        v[AFTER_A], v[AFTER_B] = self.items[a.end], self.items[b.end]
        v[SECOND_AFTER_A] = self.items[a.end + 1] if n_between > 1 else EDGE
        v[SECOND_BEFORE_B] = self.items[b.start - 2] if n_between > 1 else EDGE
        v[THIRD_BEFORE_B] = self.items[b.start - 3] if n_between > 2 else EDGE
        v[SPAN_BEFORE_A], v[SPAN_AFTER_A] = self.label_by(pair.a, -1), self.label_by(pair.a, 1)
        v[SPAN_BEFORE_B], v[SPAN_AFTER_B] = self.label_by(pair.b, -1), self.label_by(pair.b, 1)
        v[ITEMS_BETWEEN], v[SPANS_BETWEEN] = graded(n_between), graded(pair.b - pair.a - 1)
        v[LIKE_A_BETWEEN] = v[LIKE_B_BETWEEN] = 0
        for at in range(pair.a + 1, pair.b):
            v[LIKE_A_BETWEEN] = min(v[LIKE_A_BETWEEN] + (self.spans[at].label == a.label), 2)
            v[LIKE_B_BETWEEN] = min(v[LIKE_B_BETWEEN] + (self.spans[at].label == b.label), 2)
        self.rows.open(0, NO_ROW)
        if self.has_final_weights:
            self.rows.add_keyed(HANDICAP, 0, 0, 0, HANDICAPS[a.doubt + b.doubt > 0])
        for at in range(FIRST_PLAIN, PARTS.shape[0]):
            self.rows.add_keyed(at, v[PARTS[at, 0]], v[PARTS[at, 1]], v[PARTS[at, 2]], 1)
        for at in range(min(n_between, 2 * MOST_BETWEEN)):
            at = a.end + at if at < MOST_BETWEEN else b.start - 1 - (at - MOST_BETWEEN)
            self.rows.add_keyed(BETWEEN, pair.labels, self.items[at], 0, 0.5)
            self.rows.add_keyed(BETWEEN_BY_WORD, a.last, b.label, self.items[at], 0.5)
        return 0

    cdef int label_by(self, int span, int step) noexcept nogil:
        """Give the label of the next span in a direction, if that is on the same line."""
        cdef int other = span + step
        if 0 <= other < self.spans.shape[0] and self.spans[other].line == self.spans[span].line:
            return self.spans[other].label
        return EDGE

    cdef int inspect(self, Visit* visit) except -1 nogil:
        visit.is_final = self.n_open == 0
        return 0

    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil:
        cdef Pair pair = self.pairs[group]
        cdef int column, row = self.rows.open(0, group)
        self.add_roles(pair, pair.a, ROLE_A, ROLE_A_APART)
        self.add_roles(pair, pair.b, ROLE_B, ROLE_B_APART)
        candidates.subject = self.first_pair + group
        cdef uint8_t* valid = candidates.offer(group, row)
        for column in range(self.allowed.shape[1]):
            valid[column] = self.allowed[pair.kind, column]
        return 0

    cdef int add_roles(self, Pair pair, int span, int template, int with_distance) except -1 nogil:
        cdef int other, at = self.latest_role[span - self.first_span]
        cdef int distance = graded(pair.b - pair.a - 1)
        cdef Role own
        for _ in range(MOST_ROLES):
            if at < 0:
                break
            own = self.roles[at]
            self.rows.add_keyed(template, pair.labels, own.role, 0, 1)
            self.rows.add_keyed(with_distance, pair.labels, own.role, distance, 1)
            other = self.latest_role[pair.b - self.first_span] if span == pair.a else -1
            while other >= 0 and self.roles[other].partner != own.partner:
                other = self.roles[other].earlier
            if other >= 0:
                self.rows.add_keyed(SHARED, pair.labels, own.role, self.roles[other].role, 1)
            at = own.earlier
        return 0

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        cdef int column
        for column in range(self.allowed.shape[1]):
            costs[column] = self.reward_unit * (column != self.pairs[group].truth)
        return True

    cdef int advance(self, Action action, double* reward) except -1 nogil:
        cdef Pair pair = self.pairs[action.group]
        self.is_open[action.group] = False
        self.n_open -= 1
        self.agenda.withdraw(action.group)
        if action.column != UNRELATED:
            reward[0] += self.reward_unit if action.column == pair.truth else -self.reward_unit
            self.add_role(pair.a - self.first_span, 2 * action.column, pair.b)
            self.add_role(pair.b - self.first_span, 2 * action.column + 1, pair.a)
        return 0

    cdef int add_role(self, int span, int role, int partner) except -1 nogil:
        cdef int pair
        self.roles.push_back(Role(role, partner, self.latest_role[span]))
        self.latest_role[span] = self.roles.size() - 1
        for pair in self.pairs_of[span]:
            if self.is_open[pair]:
                self.agenda.announce(pair)
        return 0

    cdef int finish(self, int state) except -1 nogil:
        return 0  # the record of the decisions has all


cdef inline int graded(int size) noexcept nogil:
    """Keep a small number, and round a larger one down to a power of two. An overlap gives -1."""
    cdef int power = 4
    while 2 * power <= size:
        power *= 2
    return max(size, -1) if size < 6 else max(power, 6)
