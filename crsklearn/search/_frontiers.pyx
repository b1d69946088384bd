# cython: cdivision=True
"""Which nodes a best-first and a depth-first search choose among."""

cimport cython
from libc.limits cimport INT_MAX
from libc.stdint cimport uint8_t

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.rows cimport NO_ROW
from crsklearn._native.vector cimport vector
from crsklearn.search._task cimport SearchTask
from crsklearn.search._tree cimport NO_NODE, ROOT, Node, SearchTree

cdef enum:
    # The most siblings in a group. A step's time thus does not grow with a node's successors.
    GROUP_SIZE = 64

REPLAY_DIFFERS = (
    "The problem has given other answers about the same nodes the second time. Searn searches each "
    "instance twice, so its methods must not depend on chance or on earlier calls."
)


# The first and the last decision at which a node was on the frontier.
cdef struct Wait:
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
    cdef vector[Wait] waits  # parallel to it
    cdef vector[Group] groups
    cdef vector[Action] taken

    def __init__(self, space, size_t max_nodes, size_t n_solutions):
        super().__init__(space, max_nodes, n_solutions)
        self.traits.uses_agenda = True

    def on_offer(self, size_t index):
        cdef Group group = self.groups.at(index)
        return list_nodes(self.tree, self.queued.data() + group.first, group.size)

    cdef int offer_root(self) except -1:
        self.queued.clear()
        self.waits.clear()
        self.groups.clear()
        self.taken.clear()
        self.is_seen[self.tree.nodes[ROOT].state] = True
        self.batch.assign(1, ROOT)
        return self.enqueue_batch()

    cdef int offer_successors(self, int node) except -1:
        cdef int child
        self.batch.clear()
        for child in range(self.tree.nodes[node].first_child, self.tree.nodes[node].end_child):
            if not self.is_seen[self.tree.nodes[child].state]:
                self.is_seen[self.tree.nodes[child].state] = True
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
            self.waits.push_back(Wait(self.opened.size(), INT_MAX))
        return 0

    cdef int describe(self, int state, int index, Candidates candidates) except -1 nogil:
        cdef Group group = self.groups[index]
        cdef uint8_t* valid = self.offer(index, &self.queued[group.first], group.size, candidates)
        cdef int column
        for column in range(group.size):
            valid[column] = self.waits[group.first + column].left == INT_MAX
        return 0

    cdef int take(self, Action action) except -1:
        if <size_t>action.group >= self.groups.size():
            raise RuntimeError(REPLAY_DIFFERS)
        cdef Group* group = &self.groups[action.group]
        cdef int place = group.first + action.column
        if action.column >= group.size or self.waits[place].left != INT_MAX:
            raise RuntimeError(REPLAY_DIFFERS)
        self.waits[place].left = self.opened.size()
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
        self.waits[group.first + action.column].left = INT_MAX
        group.n_waiting += 1
        self.agenda.announce(action.group)
        while self.tree.nodes[self.queued.back()].parent == node:
            self.is_seen[self.tree.nodes[self.queued.back()].state] = False
            self.queued.pop_back()
            self.waits.pop_back()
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
        cdef Wait wait = self.waits[place]
        for place in range(self.queued.size()):
            if self.waits[place].entered > wait.left:
                break
            if self.waits[place].left >= wait.entered:
                self.batch.push_back(self.queued[place])
        return 0


@cython.final
cdef class DepthFirstTask(SearchTask):
    """Chooses among the successors of the deepest node that has any in a state not yet opened."""

    cdef vector[int] choices

    def on_offer(self, size_t index):
        return list_nodes(self.tree, self.choices.data(), self.choices.size())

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
            if not self.is_seen[self.tree.nodes[child].state]:
                self.choices.push_back(child)
        return 0

    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil:
        self.offer(group, self.choices.data(), self.choices.size(), candidates)
        return 0

    cdef int take(self, Action action) except -1:
        if <size_t>action.column >= self.choices.size():
            raise RuntimeError(REPLAY_DIFFERS)
        self.is_seen[self.tree.nodes[self.choices[action.column]].state] = True
        return self.choices[action.column]

    cdef int put_back(self, int node) except -1 nogil:
        self.is_seen[self.tree.nodes[node].state] = False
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


cdef list list_nodes(SearchTree tree, const int* nodes, int size):
    """Give each node's number, that of its parent, and the user's object."""
    return [(node, tree.nodes[node].parent, tree.values[node]) for node in nodes[:size]]
