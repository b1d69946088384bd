# cython: cdivision=True
"""Searches as tasks of the engine: each decision opens a node."""

from operator import attrgetter

import numpy as np

cimport cython
from libc.limits cimport INT_MAX
from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from crsklearn._engine.candidates cimport Action, Candidates
from crsklearn._engine.rewinding cimport RewindingTask, Visit
from crsklearn._engine.rows cimport NO_ROW
from crsklearn.search._tree cimport NO_NODE, ROOT, Node, Tree

from crsklearn.search._results import SearchResult, Solution

cdef enum:
    # The most siblings in a group. A step's time thus does not grow with a node's successors.
    GROUP_SIZE = 64

CHANGED_COURSE = (
    "The problem has given other answers about the same nodes the second time. Searn searches each "
    "instance twice, so its methods must not depend on chance or on earlier calls."
)


cdef class SearchTask(RewindingTask):
    """Opens nodes until it has `n_solutions` goals. A subclass keeps the frontier.

    A goal earns its quality times the share of the budget that was left. With one goal to find,
    that is a cost for each node opened, but one that ends at 0 for a failure.
    """

    cdef readonly dict results  # by example, outside training
    cdef readonly bint has_solved
    cdef Tree tree
    cdef float weight  # of the example in hand
    cdef size_t max_nodes, n_solutions

    cdef vector[int] opened
    cdef vector[int] solved_at  # the places of the goals in `opened`
    cdef vector[uint8_t] is_met  # by state: whether a further node in it is a repeat
    cdef vector[int] batch

    # For looking back
    cdef vector[int] on_paths  # the nodes on the way to a goal
    cdef vector[double] worth  # by state: the best quality it led to, as a share of the best of all

    def __init__(self, space, size_t max_nodes, size_t n_solutions):
        self.tree = Tree(space)
        self.max_nodes, self.n_solutions = max_nodes, n_solutions
        self.results = {}
        self.n_examples = len(space.starts)
        self.heads = ((0, 1),)
        self.has_hindsight = True

    def input_counts(self):
        return np.empty(0, np.int64), 0

    def calls_python(self):
        return True

    def name_decision(self):
        return "a search's choice of a node"

    cdef int begin(self, Py_ssize_t example) except -1 nogil:
        self.opened.clear()
        self.solved_at.clear()
        self.is_met.assign(1, False)
        with gil:
            self.weight = self.tree.space.weights[example]
            try:
                self.tree.plant(example, self.rows)
            except Exception as error:
                self.place(error)
                raise
            self.offer_root()
        return 0

    cdef int advance(self, Action action, double* reward) except -1 nogil:
        with gil:
            try:
                self.open(self.take(action), reward)
            except Exception as error:
                self.place(error)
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
            self.is_met.resize(self.tree.n_states)
            self.offer_successors(node)
        return 0

    cdef place(self, error):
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
            self.trace_solutions()
        if <size_t>index == self.on_paths.size():
            return False
        cdef int rival, column, size = 1, node = self.on_paths[index]
        cdef double worth = self.worth_of(node)
        self.batch.assign(1, node)
        self.add_rivals(node)
        for column in range(1, self.batch.size()):
            self.batch[size] = rival = self.batch[column]
            size += self.worth_of(rival) < worth
        self.offer(0, self.batch.data(), size, candidates)
        for column in range(size):
            candidates.costs[column] = (worth - self.worth_of(self.batch[column])) * self.weight
        return True

    cdef int trace_solutions(self) except -1 nogil:
        cdef int node, place
        cdef double worth, best = 0
        self.on_paths.clear()
        self.worth.assign(self.tree.n_states, 0)
        for place in self.solved_at:
            best = max(best, self.tree.nodes[self.opened[place]].quality)
        for place in self.solved_at:
            node = self.opened[place]
            worth = self.tree.nodes[node].quality / best
            while node != ROOT and self.worth_of(node) < worth:
                if self.worth_of(node) == 0:
                    self.on_paths.push_back(node)
                self.worth[self.tree.nodes[node].state] = worth
                node = self.tree.nodes[node].parent
        return 0

    cdef double worth_of(self, int node) noexcept nogil:
        return self.worth[self.tree.nodes[node].state]

    cdef uint8_t* offer(
        self, int group, const int* nodes, int size, Candidates candidates
    ) except NULL nogil:
        """Offer a column for each node. The root has no rival, and so needs no features."""
        cdef int column, row = self.rows.open_sums(size)
        for column in range(size):
            if nodes[column] != ROOT:
                self.rows.add_term(column, self.tree.nodes[nodes[column]].row, 0)
        return candidates.offer(group, row)

    # The frontier

    cdef int offer_root(self) except -1:
        raise NotImplementedError

    cdef int offer_successors(self, int node) except -1:
        raise NotImplementedError

    cdef int take(self, Action action) except -1:
        """Take a node off the frontier, and return it."""
        raise NotImplementedError

    cdef int put_back(self, int node) except -1 nogil:
        """Undo `take`, and `offer_successors` if that followed."""
        raise NotImplementedError

    cdef bint has_frontier(self) noexcept nogil:
        return False

    cdef int add_rivals(self, int node) except -1 nogil:
        """Add to `batch` the nodes that were on offer together with one that was opened."""
        raise NotImplementedError


# A node's stay on the frontier, by the numbers of its first and last decisions.
cdef struct Stay:
    int entered
    int left  # INT_MAX while it waits


# A stretch of `BestFirstTask.queued`.
cdef struct Group:
    int first
    int size
    int n_waiting


@cython.final
cdef class BestFirstTask(SearchTask):
    """Siblings form a group on the agenda, so a learner sees more than two nodes at a time."""

    cdef vector[int] queued  # every node that has entered the frontier
    cdef vector[Stay] stays  # parallel to it
    cdef vector[Group] groups
    cdef vector[Action] taken

    def __init__(self, space, size_t max_nodes, size_t n_solutions):
        super().__init__(space, max_nodes, n_solutions)
        self.uses_agenda = True

    cdef int offer_root(self) except -1:
        self.queued.clear()
        self.stays.clear()
        self.groups.clear()
        self.taken.clear()
        self.is_met[self.tree.nodes[ROOT].state] = True
        self.batch.assign(1, ROOT)
        return self.enqueue_batch()

    cdef int offer_successors(self, int node) except -1:
        cdef int child
        self.batch.clear()
        for child in range(self.tree.nodes[node].first_child, self.tree.nodes[node].end_child):
            if not self.is_met[self.tree.nodes[child].state]:
                self.is_met[self.tree.nodes[child].state] = True
                self.batch.push_back(child)
        self.tree.describe(self.batch)
        return self.enqueue_batch()

    cdef int enqueue_batch(self) except -1:
        cdef size_t index, size
        for index in range(self.batch.size()):
            if index % GROUP_SIZE == 0:
                size = min(self.batch.size() - index, <size_t>GROUP_SIZE)
                self.agenda.announce(self.groups.size())
                self.groups.push_back(Group(self.queued.size(), size, size))
            self.queued.push_back(self.batch[index])
            self.stays.push_back(Stay(self.opened.size(), INT_MAX))
        return 0

    cdef int describe(self, int state, int index, Candidates candidates) except -1 nogil:
        cdef Group group = self.groups[index]
        cdef uint8_t* valid = self.offer(index, &self.queued[group.first], group.size, candidates)
        cdef int column
        for column in range(group.size):
            valid[column] = self.stays[group.first + column].left == INT_MAX
        return 0

    cdef int take(self, Action action) except -1:
        if <size_t>action.group >= self.groups.size():
            raise RuntimeError(CHANGED_COURSE)
        cdef Group* group = &self.groups[action.group]
        cdef int place = group.first + action.column
        if action.column >= group.size or self.stays[place].left != INT_MAX:
            raise RuntimeError(CHANGED_COURSE)
        self.stays[place].left = self.opened.size()
        self.taken.push_back(action)
        group.n_waiting -= 1
        if group.n_waiting:
            self.agenda.announce(action.group)
        else:
            self.agenda.withdraw(action.group)
        return self.queued[place]

    cdef int put_back(self, int node) except -1 nogil:
        cdef Action action = self.taken.back()
        cdef Group* group = &self.groups[action.group]
        self.taken.pop_back()
        self.stays[group.first + action.column].left = INT_MAX
        group.n_waiting += 1
        self.agenda.announce(action.group)
        while self.tree.nodes[self.queued.back()].parent == node:
            self.is_met[self.tree.nodes[self.queued.back()].state] = False
            self.queued.pop_back()
            self.stays.pop_back()
            if <size_t>self.groups.back().first == self.queued.size():
                self.groups.pop_back()
                self.agenda.withdraw(self.groups.size())
        return 0

    cdef bint has_frontier(self) noexcept nogil:
        return self.opened.size() < self.queued.size()

    cdef int add_rivals(self, int node) except -1 nogil:
        cdef size_t place = 0
        while self.queued[place] != node:
            place += 1
        cdef Stay stay = self.stays[place]
        for place in range(self.queued.size()):
            if self.stays[place].entered > stay.left:
                break
            if self.stays[place].left >= stay.entered:
                self.batch.push_back(self.queued[place])
        return 0


@cython.final
cdef class DepthFirstTask(SearchTask):
    """Chooses among the successors of the deepest node that has any in a state not yet opened."""

    cdef vector[int] choices

    cdef int offer_root(self) except -1:
        self.choices.assign(1, ROOT)
        return 0

    cdef int offer_successors(self, int node) except -1:
        self.choices.clear()
        while self.choices.empty() and node != NO_NODE:
            self.list_choices(node)
            node = self.tree.nodes[node].parent
        return self.tree.describe(self.choices)

    cdef int list_choices(self, int node) except -1 nogil:
        cdef int child
        for child in range(self.tree.nodes[node].first_child, self.tree.nodes[node].end_child):
            if not self.is_met[self.tree.nodes[child].state]:
                self.choices.push_back(child)
        return 0

    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil:
        self.offer(group, self.choices.data(), self.choices.size(), candidates)
        return 0

    cdef int take(self, Action action) except -1:
        if <size_t>action.column >= self.choices.size():
            raise RuntimeError(CHANGED_COURSE)
        self.is_met[self.tree.nodes[self.choices[action.column]].state] = True
        return self.choices[action.column]

    cdef int put_back(self, int node) except -1 nogil:
        self.is_met[self.tree.nodes[node].state] = False
        self.choices.assign(node == ROOT, ROOT)
        return 0 if node == ROOT else self.list_choices(self.tree.nodes[node].parent)

    cdef bint has_frontier(self) noexcept nogil:
        return not self.choices.empty()

    cdef int add_rivals(self, int node) except -1 nogil:
        cdef Node parent = self.tree.nodes[self.tree.nodes[node].parent]
        cdef int sibling
        for sibling in range(parent.first_child, parent.end_child):
            if self.tree.nodes[sibling].row != NO_ROW:
                self.batch.push_back(sibling)
        return 0
