# cython: cdivision=True
"""Estimating the costs of candidates by playing on from each."""

cimport cython
from libc.math cimport INFINITY, NAN

from crsklearn._engine.random cimport mix, random_bits

# Returns that differ by less than this share of a decision's reward differ only by rounding.
cdef double ROUNDING = 1e-6


@cython.final
cdef class Rollouts:
    """Plays on greedily, or by the oracle, for `horizon` decisions after the one in question."""

    def __init__(
        self, Walker walker not None, int horizon, size_t max_candidates, bint follows_oracle, seed
    ):
        self.walker = walker
        self.ahead = Candidates(walker.rows)
        self.horizon, self.max_candidates = horizon, max_candidates
        self.follows_oracle = follows_oracle
        self.random_state = mix(seed)
        walker.forks = True

    cdef int fill_costs(self, int state, Candidates candidates) except -1 nogil:
        cdef double cost, best = -INFINITY, regret = 0
        cdef double rounding = ROUNDING * self.walker.task.reward_unit
        cdef size_t index, n_losers = 0
        self.walker.rows.keep()
        self._choose_tried(state, candidates)
        self.returns.assign(self.tried.size(), 0)
        for index in range(self.tried.size() if self.tried.size() > 1 else 0):
            self._roll_out(state, candidates.action(self.tried[index]), &self.returns[index])
        for cost in self.returns:
            best = max(best, cost)
        for index in range(<size_t>candidates.size):
            candidates.costs[index] = NAN
        # One rollout is a poor guide to the order among the losers, so they share their mean.
        for cost in self.returns:
            if best - cost > rounding:
                regret += (best - cost) / self.walker.task.reward_unit
                n_losers += 1
        for index in range(self.tried.size()):
            cost = regret / n_losers if best - self.returns[index] > rounding else 0
            candidates.costs[self.tried[index]] = cost
        return 0

    cdef int _choose_tried(self, int state, Candidates candidates) except -1 nogil:
        """Take the best-scored half of the quota, and the rest at random."""
        cdef int candidate, advised = -1
        cdef size_t place, other, chosen
        if self.follows_oracle:
            self.walker.require_costs(state, candidates, "CRank(supervision='heuristic')")
            advised = candidates.cheapest()
        self.tried.clear()
        for candidate in range(candidates.size):
            if candidates.valid[candidate]:
                self.tried.push_back(candidate)
        if self.tried.size() <= self.max_candidates:
            return 0
        for place in range(self.max_candidates):
            chosen = place
            if 2 * place < self.max_candidates:
                for other in range(place + 1, self.tried.size()):
                    if candidates.scores[self.tried[other]] > candidates.scores[self.tried[chosen]]:
                        chosen = other
            else:
                chosen += random_bits(&self.random_state) % (self.tried.size() - place)
                for other in range(place, self.tried.size()):
                    if self.tried[other] == advised:
                        chosen = other
            self.tried[place], self.tried[chosen] = self.tried[chosen], self.tried[place]
        self.tried.resize(self.max_candidates)
        return 0

    cdef int _roll_out(self, int state, Action action, double* total) except -1 nogil:
        cdef int choice
        state = self.walker.step(state, action, total)
        for _ in range(self.horizon):
            if self.walker.task.is_final(state):
                break
            self.walker.describe(state, self.ahead)
            if self.follows_oracle and self.walker.ask_costs(state, self.ahead):
                choice = self.ahead.cheapest()
            else:
                choice = self.ahead.best()
            state = self.walker.step(state, self.ahead.action(choice), total)
        return 0
