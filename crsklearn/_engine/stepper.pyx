"""A task one step at a time, with its features spelled out, for policies written in Python."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from crsklearn._engine.candidates cimport Action, Candidates
from crsklearn._engine.keys cimport Key, KeyTable
from crsklearn._engine.rows cimport NO_ROW, SUMS, Row, Rows, Term
from crsklearn._engine.task cimport Task
from crsklearn._engine.walker cimport Walker
from crsklearn._engine.weights cimport Feature
from crsklearn._vector cimport vector

BY_CANDIDATE = SUMS


@cython.final
cdef class FeatureIndex:
    """Numbers the features of all heads together. A number, once given, never changes."""

    cdef KeyTable keys  # the features that tasks make on the fly
    cdef KeyTable features  # (head, column, whether it is keyed, its number among those)

    def __init__(self, keys=None, features=None):
        self.keys, self.features = KeyTable(keys), KeyTable(features)

    def __len__(self):
        return len(self.features)

    def to_arrays(self):
        return self.keys.to_array(), self.features.to_array()


@cython.final
cdef class Decision:
    """The candidates of one group.

    Their features are the rows of a CSR matrix: one for each candidate if `kind` is BY_CANDIDATE,
    and otherwise a single one, whose columns are those of head number `kind`.
    """

    cdef readonly int group, kind, n_valid
    cdef readonly Py_ssize_t subject
    cdef readonly object valid, costs, sizes, indices, values
    cdef public object scores, scored_by  # for the policy, since a group may outlive a step


@cython.final
cdef class Stepper:
    """Walks `task`, whose own scores, by the weights in `heads`, go unused."""

    cdef Walker walker
    cdef Rows rows
    cdef Candidates candidates
    cdef FeatureIndex index
    cdef dict open_groups
    cdef bint is_training
    cdef vector[vector[Feature]] found  # by row of the matrix

    def __init__(
        self,
        Task task not None,
        heads,
        FeatureIndex index not None,
        bint is_training=False,
        bint forks=False,
    ):
        self.rows = Rows(heads)
        self.walker = Walker(task, self.rows)
        self.walker.forks = forks
        self.walker.attach()
        self.candidates = Candidates(self.rows)
        self.index, self.is_training = index, is_training

    @property
    def reward_unit(self):
        return self.walker.task.reward_unit

    def start(self, Py_ssize_t example):
        self.open_groups = {}
        return self.walker.start(example)

    def is_final(self, int state):
        return self.walker.task.is_final(state)

    def describe(self, int state, str user=None):
        """Return a `Decision` for each open group. Naming a `user` makes costs a requirement."""
        cdef int group
        self.walker.task.seek(state)
        if not self.walker.task.uses_agenda:
            return [self._describe(state, 0, user)]
        while (group := self.walker.agenda.next_changed()) >= 0:
            self.open_groups[group] = self._describe(state, group, user)
        cdef vector[uint8_t]* is_open = &self.walker.agenda.is_open
        return [
            decision
            for group, decision in self.open_groups.items()
            if <size_t>group < is_open.size() and is_open[0][group]
        ]

    def step(self, int state, int group, int column):
        """Return the next state, and the reward."""
        cdef double reward = 0
        state = self.walker.step(state, Action(group, column), &reward)
        return state, reward

    def replay(self, Py_ssize_t example, actions):
        """Play a whole episode, so that the task records its output. Return the total reward."""
        cdef double reward = 0
        cdef int state = self.walker.start(example)
        for group, column in actions:
            self.walker.describe(state, self.candidates)
            state = self.walker.step(state, Action(group, column), &reward)
        self.walker.finish(state)
        return reward

    cdef Decision _describe(self, int state, int group, str user):
        cdef Decision decision = Decision()
        cdef Candidates candidates = self.candidates
        self.walker._describe_group(state, group, candidates)
        decision.group, decision.subject = group, self.walker.task.subject
        decision.valid = np.array(<uint8_t[:candidates.size]>candidates.valid.data(), bool)
        decision.n_valid = np.count_nonzero(decision.valid)
        self._spell_out(candidates.row(0), decision)
        if user is not None:
            self.walker.require_costs(state, candidates, user)
        elif not (self.is_training and self.walker.ask_costs(state, candidates)):
            return decision
        decision.costs = np.array(<float[:candidates.size]>candidates.costs.data(), np.float64)
        return decision

    cdef int _spell_out(self, int index, Decision decision) except -1:
        cdef const Row* row = &self.rows.rows[index]
        cdef size_t position
        cdef Term term
        self.found.clear()
        self.found.resize(row.width if row.head == SUMS else 1)
        if row.head != SUMS:
            self._gather(index, 0, self.found[0])
        for position in range(row.first_term, row.end_term):
            term = self.rows.terms[position]
            self._gather(term.row, term.column, self.found[term.target])
        while row.base != NO_ROW:
            row = &self.rows.rows[row.base]
        decision.kind = row.head
        return self._export(decision)

    cdef int _gather(self, int index, int column, vector[Feature]& found) except -1:
        """Add the features behind one score of a row, each joined with its head and `column`."""
        cdef const Row* row = &self.rows.rows[index]
        cdef size_t position
        cdef Feature feature
        cdef Term term
        for position in range(row.n_lent):
            self._add(Key(row.head, column, False, row.lent[position]), 1, found)
        for position in range(row.first_input, row.end_input):
            feature = self.rows.inputs[position]
            self._add(Key(row.head, column, False, feature.id), feature.value, found)
        for position in range(row.first_keyed, row.end_keyed):
            feature.id = self._number(self.index.keys, &self.rows.keys[position])
            if feature.id >= 0:
                feature.value = self.rows.key_values[position]
                self._add(Key(row.head, column, True, <uint32_t>feature.id), feature.value, found)
        for position in range(row.first_term, row.end_term):
            term = self.rows.terms[position]
            if term.target == column:
                self._gather(term.row, term.column, found)
        return 0 if row.base == NO_ROW else self._gather(row.base, column, found)

    cdef int _add(self, Key key, float value, vector[Feature]& found) except -1:
        cdef int32_t number = self._number(self.index.features, &key)
        if number >= 0:
            found.push_back(Feature(number, value))
        return 0

    cdef int _number(self, KeyTable table, const Key* key) except -2:
        cdef int32_t number
        if self.is_training:
            return table.insert(key)
        table.find_all(key, 1, &number)
        return number

    cdef int _export(self, Decision decision) except -1:
        cdef size_t row, size = 0
        cdef Feature feature
        decision.sizes = np.empty(self.found.size(), np.int64)
        cdef int64_t[::1] sizes = decision.sizes
        for row in range(self.found.size()):
            sizes[row] = self.found[row].size()
            size += sizes[row]
        decision.indices, decision.values = np.empty(size, np.int32), np.empty(size, np.float32)
        cdef int32_t[::1] indices = decision.indices
        cdef float[::1] values = decision.values
        size = 0
        for row in range(self.found.size()):
            for feature in self.found[row]:
                indices[size], values[size] = feature.id, feature.value
                size += 1
        return 0
