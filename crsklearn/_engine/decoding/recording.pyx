"""Episodes that leave a record of their decisions."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, NAN, isnan
from libc.stdint cimport int64_t

from crsklearn._engine.decoding.beam cimport BeamSearch, Path
from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.episodes cimport Actor
from crsklearn._engine.decoding.expansions cimport listable
from crsklearn._engine.decoding.rows cimport Addend
from crsklearn._engine.model.matrix cimport WeightMatrix
from crsklearn._native.vector cimport vector

from crsklearn._engine.decoding.decisions import Decisions, ScoredGroup

# The column that was taken leads by at least this, even where paths tie.
cdef float LEAST_LEAD = 1e-6


@cython.final
cdef class DecisionLog:
    cdef vector[int64_t] n_decisions, subjects, columns, widths
    cdef vector[float] scores

    def decisions(self):
        scores = <float[:self.scores.size()]>self.scores.data() if self.scores.size() else ()
        return Decisions.from_sizes(
            self.n_decisions, self.subjects, self.columns, self.widths, scores
        )

    cdef float* add(self, Py_ssize_t subject, int column, int width) except NULL nogil:
        """Add a decision to the last episode, and return its scores, all minus infinity."""
        self.n_decisions[self.n_decisions.size() - 1] += 1
        self.subjects.push_back(subject)
        self.columns.push_back(column)
        self.widths.push_back(width)
        self.scores.resize(self.scores.size() + width, -INFINITY)
        return &self.scores[self.scores.size() - width]


@cython.final
cdef class Recorder(Actor):
    """Takes the top-scored candidates, and notes them in `log`."""

    cdef readonly DecisionLog log

    def __cinit__(self, *args):
        self.log = DecisionLog()

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        self.log.n_decisions.push_back(0)
        return Actor.play(self, example)

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        cdef int index, best = candidates.best()
        cdef float* scores = self.log.add(self.candidates.subject, best, candidates.size)
        for index in range(candidates.size):
            if candidates.valid[index]:
                scores[index] = candidates.scores[index]
        return best


# A path that the beam has extended, with a score for each way in which it could go on.
cdef struct Node:
    int path
    int step
    Py_ssize_t subject
    size_t first  # of its columns in `totals`
    int width


cdef struct Step:
    int top  # the best path after it
    size_t end_nodes
    size_t end_paths


@cython.final
cdef class BeamRecorder(BeamSearch):
    """Notes the decisions of the best path in `log`.

    A column's score is that of the best complete path which takes it at that step, less that of
    the best path of all. A path that left the beam is taken to end as far behind as it was then.
    """

    cdef readonly DecisionLog log
    cdef vector[Step] steps
    cdef vector[Node] nodes
    cdef vector[double] totals  # a path's score up to a column, and in the end up to the finish
    cdef vector[int] node_of  # by path, like the next two
    cdef vector[int] survivor  # the path that it was merged into, or -1
    cdef vector[double] remainders  # the most that it can still gain, or NaN if it was dropped

    def __cinit__(self, *args, **kwargs):
        self.log, self.merges_all = DecisionLog(), True

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        self.steps.assign(1, Step(0, 0, 1))
        self.nodes.clear()
        self.totals.clear()
        self.node_of.clear()
        self.survivor.clear()
        BeamSearch.play(self, example)
        self.complete_totals()
        return self.log_best_path()

    cdef int extend(self, int path, bint in_beam) except -1 nogil:
        BeamSearch.extend(self, path, in_beam)
        cdef double total, base = self.base_rank(path)
        cdef int index, width = self.candidates.size
        self.node_of.resize(self.paths.size())
        self.node_of[path] = self.nodes.size()
        self.nodes.push_back(
            Node(path, self.steps.size(), self.candidates.subject, self.totals.size(), width)
        )
        for index in range(width):
            total = listable(base + self.candidates.scores[index])
            self.totals.push_back(total if self.candidates.valid[index] else -INFINITY)
        return 0

    cdef int select(self) except -1 nogil:
        BeamSearch.select(self)
        self.steps.push_back(Step(self.beam[0], self.nodes.size(), self.paths.size()))
        return 0

    cdef int merge(self, int better, int worse) except -1 nogil:
        self.survivor.resize(self.paths.size(), -1)
        self.survivor[worse] = better
        return better

    cdef int complete_totals(self) except -1 nogil:
        cdef size_t index, column, step, kept
        cdef const Path* path
        cdef Step before, now
        cdef Node node
        cdef double remainder, best
        self.survivor.resize(self.paths.size(), -1)
        self.remainders.assign(self.paths.size(), NAN)
        for index in range(self.paths.size()):
            if self.env.task.is_final(self.paths[index].state):
                self.remainders[index] = 0
        for step in range(self.steps.size() - 1, 0, -1):
            before, now = self.steps[step - 1], self.steps[step]
            remainder = self.remainders[now.top]
            if isnan(remainder):
                remainder = self.paths[self.beam[0]].score - self.paths[now.top].score
            for index in range(before.end_nodes, now.end_nodes):
                node = self.nodes[index]
                for column in range(node.first, node.first + node.width):
                    self.totals[column] += remainder
            for index in range(before.end_paths, now.end_paths):
                path = &self.paths[index]
                kept = index if self.survivor[index] < 0 else self.survivor[index]
                remainder = self.remainders[kept]
                if not isnan(remainder):
                    column = self.nodes[self.node_of[path.parent]].first + path.action.column
                    self.totals[column] = path.score + remainder
            for index in range(before.end_nodes, now.end_nodes):
                node, best = self.nodes[index], -INFINITY
                for column in range(node.first, node.first + node.width):
                    best = max(best, self.totals[column])
                self.remainders[node.path] = best - self.paths[node.path].score
        return 0

    cdef int log_best_path(self) except -1 nogil:
        cdef vector[int] winning_path
        cdef int path = self.beam[0]
        while path > 0:
            winning_path.push_back(path)
            path = self.paths[path].parent
        self.log.n_decisions.push_back(0)
        while not winning_path.empty():
            self.log_decision(&self.paths[winning_path.back()])
            winning_path.pop_back()
        return 0

    cdef int log_decision(self, const Path* path) except -1 nogil:
        cdef Node rival, node = self.nodes[self.node_of[path.parent]]
        cdef float* scores = self.log.add(node.subject, path.action.column, node.width)
        cdef double lead, best = self.paths[self.beam[0]].score
        cdef size_t index
        cdef int column
        for index in range(self.steps[node.step - 1].end_nodes, self.steps[node.step].end_nodes):
            rival = self.nodes[index]
            if rival.path == node.path or (
                rival.subject == node.subject >= 0 and rival.width == node.width
            ):
                for column in range(node.width):
                    lead = max(best - self.totals[rival.first + column], LEAST_LEAD)
                    scores[column] = max(scores[column], -lead)
        scores[path.action.column] = 0
        return 0


def winning_actions(BeamSearch search not None):
    """Return the (group, column) of each decision on the best path of the latest episode."""
    cdef int path = search.beam.at(0)
    backwards = []
    while path > 0:
        backwards.append((search.paths[path].action.group, search.paths[path].action.column))
        path = search.paths[path].parent
    return backwards[::-1]


@cython.final
cdef class Tracer(Actor):
    """Takes `actions`, or else the top-scored candidates, and stops before each for `hook`.

    That is called with the tracer, the group and the column, and may use the methods below.
    """

    cdef object hook, actions
    cdef int state

    def __init__(self, env, hook, actions=None):
        super().__init__(env)
        self.hook, self.actions = hook, actions

    cdef int decide(self, int state, Action* action) except -1 nogil:
        Actor.decide(self, state, action)
        self.state = state
        with gil:
            if self.actions is not None:
                action.group, action.column = self.scripted_action()
            self.hook(self, action.group, action.column)
        return 0

    cdef tuple scripted_action(self):
        if self.n_decisions < len(self.actions):
            group, column = self.actions[self.n_decisions]
            if group in self.open_groups() and column < len(self.offer(group).scores):
                return group, column
        raise RuntimeError("The same choices have led to other candidates the second time.")

    def open_groups(self):
        """Return the best score of each group that is on offer."""
        if not self.env.task.traits.uses_agenda:
            return {0: self.candidates.scores[self.candidates.best()]}
        return {
            group: self.env.agenda.scores[group]
            for group in range(self.env.agenda.is_open.size())
            if self.env.agenda.is_open[group]
        }

    def offer(self, int group):
        """Describe one of `open_groups`."""
        cdef Candidates candidates = self.candidates
        if candidates.offers[0].group != group:
            self.env._describe_group(self.state, group, candidates)
        scores = np.array([
            candidates.scores[column] if candidates.valid[column] else -INFINITY
            for column in range(candidates.size)
        ])
        head = self.rows.rows[candidates.row(0)].head
        return ScoredGroup(group, self.candidates.subject, head, scores)

    def contributions(self, int column):
        """Split a score of the latest `offer` into (head, input feature or key, amount) triples."""
        cdef vector[Addend] addends
        cdef Addend each
        cdef WeightMatrix weights
        self.rows.gather(self.candidates.row(column), column, addends)
        found = []
        for each in addends:
            weights = self.rows.policy[each.head]
            if each.input >= 0:
                feature, weight = each.input, weights.at(each.input, each.column)
            else:
                feature = each.key.kind, each.key.a, each.key.b, each.key.c
                weight = weights.at(weights.feature_of(&each.key), each.column)
            if amount := each.value * weight:
                found.append((each.head, feature, amount))
        return found
