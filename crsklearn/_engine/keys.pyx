"""The table of features that tasks make on the fly, such as label n-grams."""

import numpy as np

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from crsklearn._engine.random cimport mix


@cython.final
cdef class KeyTable:
    def __cinit__(self, const uint32_t[:, ::1] keys=None):
        cdef Py_ssize_t index
        self.slots.assign(64, -1)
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

    cdef int find(self, const Key* key) noexcept nogil:
        return self.slots[self._slot(key)]

    cdef int insert(self, const Key* key) except -1 nogil:
        cdef size_t index, slot = self._slot(key)
        if self.slots[slot] >= 0:
            return self.slots[slot]
        self.keys.push_back(key[0])
        self.slots[slot] = self.keys.size() - 1
        if 2 * self.keys.size() > self.slots.size():
            self.slots.assign(2 * self.slots.size(), -1)
            for index in range(self.keys.size()):
                self.slots[self._slot(&self.keys[index])] = index
        return self.keys.size() - 1

    cdef size_t _slot(self, const Key* key) noexcept nogil:
        """Find the slot that holds `key`, or the free one that would."""
        cdef uint64_t high = (<uint64_t>key.kind << 32 | key.a) * 0x9E3779B97F4A7C15ULL
        cdef size_t mask = self.slots.size() - 1
        cdef size_t slot = mix(high + (<uint64_t>key.b << 32 | key.c)) & mask
        while self.slots[slot] >= 0 and memcmp(&self.keys[self.slots[slot]], key, sizeof(Key)):
            slot = (slot + 1) & mask
        return slot
