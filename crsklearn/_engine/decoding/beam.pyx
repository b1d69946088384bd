"""Beam search over any task, with equal states merged."""

import numpy as np

cimport cython
from libc.limits cimport INT_MAX
from libc.math cimport INFINITY, exp, fabs, log
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport find, pop_heap, push_heap
from libcpp.utility cimport pair

from crsklearn._engine.decoding.candidates cimport Candidates, Offer
from crsklearn._engine.decoding.episodes cimport Environment
from crsklearn._engine.decoding.expansions cimport WAITS

# Gradients that should cancel on a shared prefix may leave this much by rounding.
cdef double ROUNDING = 1e-6


cdef class BeamSearch(Actor):
    def __init__(
        self, Environment env, size_t width, bint normalises=False, heads=(), max_lag=INFINITY
    ):
        super().__init__(env, heads)
        self.width = width
        self.normalises = normalises
        self.expansions, self.good_expansions = Expansions(), Expansions()
        self.expansions.max_lag, self._places = max_lag, Places()
        env.forks = True

    cpdef double lag_in_prediction(self):
        return INFINITY

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        self.search(example)
        self.reward = self.paths[self.beam[0]].reward
        return self.env.finish(self.paths[self.beam[0]].state)

    cdef int search(self, Py_ssize_t example) except -1 nogil:
        cdef int before, progress, n_unflushed = 0
        cdef bint is_last
        self.paths.assign(1, Path(-1, self.env.start(example), -1, Action(0, 0), 0, 0, 0, 0, 0))
        self.beam.assign(1, 0)
        self.first_unsettled = 1
        self.good.assign(self.user is not None, 0)
        progress = self._least_progress()
        while progress < INT_MAX:
            self.advance(progress)
            self.n_decisions += 1
            n_unflushed += 1

            # Paths are comparable only when they have come equally far. But if the search has
            # compared them anyway and lost the good ones, that is what there is to learn from.
            before, progress = progress, self._least_progress()
            if self.user is None or (progress == before > 0 and self.has_good_path()):
                continue
            is_last = progress == INT_MAX or 0 < self.env.task.traits.flush_interval <= n_unflushed
            self.review(is_last)
            progress = self._least_progress()  # a restart may have left only finished paths
            if is_last or progress == INT_MAX:
                self.flush(n_unflushed, progress == INT_MAX)
                n_unflushed = 0
                if progress < INT_MAX:
                    self.restart()
                    progress = self._least_progress()
        return 0

    cdef int advance(self, int progress) except -1 nogil:
        cdef int path
        self.expansions.clear()
        self.good_expansions.clear()
        self._extended.clear()
        for path in self.beam:
            self._list_expansions(path, progress, True)
        for path in self.good:
            if find(self.beam.begin(), self.beam.end(), path) == self.beam.end():
                self._list_expansions(path, progress, False)
        return self.select()

    cdef int extend(self, int path, bint in_beam) except -1 nogil:
        cdef const float* regrets = NULL
        self.env.describe(self.paths[path].state, self.candidates)
        cdef double base = self.base_rank(path)
        if self.user is not None:
            self.rows.keep()
            self.find_regrets(path)
            regrets = self.regrets.data()
            if self.paths[path].regret == 0:
                self.good_expansions.add(path, self.candidates, regrets, 0, base, 0)
        if in_beam:
            self.expansions.add(path, self.candidates, regrets, INFINITY, base, self.margin)
        return 0

    cdef double base_rank(self, int path) noexcept nogil:
        return self.rank(path) - (log_sum_exp(self.candidates) if self.normalises else 0)

    cdef int find_regrets(self, int path) except -1 nogil:
        self.env.require_costs(self.paths[path].state, self.candidates, self.user)
        cdef const float* costs = self.candidates.costs.data()
        cdef float[2] penalties = [INFINITY, 0]  # by validity, which is unpredictable
        cdef float lowest = INFINITY
        cdef int index
        for index in range(self.candidates.size):
            lowest = min(lowest, costs[index] + penalties[self.candidates.valid[index]])
        self.regrets.resize(self.candidates.size)
        for index in range(self.candidates.size):
            self.regrets[index] = max(<float>0, costs[index] - lowest)  # and 0 for NaN
        return 0

    cdef int select(self) except -1 nogil:
        self.choose(self.expansions, self.beam)
        return 0 if self.user is None else self.choose(self.good_expansions, self.good)

    cdef int merge(self, int better, int worse) except -1 nogil:
        return better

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
        self.beam.assign(self.good.begin(), self.good.end())
        self.first_unsettled = self.paths.size()
        return 0

    cdef int choose(self, Expansions expansions, vector[int]& chosen) except -1 nogil:
        cdef Expansion expansion
        cdef int path, place, size = 0
        chosen.clear()
        self._places.clear(min(self.width, <size_t>expansions.size))
        while expansions.pop(&expansion):
            path = self.make(&expansion)
            place = size if <size_t>size < self.width else -1
            if self.paths[path].key:
                place = self._places.setdefault(self.paths[path].key, place)
            if place == size:
                chosen.push_back(path)
                size += 1
                if <size_t>size == self.width and not (self.merges_all and self.paths[path].key):
                    break
            elif place >= 0:
                chosen[place] = self.merge(chosen[place], path)
        return 0

    cdef int make(self, const Expansion* expansion) except -1 nogil:
        cdef Path path = self.paths[expansion.parent]
        cdef int other
        if expansion.row == WAITS:
            return expansion.parent
        path.parent, path.row, path.action = expansion.parent, expansion.row, expansion.action
        path.regret += expansion.cost
        path.score = expansion.rank - self.margin * path.regret
        path.gradient = 0
        if path.regret == 0 and self.user is not None:
            for other in self._extended:
                if self.paths[other].parent == path.parent and self.paths[other].row == path.row:
                    if self.paths[other].action.column == path.action.column:
                        return other
            self._extended.push_back(self.paths.size())
        path.state = self.env.step(path.state, path.action, &path.reward)
        path.key = self.env.task.key(path.state)
        self.paths.push_back(path)
        return self.paths.size() - 1

    cdef int* find_equal(self, vector[int]& paths, int path) noexcept nogil:
        cdef uint64_t key = self.paths[path].key
        cdef size_t index
        for index in range(paths.size() if key else 0):
            if self.paths[paths[index]].key == key:
                return &paths[index]
        return NULL

    cdef int _least_progress(self) noexcept nogil:
        """Find how far the hindmost unfinished path has come, or INT_MAX if there is none."""
        cdef int state, least = INT_MAX
        cdef size_t index, size = self.beam.size()
        for index in range(size + self.good.size()):
            state = self.paths[self.beam[index] if index < size else self.good[index - size]].state
            if not self.env.task.is_final(state):
                least = min(least, self.env.task.progress(state))
        return least

    cdef int _list_expansions(self, int path, int progress, bint in_beam) except -1 nogil:
        cdef int state = self.paths[path].state
        if self.env.task.progress(state) <= progress and not self.env.task.is_final(state):
            return self.extend(path, in_beam)
        if in_beam:
            self.expansions.add_waiting(path, self.rank(path))
        if self.user is not None and self.paths[path].regret == 0:
            self.good_expansions.add_waiting(path, self.rank(path))
        return 0


# The end of a complete path: the last decision of `path`, and then another ending, or -1.
cdef struct Ending:
    int path
    int rest


# A complete path that has been found, as a stretch of `NBestSearch.actions`.
cdef struct Found:
    double score
    size_t first


@cython.final
cdef class NBestSearch(BeamSearch):
    """Finds each example's `n` best complete paths, for `Replay` to take.

    Paths that were merged away are remembered as rivals of the one that went on. Any rival can
    take its place in a complete path, which then scores less by as much as the rival did.
    Paths that lag are kept too. If one of them would beat what `max_lag` leaves as the best, they
    only fill up the list. Without `fills_up`, it lists only the paths that `max_lag` leaves.
    """

    cdef size_t n
    cdef double max_lag
    cdef bint fills_up
    cdef vector[vector[Found]] found  # by example, best first
    cdef vector[Action] actions
    cdef vector[int] next_rival  # by path; -1 ends a list
    cdef vector[Ending] endings
    cdef vector[pair[double, int]] queue  # a heap: the best score with an ending, and minus it

    def __init__(
        self, Environment env, size_t width, bint normalises, size_t n, max_lag, bint fills_up=True
    ):
        super().__init__(env, width, normalises)
        self.n, self.max_lag, self.merges_all, self.fills_up = n, max_lag, True, fills_up
        self.found.resize(env.task.traits.n_examples)

    def scores(self):
        """Return for each place the score of every example that has a path in it."""
        cdef size_t example, place
        places = []
        for example in range(self.found.size()):
            for place in range(self.found[example].size()):
                if place == <size_t>len(places):
                    places.append({})
                places[place][example] = self.found[example][place].score
        return places

    def paths_found(self):
        """Return the example and score of each path, where its columns start, and all of those."""
        cdef size_t example, index, size = 0
        cdef Found found
        for example in range(self.found.size()):
            size += self.found[example].size()
        cdef int64_t[::1] examples = np.empty(size, np.int64), firsts = np.empty(size, np.int64)
        cdef double[::1] scores = np.empty(size)
        cdef int32_t[::1] columns = np.empty(self.actions.size(), np.int32)
        index = 0
        for example in range(self.found.size()):
            for found in self.found[example]:
                examples[index], scores[index], firsts[index] = example, found.score, found.first
                index += 1
        for index in range(self.actions.size()):
            columns[index] = self.actions[index].column
        return tuple(map(np.asarray, (examples, scores, firsts, columns)))

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        cdef double predicted, ceiling = INFINITY
        self.found[example].clear()
        predicted = self.best_score(example, self.max_lag)
        if not self.fills_up or self.max_lag == INFINITY:
            return self.collect(self.found[example], INFINITY)
        if self.best_score(example, INFINITY) != predicted:
            self.best_score(example, self.max_lag)
            self.collect(self.found[example], INFINITY)
            ceiling = self.found[example].back().score - ROUNDING
            self.best_score(example, INFINITY)
        return self.collect(self.found[example], ceiling)

    cdef int collect(self, vector[Found]& found, double ceiling) except -1 nogil:
        """Fill up `found` with the latest search's best paths that score less than `ceiling`."""
        cdef int path
        self.next_rival.resize(self.paths.size(), -1)
        self.endings.clear()
        self.queue.clear()
        for path in self.beam:
            self.propose(path, -1, 0)
        while not self.queue.empty() and found.size() < self.n:
            if not (self.fills_up or found.empty()):
                if self.queue[0].first < found[0].score - self.max_lag:
                    break
            if ceiling == INFINITY or self.queue[0].first < ceiling:
                found.push_back(Found(self.queue[0].first, self.actions.size()))
            self.complete_best()
        return 0

    cdef double best_score(self, Py_ssize_t example, double max_lag) except? -1 nogil:
        self.next_rival.clear()
        self.expansions.max_lag = max_lag
        self.search(example)
        return self.paths[self.beam[0]].score

    cdef int merge(self, int better, int worse) except -1 nogil:
        cdef int last = worse
        self.next_rival.resize(self.paths.size(), -1)
        while self.next_rival[last] >= 0:
            last = self.next_rival[last]
        self.next_rival[last], self.next_rival[better] = self.next_rival[better], worse
        return better

    cdef int propose(self, int path, int rest, double rest_score) except -1 nogil:
        """Queue a path and its later rivals, each followed by the ending `rest`."""
        while path >= 0:
            self.queue.push_back(
                pair[double, int](self.paths[path].score + rest_score, -<int>self.endings.size())
            )
            push_heap(self.queue.begin(), self.queue.end())
            self.endings.push_back(Ending(path, rest))
            path = self.next_rival[path]
        return 0

    cdef int complete_best(self) except -1 nogil:
        """Follow the best ending back to the start, and queue every way to depart from it."""
        cdef double score = self.queue[0].first
        cdef int ending = -self.queue[0].second
        cdef int path = self.paths[self.endings[ending].path].parent
        pop_heap(self.queue.begin(), self.queue.end())
        self.queue.pop_back()
        while path > 0:
            self.propose(self.next_rival[path], ending, score - self.paths[path].score)
            self.endings.push_back(Ending(path, ending))
            ending, path = self.endings.size() - 1, self.paths[path].parent
        while ending >= 0:
            self.actions.push_back(self.paths[self.endings[ending].path].action)
            ending = self.endings[ending].rest
        return 0


@cython.final
cdef class Replay(Actor):
    """Takes the path that `search` has ranked at `place`, in examples that have so many."""

    cdef NBestSearch search
    cdef size_t place
    cdef size_t next_action

    def __init__(self, Environment env, NBestSearch search not None, size_t place):
        super().__init__(env)
        self.search, self.place = search, place

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        if self.place >= self.search.found[example].size():
            return 0
        self.next_action = self.search.found[example][self.place].first
        return Actor.play(self, example)

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        cdef Action action = self.search.actions.at(self.next_action)
        cdef Offer offer
        self.next_action += 1
        for offer in candidates.offers:
            if offer.group == action.group and action.column < self.rows.rows[offer.row].width:
                return offer.first + action.column
        with gil:
            raise RuntimeError("The same choices have led to other candidates the second time.")


cdef double log_sum_exp(Candidates candidates) noexcept nogil:
    cdef double total = 0, top = candidates.scores[candidates.best()]
    cdef int index
    for index in range(candidates.size):
        if candidates.valid[index]:
            total += exp(candidates.scores[index] - top)
    return top + log(total)
