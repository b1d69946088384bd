# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""Labelling from left to right, once or several times over."""

cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libcpp.vector cimport vector

from crsklearn._engine.candidates cimport Action, Candidates
from crsklearn._engine.random cimport mix
from crsklearn._engine.rows cimport NO_ROW
from crsklearn.taggers._task cimport MAX_CONTEXT, UNKNOWN, TaggingTask


# States point back to their parents, so stepping from one leaves it as it was.
cdef struct State:
    int parent
    int label  # the one that led here
    int position  # the next to label
    int n_passes_done
    size_t last_pass  # where the labels of the last whole pass start in `passes`


@cython.final
cdef class PassesTask(TaggingTask):
    """A later pass sees its own labels on the left, and those of the pass before on the right.

    Each pass has a head of weights to itself.
    """

    cdef int n_passes
    cdef vector[State] states
    cdef vector[int] passes
    cdef vector[int] token_rows  # by pass and position, where several states share them

    def __init__(self, problem, int context, int n_passes):
        super().__init__(problem, context, n_heads=n_passes)
        self.n_passes = n_passes

    cdef int start(self, Py_ssize_t example) except -1 nogil:
        self.enter(example)
        self.passes.clear()
        if self.forks:
            self.token_rows.assign(self.n_passes * <size_t>self.length, NO_ROW)
        self.states.assign(1, State(-1, UNKNOWN, 0, 0, 0))
        return 0

    cdef bint is_final(self, int state) noexcept nogil:
        return self.length == 0 or self.states[state].n_passes_done == self.n_passes

    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil:
        cdef const State* now = &self.states[state]
        cdef const State* earlier = now
        cdef int window[2 * MAX_CONTEXT + 1]
        cdef int* centre = window + self.context
        cdef int distance, row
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
        if self.forks:
            row = self.rows.open(now.n_passes_done, self.token_row(now))
        else:
            row = self.rows.open(now.n_passes_done, NO_ROW)
            self.add_token(now.position)
        self.add_context(now.position, centre)
        self.subject = self.first_token + now.position
        cdef uint8_t* valid = candidates.offer(group, row)
        if self.constrained:
            self.domains.flag(now.position, now.label if now.position else UNKNOWN, valid)
        return 0

    cdef int token_row(self, const State* state) except -1 nogil:
        cdef int* row = &self.token_rows[state.n_passes_done * <size_t>self.length + state.position]
        if row[0] == NO_ROW:
            row[0] = self.rows.open(state.n_passes_done, NO_ROW)
            self.add_token(state.position)
            self.rows.keep()
        return row[0]

    cdef int seek(self, int state) except -1 nogil:
        return 0

    cdef int progress(self, int state) noexcept nogil:
        return 0

    cdef uint64_t key(self, int state) noexcept nogil:
        """In the last pass, only the latest labels and those of the pass before still matter."""
        cdef const State* now = &self.states[state]
        cdef uint64_t key = mix(now.last_pass + 1)
        cdef int n_seen = max(self.context, 1)  # the latest also limits what may follow
        if now.n_passes_done != self.n_passes - 1:
            return 0
        for _ in range(min(n_seen, now.position)):
            key = mix(key + now.label)
            now = &self.states[now.parent]
        return key

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        # Every pass is taught the truth, although only the last one is rewarded.
        self.label_costs(self.states[state].position, valid, costs)
        return True

    cdef int step(self, int state, Action action, double* reward) except -1 nogil:
        cdef State now = self.states[state]
        if now.n_passes_done == self.n_passes - 1:
            reward[0] += self.label_reward(now.position, action.column)
        self.states.push_back(
            State(state, action.column, now.position + 1, now.n_passes_done, now.last_pass)
        )
        if now.position + 1 == self.length:
            self.end_pass(&self.states.back())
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
        return 0

    cdef int finish(self, int state) except -1 nogil:
        cdef size_t first = self.states[state].last_pass
        cdef int position
        for position in range(self.length):
            self.output[self.first_token + position] = self.passes[first + position]
        return 0
