# cython: cdivision=True
"""Learning from beams: when a search has gone wrong, and what to change for it."""

cimport cython
from libc.math cimport INFINITY

from crsklearn._engine.beam cimport BeamSearch
from crsklearn._engine.losses cimport Ranking, RankingLoss
from crsklearn._engine.walker cimport Walker
from crsklearn._vector cimport vector


@cython.final
cdef class ViolationActor(BeamSearch):
    """Ranks the beam of one step against the best good path, once for each flush.

    That step is the one at which the good path lags most, or with `is_early` the first at which it
    has left the beam; but the last if it never has. A wrong path must lose by `margin` times its
    regret.
    """

    cdef RankingLoss ranking_loss
    cdef bint is_early
    cdef vector[int] ranked  # the good path, then the wrong ones
    cdef double violation
    cdef vector[float] scores, costs, gradient

    def __init__(
        self, Walker walker, heads, width, RankingLoss loss not None, *, margin, is_early, user
    ):
        super().__init__(walker, width, heads=heads)
        self.ranking_loss, self.margin, self.is_early, self.user = loss, margin, is_early, user

    cdef int review(self, bint is_last) except -1 nogil:
        cdef int path
        cdef double violation = -INFINITY
        if self.is_early and (not self.ranked.empty() or (self.has_good_path() and not is_last)):
            return 0
        if is_last and self.has_good_path():
            self.ranked.clear()  # earlier lags did no harm, and may be unavoidable
        for path in self.beam:
            if self.paths[path].regret > 0:
                violation = max(violation, self.rank(path) - self.rank(self.good[0]))
        if violation > -INFINITY and (self.ranked.empty() or violation >= self.violation):
            self.violation = violation
            self.ranked.assign(1, self.good[0])
            for path in self.beam:
                if self.paths[path].regret > 0:
                    self.ranked.push_back(path)
        return 0

    cdef int flush(self, int n_decisions, bint has_ended) except -1 nogil:
        cdef size_t index, size = self.ranked.size()
        cdef double lead
        self.scores.assign(size, 0)
        self.costs.assign(size, 0)
        self.gradient.resize(size)
        for index in range(1, size):
            # The losses ask for a margin of 1 themselves.
            lead = self.rank(self.ranked[index]) - self.rank(self.ranked[0])
            self.scores[index] = lead - self.margin
            self.costs[index] = 1
        if size:
            self.loss += self.ranking_loss.evaluate(
                Ranking(self.scores.data(), self.costs.data(), self.gradient.data(), size)
            )
        for index in range(size):
            self.paths[self.ranked[index]].gradient += self.gradient[index]
        self.ranked.clear()
        return self.update(n_decisions)


@cython.final
cdef class LaSOActor(BeamSearch):
    """Updates as soon as the beam has no good path, and goes on from the good ones."""

    def __init__(self, Walker walker, heads, width, *, margin):
        super().__init__(walker, width, heads=heads)
        self.margin, self.user = margin, "LaSO"

    cdef int review(self, bint is_last) except -1 nogil:
        cdef int path
        if self.paths[self.beam[0]].regret == 0 or (self.has_good_path() and not is_last):
            return 0
        for path in self.good:
            self.paths[path].gradient -= 1.0 / self.good.size()
        for path in self.beam:
            self.paths[path].gradient += 1.0 / self.beam.size()
        self.loss += 1
        self.update(1)
        return self.restart()

    cdef int flush(self, int n_decisions, bint has_ended) except -1 nogil:
        return self.update(n_decisions)  # with no gradient: it lets the average move on
