"""Moving through a task's states and scoring their candidates."""

from threading import get_ident, main_thread

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pyport cimport PY_SSIZE_T_MIN

from crsklearn._engine.candidates cimport Offer

cdef enum:
    # Scoring this many candidates takes some milliseconds.
    CANDIDATES_PER_SIGNAL_CHECK = 20000


@cython.final
cdef class Walker:
    def __init__(self, Task task not None, Rows rows not None, bint is_learning=False):
        self.task = task
        self.rows = rows
        self.agenda = Agenda()
        self.is_learning = is_learning
        if get_ident() != main_thread().ident:
            # No signal comes to this thread, and a check would only wait for the GIL.
            self.n_unchecked = PY_SSIZE_T_MIN

    cdef void attach(self) noexcept:
        self.task.rows, self.task.agenda, self.task.forks = self.rows, self.agenda, self.forks

    cdef int start(self, Py_ssize_t example) except -1 nogil:
        self.rows.clear()
        self.agenda.clear()
        return self.task.start(example)

    cdef int describe(self, int state, Candidates candidates) except -1 nogil:
        cdef int group
        cdef float score
        self.task.seek(state)
        if not self.task.uses_agenda:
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
        if self.n_unchecked > CANDIDATES_PER_SIGNAL_CHECK:
            self.n_unchecked = 0
            with gil:
                PyErr_CheckSignals()
        return 0


# Apart, because Cython would take the GIL at every return of a function that builds this message.
cdef int refuse_without_costs(Task task, str user) except -1 with gil:
    later = " CRank() learns from the costs that are known after the episode."
    raise ValueError(
        f"{user} needs an oracle or costs at every decision, and {task.name_decision()} has "
        "neither. Rewards alone are enough for CRank(supervision='rollout'), Sarsa, QLearning, "
        f"MonteCarloControl and OLPOMDP.{later if task.has_hindsight else ''}"
    )
