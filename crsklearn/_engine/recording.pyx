"""Episodes that leave a record of their decisions."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, NAN, isnan
from libc.stdint cimport int32_t, int64_t

from crsklearn._engine.beam cimport BeamSearch, Path
from crsklearn._engine.candidates cimport Action, Candidates
from crsklearn._engine.contenders cimport Family
from crsklearn._engine.episodes cimport Actor
from crsklearn._engine.keys cimport Key
from crsklearn._engine.rows cimport NO_ROW, Row, Term
from crsklearn._engine.weights cimport Extent, Feature, Weights, extent_of
from crsklearn._vector cimport vector

from crsklearn._engine.decisions import Decisions, Offer

# The column that was taken leads by at least this, even where paths tie.
cdef float LEAST_LEAD = 1e-6


@cython.final
cdef class Log:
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

    cdef readonly Log log

    def __cinit__(self, *args):
        self.log = Log()

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        self.log.n_decisions.push_back(0)
        return Actor.play(self, example)

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        cdef int index, best = candidates.best()
        cdef float* scores = self.log.add(self.walker.task.subject, best, candidates.size)
        for index in range(candidates.size):
            if candidates.valid[index]:
                scores[index] = candidates.scores[index]
        return best


# A path that the beam has extended.
cdef struct Fork:
    int path
    int step
    Py_ssize_t subject
    size_t first  # of its columns in `totals`
    int width


cdef struct Step:
    int top  # the best path after it
    size_t end_forks
    size_t end_paths


@cython.final
cdef class BeamRecorder(BeamSearch):
    """Notes the decisions of the best path in `log`.

    A column's score is that of the best complete path which takes it at that step, less that of
    the best path of all. A path that left the beam is taken to end as far behind as it was then.
    """

    cdef readonly Log log
    cdef vector[Step] steps
    cdef vector[Fork] forks
    cdef vector[double] totals  # a path's score up to a column, and in the end up to the finish
    cdef vector[int] fork_of  # by path, like the next two
    cdef vector[int] heir  # the path that it was merged into, or -1
    cdef vector[double] remainders  # the most that it can still gain, or NaN if it was dropped

    def __init__(self, walker, width, normalises):
        super().__init__(walker, width, normalises)
        self.log, self.merges_all = Log(), True

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        self.steps.assign(1, Step(0, 0, 1))
        self.forks.clear()
        self.totals.clear()
        self.fork_of.clear()
        self.heir.clear()
        BeamSearch.play(self, example)
        self.complete_totals()
        return self.log_best_path()

    cdef int extend(self, int path, bint in_beam) except -1 nogil:
        BeamSearch.extend(self, path, in_beam)
        cdef Family family = self.contenders.families.back()
        cdef int index, width = family.end - family.first
        self.fork_of.resize(self.paths.size())
        self.fork_of[path] = self.forks.size()
        self.forks.push_back(
            Fork(path, self.steps.size(), self.walker.task.subject, self.totals.size(), width)
        )
        for index in range(family.first, family.end):
            self.totals.push_back(self.contenders.ranks[index])
        return 0

    cdef int select(self) except -1 nogil:
        BeamSearch.select(self)
        self.steps.push_back(Step(self.beam[0], self.forks.size(), self.paths.size()))
        return 0

    cdef int merge(self, int better, int worse) except -1 nogil:
        self.heir.resize(self.paths.size(), -1)
        self.heir[worse] = better
        return better

    cdef int complete_totals(self) except -1 nogil:
        cdef size_t index, column, step
        cdef const Path* path
        cdef Step before, now
        cdef Fork fork
        cdef double remainder, best
        self.heir.resize(self.paths.size(), -1)
        self.remainders.assign(self.paths.size(), NAN)
        for index in range(self.paths.size()):
            if self.walker.task.is_final(self.paths[index].state):
                self.remainders[index] = 0
        for step in range(self.steps.size() - 1, 0, -1):
            before, now = self.steps[step - 1], self.steps[step]
            remainder = self.remainders[now.top]
            if isnan(remainder):
                remainder = self.paths[self.beam[0]].score - self.paths[now.top].score
            for index in range(before.end_forks, now.end_forks):
                fork = self.forks[index]
                for column in range(fork.first, fork.first + fork.width):
                    self.totals[column] += remainder
            for index in range(before.end_paths, now.end_paths):
                path = &self.paths[index]
                remainder = self.remainders[index if self.heir[index] < 0 else self.heir[index]]
                if not isnan(remainder):
                    column = self.forks[self.fork_of[path.parent]].first + path.action.column
                    self.totals[column] = path.score + remainder
            for index in range(before.end_forks, now.end_forks):
                fork, best = self.forks[index], -INFINITY
                for column in range(fork.first, fork.first + fork.width):
                    best = max(best, self.totals[column])
                self.remainders[fork.path] = best - self.paths[fork.path].score
        return 0

    cdef int log_best_path(self) except -1 nogil:
        cdef vector[int] course
        cdef int path = self.beam[0]
        while path > 0:
            course.push_back(path)
            path = self.paths[path].parent
        self.log.n_decisions.push_back(0)
        while not course.empty():
            self.log_decision(&self.paths[course.back()])
            course.pop_back()
        return 0

    cdef int log_decision(self, const Path* path) except -1 nogil:
        cdef Fork rival, fork = self.forks[self.fork_of[path.parent]]
        cdef float* scores = self.log.add(fork.subject, path.action.column, fork.width)
        cdef double lead, best = self.paths[self.beam[0]].score
        cdef size_t index
        cdef int column
        for index in range(self.steps[fork.step - 1].end_forks, self.steps[fork.step].end_forks):
            rival = self.forks[index]
            if rival.path == fork.path or (
                rival.subject == fork.subject >= 0 and rival.width == fork.width
            ):
                for column in range(fork.width):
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
    """Takes `actions`, or else the top-scored candidates, and stops before each for `watch`.

    That is called with the tracer, the group and the column, and may use the methods below.
    """

    cdef object watch, actions
    cdef int state

    def __init__(self, walker, watch, actions=None):
        super().__init__(walker)
        self.watch, self.actions = watch, actions

    cdef int decide(self, int state, Action* action) except -1 nogil:
        Actor.decide(self, state, action)
        self.state = state
        with gil:
            if self.actions is not None:
                action.group, action.column = self.scripted_action()
            self.watch(self, action.group, action.column)
        return 0

    cdef tuple scripted_action(self):
        if self.n_decisions < len(self.actions):
            group, column = self.actions[self.n_decisions]
            if group in self.open_groups() and column < len(self.offer(group).scores):
                return group, column
        raise RuntimeError("The same choices have led to other candidates the second time.")

    def open_groups(self):
        """Return the best score of each group that is on offer."""
        if not self.walker.task.uses_agenda:
            return {0: self.candidates.scores[self.candidates.best()]}
        return {
            group: self.walker.agenda.scores[group]
            for group in range(self.walker.agenda.is_open.size())
            if self.walker.agenda.is_open[group]
        }

    def offer(self, int group):
        """Describe one of `open_groups`."""
        cdef Candidates candidates = self.candidates
        if candidates.offers[0].group != group:
            self.walker._describe_group(self.state, group, candidates)
        scores = np.array([
            candidates.scores[column] if candidates.valid[column] else -INFINITY
            for column in range(candidates.size)
        ])
        head = self.rows.rows[candidates.row(0)].head
        return Offer(group, self.walker.task.subject, head, scores)

    def contributions(self, int column):
        """Split a score of the latest `offer` into (head, input feature or key, amount) triples."""
        found = []
        self.gather(self.candidates.row(column), column, found)
        return found

    cdef int gather(self, int index, int column, list found) except -1:
        cdef const Row* row = &self.rows.rows[index]
        cdef Weights weights = self.rows.policy[row.head] if row.head >= 0 else None
        cdef size_t position
        cdef int32_t number
        cdef double amount
        cdef Feature feature
        cdef Key key
        cdef Term term
        for position in range(row.n_lent):
            if amount := weight_of(weights, row.lent[position], column):
                found.append((row.head, row.lent[position], amount))
        for position in range(row.first_input, row.end_input):
            feature = self.rows.inputs[position]
            if amount := feature.value * weight_of(weights, feature.id, column):
                found.append((row.head, feature.id, amount))
        for position in range(row.first_keyed, row.end_keyed):
            key = self.rows.keys[position]
            weights.keys.find_all(&key, 1, &number)
            amount = weight_of(weights, weights.n_inputs + number, column) if number >= 0 else 0
            if amount := amount * self.rows.key_values[position]:
                found.append((row.head, (key.kind, key.a, key.b, key.c), amount))
        for position in range(row.first_term, row.end_term):
            term = self.rows.terms[position]
            if term.target == column:
                self.gather(term.row, term.column, found)
        return 0 if row.base == NO_ROW else self.gather(row.base, column, found)


cdef double weight_of(Weights weights, int feature, int column) noexcept:
    cdef Extent extent = extent_of(weights, feature)
    cdef size_t cell
    if <int>extent.size == weights.width:
        return weights.cells[extent.start + column]
    for cell in range(extent.start, extent.start + extent.size):
        if weights.columns[cell] == column:
            return weights.cells[cell]
    return 0
