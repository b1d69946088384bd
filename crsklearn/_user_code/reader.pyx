# cython: boundscheck=False, wraparound=False
"""Reading the features that a user's code gives during an episode."""

from collections.abc import Mapping

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING

from crsklearn._native.prefetch cimport prefetch

from crsklearn.features._checks import InputError

cdef enum:
    UNKNOWN = -1


@cython.final
cdef class FeatureReader:
    """Numbers features by `symbols`. `counts` has an int64 for each, for dropout."""

    def __init__(self, symbols, bytearray counts not None, *, bint grow):
        self.cache = NameCache(NamedReader(symbols.vocabulary, symbols.widths, grow=grow))
        self.counts = counts

    cdef TokenRow read(self, features) except *:
        cdef TokenRow found
        if type(features) is not dict and not isinstance(features, (list, set, frozenset, Mapping)):
            raise InputError(
                TypeError,
                f"features must be a dict or a list of names, not {features!r:.60}. An array goes "
                "in a dict, under a key",
            )
        self.cache.read(features, &found)
        return found

    cdef TokenRow drop_some(self, TokenRow found, Rows rows, bint is_new) except *:
        if rows.dropouts.empty():
            return found
        cdef const int64_t* counts = self.count(found, is_new)
        cdef Py_ssize_t index, size = 0
        self.kept_ids.resize(found.size)
        self.kept_values.resize(found.size)
        for index in range(found.size):
            self.kept_ids[size] = found.ids[index]
            self.kept_values[size] = 1 if found.values == NULL else found.values[index]
            size += rows.survives(max(counts[found.ids[index]], 1))
        return TokenRow(self.kept_ids.data(), self.kept_values.data(), size)

    cdef int64_t* count(self, TokenRow found, bint is_new) except NULL:
        """Return how often each feature has occurred, with these if they are new."""
        cdef Py_ssize_t index, n_names = self.cache.reader.vocabulary.names.count
        cdef Py_ssize_t size = (n_names + 1) * sizeof(int64_t)
        if len(self.counts) < size:
            self.counts.extend(bytes(size))
        cdef int64_t* counts = <int64_t*>PyByteArray_AS_STRING(self.counts)
        # Adding 0 has a use too: it takes the cache misses together, ahead of the random draws.
        for index in range(found.size):
            counts[found.ids[index]] += is_new
        return counts


@cython.final
cdef class NameCache:
    """The ids of the feature names that training has met, which every epoch meets again.

    It stands before a reader, and serves lists of `str` while the vocabulary grows.

    A `str` caches its hash, a keyed SipHash of 64 bits. Taking that for the name spares the
    copying, hashing and comparing of its text, and two of a lookup's three cache misses. Among ten
    million names, the odds that any two are taken for one feature are below 1 in 300,000.
    """

    def __init__(self, NamedReader reader not None):
        self.reader = reader
        self.table = HashTable(0, sizeof(Entry) // sizeof(uint32_t))

    cdef int read(self, features, TokenRow* row) except -1:
        cdef bint is_usable = self.reader.grow and sizeof(Py_hash_t) == 8 and type(features) is list
        if not (is_usable and self.take_fingerprints(<list>features)):
            return self.reader.read_alone(features, row)
        cdef size_t index, size = self.fingerprints.size()
        cdef bint has_new = False
        cdef const Entry* entry
        self.ids.resize(size)
        for index in range(size):
            entry = self.find(self.fingerprints[index])
            self.ids[index] = entry.id if entry.hash else UNKNOWN
            has_new |= self.ids[index] == UNKNOWN
        if has_new:
            self.learn(<list>features)
        row[0] = TokenRow(self.ids.data(), NULL, size)
        return 0

    cdef bint take_fingerprints(self, list names) except -1:
        """Return whether all the names are plain strings."""
        cdef uint64_t fingerprint
        cdef Py_ssize_t index
        self.fingerprints.resize(len(names))
        for index in range(len(names)):
            name = names[index]
            if type(name) is not str:
                return False
            # The hash is of the bytes alone, which "ab" has in common with "\u6261".
            fingerprint = <uint64_t>hash(name) + len(<str>name)
            self.fingerprints[index] = fingerprint
            prefetch(self.table.slot(tag_of(fingerprint)))
        return True

    cdef int learn(self, list names) except -1:
        """Fill in the unknown ones of `ids`, and remember them."""
        cdef TokenRow found
        cdef uint64_t fingerprint
        cdef size_t index, n_read = 0, size = self.ids.size()
        self.table.grow(self.n_used + size)
        new = [names[index] for index in range(size) if self.ids[index] == UNKNOWN]
        self.reader.read_alone(new, &found)
        for index in range(size):
            if self.ids[index] == UNKNOWN:
                self.ids[index] = found.ids[n_read]
                fingerprint = self.fingerprints[index]
                self.find(fingerprint)[0] = Entry(tag_of(fingerprint), self.ids[index], fingerprint)
                n_read += 1
        self.n_used += n_read
        return 0

    cdef inline Entry* find(self, uint64_t fingerprint) noexcept:
        """Return the entry with this fingerprint, or the free one that would have it."""
        cdef size_t at = tag_of(fingerprint)
        cdef Entry* entry
        while True:
            at = self.table.find(tag_of(fingerprint), at)
            entry = <Entry*>self.table.slot(at)
            if entry.fingerprint == fingerprint or not entry.hash:
                return entry
            at += 1


cdef inline uint32_t tag_of(uint64_t fingerprint) noexcept:
    return <uint32_t>fingerprint | <uint32_t>0x80000000
