"""Feature names and their ids: one byte array, offsets and an open-addressing table."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX, uint64_t
from libc.string cimport memcmp, memcpy, memset

from crsklearn.features._buffer cimport SLACK, prefetch

from secrets import randbits
from weakref import WeakKeyDictionary

import numpy as np


# Hashes are never stored and never decide an id, so they are free to differ between processes.
cdef uint64_t SEED = randbits(64)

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
    cdef uint64_t state = SEED + length
    cdef int i
    while length > SLACK:
        state = mix(state ^ load(name))
        name += 8
        length -= 8
    for i in range(0, <int>SLACK, 8):
        state = mix(state ^ (load(name + i) & load(MASKS + SLACK - length + i)))
    return <uint32_t>state


cdef inline bint equal(const char* a, const char* b, Py_ssize_t length) noexcept:
    cdef uint64_t difference = 0
    cdef int i
    if length > SLACK:
        return memcmp(a, b, length) == 0
    for i in range(0, <int>SLACK, 8):
        difference |= (load(a + i) ^ load(b + i)) & load(MASKS + SLACK - length + i)
    return difference == 0


cdef str decode(const char* name, Py_ssize_t length):
    try:
        return name[:length].decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return name[:length].decode("utf-8", "backslashreplace")


@cython.final
@cython.auto_pickle(False)
cdef class Names:
    """A list of byte strings."""

    def __cinit__(self):
        self.text = Buffer()
        self.text.extend(0)  # So that even an empty name has an address.
        self.offsets = Buffer()
        self.offsets.put_int64(0)


@cython.final
cdef class Vocabulary:
    """Distinct byte strings, numbered in the order in which they were added."""

    def __cinit__(self):
        self.names = Names()
        self.reserve(0)

    def __len__(self):
        return self.names.count

    def __getitem__(self, Py_ssize_t i):
        if not 0 <= i < self.names.count:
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
            if not 0 <= i < other.names.count:
                raise IndexError(i)
            wanted.text.put(other.names.start(i), other.names.length(i))
            wanted.close()
        return lookup(self, wanted, True)

    def have_key(self, str key not None):
        """Whether each name is `key`, `key:value` or `key[number]`."""
        cdef bytes prefix = key.encode("utf-8", "surrogatepass")
        cdef Py_ssize_t i, rest, size = len(prefix)
        cdef const char* name
        cdef unsigned char[::1] found = np.zeros(self.names.count, np.uint8)
        for i in range(self.names.count):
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
            ids = lookup(other, self.names, False)
            if np.array_equal(ids, np.arange(len(ids))):
                ids = None
            self.matches[other] = (len(self), len(other)), ids
        return ids

    def copy(self):
        cdef Vocabulary twin = Vocabulary()
        twin.reserve(self.names.count)
        lookup(twin, self.names, True)
        return twin

    def to_state(self):
        cdef Buffer text = self.names.text, offsets = self.names.offsets
        return {
            "text": np.frombuffer(text.data[:text.size], np.uint8),
            "offsets": np.frombuffer(offsets.data[:offsets.size], np.int64),
        }

    @classmethod
    def from_state(cls, state):
        cdef Names names = Names()
        cdef Vocabulary vocabulary = Vocabulary()
        text, offsets = np.asarray(state["text"]), np.asarray(state["offsets"])
        if not (
            text.ndim == offsets.ndim == 1
            and text.dtype == np.uint8
            and offsets.dtype.kind == "i"
            and len(offsets) > 0
            and offsets[0] == 0
            and offsets[-1] == len(text)
            and (offsets[:-1] <= offsets[1:]).all()
        ):
            raise ValueError("the offsets of the feature names do not fit their text")
        names.text.put_bytes(text.tobytes())
        names.offsets.put_bytes(offsets[1:].astype(np.int64).tobytes())
        names.count = len(offsets) - 1
        vocabulary.reserve(names.count)
        lookup(vocabulary, names, True)
        if len(vocabulary) != names.count:
            raise ValueError("a feature name is repeated")
        return vocabulary

    cdef int resolve(self, Names names, int32_t* ids, bint grow) except -1:
        """Write the id of each name, which is ABSENT for an unknown one unless `grow`."""
        cdef Py_ssize_t first
        for first in range(0, names.count, <int>BATCH):
            self.resolve_batch(names, first, min(names.count - first, BATCH), ids + first, grow)
            PyErr_CheckSignals()
        return 0

    cdef int resolve_batch(
        self, Names names, Py_ssize_t first, int count, int32_t* ids, bint grow
    ) except -1:
        # A lookup is three dependent cache misses: slot, offset, text. Taking the whole batch
        # through one of them at a time lets the misses of different names overlap.
        if grow:
            self.reserve(count)
        cdef Slot* slots = <Slot*>self.table.data
        cdef Names known = self.names
        cdef uint32_t[BATCH] hashes
        cdef const char* name
        cdef Py_ssize_t length
        cdef size_t at, mask = self.mask
        cdef int i

        for i in range(count):
            hashes[i] = hash_name(names.start(first + i), names.length(first + i))
            prefetch(slots + (hashes[i] & mask))
        for i in range(count):
            ids[i] = slots[probe(slots, mask, hashes[i], hashes[i])].id
            prefetch(<int64_t*>known.offsets.data + ids[i] + 1)
        for i in range(count):
            if ids[i] != ABSENT:
                prefetch(known.start(ids[i]))
                prefetch(known.start(ids[i]) + SLACK - 1)

        for i in range(count):
            name, length = names.start(first + i), names.length(first + i)
            if holds(known, ids[i], name, length) or (ids[i] == ABSENT and not grow):
                continue
            at = probe(slots, mask, hashes[i], hashes[i])
            while slots[at].id != ABSENT and not holds(known, slots[at].id, name, length):
                at = probe(slots, mask, at + 1, hashes[i])
            if slots[at].id == ABSENT and grow:
                known.text.put_buffered(name, length)
                known.close()
                slots[at] = Slot(hashes[i], <int32_t>known.count - 1)
            ids[i] = slots[at].id
        return 0

    cdef int reserve(self, Py_ssize_t extra) except -1:
        """Make room in the table for `extra` more names."""
        cdef size_t i, at, n_slots = 16, needed = self.names.count + extra
        if 2 * needed < self.mask:
            return 0
        if needed > <size_t>INT32_MAX:
            raise OverflowError(f"There are more than {INT32_MAX} distinct features.")
        while n_slots <= 2 * needed + 1:
            n_slots *= 2

        cdef Buffer table = Buffer()
        cdef Slot* slots = <Slot*>table.extend(n_slots * sizeof(Slot))
        cdef Slot slot
        memset(slots, ABSENT, table.size)
        for i in range(self.mask + 1 if self.names.count else 0):
            slot = (<Slot*>self.table.data)[i]
            if slot.id != ABSENT:
                at = slot.hash & (n_slots - 1)
                while slots[at].id != ABSENT:
                    at = (at + 1) & (n_slots - 1)
                slots[at] = slot
        self.table, self.mask = table, n_slots - 1
        return 0


cdef inline size_t probe(const Slot* slots, size_t mask, size_t at, uint32_t hash) noexcept:
    """The first slot from `at` onwards that is free or has this hash."""
    at &= mask
    while slots[at].hash != hash and slots[at].id != ABSENT:
        at = (at + 1) & mask
    return at


cdef inline bint holds(Names known, int32_t id, const char* name, Py_ssize_t length) noexcept:
    return id != ABSENT and known.length(id) == length and equal(known.start(id), name, length)


cdef bint is_subscript(const char* text, Py_ssize_t length) except -1:
    return text[0] == c"[" and text[length - 1] == c"]" and text[1:length - 1].isdigit()


cdef object lookup(Vocabulary vocabulary, Names names, bint grow):
    cdef Buffer ids = Buffer()
    vocabulary.resolve(names, <int32_t*>ids.extend(names.count * sizeof(int32_t)), grow)
    return ids.release(np.int32)
