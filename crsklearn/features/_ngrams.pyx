# cython: boundscheck=False, cdivision=True, wraparound=False
"""The features of n-grams of words, found by the words' numbers instead of by name."""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memchr, memcmp, memcpy
from libcpp.algorithm cimport fill_n

from crsklearn._native.hash_table cimport ABSENT
from crsklearn._native.prefetch cimport prefetch
from crsklearn.features._vocabulary cimport BATCH

cdef enum:
    LOOK_AHEAD = 16  # n-grams whose slots are on their way from memory


@cython.final
cdef class NgramTable:
    """An index of the features that are named by a prefix and `length` words joined by bars.

    One cache miss gives an n-gram's id for every prefix, where each name would cost three. It is
    made from the names alone, so a model does not store it.
    """

    def __cinit__(self, int length, prefixes):
        self.length, self.prefixes, self.words = length, Names(), Vocabulary()
        for prefix in prefixes:
            self.prefixes.text.put_text(<str?>prefix)
            self.prefixes.close()
        self.table = HashTable(0, 1 + length + self.prefixes.count)
        self.no_ids.assign(self.prefixes.count, ABSENT)

    cdef NgramTable copy(self):
        cdef NgramTable twin = NgramTable(self.length, ())
        twin.prefixes, twin.table, twin.n_ngrams = self.prefixes, self.table.copy(), self.n_ngrams
        twin.words, twin.n_names_read = self.words.copy(), self.n_names_read
        twin.no_ids.assign(self.prefixes.count, ABSENT)
        return twin

    cdef int update(self, Vocabulary features) except -1:
        """Enter the features that are new since the last call."""
        cdef Names names = features.names, words = Names()
        cdef vector[int32_t] ids, entries, ngrams
        cdef Py_ssize_t id, entry, size
        cdef size_t i
        cdef const int32_t* ngram
        cdef int32_t* slot
        while self.n_names_read < names.count:
            for id in range(self.n_names_read, min(self.n_names_read + 8 * BATCH, names.count)):
                for entry in range(self.prefixes.count):
                    size = self.prefixes.length(entry)
                    if (
                        size <= names.length(id)
                        and memcmp(names.start(id), self.prefixes.start(entry), size) == 0
                        and self.split(names.start(id) + size, names.start(id + 1), words)
                    ):
                        ids.push_back(id)
                        entries.push_back(entry)
            ngrams.resize(words.count)
            self.words.resolve(words, ngrams.data(), True)
            self.table.grow(self.n_ngrams + ids.size())
            for i in range(ids.size()):
                ngram = &ngrams[i * self.length]
                slot = self.probe(ngram, self.hash(ngram))
                if slot[0] == 0:
                    self.n_ngrams += 1
                    slot[0] = self.hash(ngram)
                    memcpy(slot + 1, ngram, self.length * sizeof(int32_t))
                    fill_n(slot + 1 + self.length, self.prefixes.count, <int32_t>ABSENT)
                slot[1 + self.length + entries[i]] = ids[i]
            self.n_names_read = id + 1
            words.clear()
            ids.clear()
            entries.clear()
        return 0

    cdef int number(self, Names words, int32_t* numbers) except -1:
        cdef Py_ssize_t i
        self.words.resolve(words, numbers, False)
        for i in range(words.count):
            if numbers[i] == ABSENT and memchr(words.start(i), c"|", words.length(i)):
                numbers[i] = HAS_BAR
        return 0

    cdef void find_all(self, const int32_t* numbers, Py_ssize_t count, int32_t** found) noexcept:
        cdef uint32_t[LOOK_AHEAD] hashes
        cdef int32_t* slot
        cdef size_t i
        for i in range(<size_t>count + LOOK_AHEAD):
            if i >= LOOK_AHEAD:
                slot = self.probe(numbers + i - LOOK_AHEAD, hashes[i % LOOK_AHEAD])
                found[i - LOOK_AHEAD] = slot + 1 + self.length if slot[0] else self.no_ids.data()
            if i < <size_t>count:
                hashes[i % LOOK_AHEAD] = self.hash(numbers + i)
                slot = <int32_t*>self.table.slot(hashes[i % LOOK_AHEAD])
                prefetch(slot)
                prefetch(slot + 2 * self.table.stride - 1)

    cdef int split(self, const char* text, const char* end, Names words) except -1:
        """Add the words between the bars, and return True, if there are `length` of them."""
        cdef const char* starts[LONGEST_NGRAM + 1]
        cdef int i, count = 1
        starts[0] = text
        while text < end:
            if text[0] == c"|":
                if count == self.length:
                    return False
                starts[count] = text + 1
                count += 1
            text += 1
        if count < self.length:
            return False
        starts[count] = end + 1
        for i in range(count):
            words.append(starts[i], starts[i + 1] - starts[i] - 1)
        return True

    cdef inline uint32_t hash(self, const int32_t* ngram) noexcept:
        # An n-gram has two words or three, so these are all of them.
        cdef uint64_t hash = (
            ngram[0] * 0x9E3779B97F4A7C15ULL
            + ngram[1] * 0xBF58476D1CE4E5B9ULL
            + ngram[self.length - 1] * 0x94D049BB133111EBULL
        )
        return (hash ^ hash >> 32) * 0x9E3779B97F4A7C15ULL >> 32 | <uint32_t>0x80000000

    cdef inline int32_t* probe(self, const int32_t* ngram, uint32_t hash) noexcept:
        """The slot that holds `ngram`, or the free one that would."""
        cdef size_t at = hash, last = self.length - 1
        cdef int32_t* slot
        while True:
            at = self.table.find(hash, at)
            slot = <int32_t*>self.table.slot(at)
            if not slot[0] or not (
                (slot[1] ^ ngram[0]) | (slot[2] ^ ngram[1]) | (slot[1 + last] ^ ngram[last])
            ):
                return slot
            at += 1
