"""The extensions of a beam's paths, best first."""

cimport cython
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY

from crsklearn._engine.decoding.candidates cimport Offer


@cython.final
cdef class Expansions:
    cdef void clear(self) noexcept nogil:
        self.groups.clear()
        self.size = 0

    cdef int add_waiting(self, int path, double rank) except -1 nogil:
        self.ranks[self._open(path, WAITS, 0, 1)] = listable(rank)
        self._find_top(&self.groups.back())
        return 0

    cdef int add(
        self, int parent, Candidates candidates, const float* costs, float max_cost, double base,
        double margin,
    ) except -1 nogil:
        cdef Offer offer
        cdef int first, column, width
        cdef float score, cost
        cdef bint is_listed
        for offer in candidates.offers:
            width = candidates.rows.rows[offer.row].width
            first = self._open(parent, offer.row, offer.group, width)
            for column in range(width):
                score = candidates.scores[offer.first + column]
                cost = 0 if costs == NULL else costs[offer.first + column]
                is_listed = candidates.valid[offer.first + column] and cost <= max_cost
                self.costs[first + column] = cost
                self.ranks[first + column] = (
                    listable(base + score + margin * cost) if is_listed else -INFINITY
                )
            self._find_top(&self.groups.back())
        return 0

    cdef bint pop(self, Expansion* expansion, double floor) noexcept nogil:
        cdef size_t index
        cdef Siblings* best = NULL
        for index in range(self.groups.size()):
            if self.groups[index].top_rank > floor:
                best = &self.groups[index]
                floor = best.top_rank
        if best == NULL:
            return False
        expansion.rank, expansion.parent, expansion.row = floor, best.parent, best.row
        expansion.action = Action(best.group, best.top - best.first)
        expansion.cost = self.costs[best.top]
        self.ranks[best.top] = -INFINITY
        self._find_top(best)
        return True

    cdef int _open(self, int parent, int row, int group, int size) except -1 nogil:
        """Make room for some siblings, and return where they start."""
        cdef int first = self.size
        self.size += size
        if <size_t>self.size > self.ranks.size():
            self.ranks.resize(self.size)
            self.costs.resize(self.size)
        self.groups.push_back(Siblings(-INFINITY, first, first, self.size, parent, row, group))
        return first

    cdef void _find_top(self, Siblings* siblings) noexcept nogil:
        cdef const double* ranks = self.ranks.data()
        cdef double top_rank = -INFINITY
        cdef int index, top = siblings.first
        for index in range(siblings.first, siblings.end):
            top = index if ranks[index] > top_rank else top
            top_rank = max(top_rank, ranks[index])
        siblings.top, siblings.top_rank = top, top_rank


cdef inline double listable(double rank) noexcept nogil:
    """Rank a score that has overflowed last, but keep it: it may be the only way on."""
    return rank if rank > -DBL_MAX else -DBL_MAX
