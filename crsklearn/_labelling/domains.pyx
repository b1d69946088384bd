"""Keeping a tagger out of dead ends, in whatever order it labels.

On a chain, arc consistency is exact: any label left in a domain leads to a whole labelling.
"""

import numpy as np

cimport cython
from libc.string cimport memset

cdef enum:
    MOST_GROUPS = 64


@cython.final
cdef class Neighbours:
    def __init__(
        self,
        const int32_t[::1] groups,
        const uint8_t[:, :] between,
        const int32_t[:] ones,
        const int32_t[:] others,
    ):
        cdef int group, label, n_labels = groups.shape[0] - 1
        cdef Py_ssize_t pair
        self.groups, self.n_words = groups, (n_labels + 63) >> 6
        self.of_groups.resize(between.shape[0] * self.n_words)
        for group in range(between.shape[0]):
            for label in range(n_labels):
                if between[group, groups[label]]:
                    add(&self.of_groups[group * self.n_words], label)
        # A counting sort, which leaves out the pairs whose other label is the edge.
        self.firsts.resize(n_labels + 3)
        for pair in range(ones.shape[0]):
            self.firsts[ones[pair] + 2] += others[pair] < n_labels
        for label in range(2, n_labels + 3):
            self.firsts[label] += self.firsts[label - 1]
        self.others.resize(self.firsts.back())
        for pair in range(ones.shape[0]):
            if others[pair] < n_labels:
                self.others[self.firsts[ones[pair] + 1]] = others[pair]
                self.firsts[ones[pair] + 1] += 1
        self.of_labels.resize(n_labels if self.n_words == 1 else 0)
        for label in range(<int>self.of_labels.size()):
            self.add_to(&self.of_labels[label], label, True)

    @cython.boundscheck(False)
    @cython.initializedcheck(False)
    cdef void add_to(self, uint64_t* labels, int label, bint with_group) noexcept nogil:
        cdef size_t index, first = self.groups[label] * self.n_words
        for index in range(self.n_words * with_group):
            labels[index] |= self.of_groups[first + index]
        for index in range(self.firsts[label], self.firsts[label + 1]):
            add(labels, self.others[index])


@cython.final
cdef class Domains:
    def __init__(self, allowed, int n_labels):
        groups, between, pairs = allowed.groups, allowed.between, allowed.pairs
        if not (
            len(groups) == n_labels + 1
            and len(between) == between.shape[1] <= MOST_GROUPS
            and are_below(groups, len(between))
            and are_below(pairs.ravel(), n_labels + 1)
        ):
            raise ValueError("This model is damaged: its transitions do not match its labels.")
        between = between.view(np.uint8)
        self.n_labels, self.n_words = n_labels, (n_labels + 63) >> 6
        self.successors = Neighbours(groups, between, pairs[:, 0], pairs[:, 1])
        self.predecessors = Neighbours(groups, between.T, pairs[:, 1], pairs[:, 0])
        self._support.resize(self.n_words)
        # It is loose if every label can stand between a first and a last one.
        self.is_loose = self.reset(3, True, True, NULL) and all_of(
            &self.sets[self.n_words], self.n_labels
        )

    cdef int reset(
        self, int length, bint opens, bint closes, const uint8_t* permitted
    ) except -1 nogil:
        cdef int position, word, label
        self.length = length
        # No bit beyond the last label is set, so that equal domains have equal words.
        self.sets.assign(length * <size_t>self.n_words, ~<uint64_t>0 >> (-self.n_labels & 63))
        for word in range(self.n_words - 1):
            for position in range(length):
                self.sets[position * <size_t>self.n_words + word] = ~<uint64_t>0
        for position in range(length if permitted else 0):
            for label in range(self.n_labels):
                if not permitted[position * <size_t>self.n_labels + label]:
                    remove(&self.sets[position * <size_t>self.n_words], label)
        if opens:
            self._restrict(0, self.successors, self.n_labels)
        if closes:
            self._restrict(length - 1, self.predecessors, self.n_labels)
        self.dead_end = length
        if self.is_loose and length > 2 and not permitted:
            return True
        self._sweep(0, 1)
        while self.dead_end and is_empty(
            &self.sets[(self.dead_end - 1) * <size_t>self.n_words], self.n_words
        ):
            self.dead_end -= 1
        self._sweep(length - 1, -1)
        return self.dead_end == length

    cdef void fix(self, int position, int label) noexcept nogil:
        cdef uint64_t* labels = &self.sets[position * <size_t>self.n_words]
        cdef int word, left = position, right = position
        for word in range(self.n_words):
            labels[word] = 0
        add(labels, label)
        while left > 0 and self._narrow(left, -1):
            left -= 1
        while right < self.length - 1 and self._narrow(right, 1):
            right += 1
        self.first_narrowed, self.last_narrowed = left, right

    cdef void flag(self, int position, int previous, uint8_t* valid) noexcept nogil:
        cdef const uint64_t* labels = &self.sets[position * <size_t>self.n_words]
        cdef const uint64_t* successors = labels
        cdef uint64_t bits
        cdef int word, label
        if <size_t>previous < self.successors.of_labels.size():
            successors = &self.successors.of_labels[previous]
        elif previous >= 0:
            successors = self._support.data()
            memset(self._support.data(), 0, self.n_words * sizeof(uint64_t))
            self.successors.add_to(self._support.data(), previous, True)
        for word in range(self.n_words):
            bits = labels[word] & successors[word]
            for label in range(64 * word, min(64 * word + 64, self.n_labels)):
                valid[label] = bits & 1
                bits >>= 1

    cdef void _restrict(self, int position, Neighbours side, int label) noexcept nogil:
        cdef int word
        memset(self._support.data(), 0, self.n_words * sizeof(uint64_t))
        side.add_to(self._support.data(), label, True)
        for word in range(self.n_words):
            self.sets[position * <size_t>self.n_words + word] &= self._support[word]

    cdef void _sweep(self, int position, int direction) noexcept nogil:
        """Narrow each domain in turn. Most repeat the one before, and so need no work."""
        cdef Py_ssize_t stride = direction * self.n_words
        cdef uint64_t* labels = &self.sets[position * <size_t>self.n_words]
        cdef bint settled = False  # whether this domain is known to support itself
        for _ in range(self.length - 1):
            if not settled or not are_equal(labels, labels + stride, self.n_words):
                self._narrow(position, direction)
                settled = are_equal(labels, labels + stride, self.n_words)
            position += direction
            labels += stride

    @cython.boundscheck(False)
    @cython.initializedcheck(False)
    cdef bint _narrow(self, int position, int direction) noexcept nogil:
        """Cut a neighbour's domain to what this one supports, and return whether it changed."""
        cdef int label, word, n_words = self.n_words
        cdef const uint64_t* labels = &self.sets[position * <size_t>n_words]
        cdef uint64_t* neighbour = &self.sets[(position + direction) * <size_t>n_words]
        cdef uint64_t* support = self._support.data()
        cdef uint64_t seen_groups = 0
        cdef bint is_new, changed = False
        memset(support, 0, n_words * sizeof(uint64_t))
        for label in range(self.n_labels):
            if has(labels, label):
                is_new = not has(&seen_groups, self.successors.groups[label])
                add(&seen_groups, self.successors.groups[label])
                if direction > 0:
                    self.successors.add_to(support, label, is_new)
                else:
                    self.predecessors.add_to(support, label, is_new)
        for word in range(n_words):
            changed |= neighbour[word] & ~support[word] != 0
            neighbour[word] &= support[word]
        return changed


cdef bint are_below(const int32_t[::1] numbers, Py_ssize_t end) except -1:
    cdef Py_ssize_t index
    for index in range(numbers.shape[0]):
        if not 0 <= numbers[index] < end:
            return False
    return True


cdef inline void add(uint64_t* labels, int label) noexcept nogil:
    labels[label >> 6] |= <uint64_t>1 << (label & 63)


cdef inline void remove(uint64_t* labels, int label) noexcept nogil:
    labels[label >> 6] &= ~(<uint64_t>1 << (label & 63))


cdef inline bint is_empty(const uint64_t* labels, int n_words) noexcept nogil:
    cdef int word
    for word in range(n_words):
        if labels[word]:
            return False
    return True


cdef inline bint all_of(const uint64_t* labels, int n_labels) noexcept nogil:
    cdef int label
    for label in range(n_labels):
        if not has(labels, label):
            return False
    return True


cdef inline bint are_equal(const uint64_t* one, const uint64_t* other, int n_words) noexcept nogil:
    cdef int word
    for word in range(n_words):
        if one[word] != other[word]:
            return False
    return True


cdef inline bint has(const uint64_t* labels, int label) noexcept nogil:
    return labels[label >> 6] >> (label & 63) & 1
