"""The candidates of a decision, and the agenda of those that outlive one."""

cimport cython
from libc.math cimport INFINITY, isnan
from libc.string cimport memcpy, memset

from crsklearn._native.random cimport random_bits

cdef Offer BLANK_OFFER


@cython.final
cdef class Candidates:
    def __init__(self, Rows rows not None):
        self.rows = rows

    cdef void clear(self) noexcept nogil:
        self.offers.clear()
        self.size, self.subject = 0, -1

    cdef uint8_t* offer(self, int group, int row) except NULL nogil:
        """Offer a row's columns, and return their `valid` flags, all set, for the task to edit."""
        cdef int first = self.size, width = self.rows.rows[row].width
        self.offers.push_back(BLANK_OFFER)  # filled in place, which is faster than a copy
        cdef Offer* added = &self.offers.back()
        added.group, added.row, added.first = group, row, first
        self.size += width
        if <size_t>self.size > self.scores.size():
            self.scores.resize(self.size)
            self.valid.resize(self.size)
            self.costs.resize(self.size)
        memcpy(&self.scores[first], self.rows.scores(row), width * sizeof(float))
        memset(&self.valid[first], True, width)
        return &self.valid[first]

    cdef Action action(self, int candidate) noexcept nogil:
        cdef const Offer* offer = self._offer_of(candidate)
        return Action(offer.group, candidate - offer.first)

    cdef int row(self, int candidate) noexcept nogil:
        return self._offer_of(candidate).row

    cdef int best(self) noexcept nogil:
        """Find the first valid candidate of the highest score."""
        cdef const uint8_t* valid = self.valid.data()
        cdef const float* scores = self.scores.data()
        cdef float[2] ceilings = [-INFINITY, INFINITY]
        cdef int candidate, best = 0
        while not valid[best] and best + 1 < self.size:
            best += 1
        cdef float score, top = scores[best]
        # Which ones lead for a while is unpredictable, so there is no branch. `min` and `max` give
        # their first argument if either is NaN, so a score that overflowed never takes the lead.
        for candidate in range(best + 1, self.size):
            score = min(scores[candidate], ceilings[valid[candidate]])
            best += (candidate - best) & -<int>(score > top)
            top = max(top, score)
        return best

    cdef float lead(self, int candidate) noexcept nogil:
        """Tell how far a candidate's score is ahead of every other valid one's."""
        cdef float[2] ceilings = [-INFINITY, INFINITY]
        cdef float rival = -INFINITY
        cdef int other
        for other in range(self.size):
            rival = max(
                rival, min(self.scores[other], ceilings[self.valid[other] & (other != candidate)])
            )
        return self.scores[candidate] - rival

    cdef int cheapest(self) noexcept nogil:
        """Find the valid candidate of the lowest cost, and among those of the highest score."""
        cdef float cost, lowest = INFINITY
        cdef int index, best = -1
        for index in range(self.size):
            if not self.valid[index]:
                continue
            cost = INFINITY if isnan(self.costs[index]) else self.costs[index]
            if best < 0 or cost < lowest or (
                cost == lowest and self.scores[index] > self.scores[best]
            ):
                best, lowest = index, cost
        return best

    @cython.cdivision(True)
    cdef int any_valid(self, uint64_t* random_state) noexcept nogil:
        cdef int candidate
        while True:
            candidate = random_bits(random_state) % self.size
            if self.valid[candidate]:
                return candidate

    cdef int add_gradient(self, int candidate, float amount) except -1 nogil:
        cdef const Offer* offer = self._offer_of(candidate)
        return self.rows.add_gradient(offer.row, candidate - offer.first, amount)

    cdef const Offer* _offer_of(self, int candidate) noexcept nogil:
        cdef const Offer* offer = &self.offers.back()
        while offer.first > candidate:
            offer -= 1
        return offer


@cython.final
cdef class Agenda:
    cdef int announce(self, int group) except -1 nogil:
        while <size_t>group >= self.capacity:
            self._reserve(2 * self.capacity)
        self.is_open[group] = True
        if not self.is_changed[group]:
            self.is_changed[group] = True
            self.changed.push_back(group)
        return 0

    cdef void withdraw(self, int group) noexcept nogil:
        self.is_open[group] = False
        self._update(group)

    cdef int clear(self) except -1 nogil:
        self.changed.clear()
        self.is_open.clear()
        self.is_changed.clear()
        return self._reserve(1)

    cdef int next_changed(self) noexcept nogil:
        cdef int group
        while not self.changed.empty():
            group = self.changed.back()
            self.changed.pop_back()
            self.is_changed[group] = False
            if self.is_open[group]:
                return group
        return -1

    cdef void set_score(self, int group, float score) noexcept nogil:
        self.scores[group] = score
        self._update(group)

    cdef int top(self) noexcept nogil:
        return self.winners[1]

    cdef int runner_up(self) noexcept nogil:
        cdef int second, first = self.top()
        self.withdraw(first)
        second = self.top()
        self.is_open[first] = True
        self._update(first)
        return second

    cdef int _reserve(self, size_t capacity) except -1 nogil:
        cdef size_t group, node
        self.capacity = capacity
        self.is_open.resize(capacity)
        self.is_changed.resize(capacity)
        self.scores.resize(capacity)
        self.winners.resize(2 * capacity)
        for group in range(capacity):
            self.winners[capacity + group] = <int>group if self.is_open[group] else -1
        for node in range(capacity - 1, 0, -1):
            self._compare_children(node)
        return 0

    cdef void _update(self, int group) noexcept nogil:
        cdef size_t node = self.capacity + group
        self.winners[node] = group if self.is_open[group] else -1
        while node > 1:
            node >>= 1
            self._compare_children(node)

    cdef void _compare_children(self, size_t node) noexcept nogil:
        """Of equal scores, the lower group wins."""
        cdef int left = self.winners[2 * node], right = self.winners[2 * node + 1]
        if left < 0 or (right >= 0 and self.scores[right] > self.scores[left]):
            left = right
        self.winners[node] = left
