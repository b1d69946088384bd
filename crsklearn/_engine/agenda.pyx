"""Candidates that outlive a decision, so that choosing among n groups takes O(log n)."""

cimport cython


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
        self._replay(group)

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
        self._replay(group)

    cdef int top(self) noexcept nogil:
        return self.winners[1]

    cdef int runner_up(self) noexcept nogil:
        cdef int second, first = self.top()
        self.withdraw(first)
        second = self.top()
        self.is_open[first] = True
        self._replay(first)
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
            self._play(node)
        return 0

    cdef void _replay(self, int group) noexcept nogil:
        cdef size_t node = self.capacity + group
        self.winners[node] = group if self.is_open[group] else -1
        while node > 1:
            node >>= 1
            self._play(node)

    cdef void _play(self, size_t node) noexcept nogil:
        """Of equal scores, the lower group wins."""
        cdef int left = self.winners[2 * node], right = self.winners[2 * node + 1]
        if left < 0 or (right >= 0 and self.scores[right] > self.scores[left]):
            left = right
        self.winners[node] = left
