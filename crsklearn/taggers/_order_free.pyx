# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""Labelling in any order: each decision picks a position together with its label."""

cimport cython
from libc.stdint cimport uint8_t

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.rows cimport NO_ROW
from crsklearn._engine.decoding.task cimport Visit
from crsklearn._labelling.task cimport MAX_CONTEXT, UNKNOWN, LabellingTask
from crsklearn._native.vector cimport vector


@cython.final
cdef class OrderFreeTask(LabellingTask):
    """Each unlabelled position is a group.

    With `completion`, the token and its context also have weights for each number of labelled
    neighbours, in heads 1 and up.
    """

    cdef bint completion
    cdef vector[int] chosen
    cdef int n_unlabelled
    cdef Py_ssize_t example

    def __init__(self, problem, int context, bint completion):
        super().__init__(problem, context, n_heads=2 * context + 2 if completion else 1)
        self.completion = completion
        self.traits.uses_agenda = True

    cdef int begin(self, Py_ssize_t example) except -1 nogil:
        cdef int position
        self.example = example
        self.rewind(0)
        # Row i holds token i, scored once however often its context changes.
        for position in range(self.length):
            self.rows.open(0, NO_ROW)
            self.add_token(position)
        self.rows.keep()
        return 0

    cdef int rewind(self, int depth) except -1 nogil:
        cdef int position
        self.enter(self.example)
        self.chosen.assign(self.length, UNKNOWN)
        self.n_unlabelled = self.length
        self.agenda.clear()
        for position in range(self.length):
            # Labels that the user has settled are there from the start, for others to see.
            if self.permitted is not None:
                self.chosen[position] = self.settled_label(position)
            if self.chosen[position] == UNKNOWN:
                self.agenda.announce(position)
            else:
                self.n_unlabelled -= 1
        return 0

    cdef int settled_label(self, int position) noexcept nogil:
        cdef int label, only = UNKNOWN
        for label in range(self.n_labels):
            if self.permitted[self.first_token + position, label]:
                if only != UNKNOWN:
                    return UNKNOWN
                only = label
        return only

    cdef int inspect(self, Visit* visit) except -1 nogil:
        visit.is_final = self.n_unlabelled == 0
        return 0

    cdef int describe(self, int state, int position, Candidates candidates) except -1 nogil:
        cdef int window[2 * MAX_CONTEXT + 1]
        cdef int* centre = window + self.context
        cdef int offset, row, n_labelled = 0
        for offset in range(-self.context, self.context + 1):
            centre[offset] = self.label_at(self.chosen.data(), position + offset)
            n_labelled += 0 <= centre[offset] < self.n_labels
        row = self.rows.open(0, position)
        self.add_context(position, centre)
        if self.completion:
            row = self.rows.open(1 + n_labelled, row)
            self.add_token(position)
            self.add_context(position, centre)
        candidates.subject = self.first_token + position
        cdef uint8_t* valid = candidates.offer(position, row)
        if self.constrained:
            self.domains.flag(position, UNKNOWN, valid)
        return 0

    cdef int costs(
        self, int state, int position, const uint8_t* valid, float* costs
    ) except -1 nogil:
        self.label_costs(position, valid, costs)
        return True

    cdef int advance(self, Action action, double* reward) except -1 nogil:
        cdef int other, position = action.group
        cdef int first = max(position - self.context, 0)
        cdef int last = min(position + self.context, self.length - 1)
        reward[0] += self.label_reward(position, action.column)
        self.chosen[position] = action.column
        self.n_unlabelled -= 1
        self.agenda.withdraw(position)
        if self.constrained:
            self.domains.fix(position, action.column)
            first = min(first, self.domains.first_narrowed)
            last = max(last, self.domains.last_narrowed)
        for other in range(first, last + 1):
            if self.chosen[other] == UNKNOWN:
                self.agenda.announce(other)
        return 0

    cdef int finish(self, int state) except -1 nogil:
        cdef int position
        for position in range(self.length):
            self.output[self.first_token + position] = self.chosen[position]
        return 0
