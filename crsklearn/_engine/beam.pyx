"""Beam search over any task, with equal states merged."""

from libc.limits cimport INT_MAX
from libc.math cimport INFINITY, exp, fabs, isnan, log
from libc.stdint cimport uint64_t
from libcpp.algorithm cimport find, make_heap, pop_heap

from crsklearn._engine.candidates cimport Candidates
from crsklearn._engine.walker cimport Walker

# Gradients that should cancel on a shared prefix may leave this much by rounding.
cdef double ROUNDING = 1e-6


cdef class BeamSearch(Actor):
    def __init__(self, Walker walker, size_t width, bint normalises=False, heads=()):
        super().__init__(walker, heads)
        self.width = width
        self.normalises = normalises
        walker.forks = True

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        cdef int path, before, progress, n_unflushed = 0
        cdef bint is_last
        self.paths.assign(1, Path(-1, self.walker.start(example), -1, Action(0, 0), 0, 0, 0, 0))
        self.beam.assign(1, 0)
        self.first_unsettled = 1
        self.good.assign(self.user is not None, 0)
        progress = self._least_progress()
        while progress < INT_MAX:
            self._contenders.clear()
            self._good_contenders.clear()
            self._extended.clear()
            for path in self.beam:
                self._list_contenders(path, progress, True)
            for path in self.good:
                if find(self.beam.begin(), self.beam.end(), path) == self.beam.end():
                    self._list_contenders(path, progress, False)
            self._select(self._contenders, self.beam)
            self._select(self._good_contenders, self.good)
            self.n_decisions += 1
            n_unflushed += 1

            # Paths are comparable only when they have come equally far.
            before, progress = progress, self._least_progress()
            if progress == before and progress > 0:
                continue
            is_last = progress == INT_MAX or 0 < self.walker.task.flush_interval <= n_unflushed
            self.review(is_last)
            if is_last and self.user is not None:
                self.flush(n_unflushed, progress == INT_MAX)
                n_unflushed = 0
                if progress < INT_MAX:
                    self.restart()
            progress = self._least_progress()
        self.reward = self.paths[self.beam[0]].reward
        return self.walker.finish(self.paths[self.beam[0]].state)

    cdef int review(self, bint is_last) except -1 nogil:
        return 0

    cdef double rank(self, int path) noexcept nogil:
        return self.paths[path].score + self.margin * self.paths[path].regret

    cdef bint has_good_path(self) noexcept nogil:
        cdef int path
        for path in self.beam:
            if self.paths[path].regret == 0:
                return True
        return False

    cdef int update(self, int n_decisions) except -1 nogil:
        cdef Path* path
        cdef int index
        for index in range(self.paths.size() - 1, self.first_unsettled - 1, -1):
            path = &self.paths[index]
            if fabs(path.gradient) > ROUNDING:
                self.rows.add_gradient(path.row, path.action.column, path.gradient)
                self.paths[path.parent].gradient += path.gradient
            path.gradient = 0
        return self.rows.step(self.heads, n_decisions)

    cdef int restart(self) except -1 nogil:
        self.beam = self.good
        self.first_unsettled = self.paths.size()
        return 0

    cdef int _least_progress(self) noexcept nogil:
        """Find how far the hindmost unfinished path has come, or INT_MAX if there is none."""
        cdef int state, least = INT_MAX
        cdef size_t index, size = self.beam.size()
        for index in range(size + self.good.size()):
            state = self.paths[self.beam[index] if index < size else self.good[index - size]].state
            if not self.walker.task.is_final(state):
                least = min(least, self.walker.task.progress(state))
        return least

    cdef int _list_contenders(self, int parent, int progress, bint in_beam) except -1 nogil:
        cdef Path path = self.paths[parent]
        cdef Contender contender = Contender(self.rank(parent), 0, parent, path)
        cdef int index
        cdef double offset = 0, lowest = 0, cost
        cdef bint is_ahead = self.walker.task.progress(path.state) > progress
        if is_ahead or self.walker.task.is_final(path.state):
            return self._enlist(&contender, in_beam)

        self.walker.describe(path.state, self.candidates)
        if self.user is not None:
            self.walker.require_costs(path.state, self.candidates, self.user)
            self.rows.keep()
            lowest = self.candidates.costs[self.candidates.cheapest()]
        if self.normalises:
            offset = log_sum_exp(self.candidates)
        contender.made, contender.path.parent, contender.path.gradient = -1, parent, 0
        for index in range(self.candidates.size):
            if not self.candidates.valid[index]:
                continue
            cost = self.candidates.costs[index] - lowest if self.user is not None else 0
            contender.path.action = self.candidates.action(index)
            contender.path.row = self.candidates.row(index)
            contender.path.score = path.score + self.candidates.scores[index] - offset
            contender.path.regret = path.regret + (0 if isnan(cost) else cost)
            contender.rank = contender.path.score + self.margin * contender.path.regret
            self._enlist(&contender, in_beam)
        return 0

    cdef int _enlist(self, Contender* contender, bint in_beam) except -1 nogil:
        if isnan(contender.rank):
            contender.rank = -INFINITY
        contender.order = self._contenders.size() + self._good_contenders.size()
        if in_beam:
            self._contenders.push_back(contender[0])
        if self.user is not None and contender.path.regret == 0:
            self._good_contenders.push_back(contender[0])
        return 0

    cdef int _select(self, vector[Contender]& contenders, vector[int]& chosen) except -1 nogil:
        """Choose the best contenders that lead to distinct states."""
        cdef int path, other
        cdef uint64_t key
        chosen.clear()
        make_heap(contenders.begin(), contenders.end(), is_worse)
        while not contenders.empty() and chosen.size() < self.width:
            pop_heap(contenders.begin(), contenders.end(), is_worse)
            path = self._make(&contenders.back())
            contenders.pop_back()
            key = self.walker.task.key(self.paths[path].state)
            for other in chosen:
                if key and key == self.walker.task.key(self.paths[other].state):
                    break
            else:
                chosen.push_back(path)
        return 0

    cdef int _make(self, Contender* contender) except -1 nogil:
        """Take a contender's last decision, unless this step has already."""
        cdef Path* path = &contender.path
        cdef int other
        if contender.made >= 0:
            return contender.made
        if path.regret == 0 and self.user is not None:
            for other in self._extended:
                if self.paths[other].parent == path.parent and self.paths[other].row == path.row:
                    if self.paths[other].action.column == path.action.column:
                        return other
            self._extended.push_back(self.paths.size())
        path.state = self.walker.step(path.state, path.action, &path.reward)
        self.paths.push_back(path[0])
        return self.paths.size() - 1


cdef bint is_worse(const Contender& one, const Contender& other) noexcept nogil:
    return one.rank < other.rank or (one.rank == other.rank and one.order > other.order)


cdef double log_sum_exp(Candidates candidates) noexcept nogil:
    cdef double total = 0, top = candidates.scores[candidates.best()]
    cdef int index
    for index in range(candidates.size):
        if candidates.valid[index]:
            total += exp(candidates.scores[index] - top)
    return top + log(total)
