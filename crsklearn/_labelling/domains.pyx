"""Keeping a tagger out of dead ends, in whatever order it labels.

On a chain, arc consistency is exact: any label left in a domain leads to a whole labelling.
"""

cimport cython


@cython.final
cdef class Domains:
    def __init__(self, const uint8_t[:, ::1] allowed):
        """`allowed[a, b]` says if b may follow a. The last index is the edge of the sequence."""
        cdef int one, other
        self.n_labels = allowed.shape[0] - 1
        self.n_words = (self.n_labels + 63) >> 6
        self.successors.resize(allowed.shape[0] * self.n_words)
        self.predecessors.resize(allowed.shape[0] * self.n_words)
        for one in range(self.n_labels + 1):
            for other in range(self.n_labels):
                if allowed[one, other]:
                    add(&self.successors[one * self.n_words], other)
                if allowed[other, one]:
                    add(&self.predecessors[one * self.n_words], other)
        # It is loose if every label can stand between a first and a last one.
        self.is_loose = self.reset(3, True, True, NULL) and all_of(
            &self.sets[self.n_words], self.n_labels
        )

    cdef int reset(
        self, int length, bint opens, bint closes, const uint8_t* permitted
    ) except -1 nogil:
        cdef size_t edge = self.n_labels * self.n_words, last = (length - 1) * <size_t>self.n_words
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
        for word in range(self.n_words):
            if opens:
                self.sets[word] &= self.successors[edge + word]
            if closes:
                self.sets[last + word] &= self.predecessors[edge + word]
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
        if previous >= 0:
            successors = &self.successors[previous * self.n_words]
        for word in range(self.n_words):
            bits = labels[word] & successors[word]
            for label in range(64 * word, min(64 * word + 64, self.n_labels)):
                valid[label] = bits & 1
                bits >>= 1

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

    cdef bint _narrow(self, int position, int direction) noexcept nogil:
        """Cut a neighbour's domain to what this one supports, and return whether it changed."""
        cdef int label, word, n_words = self.n_words
        cdef const uint64_t* table = (
            self.successors.data() if direction > 0 else self.predecessors.data()
        )
        cdef const uint64_t* labels = &self.sets[position * <size_t>n_words]
        cdef uint64_t* neighbour = &self.sets[(position + direction) * <size_t>n_words]
        cdef uint64_t support
        cdef bint changed = False
        for word in range(n_words):
            support = 0
            for label in range(self.n_labels):
                if has(labels, label):
                    support |= table[label * n_words + word]
            changed |= neighbour[word] & ~support != 0
            neighbour[word] &= support
        return changed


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
