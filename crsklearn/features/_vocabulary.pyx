# cython: boundscheck=False, wraparound=False
"""Feature names and their ids: one byte array, offsets and an open-addressing table."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX, UINT32_MAX, int64_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from crsklearn._engine.prefetch cimport prefetch
from crsklearn.features._buffer cimport SLACK
from crsklearn.features._names cimport decode

from weakref import WeakKeyDictionary

import numpy as np


# SLACK bytes of ones, then as many of zeros. A window into it masks what follows a name.
cdef char[2 * SLACK] MASKS
memset(MASKS, 0xFF, SLACK)


cdef inline uint64_t load(const char* address) noexcept:
    cdef uint64_t word
    memcpy(&word, address, sizeof(word))
    return word


cdef inline uint64_t mix(uint64_t state) noexcept:
    state *= 0x9E3779B97F4A7C15ULL
    return state ^ (state >> 32)


cdef inline uint32_t hash_name(const char* name, Py_ssize_t length) noexcept:
    """Part of the stored format, since the table is."""
    cdef uint64_t even = <uint64_t>length << 56, odd
    while length > SLACK:
        even = mix(even ^ load(name))
        name += 8
        length -= 8
    # Two chains of multiplications, which the processor runs side by side.
    cdef const char* masks = MASKS + SLACK - length
    even = mix(even ^ (load(name) & load(masks))) ^ (load(name + 16) & load(masks + 16))
    odd = mix(load(name + 8) & load(masks + 8)) ^ (load(name + 24) & load(masks + 24))
    return (even * 0xBF58476D1CE4E5B9ULL + odd * 0x94D049BB133111EBULL) >> 32


cdef inline bint equal(const char* a, const char* b, Py_ssize_t length) noexcept:
    cdef uint64_t difference = 0
    cdef int i
    if length > SLACK:
        return memcmp(a, b, length) == 0
    for i in range(0, <int>SLACK, 8):
        difference |= (load(a + i) ^ load(b + i)) & load(MASKS + SLACK - length + i)
    return difference == 0


@cython.final
cdef class Vocabulary:
    """Distinct byte strings, numbered in the order in which they were added."""

    def __cinit__(self):
        self.names = Names()
        self.reserve(0)

    def __len__(self):
        return self.size

    def __getitem__(self, Py_ssize_t i):
        if not 0 <= i < self.size:
            raise IndexError(i)
        return decode(self.names.start(i), self.names.length(i))

    def __reduce__(self):
        return Vocabulary.from_state, (self.to_state(),)

    def ids(self, names, *, bint grow):
        """The id of each `str` or `bytes`; without `grow`, -1 for an unknown one."""
        cdef Names wanted = Names()
        for name in names:
            if isinstance(name, str):
                wanted.text.put_text(name)
            else:
                wanted.text.put_bytes(<bytes?>name)
            wanted.close()
        return lookup(self, wanted, grow)

    def adopt(self, Vocabulary other not None, const int64_t[::1] ids not None):
        """Add the names that have these ids in `other`, and return their ids here."""
        cdef Names wanted = Names()
        cdef int64_t i
        for i in ids:
            if not 0 <= i < other.size:
                raise IndexError(i)
            wanted.text.put(other.names.start(i), other.names.length(i))
            wanted.close()
        return lookup(self, wanted, True)

    def have_key(self, str key not None):
        """Whether each name is `key`, `key:value` or `key[number]`."""
        cdef bytes prefix = key.encode("utf-8", "surrogatepass")
        cdef Py_ssize_t i, rest, size = len(prefix)
        cdef const char* name
        cdef unsigned char[::1] found = np.zeros(self.size, np.uint8)
        for i in range(self.size):
            name, rest = self.names.start(i), self.names.length(i) - size
            if rest >= 0 and memcmp(name, <char*>prefix, size) == 0:
                found[i] = rest == 0 or name[size] == c":" or is_subscript(name + size, rest)
        return np.asarray(found).view(bool)

    def ids_in(self, Vocabulary other not None):
        """The id that each name has in `other`, or -1; None if all have the same id in both.

        The answer is remembered until either vocabulary grows.
        """
        if self.matches is None:
            self.matches = WeakKeyDictionary()
        sizes, ids = self.matches.get(other, (None, None))
        if sizes != (len(self), len(other)):
            ids = lookup(other, self.names, False)[:self.size]
            if np.array_equal(ids, np.arange(len(ids))):
                ids = None
            self.matches[other] = (len(self), len(other)), ids
        return ids

    def copy(self):
        cdef Vocabulary twin = Vocabulary()
        self.part_from_forks()
        twin.names.text, twin.names.offsets = self.names.text.copy(), self.names.offsets.copy()
        twin.size = twin.names.count = self.size
        twin.table, twin.mask = self.table.copy(), self.mask
        return twin

    def fork(self):
        """Return a copy that costs nothing, as long as only one of the two grows."""
        cdef Vocabulary twin = Vocabulary()
        twin.names, twin.size, twin.table, twin.mask = self.names, self.size, self.table, self.mask
        return twin

    def to_state(self):
        self.part_from_forks()
        cdef Buffer text = self.names.text, offsets = self.names.offsets
        cdef Py_ssize_t size = self.names.start(self.names.count) - text.data
        return {
            "text": np.frombuffer(text.data[:size] + bytes(<int>SLACK), np.uint8),
            "offsets": np.frombuffer(offsets.data[:offsets.size], np.uint32),
            "table": np.frombuffer(self.table.data[:self.table.size], np.uint32),
        }

    @classmethod
    def from_state(cls, state):
        """Use the arrays of `to_state` in place, once they are shown to fit together."""
        cdef Vocabulary self = Vocabulary()
        text = stored_array(state, "text", np.uint8)
        offsets = stored_array(state, "offsets", np.uint32)
        table = stored_array(state, "table", np.uint32)
        count, n_slots = len(offsets) - 1, len(table)
        if (
            offsets[0] != 0
            or int(offsets[count]) + <int>SLACK != len(text)
            or (offsets[:count] > offsets[1:]).any()
        ):
            raise ValueError("the offsets of the feature names do not fit their text")
        if not 2 * count < n_slots <= 1 + <object>UINT32_MAX or n_slots & (n_slots - 1):
            raise ValueError("the table of the feature names has an impossible size")
        self.names.text.borrow(text, offsets[count])
        self.names.offsets.borrow(offsets.view(np.uint8), offsets.nbytes)
        self.table.borrow(table.view(np.uint8), table.nbytes)
        self.size, self.names.count, self.mask = count, count, n_slots - 1
        self.check_table()
        return self

    cdef int check_table(self) except -1:
        """Refuse a table unless it leads from every name to its id, and holds nothing else."""
        cdef const uint32_t* slots = <uint32_t*>self.table.data
        cdef Py_ssize_t i, first, count, n_used = 0
        cdef int32_t[BATCH] ids
        cdef bint damaged = False
        for i in range(<Py_ssize_t>self.mask + 1):
            n_used += slots[i] != 0
            damaged |= (slots[i] & self.mask) > self.names.count
        damaged |= n_used != self.names.count
        for first in range(0, self.names.count, <int>BATCH):
            if damaged:
                break
            count = min(self.names.count - first, BATCH)
            self.resolve_batch(self.names, first, count, ids, False)
            for i in range(count):
                damaged |= ids[i] != first + i
        if damaged:
            raise ValueError("the feature names do not fit their table")
        return 0

    cdef int resolve(self, Names names, int32_t* ids, bint grow) except -1:
        """Write the id of each name, which is ABSENT for an unknown one unless `grow`."""
        cdef Py_ssize_t first = 0
        while names.count - first > BATCH:
            self.resolve_batch(names, first, BATCH, ids + first, grow)
            first += BATCH
            PyErr_CheckSignals()
        return self.resolve_batch(names, first, names.count - first, ids + first, grow)

    cdef int resolve_batch(
        self, Names names, Py_ssize_t first, int count, int32_t* ids, bint grow
    ) except -1:
        # A lookup is three dependent cache misses: slot, offset, text. Taking the whole batch
        # through one of them at a time lets the misses of different names overlap.
        if grow:
            self.reserve(count)
        cdef uint32_t* slots = <uint32_t*>self.table.data
        cdef uint32_t at, mask = self.mask
        cdef uint32_t[BATCH] hashes
        cdef Names known = self.names
        cdef const char* text = names.text.data
        cdef const uint32_t* bounds = <uint32_t*>names.offsets.data + first
        cdef const char* known_text = known.text.data
        cdef const uint32_t* known_bounds = <uint32_t*>known.offsets.data
        cdef const char* name
        cdef Py_ssize_t length
        cdef int[BATCH] unsettled
        cdef int i, id, n_unsettled = 0

        for i in range(count):
            hashes[i] = hash_name(text + bounds[i], bounds[i + 1] - bounds[i])
            prefetch(slots + (hashes[i] & mask))
        for i in range(count):
            ids[i] = id_in(slots[probe(slots, mask, hashes[i], hashes[i])], mask)
            prefetch(known_bounds + ids[i] + 1)
        for i in range(count):
            name = known_text + known_bounds[max(ids[i], 0)]
            prefetch(name)
            prefetch(name + SLACK - 1)
        for i in range(count):
            name, length, id = text + bounds[i], bounds[i + 1] - bounds[i], ids[i]
            unsettled[n_unsettled] = i
            if id == ABSENT:
                n_unsettled += grow
            elif known_bounds[id + 1] - known_bounds[id] != length or not equal(
                known_text + known_bounds[id], name, length
            ):
                n_unsettled += 1

        # The few that are new, or whose hash agrees with that of another name.
        for i in unsettled[:n_unsettled]:
            name, length = text + bounds[i], bounds[i + 1] - bounds[i]
            at = probe(slots, mask, hashes[i], hashes[i])
            while slots[at] and not holds(known, id_in(slots[at], mask), name, length):
                at = probe(slots, mask, at + 1, hashes[i])
            if grow and not slots[at]:
                known.append(name, length)
                slots[at] = (hashes[i] & ~mask) | <uint32_t>known.count
                self.size += 1
            ids[i] = id_in(slots[at], mask)
        for i in range(count if self.size < known.count else 0):
            ids[i] = ids[i] if ids[i] < self.size else ABSENT
        return 0

    cdef int reserve(self, Py_ssize_t extra) except -1:
        """Make room for `extra` more names, in a table of the vocabulary's own."""
        cdef size_t n_slots = 16, needed = self.size + extra
        self.part_from_forks()
        if 2 * needed < self.mask and self.table.lender is None:
            return 0
        if needed > <size_t>INT32_MAX:
            raise OverflowError(f"There are more than {INT32_MAX} distinct features.")
        while n_slots <= 2 * needed + 1:
            n_slots *= 2
        return self.index_names(self.names, n_slots)

    cdef int part_from_forks(self) except -1:
        """Leave behind the names that a fork has added."""
        if self.size == self.names.count:
            return 0
        cdef Names own = Names()
        own.text.put(self.names.start(0), self.names.start(self.size) - self.names.start(0))
        own.offsets.put(self.names.offsets.data + sizeof(uint32_t), self.size * sizeof(uint32_t))
        own.count = self.size
        return self.index_names(own, <size_t>self.mask + 1)

    cdef int index_names(self, Names names, size_t n_slots) except -1:
        """Take on `names`, with a new table."""
        cdef Buffer table = Buffer()
        cdef uint32_t* slots = <uint32_t*>table.extend(n_slots * sizeof(uint32_t))
        cdef uint32_t hash, at, mask = n_slots - 1
        cdef Py_ssize_t i
        memset(slots, 0, table.size)
        for i in range(names.count):
            hash = at = hash_name(names.start(i), names.length(i))
            while slots[at & mask]:
                at += 1
            slots[at & mask] = (hash & ~mask) | <uint32_t>(i + 1)
        self.names, self.table, self.mask = names, table, mask
        return 0


cdef inline int32_t id_in(uint32_t slot, uint32_t mask) noexcept:
    return <int32_t>(slot & mask) - 1


cdef inline uint32_t probe(
    const uint32_t* slots, uint32_t mask, uint32_t at, uint32_t hash
) noexcept:
    """The first slot from `at` onwards that is free or agrees with this hash."""
    at &= mask
    while (slots[at] ^ hash) > mask and slots[at]:
        at = (at + 1) & mask
    return at


cdef inline bint holds(Names known, int32_t id, const char* name, Py_ssize_t length) noexcept:
    return id != ABSENT and known.length(id) == length and equal(known.start(id), name, length)


cdef object stored_array(state, key, dtype):
    array = np.asarray(state[key])
    if array.ndim != 1 or array.dtype != dtype or not len(array):
        raise ValueError(f"the feature names have no proper {key}")
    return np.require(array, requirements=["C", "ALIGNED"])


cdef bint is_subscript(const char* text, Py_ssize_t length) except -1:
    return text[0] == c"[" and text[length - 1] == c"]" and text[1:length - 1].isdigit()


cdef object lookup(Vocabulary vocabulary, Names names, bint grow):
    cdef Buffer ids = Buffer()
    vocabulary.resolve(names, <int32_t*>ids.extend(names.count * sizeof(int32_t)), grow)
    return ids.release(np.int32)
