# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""Labelling from left to right, once or several times over."""

cimport cython
from libc.math cimport log2, pow
from libc.stdint cimport uint64_t, uint8_t
from libc.string cimport memset

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.rows cimport NO_ROW
from crsklearn._labelling.task cimport MAX_CONTEXT, UNKNOWN, LabellingTask
from crsklearn._native.prefetch cimport prefetch
from crsklearn._native.random cimport mix
from crsklearn._native.vector cimport vector


# States point back to their parents, so stepping from one leaves it as it was.
cdef struct State:
    int parent
    int label  # the one that led here
    int position  # the next to label
    int n_passes_done
    size_t last_pass  # where the labels of the last whole pass start in `passes`
    bint may_stop  # whether the next decision is on taking another pass


cdef enum:
    # With more scores than this for all possible contexts, too few repeat for sharing them to pay.
    MOST_CONTEXT_SCORES = 1 << 20


cpdef enum:
    # The columns of the decision on another pass.
    STOP = 0
    GO_ON = 1
    # The kinds of key for that decision.
    BY_PASS = 0
    BY_CHANGES = 1
    BY_DOUBT = 2
    # A label that leads by less than WIDEST_LEAD is in doubt, in one of so many grades.
    WIDEST_LEAD = 2
    N_GRADES = 8

cdef float GRADE_WIDTH = <float>WIDEST_LEAD / <float>N_GRADES
cdef State BLANK_STATE


@cython.final
cdef class PassesTask(LabellingTask):
    """A later pass sees its own labels on the left, and those of the pass before on the right.

    Each pass has a head of weights to itself. With a `pass_cost`, one more head decides after each
    pass whether another is worth that much for each token.
    """

    cdef int n_passes
    cdef double pass_cost  # negative if every pass is taken
    cdef vector[State] states
    cdef vector[float] leads  # by state: how far its best label's score was ahead of the next
    cdef vector[int] passes
    cdef bint shares_contexts  # whether the tokens that follow the same labels share a row for them
    cdef Py_ssize_t prefetched_example
    cdef vector[int] token_rows  # by pass and position, where several states share them

    def __init__(self, problem, int context, int n_passes=1, pass_cost=None):
        super().__init__(problem, context, n_heads=n_passes)
        self.n_passes = n_passes
        self.shares_contexts = (
            problem.joined is None and pow(self.n_labels + 2, context + 1) <= MOST_CONTEXT_SCORES
        )
        self.traits.n_states = pow(self.n_labels, max(context, 1))
        self.pass_cost = -1 if pass_cost is None else pass_cost
        if pass_cost is not None:
            self.traits.heads += ((0, 2),)
        self.traits.can_skip_describe = self.traits.rewards_at_once = pass_cost is None

    cdef int start(self, Py_ssize_t example) except -1 nogil:
        self.enter(example)
        self.passes.clear()
        if self.forks:
            self.token_rows.assign(self.n_passes * <size_t>self.length, NO_ROW)
        self.states.assign(1, State(-1, UNKNOWN, 0, 0, 0, False))
        return 0

    @cython.cdivision(True)
    cdef bint prefetch_decision(self, Py_ssize_t example, size_t decision) noexcept nogil:
        cdef size_t first = self.pieces[example, 0], length = self.pieces[example, 1] - first
        cdef size_t token
        if example != self.prefetched_example:
            self.prefetched_example = example
            for token in range(first, first + length, 16):
                prefetch(&self.truth[token])
                prefetch(&self.weights[token])
                prefetch(&self.output[token])
        if decision >= self.n_passes * length:
            return False
        self.prefetch_token(decision // length, first + decision % length)
        return True

    cdef bint is_final(self, int state) noexcept nogil:
        return self.length == 0 or self.states[state].n_passes_done == self.n_passes

    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil:
        cdef const State* now = &self.states[state]
        cdef const State* earlier = now
        cdef int window[2 * MAX_CONTEXT + 1]
        cdef int* centre = window + self.context
        cdef int distance, row
        if now.may_stop:
            return self.describe_stopping(state, candidates)
        for distance in range(1, self.context + 1):
            if distance > now.position:
                centre[-distance] = self.before
            else:
                centre[-distance] = earlier.label
                earlier = &self.states[earlier.parent]
            if now.n_passes_done == 0:
                centre[distance] = UNKNOWN
            else:
                centre[distance] = self.label_at(
                    &self.passes[now.last_pass], now.position + distance
                )
        if self.forks and now.n_passes_done == 0 and self.shares_contexts:
            row = self.context_row(now.position, centre)
            row = self.rows.open_pair(self.token_row(now), row)
        elif self.forks:
            row = self.rows.open(now.n_passes_done, self.token_row(now))
            self.add_context(now.position, centre)
        elif now.n_passes_done == 0 and self.shares_contexts:
            row = self.rows.open(0, self.context_row(now.position, centre))
            self.add_token(now.position)
        else:
            row = self.rows.open(now.n_passes_done, NO_ROW)
            self.add_token(now.position)
            self.add_context(now.position, centre)
        candidates.subject = self.first_token + now.position
        cdef uint8_t* valid = candidates.offer(group, row)
        if self.constrained:
            self.domains.flag(now.position, now.label if now.position else UNKNOWN, valid)
        if self.pass_cost >= 0:
            self.leads.resize(self.states.size())
            self.leads[state] = candidates.lead(candidates.best())
        return 0

    cdef int describe_stopping(self, int state, Candidates candidates) except -1 nogil:
        """Tell how many labels the pass changed, and how close its closest decisions were."""
        cdef const State* now = &self.states[state]
        cdef int grade, position, n_changed = 0, n_done = now.n_passes_done
        cdef int[N_GRADES] n_close
        cdef int row = self.rows.open(self.n_passes, NO_ROW)
        memset(n_close, 0, sizeof(n_close))
        for position in range(self.length - 1, -1, -1):
            state = now.parent
            n_changed += now.label != self.label_before(&self.states[state], position)
            for grade in range(N_GRADES):
                n_close[grade] += self.leads[state] < (grade + 1) * GRADE_WIDTH
            now = &self.states[state]
        self.rows.add_keyed(BY_PASS, n_done, 0, 0, 1)
        self.rows.add_keyed(BY_CHANGES, n_done > 1, self.grade_share(n_changed), 0, 1)
        for grade in range(N_GRADES):
            self.rows.add_keyed(BY_DOUBT, n_done > 1, self.grade_share(n_close[grade]), grade, 1)
        candidates.offer(0, row)
        return 0

    @cython.cdivision(True)
    cdef int grade_share(self, int n_tokens) noexcept nogil:
        """0 for none of the tokens, 1 for over half, 2 for over a quarter, and so on."""
        return <int>log2(<double>self.length / n_tokens) + 1 if n_tokens else 0

    cdef int label_before(self, const State* state, int position) noexcept nogil:
        return self.passes[state.last_pass + position] if state.n_passes_done else UNKNOWN

    cdef int token_row(self, const State* state) except -1 nogil:
        cdef int* row = &self.token_rows[state.n_passes_done * <size_t>self.length + state.position]
        if row[0] == NO_ROW:
            row[0] = self.rows.open(state.n_passes_done, NO_ROW)
            self.add_token(state.position)
            self.rows.keep()
        return row[0]

    cdef int context_row(self, int position, const int* centre) except -1 nogil:
        """The row of the labels on the left, which a first pass meets again and again."""
        cdef size_t number = 0
        cdef int distance, label
        for distance in range(1, self.context + 1):
            label = min(centre[-distance], self.n_labels)  # which stands for the edge
            number = number * (self.n_labels + 2) + label - UNKNOWN
        cdef int row = self.rows.kept_as(number)
        if row == NO_ROW:
            row = self.rows.open(0, NO_ROW)
            self.add_context(position, centre)
            self.rows.keep_as(number)
        return row

    cdef int seek(self, int state) except -1 nogil:
        return 0

    cdef int progress(self, int state) noexcept nogil:
        return 0

    cdef uint64_t key(self, int state) noexcept nogil:
        """In the last pass, only the latest labels and those of the pass before still matter."""
        cdef const State* now = &self.states[state]
        cdef uint64_t key = mix(now.last_pass + 1)
        cdef int n_seen = max(self.context, 1)  # the latest also limits what may follow
        if now.n_passes_done != self.n_passes - 1 or now.may_stop:
            return 0
        for _ in range(min(n_seen, now.position)):
            key = mix(key + now.label)
            now = &self.states[now.parent]
        return key

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        cdef const State* now = &self.states[state]
        cdef int position
        if not now.may_stop:
            # Every pass is taught the truth, although only the last one counts.
            self.label_costs(now.position, valid, costs)
            return True
        # The oracle would mend every label in one more pass.
        costs[STOP], costs[GO_ON] = 0, self.price()
        for position in range(self.length):
            costs[STOP] += self.weights[self.first_token + position]
            costs[STOP] -= self.label_reward(position, self.label_before(now, position))
        return True

    cdef double price(self) noexcept nogil:
        cdef Py_ssize_t token
        cdef double total = 0
        for token in range(self.first_token, self.first_token + self.length):
            total += 0 if self.weights is None else self.weights[token]
        return self.pass_cost * total

    cdef int step(self, int state, Action action, double* reward) except -1 nogil:
        cdef State now = self.states[state]
        if now.may_stop:
            now.parent, now.may_stop = state, False
            if action.column == STOP:
                now.n_passes_done = self.n_passes
            else:
                reward[0] -= self.price()
            self.states.push_back(now)
            return self.states.size() - 1

        if self.pass_cost >= 0:  # any pass may be the last, so each earns what it improves
            reward[0] -= self.label_reward(now.position, self.label_before(&now, now.position))
        if self.pass_cost >= 0 or now.n_passes_done == self.n_passes - 1:
            reward[0] += self.label_reward(now.position, action.column)
        self.states.push_back(BLANK_STATE)  # filled in place, which is faster than a copy
        cdef State* added = &self.states.back()
        added.parent, added.label, added.position = state, action.column, now.position + 1
        added.n_passes_done, added.last_pass = now.n_passes_done, now.last_pass
        added.may_stop = False
        if added.position == self.length:
            self.end_pass(added)
        return self.states.size() - 1

    cdef int end_pass(self, State* state) except -1 nogil:
        cdef const State* earlier = state
        cdef int position
        state.last_pass = self.passes.size()
        self.passes.resize(state.last_pass + self.length)
        for position in range(self.length - 1, -1, -1):
            self.passes[state.last_pass + position] = earlier.label
            earlier = &self.states[earlier.parent]
        state.position = 0
        state.n_passes_done += 1
        state.may_stop = self.pass_cost >= 0 and state.n_passes_done < self.n_passes
        return 0

    cdef int finish(self, int state) except -1 nogil:
        cdef size_t first = self.states[state].last_pass
        cdef int position
        for position in range(self.length):
            self.output[self.first_token + position] = self.passes[first + position]
        return 0
