# cython: boundscheck=False, wraparound=False
"""The features of runs of adjacent words, found by the words' numbers instead of by name."""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memchr, memcmp, memcpy

from crsklearn._engine.prefetch cimport prefetch
from crsklearn.features._vocabulary cimport ABSENT, BATCH


cdef enum:
    LOOK_AHEAD = 16  # runs whose slots are on their way from memory


@cython.final
@cython.auto_pickle(False)
cdef class RunTable:
    """An index of the features that are named by a prefix and `length` words joined by bars.

    One cache miss gives a run's id for every prefix, where each name would cost three. It is made
    from the names alone, so a model does not store it.
    """

    def __cinit__(self, int length, prefixes):
        self.length, self.prefixes, self.words = length, Names(), Vocabulary()
        for prefix in prefixes:
            self.prefixes.text.put_text(<str?>prefix)
            self.prefixes.close()
        self.stride = length + self.prefixes.count
        self.slots.assign(self.stride, ABSENT)

    cdef RunTable copy(self):
        cdef RunTable twin = RunTable(self.length, ())
        twin.prefixes, twin.stride = self.prefixes, self.stride
        twin.words, twin.n_names_read = self.words.copy(), self.n_names_read
        twin.slots.assign(self.slots.begin(), self.slots.end())
        twin.mask, twin.n_runs = self.mask, self.n_runs
        return twin

    cdef int catch_up(self, Vocabulary features) except -1:
        """Enter the features that are new since the last call."""
        cdef Names names = features.names, words = Names()
        cdef vector[int32_t] ids, entries, runs
        cdef Py_ssize_t id, entry, size
        cdef size_t i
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
            runs.resize(words.count)
            self.words.resolve(words, runs.data(), True)
            self.make_room(self.n_runs + ids.size())
            for i in range(ids.size()):
                slot = self.probe(&runs[i * self.length])
                self.n_runs += slot[0] == ABSENT
                memcpy(slot, &runs[i * self.length], self.length * sizeof(int32_t))
                slot[self.length + entries[i]] = ids[i]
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
                numbers[i] = BARRED
        return 0

    cdef void find_all(self, const int32_t* numbers, Py_ssize_t count, int32_t** found) noexcept:
        cdef const int32_t* slot
        cdef Py_ssize_t i
        for i in range(count + LOOK_AHEAD):
            if i < count:
                slot = self.slots.data() + self.home(numbers + i) * self.stride
                prefetch(slot)
                prefetch(slot + 2 * self.stride - 1)
            if i >= LOOK_AHEAD:
                found[i - LOOK_AHEAD] = self.probe(numbers + i - LOOK_AHEAD) + self.length

    cdef int split(self, const char* text, const char* end, Names words) except -1:
        """Add the words between the bars, and return True, if there are `length` of them."""
        cdef const char* starts[LONGEST_RUN + 1]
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

    cdef int make_room(self, size_t n_runs) except -1:
        cdef vector[int32_t] others
        cdef size_t i, n_slots = self.mask + 1, n_old_slots = n_slots
        cdef const int32_t* slot
        while n_slots < 2 * n_runs:
            n_slots *= 2
        if n_slots == n_old_slots:
            return 0
        others.assign(n_slots * self.stride, ABSENT)
        others.swap(self.slots)
        self.mask = n_slots - 1
        for i in range(n_old_slots):
            slot = &others[i * self.stride]
            if slot[0] != ABSENT:
                memcpy(self.probe(slot), slot, self.stride * sizeof(int32_t))
        return 0

    cdef inline size_t home(self, const int32_t* run) noexcept:
        # A run has two words or three, so these are all of them.
        cdef uint64_t hash = (
            run[0] * 0x9E3779B97F4A7C15ULL
            + run[1] * 0xBF58476D1CE4E5B9ULL
            + run[self.length - 1] * 0x94D049BB133111EBULL
        )
        return ((hash ^ hash >> 32) * 0x9E3779B97F4A7C15ULL >> 32) & self.mask

    cdef inline int32_t* probe(self, const int32_t* run) noexcept:
        """The slot that holds `run`, or the free one that would."""
        cdef size_t at = self.home(run), last = self.length - 1
        cdef int32_t* slot
        cdef int32_t difference
        while True:
            slot = self.slots.data() + at * self.stride
            difference = (slot[0] ^ run[0]) | (slot[1] ^ run[1]) | (slot[last] ^ run[last])
            if difference == 0 or slot[0] == ABSENT:
                return slot
            at = (at + 1) & self.mask
