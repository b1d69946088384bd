"""The table of features that tasks make on the fly, such as label n-grams."""

import numpy as np

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from crsklearn._engine.prefetch cimport prefetch
from crsklearn._engine.random cimport mix


@cython.final
cdef class KeyTable:
    def __cinit__(self, const uint32_t[:, ::1] keys=None):
        cdef Py_ssize_t index
        self.slots.assign(64, -1)
        self.keys.reserve(1)
        if keys is None:
            return
        if keys.shape[1] != 4:
            raise ValueError("a key is not four numbers")
        for index in range(keys.shape[0]):
            if self.insert(<const Key*>&keys[index, 0]) != index:
                raise ValueError("a key is repeated")

    def __len__(self):
        return self.keys.size()

    def to_array(self):
        array = np.empty((self.keys.size(), 4), np.uint32)
        cdef uint32_t[:, ::1] view = array
        if not self.keys.empty():
            memcpy(&view[0, 0], self.keys.data(), self.keys.size() * sizeof(Key))
        return array

    cdef void find_all(self, const Key* keys, size_t size, int32_t* found) noexcept nogil:
        # In stages, so that the cache misses of different keys overlap.
        cdef const int32_t* slots = self.slots.data()
        cdef size_t index, mask = self.slots.size() - 1
        for index in range(size):
            found[index] = hash_of(keys + index) & mask
            prefetch(slots + found[index])
        for index in range(size):
            prefetch(self.keys.data() + max(slots[found[index]], 0))
        for index in range(size):
            found[index] = slots[self._probe(keys + index, found[index])]

    cdef int insert(self, const Key* key) except -1 nogil:
        cdef size_t index, slot = self._probe(key, hash_of(key))
        if self.slots[slot] >= 0:
            return self.slots[slot]
        self.keys.push_back(key[0])
        self.slots[slot] = self.keys.size() - 1
        if 2 * self.keys.size() > self.slots.size():
            self.slots.assign(2 * self.slots.size(), -1)
            for index in range(self.keys.size()):
                key = &self.keys[index]
                self.slots[self._probe(key, hash_of(key))] = index
        return self.keys.size() - 1

    cdef size_t _probe(self, const Key* key, size_t slot) noexcept nogil:
        """Find the slot that holds `key`, or the free one that would."""
        cdef size_t mask = self.slots.size() - 1
        slot &= mask
        while self.slots[slot] >= 0 and memcmp(&self.keys[self.slots[slot]], key, sizeof(Key)):
            slot = (slot + 1) & mask
        return slot


cdef inline uint64_t hash_of(const Key* key) noexcept nogil:
    cdef uint64_t high = (<uint64_t>key.kind << 32 | key.a) * 0x9E3779B97F4A7C15ULL
    return mix(high + (<uint64_t>key.b << 32 | key.c))
