"""The extensions of a beam's paths, best first."""

cimport cython
from libc.math cimport INFINITY
from libcpp.algorithm cimport pop_heap, push_heap

from crsklearn._engine.decoding.candidates cimport Offer
from crsklearn._native.random cimport mix


@cython.final
cdef class Expansions:
    def __cinit__(self):
        self.max_lag = INFINITY

    cdef void clear(self) noexcept nogil:
        self.groups.clear()
        self.queue.clear()
        self.size, self.floor = 0, -INFINITY

    cdef int add_waiting(self, int path, double rank) except -1 nogil:
        self._reserve(1)[0] = Column(listable(rank), 0, 0)
        return self._add_group(path, WAITS, 0, 1, listable(rank))

    cdef int add(
        self, int parent, Candidates candidates, const float* costs, float max_cost, double base,
        double margin,
    ) except -1 nogil:
        cdef Offer offer
        cdef Column* listed
        cdef int column, width, size
        cdef double rank, top
        cdef float cost
        cdef bint is_listed
        for offer in candidates.offers:
            width = candidates.rows.rows[offer.row].width
            listed, size, top = self._reserve(width), 0, -INFINITY
            for column in range(width):
                cost = 0 if costs == NULL else costs[offer.first + column]
                rank = listable(base + candidates.scores[offer.first + column] + margin * cost)
                is_listed = candidates.valid[offer.first + column] & (cost <= max_cost)
                # Written whether listed or not: a branch here would be unpredictable.
                listed[size].rank, listed[size].cost, listed[size].column = rank, cost, column
                size += is_listed & (rank >= self.floor)
            for column in range(size):
                top = max(top, listed[column].rank)
            self._add_group(parent, offer.row, offer.group, size, top)
        return 0

    cdef int pop(self, Expansion* expansion) except -1 nogil:
        if self.queue.empty() or self.queue[0].first < self.floor:
            return False
        cdef int group = -self.queue[0].second
        cdef const Siblings* best = &self.groups[group]
        cdef Column* top = &self.columns[best.top]
        expansion.rank, expansion.parent, expansion.row = top.rank, best.parent, best.row
        expansion.action, expansion.cost = Action(best.group, top.column), top.cost
        top.rank = -INFINITY
        pop_heap(self.queue.begin(), self.queue.end())
        self.queue.pop_back()
        self._queue_best(group)
        return True

    cdef Column* _reserve(self, int size) except NULL nogil:
        if <size_t>(self.size + size) > self.columns.size():
            self.columns.resize(2 * <size_t>self.size + size)
        return &self.columns[self.size]

    cdef int _add_group(self, int parent, int row, int group, int size, double top) except -1 nogil:
        """Keep those of the latest `size` columns that may yet come out."""
        cdef int index, first = self.size
        self.floor = max(self.floor, top - self.max_lag)
        for index in range(first, first + size):
            self.columns[self.size] = self.columns[index]
            self.size += self.columns[index].rank >= self.floor
        if self.size == first:
            return 0
        self.groups.push_back(Siblings(first, first, self.size, parent, row, group))
        return self._queue_best(self.groups.size() - 1)

    cdef int _queue_best(self, int group) except -1 nogil:
        cdef Siblings* siblings = &self.groups[group]
        cdef const Column* columns = self.columns.data()
        cdef double top_rank = -INFINITY
        cdef int index, top = siblings.first
        for index in range(siblings.first, siblings.end):
            top = index if columns[index].rank > top_rank else top
            top_rank = max(top_rank, columns[index].rank)
        if top_rank > -INFINITY:
            siblings.top = top
            self.queue.push_back(pair[double, int](top_rank, -group))
            push_heap(self.queue.begin(), self.queue.end())
        return 0


@cython.final
cdef class Places:
    cdef int clear(self, size_t n_keys) except -1 nogil:
        cdef size_t size = 4
        while size <= 2 * n_keys:
            size *= 2
        self.slots.assign(size, Slot(0, 0))
        return 0

    cdef int setdefault(self, uint64_t key, int place) noexcept nogil:
        cdef size_t mask = self.slots.size() - 1, at = mix(key) & mask
        while self.slots[at].key != key and self.slots[at].key:
            at = (at + 1) & mask
        if self.slots[at].key == 0 and place >= 0:
            self.slots[at] = Slot(key, place)
        return self.slots[at].place if self.slots[at].key else place
