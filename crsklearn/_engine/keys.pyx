"""The table of features that tasks make on the fly, such as label n-grams."""

import numpy as np

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from crsklearn._engine.prefetch cimport prefetch
from crsklearn._engine.random cimport mix

cdef enum:
    MOST_KEYS = 1 << 30  # so that the number of a slot fits in an int32
    BATCH = 64
    MOST_STRETCHES = 256


@cython.final
cdef class KeyTable:
    def __cinit__(self, const uint32_t[:, ::1] keys=None):
        cdef Py_ssize_t index
        self._reserve(0 if keys is None else keys.shape[0])
        if keys is None:
            return
        if keys.shape[1] != 4:
            raise ValueError("a key is not four numbers")
        for index in range(keys.shape[0]):
            if self.insert(<const Key*>&keys[index, 0]) != index:
                raise ValueError("a key is repeated")

    def __len__(self):
        return self.size

    def to_array(self):
        array = np.empty((self.size, 4), np.uint32)
        cdef uint32_t[:, ::1] view = array
        if self.size:
            memcpy(&view[0, 0], self.keys, self.size * sizeof(Key))
        return array

    def find(self, uint32_t kind, uint32_t a, uint32_t b, uint32_t c):
        """Return a key's number, or -1."""
        cdef Key key = Key(kind, a, b, c)
        cdef int32_t number
        self.find_all(&key, 1, &number)
        return number

    def to_state(self):
        if self._slots.empty():
            return dict(self._state)
        cdef int32_t[::1] slots = np.empty(self.mask + 1, np.int32)
        memcpy(&slots[0], self.slots, (self.mask + 1) * sizeof(int32_t))
        return {"keys": self.to_array(), "slots": slots.base}

    @staticmethod
    def from_state(state):
        """Use the arrays of `to_state` in place, once each key is shown to lead to its number."""
        cdef KeyTable self = KeyTable()
        cdef const uint32_t[:, ::1] keys = state["keys"]
        cdef const int32_t[::1] slots = state["slots"]
        cdef int32_t[BATCH] found
        cdef Py_ssize_t first, index, size = len(state["keys"]), n_slots = len(state["slots"])
        if (
            keys.shape[1] != 4
            or not max(2 * size, 1) <= n_slots <= 2 * <Py_ssize_t>MOST_KEYS
            or n_slots & (n_slots - 1)
            or np.max(slots) >= size
            or np.min(slots) < -1
            or np.count_nonzero(np.not_equal(slots, -1)) != size
        ):
            raise ValueError("the table of keys has an impossible shape")
        if size:
            self.keys = <const Key*>&keys[0, 0]
        self.size, self.slots, self.mask = size, &slots[0], n_slots - 1
        self._state = {"keys": state["keys"], "slots": state["slots"]}
        self._slots.clear()
        for first in range(0, size, <Py_ssize_t>BATCH):
            self.find_all(self.keys + first, min(size - first, BATCH), found)
            for index in range(min(size - first, BATCH)):
                if found[index] != first + index:
                    raise ValueError("the keys do not fit their table")
        self._find_stretches()
        return self

    cdef int _find_stretches(self) except -1:
        """Note the leading keys whose `b` counts up, for as long as their kinds ascend."""
        cdef const Key* key
        cdef uint32_t index
        for index in range(self.size):
            key = self.keys + index
            if key.a or key.c or key.b - self.keys[0].b != index:
                break
            if key.kind >= MOST_STRETCHES or key.kind + 1 < self._stretches.size():
                break
            self._stretches.resize(key.kind + 1, Stretch(key.b, index, 0))
            self._stretches.data()[key.kind].size += 1
        return 0

    cdef void find_all(self, const Key* keys, size_t size, int32_t* found) noexcept nogil:
        cdef const int32_t* slots = self.slots
        cdef size_t index, n_hashed = 0, mask = self.mask
        cdef const Stretch* stretch
        cdef const Key* key
        # In stages, so that the cache misses of different keys overlap.
        for index in range(size):
            key = keys + index
            if key.kind < self._stretches.size() and not key.a | key.c:
                stretch = &self._stretches[key.kind]
                if key.b - stretch.first_b < stretch.size:
                    found[index] = key.b - stretch.first_b + stretch.first_number
                    continue
            found[index] = ~(hash_of(key) & mask)
            prefetch(slots + ~found[index])
            n_hashed += 1
        if n_hashed == 0:
            return
        for index in range(size):
            if found[index] < 0:
                prefetch(self.keys + max(slots[~found[index]], 0))
        for index in range(size):
            if found[index] < 0:
                found[index] = slots[self._probe(keys + index, ~found[index])]

    cdef int insert(self, const Key* key) except -1 nogil:
        cdef size_t slot = self._probe(key, hash_of(key))
        if self.slots[slot] >= 0:
            return self.slots[slot]
        if 2 * (self.size + 1) > self._slots.size():
            self._reserve(self.size + 1)
            slot = self._probe(key, hash_of(key))
        self._keys.push_back(key[0])
        self._slots[slot] = self.size
        self.size += 1
        return self.size - 1

    cdef int _reserve(self, size_t size) except -1 nogil:
        """Make room for `size` keys, in the table's own memory. A failure changes nothing."""
        cdef vector[Key] keys
        cdef vector[int32_t] slots
        cdef size_t index, n_slots = 16
        if size > MOST_KEYS:
            raise MemoryError("The model needs more than a billion combined features.")
        while n_slots < 2 * size:
            n_slots *= 2
        slots.resize(n_slots, -1)
        keys.reserve(n_slots // 2)
        keys.assign(self.keys, self.keys + self.size)
        self._keys.swap(keys)
        self._slots.swap(slots)
        self.keys, self.slots, self.mask = self._keys.data(), self._slots.data(), n_slots - 1
        for index in range(self.size):
            self._slots[self._probe(self.keys + index, hash_of(self.keys + index))] = index
        return 0

    cdef size_t _probe(self, const Key* key, size_t slot) noexcept nogil:
        """Find the slot that holds `key`, or the free one that would."""
        slot &= self.mask
        while self.slots[slot] >= 0 and memcmp(self.keys + self.slots[slot], key, sizeof(Key)):
            slot = (slot + 1) & self.mask
        return slot


cdef inline uint64_t hash_of(const Key* key) noexcept nogil:
    """Part of the stored format, since the table is."""
    cdef uint64_t high = (<uint64_t>key.kind << 32 | key.a) * 0x9E3779B97F4A7C15ULL
    return mix(high + (<uint64_t>key.b << 32 | key.c))
