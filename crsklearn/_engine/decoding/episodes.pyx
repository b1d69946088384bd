"""Stepping through a task under a policy, and the episode loop of training and prediction."""

from threading import get_ident, main_thread
from typing import NamedTuple

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.pyport cimport PY_SSIZE_T_MIN

from crsklearn._engine.decoding.candidates cimport Offer

from crsklearn._engine.decoding.interrupts import check_stop_flag, stop_flag

cdef enum:
    # Scoring this many candidates takes some milliseconds.
    CANDIDATES_PER_SIGNAL_CHECK = 20000


@cython.final
cdef class Environment:
    def __init__(self, Task task not None, Rows rows not None, bint is_learning=False):
        self.task = task
        self.rows = rows
        self.agenda = Agenda()
        self.is_learning = is_learning

    cdef int attach(self) except -1:
        self.task.rows, self.task.agenda, self.task.forks = self.rows, self.agenda, self.forks
        self.rows.version += self.is_learning  # other copies' changes may have been mixed in
        self.stop_flag = stop_flag.get()
        self.must_stop = self.stop_flag
        # No signal comes to another thread, and a check would only wait for the GIL.
        self.n_unchecked = 0 if get_ident() == main_thread().ident else PY_SSIZE_T_MIN
        return 0

    cdef int start(self, Py_ssize_t example) except -1 nogil:
        self.rows.clear()
        return self.start_again(example)

    cdef int start_again(self, Py_ssize_t example) except -1 nogil:
        self.example = example
        self.agenda.clear()
        return self.task.start(example)

    cdef int describe(self, int state, Candidates candidates) except -1 nogil:
        cdef int group
        cdef float score
        self.task.seek(state)
        if not self.task.traits.uses_agenda:
            return self._describe_group(state, 0, candidates)
        # Score the groups that have changed. Then the top one stands if its score is not stale.
        while True:
            group = self.agenda.next_changed()
            if group < 0:
                group = self.agenda.top()
            self._describe_group(state, group, candidates)
            score = candidates.scores[candidates.best()]
            self.agenda.set_score(group, score)
            if self.agenda.changed.empty() and self.agenda.top() == group:
                break
        # A learner ranks the second best group against it. Offering all of them would make
        # learning quadratic, and dwell on noisy labels.
        group = self.agenda.runner_up() if self.is_learning else -1
        return 0 if group < 0 else self.task.describe(state, group, candidates)

    cdef int ask_costs(self, int state, Candidates candidates) except -1 nogil:
        cdef Offer offer
        cdef bint known = True
        for offer in candidates.offers:
            known &= self.task.costs(
                state, offer.group, &candidates.valid[offer.first], &candidates.costs[offer.first]
            )
        return known

    cdef int require_costs(self, int state, Candidates candidates, str user) except -1 nogil:
        return 0 if self.ask_costs(state, candidates) else refuse_without_costs(self.task, user)

    cdef int look_back(self, int index, Candidates candidates) except -1 nogil:
        self.rows.release()
        candidates.clear()
        return self.task.look_back(index, candidates)

    cdef int step(self, int state, Action action, double* reward) except -1 nogil:
        self.task.seek(state)
        return self.task.step(state, action, reward)

    cdef int finish(self, int state) except -1 nogil:
        self.task.seek(state)
        return self.task.finish(state)

    cdef int _describe_group(self, int state, int group, Candidates candidates) except -1 nogil:
        self.rows.release()
        candidates.clear()
        self.task.describe(state, group, candidates)
        self.n_unchecked += candidates.size
        if self.n_unchecked > CANDIDATES_PER_SIGNAL_CHECK or self.must_stop[0]:
            self.n_unchecked = 0
            with gil:
                check_stop_flag()
                PyErr_CheckSignals()
        return 0


# Apart, because Cython would take the GIL at every return of a function that builds this message.
cdef int refuse_without_costs(Task task, str user) except -1 with gil:
    later = " CRank() learns from the costs that are known after the episode."
    raise ValueError(
        f"{user} needs an oracle or costs at every decision, and {task.name_decision()} has "
        "neither. Rewards alone are enough for PolicyGradient, CRank(supervision='rollout'), "
        "Sarsa, QLearning, MonteCarloControl and OLPOMDP."
        f"{later if task.traits.has_hindsight else ''}"
    )


class Outcomes(NamedTuple):
    """An array each, with an entry for each episode."""

    rewards: np.ndarray
    losses: np.ndarray
    n_decisions: np.ndarray


def run(Actor actor not None, const int64_t[::1] examples not None):
    """Let `actor` play an episode of each of `examples`, in that order."""
    outcomes = np.empty((3, examples.shape[0]))
    cdef double[:, ::1] table = outcomes
    actor.env.attach()
    if actor.env.task.traits.calls_python:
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
        table[0, index] = actor.env.task.score(actor.reward)
        table[1, index] = actor.loss
        table[2, index] = actor.n_decisions
    return 0


cdef class Actor:
    def __init__(self, Environment env not None, heads=()):
        self.env = env
        self.rows = env.rows
        self.candidates = Candidates(env.rows)
        self.heads = heads

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        cdef int n_unflushed = 0, state = self.env.start(example)
        cdef Action action
        cdef double reward
        cdef bint has_ended = self.env.task.is_final(state)
        while not has_ended:
            self.decide(state, &action)
            reward = 0
            state = self.env.step(state, action, &reward)
            self.observe(reward)
            self.reward += reward
            self.n_decisions += 1
            n_unflushed += 1
            has_ended = self.env.task.is_final(state)
            if has_ended or n_unflushed == self.env.task.traits.flush_interval:
                self.flush(n_unflushed, has_ended)
                n_unflushed = 0
        return self.env.finish(state)

    cdef int decide(self, int state, Action* action) except -1 nogil:
        self.env.describe(state, self.candidates)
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
        self.env.require_costs(state, candidates, "Following the oracle")
        return candidates.cheapest()


cdef class SiteActors(Actor):
    """Hands each decision to the actor of its site. All of them see every reward."""

    cdef tuple members
    cdef vector[PyObject*] actors

    def __init__(self, Environment env, actors):
        super().__init__(env)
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
