# cython: boundscheck=False, cdivision=True, initializedcheck=False, wraparound=False
"""The task of choosing a record's values among all candidates of a page.

A field of one value takes one decision, among all its options and none. A list first chooses the
group of like candidates that is its anchor, or none. Then it takes or skips each candidate around
that group. A list of records first chooses the set of elements that are its rows, or none. Then
each of its fields takes a decision in each row.
"""

import numpy as np

cimport cython
from libc.math cimport NAN, isnan, log
from libc.stdint cimport int32_t, int64_t, uint8_t

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.rows cimport NO_ROW
from crsklearn._engine.decoding.task cimport Task
from crsklearn._native.vector cimport vector
from crsklearn.trees.select._cells cimport Cell, CellFinder
from crsklearn.trees.select._groups cimport CandidateRow
from crsklearn.trees.select._lists cimport MEMBER, Group, Item, ListFinder
from crsklearn.trees.select._options cimport Option, Pools

from crsklearn._engine.model.weights import Weights
from crsklearn.trees.select import _settings as settings
from crsklearn.trees.select._hints import HINTS, N_OF_FORM
from crsklearn.trees.select._steps import Step

cpdef enum:
    CANDIDATES = 0  # the head of candidates and nodes. It has each field's columns, then the rules.
    CONTEXT = 1  # the head of the keyed features, with a column for each field
    # The flags of `Truth`
    MOST_ANCHORS = 7  # so many groups can be right for one list, with a bit each
    UNKNOWN = 128

# The kinds of field. The first one of a list of records chooses the rows for all.
cpdef enum:
    SINGLE, LIST, FIRST_IN_ROW, IN_ROW

# The columns of CANDIDATES that a field has: all in a list, two if it chooses rows, and else one.
cpdef enum:
    TAKE, ANCHOR, IN_ANCHOR, BESIDE_ANCHOR, AWAY

# The keyed features. `_explainer.py` names their parts.
cpdef enum:
    NOTHING, VOTES, RESULT_LENGTH, LIKENESS, DISTANCE, NESTING, GAP, GAP_LIKENESS, REPEAT
    HINT, ROW_HINT, FILLED, VARIETY, PLACE, SHARE_OF_ROW
    COPIES, HANDICAP  # only prediction has these, so they keep their first weights

cdef enum:
    NONE = -1
    SPARE_ROWS = 4096  # for the decisions, so that those of a large page need no second copy

cdef int N_SAMPLED = settings.N_SAMPLED, FEWEST_HINTS = N_OF_FORM
cdef double SITE_DROPOUT = settings.SITE_DROPOUT, HINT_DROPOUT = settings.HINT_DROPOUT


cdef struct State:
    int parent
    int field
    int anchor  # the group or the set of rows that the list has chosen, or NONE
    int item  # the next of `items`
    int end_items
    int reached  # the end of the last candidate that the list has taken, or NONE
    int taken  # the option that led here, or NONE


@cython.final
cdef class SelectionTask(Task):
    """`first_columns` has each field's first column of CANDIDATES, and then that of the rules."""

    cdef list pages, truths
    cdef const int32_t[::1] kinds, first_columns, n_rules  # by field
    cdef const int64_t[::1] counts  # by input feature, or -1 for those of only one site
    cdef bint pools_copies, has_final_weights
    cdef list outputs

    # The current page
    cdef Py_ssize_t example
    cdef const int64_t[::1] first_features
    cdef const int32_t[::1] features, parents, first_options, first_rows
    cdef const int32_t[:, ::1] row_bounds
    cdef const float[:, ::1] hints, row_hints
    cdef const CandidateRow[::1] candidates
    cdef const Option[::1] options
    cdef const uint8_t[::1] right_options
    cdef const uint8_t[:, ::1] right_groups
    cdef const int32_t[::1] sizes
    cdef bint drops_site  # whether it lacks the features that only its own layout has
    cdef int n_hints, first_hint  # how many it uses, and the row of the first
    cdef vector[int] row_of  # by node, then by candidate, and then by set of rows
    cdef ListFinder page
    cdef CellFinder table
    cdef Pools pools
    cdef vector[Item] items
    cdef vector[State] states
    cdef vector[int] _context  # a row for each column of a decision
    cdef vector[int32_t] _ids

    def __init__(
        self,
        list pages,
        kinds,
        first_columns,
        n_rules,
        int n_features,
        bint pools_copies,
        truths=None,
        counts=None,
    ):
        self.pages, self.truths, self.first_columns = pages, truths, first_columns
        self.kinds, self.n_rules, self.counts = kinds, n_rules, counts
        self.pools_copies = pools_copies
        self.page, self.table, self.pools = ListFinder(), CellFinder(), Pools()
        self.outputs = [None] * len(pages)
        self.traits.n_examples = len(pages)
        n_fields = len(first_columns) - 1
        n_columns = int(first_columns[n_fields] + n_rules.sum())
        self.traits.heads = (n_features, n_columns), (0, n_fields)
        self.traits.always_has_costs = self.traits.rewards_at_once = True
        self.traits.wants_probabilities = True
        self.traits.dropout = settings.DROPOUT
        self.traits.initial_weights[CONTEXT] = {
            (COPIES, 0, 0, 0): 1,
            (HANDICAP, 0, 0, 0): -settings.HANDICAP,
            **{(HINT, at, 0, 0): settings.HINT_WEIGHTS[name] for at, name in enumerate(HINTS)},
            **{(ROW_HINT, at, 0, 0): each for at, each in enumerate(settings.ROW_HINT_WEIGHTS)},
        }

    def output(self, Py_ssize_t example):
        return self.outputs[example]

    def snapshot(self, int state):
        """Describe a decision that has not been taken yet."""
        return self.describe_step(self.states[state], NONE)

    cpdef tuple density(self):
        n_rows = sum([len(page.candidates) for page in self.pages])
        return sum([len(page.features) for page in self.pages]) / n_rows, self.traits.heads[0][0]

    cpdef object input_counts(self):
        return np.asarray(self.counts)  # site dropout drops the others, all together

    cdef int start(self, Py_ssize_t example) except -1 nogil:
        with gil:
            self.load(example)
        self.drops_site = self.rows.happens(SITE_DROPOUT)
        self.n_hints = FEWEST_HINTS if self.rows.happens(HINT_DROPOUT) else self.hints.shape[1]
        self.page.index(self.parents, self.candidates)
        self.open_rows()
        self.items.clear()
        self.table.cells.clear()
        self.states.assign(1, State(NONE, 0, NONE, 0, 0, NONE, NONE))
        return 0

    cdef double sample_weight(self) noexcept nogil:
        return self.reward_unit

    cdef int load(self, Py_ssize_t example) except -1:
        page, self.example = self.pages[example], example
        self.has_final_weights = isinstance(self.rows.policy[CONTEXT], Weights)
        self.first_features, self.features = page.first_features, page.features
        self.parents, self.first_options = page.parents, page.first_options
        self.candidates, self.options = page.candidates, page.options
        self.hints, (self.first_rows, self.row_bounds, self.row_hints) = page.hints, page.row_sets
        if self.truths is not None:
            truth = self.truths[example]
            self.right_options, self.right_groups, self.sizes, self.reward_unit = truth[:4]
        return 0

    cdef int open_rows(self) except -1 nogil:
        """Give each candidate a row for the episode, which adds to those of the nodes above it."""
        cdef int index, above, n_nodes = self.parents.shape[0]
        cdef const int32_t* ids
        cdef size_t size
        self.row_of.clear()
        self.rows.rows.reserve(self.first_features.shape[0] + SPARE_ROWS)
        for index in range(self.first_features.shape[0] - 1):
            above = self.parents[index] if index < n_nodes else NONE
            if 0 <= index - n_nodes < self.candidates.shape[0]:
                above = self.candidates[index - n_nodes].inner
            self.row_of.push_back(NO_ROW)
            if above >= 0:
                self.row_of[index] = self.row_of[above]
            size = self.first_features[index + 1] - self.first_features[index]
            if size or above == NONE:
                self.row_of[index] = self.rows.open(CANDIDATES, self.row_of[index])
                ids = &self.features[self.first_features[index]]
                if self.drops_site:
                    self.add_shared(ids, size)
                elif not self.rows.borrow_inputs(ids, size):
                    self.rows.add_inputs(ids, NULL, size)
        self.first_hint = self.rows.rows.size()
        for index in range(self.n_hints):
            self.rows.open(CONTEXT, NO_ROW)
            self.rows.add_keyed(HINT, index, 0, 0, 1)
        self.rows.keep()
        return 0

    cdef int add_shared(self, const int32_t* ids, size_t size) except -1 nogil:
        cdef size_t index
        self._ids.resize(size + 1)
        cdef int32_t* end = self._ids.data()
        for index in range(size):
            end[0] = ids[index]
            end += self.counts[ids[index]] > 0  # a branch would be unpredictable
        return self.rows.add_inputs(self._ids.data(), NULL, end - self._ids.data())

    cdef bint is_final(self, int state) noexcept nogil:
        return self.states[state].field == self.first_options.shape[0] - 1

    cdef int progress(self, int state) noexcept nogil:
        cdef State now = self.states[state]
        cdef int candidate = 0 if now.anchor == NONE else 1 + self.items[now.item].candidate
        return now.field * (self.candidates.shape[0] + 1) + candidate

    cdef int describe(self, int state, int group, Candidates offers) except -1 nogil:
        cdef State now = self.states[state]
        offers.subject = state
        if not self.chooses_anchor(now):
            return self.offer_options(now, self.item_of(now), offers)
        if self.kinds[now.field] == LIST:
            return self.offer_groups(now.field, offers)
        return self.offer_row_sets(now.field, offers)

    cdef int offer_row_sets(self, int field, Candidates offers) except -1 nogil:
        cdef int index, hint, n_sets = self.row_hints.shape[0]
        cdef int first = self.row_of.size() - n_sets, column = self.first_columns[field] + ANCHOR
        self._context.assign(1, self.open_nothing(field, False))
        for index in range(n_sets):
            self._context.push_back(self.rows.open(CONTEXT, NO_ROW))
            for hint in range(self.row_hints.shape[1] if self.n_hints > FEWEST_HINTS else 0):
                self.rows.add_keyed(ROW_HINT, hint, 0, 0, self.row_hints[index, hint])
        cdef int row = self.rows.open_sums(1 + n_sets)
        self.rows.add_term(0, self._context[0], field)
        for index in range(n_sets):
            self.rows.add_term(1 + index, self.row_of[first + index], column)
            self.rows.add_term(1 + index, self._context[1 + index], field)
        offers.offer(0, row)
        return 0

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
        cdef bint is_member = item.likeness == MEMBER, is_list = self.kinds[now.field] == LIST
        cdef int zone = IN_ANCHOR if is_member else AWAY if item.height else BESIDE_ANCHOR
        cdef const Option* options = &self.options[0] + item.first_option
        for index in range(item.n_options):
            self.keep_row(VOTES, options[index].rule, bin_of(options[index].n_votes))
            self.keep_row(RESULT_LENGTH, options[index].rule, bin_of(options[index].length))
        cdef int none = self.open_nothing(now.field, now.anchor != NONE)
        cdef int relation = self.open_relation(now, item) if is_list else NO_ROW
        self._context.assign(item.n_options, relation)
        for index in range(item.n_options if item.row != NONE else 0):
            self._context[index] = self.open_cell(self.table.cells[item.first_cell + index])
        # The many skipped candidates lower the weights that all of a field's options share. So a
        # member of the anchor has those only if the field has several rules to choose from.
        cdef bint has_choice = self.n_rules[now.field] > 1
        cdef int sums = self.rows.open_sums(1 + item.n_options)
        self.rows.add_term(0, none, now.field)
        for index in range(item.n_options):
            row = self.row_of_candidate(options[index].candidate)
            if has_choice or not is_member:
                self.rows.add_term(1 + index, row, first + TAKE)
            if has_choice:
                self.rows.add_term(1 + index, row, first_rule + options[index].rule)
            if is_list:
                self.rows.add_term(1 + index, row, first + zone)
            if self._context[index] != NO_ROW:
                self.rows.add_term(1 + index, self._context[index], now.field)
            self.add_context(1 + index, item.first_option + index, now.field)
        if self.offers_values(now):
            return self.offer_values(now.field, item, sums, offers)
        cdef uint8_t* valid = offers.offer(0, sums)
        valid[0] = now.reached != NONE or not item.is_only_member  # it was chosen as the anchor
        for index in range(item.n_options):
            valid[1 + index] = self.is_offered(item, index)
        return 0

    cdef int offer_values(self, int field, Item item, int sums, Candidates offers) except -1 nogil:
        """Offer only the best option of each value, with the probability of all.

        Training needs none of this, since its loss adds up the probabilities of the right options.
        """
        cdef const Option* options = &self.options[0] + item.first_option
        cdef const float* scores = self.rows.scores(sums) + 1
        cdef int index, row
        self.pools.clear()
        for index in range(item.n_options):
            if self.is_offered(item, index):
                self.pools.add(options[index].value, index, scores[index])
        self._context.assign(1 + item.n_options, NO_ROW)
        self._context[0] = self.rows.open(CONTEXT, NO_ROW)
        self.rows.add_keyed(HANDICAP, 0, 0, 0, 1)
        for index in range(self.pools.pools.size()):
            if self.pools.pools[index].odds > 1:
                self._context[1 + self.pools.pools[index].best] = self.rows.open(CONTEXT, NO_ROW)
                self.rows.add_keyed(COPIES, 0, 0, 0, log(self.pools.pools[index].odds))
        row = self.rows.open_sums(1 + item.n_options)
        for index in range(1 + item.n_options):
            self.rows.add_term(index, sums, index)
            if self._context[index] != NO_ROW:
                self.rows.add_term(index, self._context[index], field)
        cdef uint8_t* valid = offers.offer(0, row)
        for index in range(item.n_options):
            valid[1 + index] = False
        for index in range(self.pools.pools.size()):
            valid[1 + self.pools.pools[index].best] = True
        return 0

    cdef inline bint is_offered(self, Item item, int index) noexcept nogil:
        return item.row == NONE or self.table.cells[item.first_cell + index].row == item.row

    cdef inline int keep_row(self, int kind, int rule, int size) except -1 nogil:
        """Give a feature a row for the episode, which all options that have it share."""
        if self.rows.kept_as(number_of(kind, rule, size)) == NO_ROW:
            self.rows.open(CONTEXT, NO_ROW)
            self.rows.add_keyed(kind, rule, size, 0, 1)
            self.rows.keep_as(number_of(kind, rule, size))
        return 0

    cdef inline int add_context(self, int target, int index, int field) except -1 nogil:
        cdef const Option* option = &self.options[index]
        cdef size_t votes = number_of(VOTES, option.rule, bin_of(option.n_votes))
        cdef size_t length = number_of(RESULT_LENGTH, option.rule, bin_of(option.length))
        cdef int hint
        self.rows.add_term(target, self.rows.kept_as(votes), field)
        self.rows.add_term(target, self.rows.kept_as(length), field)
        for hint in range(self.n_hints):
            if self.hints[index, hint]:
                self.rows.add_term(target, self.first_hint + hint, field, self.hints[index, hint])
        return 0

    cdef int open_cell(self, Cell cell) except -2 nogil:
        if cell.row == NONE:
            return NO_ROW
        cdef int row = self.rows.open(CONTEXT, NO_ROW)
        self.rows.add_keyed(FILLED, cell.filled, cell.per_row, 0, 1)
        self.rows.add_keyed(VARIETY, cell.distinct, cell.spread, 0, 1)
        self.rows.add_keyed(PLACE, cell.place, cell.nth, 0, 1)
        self.rows.add_keyed(SHARE_OF_ROW, cell.length, 0, 0, 1)
        return row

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
        cdef int n_anchors = self.page.groups.size()
        if self.chooses_anchor(now):
            n_anchors = n_anchors if self.kinds[now.field] == LIST else self.first_rows.shape[0] - 1
            for index in range(1 + n_anchors):
                flags = self.right_groups[now.field, index]
                costs[index] = NAN if flags == UNKNOWN or not valid[index] else not flags
            return True
        costs[0] = 0
        for index in range(item.n_options):
            costs[1 + index] = self.cost_of(now, item.first_option + index)
            if not valid[1 + index]:
                costs[1 + index] = 1
            if costs[1 + index] == 0:
                costs[0] = 1
        if now.anchor == NONE and self.right_groups[now.field, 0] == UNKNOWN:
            costs[0] = NAN
        elif item.row != NONE:
            for index in range(item.n_options):
                costs[0] = NAN if costs[0] == 0 and isnan(costs[1 + index]) else costs[0]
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
        new.parent, new.taken = state, NONE
        if self.chooses_anchor(now):
            new.anchor = action.column - 1
            self.list_items(&new)
        elif action.column:
            new.taken = self.item_of(now).first_option + action.column - 1
            new.reached = self.candidates[self.options[new.taken].candidate].end
        if now.anchor != NONE:
            new.item += 1
        if now.anchor != NONE and self.kinds[now.field] == LIST:
            # What lies within a candidate that is taken is not offered again.
            while new.item < new.end_items and self.start_of(self.items[new.item]) < new.reached:
                new.item += 1
        if self.truths is not None:
            reward[0] += self.reward_unit * self.reward_of(now, action.column, new.item)
        while new.item == new.end_items:
            new.field += 1
            if new.field == self.kinds.shape[0] or self.kinds[new.field] != IN_ROW:
                new.anchor = NONE
                break
            self.list_items(&new)
        self.states.push_back(new)
        return self.states.size() - 1

    cdef int list_items(self, State* now) except -1 nogil:
        cdef int first = self.first_options[now.field], end = self.first_options[now.field + 1]
        now.reached, now.item = NONE, self.items.size()
        if now.anchor != NONE and self.kinds[now.field] == LIST:
            self.page.list_items(now.anchor, &self.options[0], first, end, self.items)
        elif now.anchor != NONE:
            self.table.list_items(
                self.row_bounds[self.first_rows[now.anchor]:self.first_rows[now.anchor + 1]],
                self.candidates, self.options, first, end, self.items,
            )
        now.end_items = self.items.size()
        return 0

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
                decisions.append(self.describe_step(self.states[state], now.taken))
            self.outputs[self.example] = decisions[::-1]
        return 0

    cdef object describe_step(self, State now, int taken):
        cdef Item item = self.item_of(now)
        options = range(item.first_option, item.first_option + item.n_options)
        handicap = settings.HANDICAP * self.offers_values(now)
        return Step(now.field, now.anchor, item.row, options, handicap, taken)

    cdef inline bint offers_values(self, State now) noexcept nogil:
        cdef bint is_single = self.kinds[now.field] != LIST and not self.chooses_anchor(now)
        return is_single and self.pools_copies and self.has_final_weights

    cdef inline bint chooses_anchor(self, State now) noexcept nogil:
        return self.kinds[now.field] != SINGLE and now.anchor == NONE

    cdef inline Item item_of(self, State now) noexcept nogil:
        """Outside a list, all of a field's options are one item."""
        if now.anchor != NONE:
            return self.items[now.item]
        cdef int first = self.first_options[now.field], end = self.first_options[now.field + 1]
        return Item(NONE, first, end - first, 0, 0, 0, 0, False, False, NONE, 0)

    cdef inline int start_of(self, Item item) noexcept nogil:
        return self.candidates[item.candidate].start

    cdef inline int row_of_candidate(self, int candidate) noexcept nogil:
        return self.row_of[self.parents.shape[0] + candidate]


cdef inline size_t number_of(int kind, int rule, int size) noexcept nogil:
    """`size` is a `bin_of`, and so below 32."""
    return (<size_t>rule * 32 + size) * 2 + (kind == VOTES)


cdef inline int bin_of(int size) noexcept nogil:
    """Give the number of binary digits."""
    cdef int n_digits = 0
    while size > 0:
        size, n_digits = size >> 1, n_digits + 1
    return n_digits
