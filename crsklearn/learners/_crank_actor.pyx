"""CRank's work at each decision: rank the candidates by cost, then move on."""

cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from crsklearn._engine.candidates cimport Candidates
from crsklearn._engine.episodes cimport Actor
from crsklearn._engine.losses cimport Ranking, RankingLoss
from crsklearn._engine.random cimport random_bits, random_fraction
from crsklearn._engine.rows cimport Rows


@cython.final
cdef class CRankActor(Actor):
    cdef RankingLoss ranking_loss
    cdef bint follows_oracle
    cdef double epsilon
    cdef uint64_t random_state
    cdef vector[float] gradient

    def __init__(
        self, Rows rows, RankingLoss loss not None, bint follows_oracle, double epsilon, seed
    ):
        super().__init__(rows)
        self.needs_costs = True
        self.ranking_loss = loss
        self.follows_oracle = follows_oracle
        self.epsilon = epsilon
        self.random_state = seed

    cdef int act(self, Candidates candidates) except -1 nogil:
        self.learn(candidates)
        if self.epsilon > 0 and random_fraction(&self.random_state) < self.epsilon:
            return any_valid(candidates, &self.random_state)
        return candidates.cheapest() if self.follows_oracle else candidates.best()

    cdef int flush(self, int n_decisions) except -1 nogil:
        return self.rows.step(n_decisions)

    cdef int learn(self, Candidates candidates) except -1 nogil:
        cdef int index
        self.gradient.resize(candidates.size)
        self.loss += self.ranking_loss.evaluate(
            Ranking(
                candidates.scores.data(),
                candidates.costs.data(),
                self.gradient.data(),
                candidates.size,
            )
        )
        for index in range(candidates.size):
            if self.gradient[index] != 0:
                candidates.add_gradient(index, self.gradient[index])
        return self.rows.backpropagate()


@cython.cdivision(True)
cdef int any_valid(Candidates candidates, uint64_t* random_state) noexcept nogil:
    cdef int index
    while True:
        index = random_bits(random_state) % candidates.size
        if candidates.valid[index]:
            return index
