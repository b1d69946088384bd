"""The episode loop, for training and prediction alike."""

from typing import NamedTuple

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t

from crsklearn._engine.agenda cimport Agenda
from crsklearn._engine.candidates cimport Offer
from crsklearn._engine.task cimport Task

cdef enum:
    # Scoring this many candidates takes some milliseconds.
    CANDIDATES_PER_SIGNAL_CHECK = 100000


class Outcomes(NamedTuple):
    """An array each, with an entry for each episode."""

    rewards: np.ndarray
    losses: np.ndarray
    n_decisions: np.ndarray


cdef class Actor:
    def __init__(self, Rows rows not None):
        self.rows = rows

    cdef int act(self, Candidates candidates) except -1 nogil:
        return candidates.best()

    cdef int observe(self, double reward) except -1 nogil:
        return 0

    cdef int flush(self, int n_decisions) except -1 nogil:
        return 0


cdef class Expert(Actor):
    """Follows the task's oracle."""

    def __cinit__(self):
        self.needs_costs = True

    cdef int act(self, Candidates candidates) except -1 nogil:
        return candidates.cheapest()


@cython.boundscheck(False)
def run(Task task not None, Actor actor not None, const int64_t[::1] examples not None):
    """Let `actor` play an episode of each of `examples`, in that order."""
    cdef Loop loop = Loop(task, actor)
    cdef Py_ssize_t index
    outcomes = np.empty((3, examples.shape[0]))
    cdef double[:, ::1] table = outcomes
    with nogil:
        for index in range(examples.shape[0]):
            loop.play(examples[index])
            table[0, index] = loop.reward
            table[1, index] = actor.loss
            table[2, index] = loop.n_decisions
    return Outcomes(*outcomes)


@cython.final
cdef class Loop:
    cdef Task task
    cdef Actor actor
    cdef Rows rows
    cdef Agenda agenda
    cdef Candidates candidates
    cdef double reward
    cdef Py_ssize_t n_decisions
    cdef Py_ssize_t n_unchecked

    def __init__(self, Task task, Actor actor):
        self.task = task
        self.actor = actor
        self.rows = task.rows = actor.rows
        self.agenda = task.agenda = Agenda()
        self.candidates = Candidates(self.rows)

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        cdef int choice, state, n_unflushed = 0
        cdef double reward
        self.reward = self.actor.loss = self.n_decisions = 0
        self.rows.clear()
        self.agenda.clear()
        state = self.task.start(example)
        while not self.task.is_final(state):
            self.describe(state, self.best_group(state) if self.task.uses_agenda else 0)
            if self.actor.needs_costs:
                if self.task.uses_agenda:
                    self.add_runner_up(state)
                self.ask_costs(state)
            choice = self.actor.act(self.candidates)
            reward = 0
            state = self.task.step(state, self.candidates.action(choice), &reward)
            self.actor.observe(reward)
            self.reward += reward
            self.n_decisions += 1
            n_unflushed += 1
            if n_unflushed == self.task.flush_interval:
                self.actor.flush(n_unflushed)
                n_unflushed = 0
        if n_unflushed:
            self.actor.flush(n_unflushed)
        return self.task.finish(state)

    cdef int best_group(self, int state) except -1 nogil:
        """Score the groups that have changed, and return the one with the best candidate."""
        cdef int group = self.agenda.next_changed()
        while group >= 0:
            self.describe(state, group)
            self.agenda.set_score(group, self.candidates.scores[self.candidates.best()])
            group = self.agenda.next_changed()
        return self.agenda.top()

    cdef int add_runner_up(self, int state) except -1 nogil:
        """Offer the second best group too, so that a learner can rank one against the other.

        Offering all of them would make learning quadratic, and it dwells on noisy labels.
        """
        cdef int group = self.agenda.runner_up()
        return 0 if group < 0 else self.task.describe(state, group, self.candidates)

    cdef int describe(self, int state, int group) except -1 nogil:
        """Make one group the candidates."""
        self.rows.release()
        self.candidates.clear()
        self.task.describe(state, group, self.candidates)
        self.n_unchecked += self.candidates.size
        if self.n_unchecked > CANDIDATES_PER_SIGNAL_CHECK:
            self.n_unchecked = 0
            with gil:
                PyErr_CheckSignals()
        return 0

    cdef int ask_costs(self, int state) except -1 nogil:
        cdef Offer offer
        for offer in self.candidates.offers:
            self.task.costs(
                state,
                offer.group,
                &self.candidates.valid[offer.first],
                &self.candidates.costs[offer.first],
            )
        return 0
