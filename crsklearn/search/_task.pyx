# cython: cdivision=True
"""Searches as tasks of the engine: each decision opens a node."""

from operator import attrgetter

from crsklearn._engine.decoding.rows cimport NO_ROW
from crsklearn._engine.decoding.task cimport Visit
from crsklearn.search._tree cimport ROOT

from crsklearn.search._results import SearchResult, Solution

cdef enum:
    # How many opened and unopened nodes a failure ranks. The losses are quadratic in it.
    SAMPLE_SIZE = 256


cdef class SearchTask(RewindingTask):
    """Opens nodes until it has `n_solutions` goals. A subclass keeps the frontier.

    A goal earns its quality times the share of the budget that was left. With one goal to find,
    that is a cost for each node opened, but one that ends at 0 for a failure.
    """

    def __init__(self, space, size_t max_nodes, size_t n_solutions):
        self.tree = SearchTree(space)
        self.max_nodes, self.n_solutions = max_nodes, n_solutions
        self.results = {}
        self.traits.n_examples = len(space.starts)
        self.traits.heads = ((0, 1),)
        self.traits.has_hindsight = self.traits.calls_python = True

    cpdef str name_decision(self):
        return "a search's choice of a node"

    cdef double sample_weight(self) noexcept nogil:
        return self.weight

    cdef int begin(self, Py_ssize_t example) except -1 nogil:
        self.opened.clear()
        self.solved_at.clear()
        self.is_seen.assign(1, False)
        with gil:
            self.weight = self.tree.space.weights[example]
            try:
                self.tree.reset(example, self.rows)
            except Exception as error:
                self.add_note(error)
                raise
            self.offer_root()
        return 0

    cdef int advance(self, Action action, double* reward) except -1 nogil:
        with gil:
            try:
                self.open(self.take(action), reward)
            except Exception as error:
                self.add_note(error)
                raise
        return 0

    cdef int open(self, int node, double* reward) except -1:
        cdef double quality = self.tree.test(node)
        cdef double share_left = 1 - <double>self.opened.size() / self.max_nodes
        if quality > 0:
            reward[0] += quality * share_left * self.weight
            self.solved_at.push_back(self.opened.size())
        self.opened.push_back(node)
        if self.goes_on():
            self.tree.expand(node)
            self.is_seen.resize(self.tree.n_states)
            self.offer_successors(node)
        return 0

    cdef add_note(self, error):
        error.add_note(f"This happened in the search from X[{self.tree.example}].")

    cdef int rewind(self, int depth) except -1 nogil:
        cdef int node
        while self.opened.size() > <size_t>depth:
            node = self.opened.back()
            self.opened.pop_back()
            if self.tree.nodes[node].quality > 0:
                self.solved_at.pop_back()
            self.put_back(node)
        return depth

    cdef int inspect(self, Visit* visit) except -1 nogil:
        visit.is_final = not (self.goes_on() and self.has_frontier())
        return 0

    cdef bint goes_on(self) noexcept nogil:
        return self.opened.size() < self.max_nodes and self.solved_at.size() < self.n_solutions

    cdef int finish(self, int state) except -1 nogil:
        cdef int node, place
        self.has_solved |= not self.solved_at.empty()
        with gil:
            if not self.tree.space.is_training:
                solutions = []
                for place in self.solved_at:
                    node = self.opened[place]
                    quality = self.tree.nodes[node].quality
                    solutions.append(Solution(self.tree.path(node), quality, place + 1))
                solutions.sort(key=attrgetter("quality"), reverse=True)
                opened = [self.tree.values[node] for node in self.opened]
                self.results[self.tree.example] = SearchResult(solutions, opened)
        return 0

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        return False

    cdef int look_back(self, int index, Candidates candidates) except -1 nogil:
        """Rank a node on the way to a goal against those that vied with it and led to less."""
        if index == 0:
            with gil:
                try:
                    self.trace_solutions()
                except Exception as error:
                    self.add_note(error)
                    raise
        if index == 0 and self.on_paths.empty():
            return self.rank_failure(candidates)
        if <size_t>index >= self.on_paths.size():
            return False
        cdef int rival, column, size = 1, node = self.on_paths[index]
        cdef double value = self.value_of(node)
        self.batch.assign(1, node)
        self.add_rivals(node)
        for column in range(1, self.batch.size()):
            self.batch[size] = rival = self.batch[column]
            size += self.value_of(rival) < value
        self.offer(0, self.batch.data(), size, candidates)
        for column in range(size):
            candidates.costs[column] = (value - self.value_of(self.batch[column])) * self.weight
        return True

    cdef int rank_failure(self, Candidates candidates) except -1 nogil:
        """Rank what was left above what was opened in vain, or the same mistake would recur."""
        cdef vector[uint8_t] is_opened
        cdef vector[int] by_cost[2]
        cdef int node, cost
        cdef size_t index, size
        is_opened.resize(self.tree.nodes.size())
        for node in self.opened:
            is_opened[node] = True
        for node in range(self.tree.nodes.size()):
            if self.tree.nodes[node].row != NO_ROW:
                by_cost[is_opened[node]].push_back(node)
        self.batch.clear()
        for cost in range(2):
            size = min(by_cost[cost].size(), <size_t>SAMPLE_SIZE)
            for index in range(size):
                self.batch.push_back(by_cost[cost][index * by_cost[cost].size() // size])
        if self.batch.empty():
            return False
        self.offer(0, self.batch.data(), self.batch.size(), candidates)
        for index in range(self.batch.size()):
            candidates.costs[index] = is_opened[self.batch[index]] * self.weight
        return True

    cdef int trace_solutions(self) except -1:
        """Goals that were passed over count too, or a search would learn only what it can do."""
        cdef int node
        cdef double value, best = 0
        self.batch.clear()
        for node in range(self.tree.nodes.size()):
            if self.tree.nodes[node].row != NO_ROW and self.tree.test(node) > 0:
                self.batch.push_back(node)
                best = max(best, self.tree.nodes[node].quality)
        self.has_solved |= best > 0
        self.on_paths.clear()
        self.value.assign(self.tree.n_states, 0)
        for node in self.batch:
            value = self.tree.nodes[node].quality / best
            while node != ROOT and self.value_of(node) < value:
                if self.value_of(node) == 0:
                    self.on_paths.push_back(node)
                self.value[self.tree.nodes[node].state] = value
                node = self.tree.nodes[node].parent
        return 0

    cdef double value_of(self, int node) noexcept nogil:
        return self.value[self.tree.nodes[node].state]

    cdef uint8_t* offer(
        self, int group, const int* nodes, int size, Candidates candidates
    ) except NULL nogil:
        """Offer a column for each node. The root has no rival, and so needs no features."""
        cdef int column, row = self.rows.open_sums(size)
        for column in range(size):
            if nodes[column] != ROOT:
                self.rows.add_term(column, self.tree.nodes[nodes[column]].row, 0)
        return candidates.offer(group, row)

    cdef int offer_root(self) except -1:
        raise NotImplementedError

    cdef int offer_successors(self, int node) except -1:
        raise NotImplementedError

    cdef int take(self, Action action) except -1:
        raise NotImplementedError

    cdef int put_back(self, int node) except -1 nogil:
        raise NotImplementedError

    cdef bint has_frontier(self) noexcept nogil:
        return False

    cdef int add_rivals(self, int node) except -1 nogil:
        raise NotImplementedError
