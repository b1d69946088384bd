"""The hash table behind every lookup of names, keys and n-grams. See `hash_table.pxd`."""

import numpy as np

cimport cython
from libc.string cimport memcpy


@cython.final
cdef class HashTable:
    def __cinit__(self, size_t n_entries=0, size_t stride=1):
        self.stride = stride
        self.reset(n_entries)

    def to_array(self):
        if self._memory.empty():
            return self._stored
        return np.frombuffer((<char*>self.slots)[:4 * self._memory.size()], np.uint32)

    @staticmethod
    def from_array(array, size_t n_entries):
        """Use an array of `to_array` in place, once it is shown to hold `n_entries` ids."""
        cdef HashTable self = HashTable()
        cdef const uint32_t[::1] slots = array
        cdef size_t at, n_used = 0, n_slots = len(array)
        cdef bint is_damaged = not 2 * n_entries < n_slots <= 2**32 or n_slots & (n_slots - 1)
        self._memory.clear()
        self._stored, self.slots, self.mask = array, <uint32_t*>&slots[0], n_slots - 1
        for at in range(n_slots):
            n_used += self.slots[at] != 0
            is_damaged |= (self.slots[at] & self.mask) > n_entries
        if is_damaged or n_used != n_entries:
            raise ValueError("a hash table does not fit its entries")
        return self

    cdef int reset(self, size_t n_entries) except -1 nogil:
        cdef vector[uint32_t] memory
        cdef size_t n_slots = 16
        while n_slots <= 2 * n_entries + 1:
            n_slots *= 2
        memory.resize(n_slots * self.stride)
        self._memory.swap(memory)
        self.slots, self.mask = self._memory.data(), n_slots - 1
        return 0

    cdef int grow(self, size_t n_entries) except -1:
        cdef HashTable larger
        cdef const uint32_t* slot
        cdef size_t at
        if self.has_room(n_entries):
            return 0
        larger = HashTable(n_entries, self.stride)
        for at in range(self.mask + 1):
            slot = self.slot(at)
            if slot[0]:
                memcpy(larger.slot(larger.find_free(slot[0])), slot, 4 * self.stride)
        self._memory.swap(larger._memory)
        self.slots, self.mask = larger.slots, larger.mask
        return 0

    cdef HashTable copy(self):
        cdef HashTable twin = HashTable(0, self.stride)
        twin._memory.assign(self.slots, self.slots + (self.mask + 1) * self.stride)
        twin.slots, twin.mask = twin._memory.data(), self.mask
        return twin
