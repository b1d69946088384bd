"""The episode loop, for training and prediction alike."""

from typing import NamedTuple

import numpy as np

cimport cython
from cpython.object cimport PyObject


class Outcomes(NamedTuple):
    """An array each, with an entry for each episode."""

    rewards: np.ndarray
    losses: np.ndarray
    n_decisions: np.ndarray


def run(Actor actor not None, const int64_t[::1] examples not None):
    """Let `actor` play an episode of each of `examples`, in that order."""
    outcomes = np.empty((3, examples.shape[0]))
    cdef double[:, ::1] table = outcomes
    actor.walker.attach()
    if actor.walker.task.calls_python():
        # Taking the GIL back at every step would wait 5 ms each time for any busy thread.
        play_all(actor, examples, table)
    else:
        with nogil:
            play_all(actor, examples, table)
    return Outcomes(outcomes[0], outcomes[1], outcomes[2])  # iterating would cost a microsecond


@cython.boundscheck(False)
cdef int play_all(Actor actor, const int64_t[::1] examples, double[:, ::1] table) except -1 nogil:
    cdef Py_ssize_t index
    for index in range(examples.shape[0]):
        actor.reward = actor.loss = actor.n_decisions = 0
        actor.queue, actor.queue_end = &examples[index], &examples[0] + examples.shape[0]
        actor.play(examples[index])
        table[0, index] = actor.reward
        table[1, index] = actor.loss
        table[2, index] = actor.n_decisions
    return 0


cdef class Actor:
    def __init__(self, Walker walker not None, heads=()):
        self.walker = walker
        self.rows = walker.rows
        self.candidates = Candidates(walker.rows)
        self.heads = heads

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        cdef int n_unflushed = 0, state = self.walker.start(example)
        cdef Action action
        cdef double reward
        cdef bint has_ended = self.walker.task.is_final(state)
        while not has_ended:
            self.decide(state, &action)
            reward = 0
            state = self.walker.step(state, action, &reward)
            self.observe(reward)
            self.reward += reward
            self.n_decisions += 1
            n_unflushed += 1
            has_ended = self.walker.task.is_final(state)
            if has_ended or n_unflushed == self.walker.task.flush_interval:
                self.flush(n_unflushed, has_ended)
                n_unflushed = 0
        return self.walker.finish(state)

    cdef int decide(self, int state, Action* action) except -1 nogil:
        self.walker.describe(state, self.candidates)
        action[0] = self.candidates.action(self.act(state, self.candidates))
        return 0

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        return candidates.best()

    cdef int observe(self, double reward) except -1 nogil:
        return 0

    cdef int flush(self, int n_decisions, bint has_ended) except -1 nogil:
        return 0


cdef class Expert(Actor):
    """Follows the task's oracle."""

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        self.walker.require_costs(state, candidates, "Following the oracle")
        return candidates.cheapest()


cdef class SiteActors(Actor):
    """Hands each decision to the actor of its site. All of them see every reward."""

    cdef tuple members
    cdef vector[PyObject*] actors

    def __init__(self, Walker walker, actors):
        super().__init__(walker)
        self.members = tuple(actors)
        for actor in self.members:
            self.actors.push_back(<PyObject*><Actor?>actor)

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        return (<Actor>self.actors[candidates.site]).act(state, candidates)

    cdef int observe(self, double reward) except -1 nogil:
        for actor in self.actors:
            (<Actor>actor).observe(reward)
        return 0

    cdef int flush(self, int n_decisions, bint has_ended) except -1 nogil:
        for actor in self.actors:
            (<Actor>actor).flush(n_decisions, has_ended)
            self.loss += (<Actor>actor).loss
            (<Actor>actor).loss = 0
        return 0
