# cython: boundscheck=False, cdivision=True, initializedcheck=False, wraparound=False
"""The task of choosing a record's values among all candidates of a page.

A field of one value takes one decision, among all its options and none. A list first chooses the
group of like candidates that is its anchor, or none. Then it takes or skips each candidate around
that group.
"""

import numpy as np

cimport cython
from libc.math cimport NAN, isnan
from libc.stdint cimport int32_t, int64_t, uint8_t

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.rows cimport NO_ROW
from crsklearn._engine.decoding.task cimport Task
from crsklearn._native.vector cimport vector
from crsklearn.trees.select._groups cimport CandidateRow
from crsklearn.trees.select._lists cimport MEMBER, Group, Item, ListFinder
from crsklearn.trees.select._options cimport Option

from crsklearn.trees.select import _settings as settings

cpdef enum:
    CANDIDATES = 0  # the head of candidates and nodes. It has each field's columns, then the rules.
    CONTEXT = 1  # the head of the keyed features, with a column for each field
    # The flags of `Truth`
    MOST_ANCHORS = 7  # so many groups can be right for one list, with a bit each
    UNKNOWN = 128

# The columns of CANDIDATES that a field has. One that is not a list has only the first.
cpdef enum:
    TAKE, ANCHOR, IN_ANCHOR, BESIDE_ANCHOR, AWAY

# The keyed features. `_explainer.py` names their parts.
cpdef enum:
    NOTHING, VOTES, RESULT_LENGTH, LIKENESS, DISTANCE, NESTING, GAP, GAP_LIKENESS, REPEAT

cdef enum:
    NONE = -1

cdef int N_SAMPLED = settings.N_SAMPLED
cdef double SITE_DROPOUT = settings.SITE_DROPOUT


cdef struct State:
    int parent
    int field
    int anchor  # the group that the list has chosen, or NONE
    int item  # the next of `items`
    int end_items
    int reached  # the end of the last candidate that the list has taken, or NONE
    int taken  # the option that led here, or NONE


@cython.final
cdef class SelectionTask(Task):
    """`first_columns` has each field's first column of CANDIDATES, and then that of the rules."""

    cdef list pages, truths
    cdef const int32_t[::1] first_columns, n_rules  # by field
    cdef const int64_t[::1] n_layouts  # by input feature
    cdef list outputs

    # The current page
    cdef Py_ssize_t example
    cdef const int64_t[::1] first_features
    cdef const int32_t[::1] features, parents, first_options
    cdef const CandidateRow[::1] candidates
    cdef const Option[::1] options
    cdef const uint8_t[::1] right_options
    cdef const uint8_t[:, ::1] right_groups
    cdef const int32_t[::1] sizes
    cdef bint drops_site  # whether it lacks the features that only its own layout has
    cdef vector[int] row_of  # by node, and then by candidate
    cdef ListFinder page
    cdef vector[Item] items
    cdef vector[State] states
    cdef vector[int] _context  # a row for each column of a decision
    cdef vector[int32_t] _ids

    def __init__(
        self, list pages, first_columns, n_rules, int n_features, truths=None, n_layouts=None
    ):
        self.pages, self.truths, self.first_columns = pages, truths, first_columns
        self.n_rules, self.n_layouts = n_rules, n_layouts
        self.page, self.outputs = ListFinder(), [None] * len(pages)
        self.traits.n_examples = len(pages)
        n_fields = len(first_columns) - 1
        n_columns = int(first_columns[n_fields] + n_rules.sum())
        self.traits.heads = (n_features, n_columns), (0, n_fields)
        self.traits.always_has_costs = self.traits.rewards_at_once = True
        self.traits.wants_probabilities = True
        self.traits.dropout = settings.DROPOUT

    def output(self, Py_ssize_t example):
        """List the field, anchor and taken option of each decision. The last two may be -1."""
        return self.outputs[example]

    def snapshot(self, int state):
        """Return a state's field, its anchor or -1, and the options of its columns from 1 on."""
        cdef State now = self.states[state]
        cdef Item item = self.item_of(now)
        return now.field, now.anchor, range(item.first_option, item.first_option + item.n_options)

    cpdef tuple density(self):
        n_rows = sum([len(page.candidates) for page in self.pages])
        return sum([len(page.features) for page in self.pages]) / n_rows, self.traits.heads[0][0]

    cpdef object input_counts(self):
        # Those of one layout are dropped all together instead, by site dropout.
        counts = np.asarray(self.n_layouts)
        return np.where(counts > 1, counts, -1)

    cdef int start(self, Py_ssize_t example) except -1 nogil:
        with gil:
            self.load(example)
        self.drops_site = self.rows.happens(SITE_DROPOUT)
        self.page.index(self.parents, self.candidates)
        self.open_rows()
        self.items.clear()
        self.states.assign(1, State(NONE, 0, NONE, 0, 0, NONE, NONE))
        return 0

    cdef double sample_weight(self) noexcept nogil:
        return self.reward_unit

    cdef int load(self, Py_ssize_t example) except -1:
        page, self.example = self.pages[example], example
        self.first_features, self.features = page.first_features, page.features
        self.parents, self.first_options = page.parents, page.first_options
        self.candidates, self.options = page.candidates, page.options
        if self.truths is not None:
            truth = self.truths[example]
            self.right_options, self.right_groups, self.sizes, self.reward_unit = truth
        return 0

    cdef int open_rows(self) except -1 nogil:
        """Give each candidate a row for the episode, which adds to those of the nodes above it."""
        cdef int index, above, n_nodes = self.parents.shape[0]
        cdef const int32_t* ids
        cdef size_t size
        self.row_of.clear()
        for index in range(n_nodes + self.candidates.shape[0]):
            if index < n_nodes:
                above = self.parents[index]
            else:
                above = self.candidates[index - n_nodes].inner
            self.row_of.push_back(NO_ROW)
            if above >= 0:
                self.row_of[index] = self.row_of[above]
            size = self.first_features[index + 1] - self.first_features[index]
            if size or index == 0:
                self.row_of[index] = self.rows.open(CANDIDATES, self.row_of[index])
                ids = &self.features[self.first_features[index]]
                if self.drops_site:
                    self.add_shared(ids, size)
                elif not self.rows.borrow_inputs(ids, size):
                    self.rows.add_inputs(ids, NULL, size)
        self.rows.keep()
        return 0

    cdef int add_shared(self, const int32_t* ids, size_t size) except -1 nogil:
        cdef size_t index
        self._ids.clear()
        for index in range(size):
            if self.n_layouts[ids[index]] > 1:
                self._ids.push_back(ids[index])
        return self.rows.add_inputs(self._ids.data(), NULL, self._ids.size())

    cdef bint is_final(self, int state) noexcept nogil:
        return self.states[state].field == self.first_options.shape[0] - 1

    cdef int progress(self, int state) noexcept nogil:
        cdef State now = self.states[state]
        cdef int candidate = 0 if now.anchor == NONE else 1 + self.items[now.item].candidate
        return now.field * (self.candidates.shape[0] + 1) + candidate

    cdef int describe(self, int state, int group, Candidates offers) except -1 nogil:
        cdef State now = self.states[state]
        offers.subject = state
        if self.chooses_anchor(now):
            return self.offer_groups(now.field, offers)
        return self.offer_options(now, self.item_of(now), offers)

    cdef int offer_groups(self, int field, Candidates offers) except -1 nogil:
        cdef int index, sample, at, column = self.first_columns[field] + ANCHOR
        cdef int none = self.open_nothing(field, False)
        cdef int row = self.rows.open_sums(1 + self.page.groups.size())
        cdef Group group
        self.rows.add_term(0, none, field)
        for index in range(self.page.groups.size()):
            group = self.page.groups[index]
            for sample in range(N_SAMPLED):
                at = group.first + (2 * sample + 1) * group.size // (2 * N_SAMPLED)
                self.rows.add_term(1 + index, self.row_of_candidate(self.page.members[at]), column)
        cdef uint8_t* valid = offers.offer(0, row)
        for index in range(self.page.groups.size()):
            valid[1 + index] = False
        for index in range(self.first_options[field], self.first_options[field + 1]):
            valid[1 + self.candidates[self.options[index].candidate].group] = True
        return 0

    cdef int offer_options(self, State now, Item item, Candidates offers) except -1 nogil:
        cdef int index, row, first = self.first_columns[now.field]
        cdef int first_rule = self.first_columns[self.first_columns.shape[0] - 1]
        cdef bint is_member = item.likeness == MEMBER
        cdef int zone = IN_ANCHOR if is_member else AWAY if item.height else BESIDE_ANCHOR
        cdef int none = self.open_nothing(now.field, now.anchor != NONE)
        cdef int shared = NO_ROW if now.anchor == NONE else self.open_relation(now, item)
        # The many skipped candidates lower the weights that all of a field's options share. So a
        # member of the anchor has those only if the field has several rules to choose from.
        cdef bint has_choice = self.n_rules[now.field] > 1
        cdef Option option
        self._context.clear()
        for index in range(item.n_options):
            option = self.options[item.first_option + index]
            self._context.push_back(self.rows.open(CONTEXT, shared))
            self.rows.add_keyed(VOTES, option.rule, bin_of(option.n_votes), 0, 1)
            self.rows.add_keyed(RESULT_LENGTH, option.rule, bin_of(option.length), 0, 1)
        cdef int sums = self.rows.open_sums(1 + item.n_options)
        self.rows.add_term(0, none, now.field)
        for index in range(item.n_options):
            option = self.options[item.first_option + index]
            row = self.row_of_candidate(option.candidate)
            if has_choice or not is_member:
                self.rows.add_term(1 + index, row, first + TAKE)
            if has_choice:
                self.rows.add_term(1 + index, row, first_rule + option.rule)
            if now.anchor != NONE:
                self.rows.add_term(1 + index, row, first + zone)
            self.rows.add_term(1 + index, self._context[index], now.field)
        cdef uint8_t* valid = offers.offer(0, sums)
        valid[0] = now.reached != NONE or not item.is_only_member  # it was chosen as the anchor
        return 0

    cdef int open_nothing(self, int field, bint is_item) except -1 nogil:
        cdef int row = self.rows.open(CONTEXT, NO_ROW)
        self.rows.add_keyed(NOTHING, is_item, 0, 0, 1)
        return row

    cdef int open_relation(self, State now, Item item) except -1 nogil:
        cdef int row = self.rows.open(CONTEXT, NO_ROW)
        cdef int start = self.candidates[item.candidate].start
        cdef int gap = 0 if now.reached == NONE else 1 + bin_of(start - now.reached)
        self.rows.add_keyed(LIKENESS, item.likeness, item.place, 0, 1)
        self.rows.add_keyed(DISTANCE, item.likeness, item.place, item.height, 1)
        self.rows.add_keyed(NESTING, item.nesting, 0, 0, 1)
        self.rows.add_keyed(GAP, gap, item.place, 0, 1)
        self.rows.add_keyed(GAP_LIKENESS, gap, item.likeness, 0, 1)
        self.rows.add_keyed(REPEAT, item.is_repeat, item.likeness, 0, 1)
        return row

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        cdef State now = self.states[state]
        cdef Item item = self.item_of(now)
        cdef int index
        cdef uint8_t flags
        if self.chooses_anchor(now):
            for index in range(1 + self.page.groups.size()):
                flags = self.right_groups[now.field, index]
                costs[index] = NAN if flags == UNKNOWN or not valid[index] else not flags
            return True
        costs[0] = 0
        for index in range(item.n_options):
            costs[1 + index] = self.cost_of(now, item.first_option + index)
            if costs[1 + index] == 0:
                costs[0] = 1
        if now.anchor == NONE and self.right_groups[now.field, 0] == UNKNOWN:
            costs[0] = NAN
        elif now.anchor != NONE and costs[0] == 0 and isnan(costs[1]):
            # A candidate that resembles an untraced value is better taken than lost from its list.
            costs[0], costs[1] = NAN, 0
        if not valid[0]:
            costs[0] = NAN
        return True

    cdef float cost_of(self, State now, int option) noexcept nogil:
        cdef uint8_t flags = self.right_options[option], bit = 1
        if now.anchor != NONE and self.right_groups[now.field, 1 + now.anchor] & ~UNKNOWN:
            bit = self.right_groups[now.field, 1 + now.anchor]
        return NAN if flags & UNKNOWN else not flags & bit

    cdef int step(self, int state, Action action, double* reward) except -1 nogil:
        cdef State now = self.states[state], new = now
        cdef int first, end
        new.parent, new.taken = state, NONE
        if self.chooses_anchor(now):
            new.anchor, new.reached, new.item = action.column - 1, NONE, self.items.size()
            if action.column:
                first, end = self.first_options[now.field], self.first_options[now.field + 1]
                self.page.list_items(new.anchor, &self.options[0], first, end, self.items)
            new.end_items = self.items.size()
        elif action.column:
            new.taken = self.item_of(now).first_option + action.column - 1
            new.reached = self.candidates[self.options[new.taken].candidate].end
        if now.anchor != NONE:
            new.item += 1
            # What lies within a candidate that is taken is not offered again.
            while new.item < new.end_items and self.start_of(self.items[new.item]) < new.reached:
                new.item += 1
        if self.truths is not None:
            reward[0] += self.reward_unit * self.reward_of(now, action.column, new.item)
        if new.item == new.end_items:
            new.field, new.anchor = new.field + 1, NONE
        self.states.push_back(new)
        return self.states.size() - 1

    cdef int reward_of(self, State now, int column, int next_item) noexcept nogil:
        """A right value earns 1, and a right anchor as much as its list.

        A wrong candidate loses 1 for each item that it covers. Otherwise a rollout that sees only
        so far would take it, to get to the right ones sooner.
        """
        cdef uint8_t flags
        if self.chooses_anchor(now):
            flags = self.right_groups[now.field, column]
            return 0 if flags == UNKNOWN else self.sizes[now.field] if flags else -1
        # A wrong anchor has been paid for. Its candidates say nothing about those of a right one.
        if column == 0 or now.anchor != NONE and not self.right_groups[now.field, 1 + now.anchor]:
            return 0
        cdef int option = self.item_of(now).first_option + column - 1
        cdef int n_values = self.options[option].n_pieces
        cdef float cost = self.cost_of(now, option)
        return 0 if isnan(cost) else -max(n_values, next_item - now.item) if cost else n_values

    cdef int finish(self, int state) except -1 nogil:
        cdef State now
        with gil:
            decisions = []
            while state > 0:
                now = self.states[state]
                state = now.parent
                decisions.append((self.states[state].field, self.states[state].anchor, now.taken))
            self.outputs[self.example] = decisions[::-1]
        return 0

    cdef inline bint chooses_anchor(self, State now) noexcept nogil:
        cdef int width = self.first_columns[now.field + 1] - self.first_columns[now.field]
        return width > 1 and now.anchor == NONE

    cdef inline Item item_of(self, State now) noexcept nogil:
        """Outside a list, all of a field's options are one item."""
        if now.anchor != NONE:
            return self.items[now.item]
        cdef int first = self.first_options[now.field], end = self.first_options[now.field + 1]
        return Item(NONE, first, end - first, 0, 0, 0, 0, False, False)

    cdef inline int start_of(self, Item item) noexcept nogil:
        return self.candidates[item.candidate].start

    cdef inline int row_of_candidate(self, int candidate) noexcept nogil:
        return self.row_of[self.parents.shape[0] + candidate]


cdef inline int bin_of(int size) noexcept nogil:
    """Give the number of binary digits."""
    cdef int n_digits = 0
    while size > 0:
        size, n_digits = size >> 1, n_digits + 1
    return n_digits
