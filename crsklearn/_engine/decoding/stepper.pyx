"""A task one step at a time, with its features spelled out, for policies written in Python."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.episodes cimport Environment
from crsklearn._engine.decoding.rows cimport NO_ROW, SUMS, Addend, Row, Rows, Term
from crsklearn._engine.decoding.task cimport Task
from crsklearn._engine.model.keys cimport Key, KeyTable
from crsklearn._engine.model.matrix cimport Feature
from crsklearn._native.vector cimport vector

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

    def to_state(self):
        return [self.keys.to_array(), self.features.to_array()]

    @staticmethod
    def from_state(state):
        return FeatureIndex(*state)


@cython.final
cdef class DecisionFeatures:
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

    cdef Environment env
    cdef Rows rows
    cdef Candidates candidates
    cdef FeatureIndex index
    cdef dict open_groups
    cdef bint is_training
    cdef vector[vector[Feature]] found  # by row of the matrix
    cdef vector[Addend] addends

    def __init__(
        self,
        Task task not None,
        heads,
        FeatureIndex index not None,
        bint is_training=False,
        bint forks=False,
    ):
        self.rows = Rows(heads)
        self.env = Environment(task, self.rows)
        self.env.forks = forks
        self.env.attach()
        self.candidates = Candidates(self.rows)
        self.index, self.is_training = index, is_training

    @property
    def reward_unit(self):
        return self.env.task.reward_unit

    def start(self, Py_ssize_t example):
        self.open_groups = {}
        return self.env.start(example)

    def is_final(self, int state):
        return self.env.task.is_final(state)

    def key(self, int state):
        return self.env.task.key(state)

    def progress(self, int state):
        return self.env.task.progress(state)

    def describe(self, int state, str user=None):
        """Describe each open group. Naming a `user` makes costs a requirement."""
        cdef int group
        self.env.task.seek(state)
        if not self.env.task.traits.uses_agenda:
            return [self.describe_group(state, 0, user)]
        while (group := self.env.agenda.next_changed()) >= 0:
            self.open_groups[group] = self.describe_group(state, group, user)
        cdef vector[uint8_t]* is_open = &self.env.agenda.is_open
        return [
            decision
            for group, decision in self.open_groups.items()
            if <size_t>group < is_open.size() and is_open[0][group]
        ]

    def step(self, int state, int group, int column):
        """Return the next state, and the reward."""
        cdef double reward = 0
        state = self.env.step(state, Action(group, column), &reward)
        return state, reward

    def replay(self, Py_ssize_t example, actions):
        """Play a whole episode, so that the task records its output. Return the total reward."""
        cdef double reward = 0
        cdef int state = self.env.start(example)
        for group, column in actions:
            self.env.describe(state, self.candidates)
            state = self.env.step(state, Action(group, column), &reward)
        self.env.finish(state)
        return reward

    cdef DecisionFeatures describe_group(self, int state, int group, str user):
        cdef DecisionFeatures decision = DecisionFeatures()
        cdef Candidates candidates = self.candidates
        self.env._describe_group(state, group, candidates)
        decision.group, decision.subject = group, self.candidates.subject
        decision.valid = np.array(<uint8_t[:candidates.size]>candidates.valid.data(), bool)
        decision.n_valid = np.count_nonzero(decision.valid)
        self._list_features(candidates.row(0), decision)
        if user is not None:
            self.env.require_costs(state, candidates, user)
        elif not (self.is_training and self.env.ask_costs(state, candidates)):
            return decision
        decision.costs = np.array(<float[:candidates.size]>candidates.costs.data(), np.float64)
        return decision

    cdef int _list_features(self, int index, DecisionFeatures decision) except -1:
        cdef const Row* row = &self.rows.rows[index]
        cdef size_t position
        cdef Term term
        self.found.clear()
        self.found.resize(row.width if row.head == SUMS else 1)
        if row.head != SUMS:
            self._gather(index, 0, 1, self.found[0])
        for position in range(row.first_term, row.end_term):
            term = self.rows.terms[position]
            self._gather(term.row, term.column, term.factor, self.found[term.target])
        while row.base != NO_ROW:
            row = &self.rows.rows[row.base]
        decision.kind = row.head
        return self._export(decision)

    cdef int _gather(self, int row, int column, float factor, vector[Feature]& found) except -1:
        """Add the features behind one score of a row, each joined with its head and column."""
        cdef Addend each
        cdef Key joined
        cdef int32_t number
        self.addends.clear()
        self.rows.gather(row, column, self.addends)
        for each in self.addends:
            number = each.input if each.input >= 0 else self._number(self.index.keys, &each.key)
            if number >= 0:
                joined = Key(each.head, each.column, each.input < 0, number)
                number = self._number(self.index.features, &joined)
            if number >= 0:
                found.push_back(Feature(number, factor * each.value))
        return 0

    cdef int _number(self, KeyTable table, const Key* key) except -2:
        cdef int32_t number
        if self.is_training:
            return table.insert(key)
        table.find_all(key, 1, &number)
        return number

    cdef int _export(self, DecisionFeatures decision) except -1:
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
