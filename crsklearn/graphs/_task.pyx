# cython: boundscheck=False, cdivision=True, initializedcheck=False, wraparound=False
"""Labelling the nodes of a graph, in passes or the surest first."""

import numpy as np

cimport cython
from libc.math cimport NAN
from libc.stdint cimport int32_t, int64_t, uint8_t

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.rows cimport NO_ROW
from crsklearn._engine.decoding.task cimport Visit
from crsklearn._labelling.task cimport UNKNOWN, LabellingTask
from crsklearn._native.vector cimport vector

# What a node knows of the labels around it. A key's kind is one of these plus 1, or 0 for the bias.
cpdef enum:
    GIVEN = 0  # its neighbours' known labels
    FARTHER = 1  # the known labels of their neighbours
    GUESSED = 2  # its neighbours' labels so far in this episode
    N_TALLIES = 3

# A tally that has been added to and taken from may leave this much by rounding.
cdef float ROUNDING = 1e-4


cdef struct Change:
    int node
    int earlier_label


@cython.final
cdef class GraphTask(LabellingTask):
    """Label the open nodes of a `GraphProblem`, `n_passes` times over, or if 0 in any order."""

    cdef const int64_t[::1] first_edges
    cdef const int32_t[::1] neighbours, given, order, ranks
    cdef const float[::1] strengths
    cdef const int64_t[:, ::1] episodes
    cdef const uint8_t[::1] held_out
    cdef int n_passes

    cdef bint is_validating
    cdef vector[int] open_nodes
    cdef vector[int] chosen  # by node, like the next
    cdef vector[int] node_rows  # -1 where the label is given
    cdef vector[float] tallies  # by node, kind and label
    cdef vector[Change] changes

    def __init__(self, problem, int n_passes):
        super().__init__(problem.nodes, context=0, n_heads=1)
        self.first_edges = problem.edges.indptr.astype(np.int64, copy=False)
        self.neighbours = problem.edges.indices.astype(np.int32, copy=False)
        self.strengths = problem.edges.data
        self.given, self.order, self.ranks = problem.given, problem.order, problem.ranks
        self.episodes, self.held_out = problem.episodes, problem.held_out.view(np.uint8)
        self.n_passes = n_passes
        self.traits.uses_agenda = n_passes == 0
        self.traits.flush_interval = 16
        self.traits.dropout = 0.4  # smoothing spreads every feature over many nodes
        self.traits.rewards_at_once = n_passes <= 1

    def best_rewards(self):
        """Return the weight of the nodes that each episode is scored on."""
        cdef Py_ssize_t example
        cdef int node
        totals = np.zeros(self.traits.n_examples)
        for example in range(self.traits.n_examples):
            self.open_hidden(example)
            totals[example] = sum([
                self.weights[self.first_token + node]
                for node in self.open_nodes
                if self.is_scored(node)
            ])
        return totals

    cdef int open_hidden(self, Py_ssize_t example) except -1 nogil:
        cdef Py_ssize_t place, token
        cdef int node
        cdef int64_t n_folds = self.episodes[example, 0], first = self.episodes[example, 1]
        self.enter(example)
        self.is_validating = self.episodes[example, 3]
        self.open_nodes.clear()
        self.chosen.assign(self.length, UNKNOWN)
        self.node_rows.assign(self.length, -1)
        for place in range(self.first_token, self.first_token + self.length):
            node = self.order[place]
            token = self.first_token + node
            if (
                self.given[token] == UNKNOWN
                or self.held_out[token]
                or (self.ranks[token] + n_folds - first) % n_folds < self.episodes[example, 2]
            ):
                self.node_rows[node] = self.open_nodes.size()
                self.open_nodes.push_back(node)
            else:
                self.chosen[node] = self.given[token]
        return 0

    cdef int begin(self, Py_ssize_t example) except -1 nogil:
        cdef int node
        self.open_hidden(example)
        self.changes.clear()
        self.tallies.assign(<size_t>self.length * N_TALLIES * self.n_labels, 0)
        for node in range(self.length):
            if self.chosen[node] != UNKNOWN:
                self.update_tallies(node, GIVEN, 1)
        for node in self.open_nodes:
            self.tally_two_hops(node)
            # A node's features are scored once, however often its context changes.
            self.rows.open(0, NO_ROW)
            self.add_token(node)
            if self.traits.uses_agenda:
                self.agenda.announce(node)
        self.rows.keep()
        return 0

    cdef int inspect(self, Visit* visit) except -1 nogil:
        visit.is_final = self.changes.size() == self.open_nodes.size() * max(self.n_passes, 1)
        return 0

    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil:
        cdef int kind, label, node = self.node_of(group)
        cdef int row = self.rows.open(0, self.node_rows[node])
        cdef const float* tally
        cdef float total, trust
        self.rows.add_keyed(0, 0, 0, 0, 1)
        for kind in range(N_TALLIES):
            tally, total, trust = self.tally(node, kind), 0, 1 if kind == GUESSED else 2
            for label in range(self.n_labels):
                total += tally[label]
            for label in range(self.n_labels):
                if tally[label] > ROUNDING:
                    self.rows.add_keyed(1 + kind, label, 0, 0, trust * tally[label] / (1 + total))
        candidates.subject = self.first_token + node
        candidates.offer(group, row)
        return 0

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        cdef int label, node = self.node_of(group)
        self.label_costs(node, valid, costs)
        for label in range(0 if self.is_scored(node) else self.n_labels):
            costs[label] = NAN
        return True

    cdef int advance(self, Action action, double* reward) except -1 nogil:
        cdef int node = self.node_of(action.group)
        if self.is_scored(node) and self.changes.size() >= (
            self.open_nodes.size() * max(self.n_passes - 1, 0)
        ):
            reward[0] += self.label_reward(node, action.column)
        self.changes.push_back(Change(node, self.chosen[node]))
        return self.relabel(node, action.column)

    cdef int rewind(self, int depth) except -1 nogil:
        while self.changes.size() > <size_t>depth:
            self.relabel(self.changes.back().node, self.changes.back().earlier_label)
            self.changes.pop_back()
        return depth

    cdef int finish(self, int state) except -1 nogil:
        cdef int node
        for node in range(self.length):
            self.output[self.first_token + node] = self.chosen[node]
        return 0

    cdef int relabel(self, int node, int label) except -1 nogil:
        cdef Py_ssize_t edge, token = self.first_token + node
        if self.chosen[node] != UNKNOWN:
            self.update_tallies(node, GUESSED, -1)
        self.chosen[node] = label
        if label != UNKNOWN:
            self.update_tallies(node, GUESSED, 1)
        if not self.traits.uses_agenda:
            return 0
        if label == UNKNOWN:
            self.agenda.announce(node)
        else:
            self.agenda.withdraw(node)
        for edge in range(self.first_edges[token], self.first_edges[token + 1]):
            if self.chosen[self.neighbour(edge)] == UNKNOWN:
                self.agenda.announce(self.neighbour(edge))
        return 0

    cdef void update_tallies(self, int node, int kind, float sign) noexcept nogil:
        cdef Py_ssize_t edge, token = self.first_token + node
        for edge in range(self.first_edges[token], self.first_edges[token + 1]):
            self.tally(self.neighbour(edge), kind)[self.chosen[node]] += sign * self.strengths[edge]

    cdef void tally_two_hops(self, int node) noexcept nogil:
        """Each neighbour passes on the shares of the known labels around it."""
        cdef Py_ssize_t edge, token = self.first_token + node
        cdef float* farther = self.tally(node, FARTHER)
        cdef const float* around
        cdef float total
        cdef int label
        for edge in range(self.first_edges[token], self.first_edges[token + 1]):
            around, total = self.tally(self.neighbour(edge), GIVEN), 1
            for label in range(self.n_labels):
                total += around[label]
            for label in range(self.n_labels):
                farther[label] += self.strengths[edge] * around[label] / total

    cdef int node_of(self, int group) noexcept nogil:
        if self.traits.uses_agenda:
            return group
        return self.open_nodes[self.changes.size() % self.open_nodes.size()]

    cdef bint is_scored(self, int node) noexcept nogil:
        return self.held_out[self.first_token + node] == self.is_validating

    cdef int neighbour(self, Py_ssize_t edge) noexcept nogil:
        return self.neighbours[edge] - self.first_token

    cdef float* tally(self, int node, int kind) noexcept nogil:
        return &self.tallies[(<size_t>node * N_TALLIES + kind) * self.n_labels]
