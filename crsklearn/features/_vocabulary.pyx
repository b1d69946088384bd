# cython: boundscheck=False, wraparound=False
"""Feature names and their ids: one byte array, offsets and a hash table."""

from weakref import WeakKeyDictionary

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX, int64_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from crsklearn._native.hash_table cimport ABSENT
from crsklearn._native.prefetch cimport prefetch
from crsklearn.features._buffers cimport SLACK, Buffer, decode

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
        self.names, self.table = Names(), HashTable()

    def __len__(self):
        return self.size

    def __getitem__(self, Py_ssize_t i):
        if not 0 <= i < self.size:
            raise IndexError(i)
        return decode(self.names.start(i), self.names.length(i))

    def __reduce__(self):
        return Vocabulary.from_state, (self.to_state(),)

    def ids(self, names, *, bint grow):
        """The id of each `str` or `bytes`, or of `Names`; without `grow`, -1 for an unknown one."""
        if type(names) is Names:
            return lookup(self, names, grow)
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
        return None if other is self else self.match(other)[1]

    def is_within(self, Vocabulary other not None):
        """Whether `other` has all its names. That is remembered likewise."""
        return other is self or self.match(other)[2]

    cdef tuple match(self, Vocabulary other):
        if self.matches is None:
            self.matches = WeakKeyDictionary()
        sizes, found = (len(self), len(other)), self.matches.get(other)
        if found is None or found[0] != sizes:
            ids = lookup(other, self.names, False)[:self.size]
            is_same = np.array_equal(ids, np.arange(len(ids)))
            found = self.matches[other] = sizes, None if is_same else ids, bool((ids >= 0).all())
        return found

    def hashes(self, Py_ssize_t first):
        """Give a number for each name from `first` on, which says nothing about its id."""
        cdef uint32_t[::1] found = np.empty(self.size - first, np.uint32)
        cdef Py_ssize_t i
        for i in range(first, self.size):
            found[i - first] = hash_name(self.names.start(i), self.names.length(i))
        return np.asarray(found)

    def checksum(self):
        """Sum up the names, in whatever order. That is remembered until it grows."""
        if self.summed is None or self.summed[0] != self.size:
            self.summed = self.size, int(self.hashes(0).sum(dtype=np.uint64))
        return self.summed[1]

    def reorder_last(self, const int64_t[::1] order not None):
        """Add the last names again in this `order` of their ids. It must just have added them."""
        cdef Py_ssize_t i, first = self.size - order.shape[0]
        cdef Names last = Names()
        cdef size_t at
        for i in order:
            if not first <= i < self.size:
                raise IndexError(i)
            last.append(self.names.start(i), self.names.length(i))
        self.reserve(0)
        # Taking out all the latest entries leaves the table as it was before them.
        for at in range(self.table.mask + 1):
            self.table.slot(at)[0] *= self.table.id_at(at) < first
        self.size = self.names.count = first
        self.names.offsets.size = (first + 1) * sizeof(uint32_t)
        self.matches = self.stored = None
        lookup(self, last, True)

    def copy(self):
        cdef Vocabulary twin = Vocabulary()
        self.unshare()
        twin.names.text, twin.names.offsets = self.names.text.copy(), self.names.offsets.copy()
        twin.size = twin.names.count = self.size
        twin.table = self.table.copy()
        return twin

    def fork(self):
        """Return a copy that costs nothing, as long as only one of the two grows."""
        cdef Vocabulary twin = Vocabulary()
        twin.names, twin.size, twin.table = self.names, self.size, self.table
        return twin

    def freeze(self):
        """Give the same state from now on, so that a pickle holds it once for all who share it."""
        self.stored = self.to_state()

    def to_state(self):
        if self.stored is not None and len(self.stored["offsets"]) == self.size + 1:
            return self.stored
        self.unshare()
        cdef Buffer text = self.names.text, offsets = self.names.offsets
        cdef Py_ssize_t size = self.names.start(self.names.count) - text.data
        return {
            "text": np.frombuffer(text.data[:size] + bytes(<int>SLACK), np.uint8),
            "offsets": np.frombuffer(offsets.data[:offsets.size], np.uint32),
            "table": self.table.to_array(),
        }

    @classmethod
    def from_state(cls, state):
        """Use the arrays of `to_state` in place, once they are shown to fit together."""
        cdef Vocabulary self = Vocabulary()
        text = stored_array(state, "text", np.uint8)
        offsets = stored_array(state, "offsets", np.uint32)
        table, count = stored_array(state, "table", np.uint32), len(offsets) - 1
        if (
            offsets[0] != 0
            or int(offsets[count]) + <int>SLACK != len(text)
            or (offsets[:count] > offsets[1:]).any()
        ):
            raise ValueError("the offsets of the feature names do not fit their text")
        self.table = HashTable.from_array(table, count)
        self.names.text.borrow(text, offsets[count])
        self.names.offsets.borrow(offsets.view(np.uint8), offsets.nbytes)
        self.size = self.names.count = count
        self.check_table()
        self.stored = {"text": text, "offsets": offsets, "table": table}
        return self

    cdef int check_table(self) except -1:
        """Refuse a table unless it leads from every name to its id."""
        cdef Py_ssize_t i, first, count
        cdef int32_t[BATCH] ids
        for first in range(0, self.size, <int>BATCH):
            count = min(self.size - first, BATCH)
            self.resolve_batch(self.names, first, count, ids, False)
            for i in range(count):
                if ids[i] != first + i:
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
        cdef HashTable table = self.table
        cdef size_t at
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
            prefetch(table.slot(hashes[i]))
        for i in range(count):
            ids[i] = table.id_at(table.find(hashes[i], hashes[i]))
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
            at = table.find(hashes[i], hashes[i])
            while table.id_at(at) != ABSENT and not holds(known, table.id_at(at), name, length):
                at = table.find(hashes[i], at + 1)
            if grow and table.id_at(at) == ABSENT:
                known.append(name, length)
                table.put_id(at, hashes[i], self.size)
                self.size += 1
            ids[i] = table.id_at(at)
        for i in range(count if self.size < known.count else 0):
            ids[i] = ids[i] if ids[i] < self.size else ABSENT
        return 0

    cdef int reserve(self, Py_ssize_t extra) except -1:
        """Make room for `extra` more names, in a table of the vocabulary's own."""
        cdef size_t needed = self.size + extra
        self.unshare()
        if self.table.has_room(needed):
            return 0
        if needed > <size_t>INT32_MAX:
            raise OverflowError(f"There are more than {INT32_MAX} distinct features.")
        return self.index_names(self.names, needed)

    cdef int unshare(self) except -1:
        """Leave behind the names that a fork has added."""
        if self.size == self.names.count:
            return 0
        cdef Names own = Names()
        own.text.put(self.names.start(0), self.names.start(self.size) - self.names.start(0))
        own.offsets.put(self.names.offsets.data + sizeof(uint32_t), self.size * sizeof(uint32_t))
        own.count = self.size
        return self.index_names(own, self.table.mask // 2)

    cdef int index_names(self, Names names, size_t capacity) except -1:
        """Take on `names`, with a new table: a fork may share the old one."""
        cdef HashTable table = HashTable(capacity)
        cdef uint32_t hash
        cdef Py_ssize_t i
        for i in range(names.count):
            hash = hash_name(names.start(i), names.length(i))
            table.put_id(table.find_free(hash), hash, i)
        self.names, self.table = names, table
        return 0


cdef inline bint holds(Names known, int32_t id, const char* name, Py_ssize_t length) noexcept:
    return known.length(id) == length and equal(known.start(id), name, length)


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
