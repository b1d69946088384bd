"""The table of features that tasks make on the fly, such as label n-grams."""

import numpy as np

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcpy
from libcpp.algorithm cimport fill_n

from crsklearn._native.hash_table cimport ABSENT
from crsklearn._native.prefetch cimport prefetch
from crsklearn._native.random cimport mix

cdef enum:
    MOST_KEYS = 1 << 30  # so that a hash of 31 bits reaches every slot
    BATCH = 64
    MOST_RANGES = 256


@cython.final
cdef class KeyTable:
    def __cinit__(self, const uint32_t[:, ::1] keys=None):
        cdef Py_ssize_t index
        self.table = HashTable()
        self._reserve(0 if keys is None else keys.shape[0])
        if keys is None:
            return
        if keys.shape[1] != 4:
            raise ValueError("a key is not four numbers")
        for index in range(keys.shape[0]):
            if self.insert(<const Key*>&keys[index, 0]) != index:
                raise ValueError("a key is repeated")
        self._find_ranges()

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
        keys = self._stored if self._keys.empty() and self.size else self.to_array()
        return {"keys": keys, "table": self.table.to_array()}

    @staticmethod
    def from_state(state):
        """Use the arrays of `to_state` in place, once each key is shown to lead to its number."""
        cdef KeyTable self = KeyTable()
        cdef const uint32_t[:, ::1] keys = state["keys"]
        cdef int32_t[BATCH] found
        cdef Py_ssize_t first, index, size = len(state["keys"])
        if keys.shape[1] != 4:
            raise ValueError("a key is not four numbers")
        self.table = HashTable.from_array(state["table"], size)
        if size:
            self.keys, self.size, self._stored = <const Key*>&keys[0, 0], size, state["keys"]
        for first in range(0, size, <Py_ssize_t>BATCH):
            self.find_all(self.keys + first, min(size - first, BATCH), found)
            for index in range(min(size - first, BATCH)):
                if found[index] != first + index:
                    raise ValueError("the keys do not fit their table")
        self._find_ranges()
        return self

    cdef int _find_ranges(self) except -1:
        """Note the leading keys whose `b` counts up, for as long as their kinds ascend."""
        cdef const Key* key
        cdef uint32_t index
        for index in range(self.size):
            key = self.keys + index
            if key.a or key.c or key.b - self.keys[0].b != index:
                break
            if key.kind >= MOST_RANGES or key.kind + 1 < self._ranges.size():
                break
            self._ranges.resize(key.kind + 1, KeyRange(key.b, index, 0))
            self._ranges.data()[key.kind].size += 1
        return 0

    cdef void find_all(self, const Key* keys, size_t size, int32_t* found) noexcept nogil:
        cdef size_t index, n_hashed = 0
        cdef const KeyRange* span
        cdef const Key* key
        cdef int32_t number
        if self.size == 0:
            fill_n(found, size, <int32_t>ABSENT)
            return
        # In stages, so that the cache misses of different keys overlap.
        for index in range(size):
            key = keys + index
            if key.kind < self._ranges.size() and not key.a | key.c:
                span = &self._ranges[key.kind]
                if key.b - span.first_b < span.size:
                    found[index] = key.b - span.first_b + span.first_number
                    continue
            found[index] = ~hash_of(key)  # negative until it is looked up
            prefetch(self.table.slot(~found[index]))
            n_hashed += 1
        if n_hashed == 0:
            return
        for index in range(size):
            if found[index] < 0:
                number = self.table.id_at(self.table.find(~found[index], ~found[index]))
                prefetch(self.keys + max(number, 0))
                found[index] = ~(number + 1)
        for index in range(size):
            if found[index] < 0:
                key = keys + index
                found[index] = number = ~found[index] - 1
                if (number != ABSENT) & differ(self.keys + max(number, 0), key):
                    found[index] = self.table.id_at(self._probe(key, hash_of(key)))

    cdef int insert(self, const Key* key) except -1 nogil:
        cdef uint32_t hash = hash_of(key)
        cdef size_t at = self._probe(key, hash)
        if self.table.id_at(at) != ABSENT:
            return self.table.id_at(at)
        if not self.table.has_room(self.size + 1):
            self._reserve(self.size + 1)
            at = self.table.find_free(hash)
        self._keys.push_back(key[0])
        self.keys = self._keys.data()
        self.table.put_id(at, hash, self.size)
        self.size += 1
        return self.size - 1

    cdef int _reserve(self, size_t size) except -1 nogil:
        """Make room for `size` keys, in the table's own memory. A failure changes nothing."""
        cdef size_t index
        cdef uint32_t hash
        if size >= MOST_KEYS:
            raise MemoryError("The model needs more than 1,073,741,823 combined features.")
        if self._keys.empty():
            self._keys.reserve(size)
            self._keys.assign(self.keys, self.keys + self.size)
            self.keys = self._keys.data()
        self.table.reset(size)
        for index in range(self.size):
            hash = hash_of(self.keys + index)
            self.table.put_id(self.table.find_free(hash), hash, index)
        return 0

    cdef inline size_t _probe(self, const Key* key, uint32_t hash) noexcept nogil:
        """Find the slot that holds `key`, or the free one that would."""
        cdef size_t at = self.table.find(hash, hash)
        while self.table.id_at(at) != ABSENT and differ(self.keys + self.table.id_at(at), key):
            at = self.table.find(hash, at + 1)
        return at


cdef inline bint differ(const Key* one, const Key* other) noexcept nogil:
    return (one.kind ^ other.kind | one.a ^ other.a | one.b ^ other.b | one.c ^ other.c) != 0


cdef inline int32_t hash_of(const Key* key) noexcept nogil:
    """Part of the stored format, since the table is."""
    cdef uint64_t high = (<uint64_t>key.kind << 32 | key.a) * 0x9E3779B97F4A7C15ULL
    return mix(high + (<uint64_t>key.b << 32 | key.c)) >> 33
