# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""What a word adds to the scores of the tokens around it, computed once for each word."""

import numpy as np

cimport cython
from libc.string cimport memset

from crsklearn._native.prefetch cimport prefetch
from crsklearn.features._words cimport TOKEN, code_at

cdef enum:
    # Words are numbered as they first appeared, so those that get no room are mostly rare.
    MOST_BYTES = 32 << 20
    LANES = 4  # how many labels are added at once
    AHEAD = 16  # how many tokens ahead their sums and weights are prefetched


@cython.final
cdef class WordSums:
    """For each offset, the summed weights of the templates that read only the word there.

    It serves one set of finished weights of this `width`, but does not keep them alive.
    """

    def __init__(self, Templates plan not None, int width, const int32_t[::1] inputs):
        cdef Template template
        self.stream, self.width, self.inputs = -1, width, inputs
        by_offset = {}
        for template in plan.templates:
            stream = plan.streams[template.stream]
            if stream.column == 0 and stream.anchor == TOKEN and stream.length == 1:
                self.stream = template.stream
                by_offset.setdefault(template.offset, []).append(template.entry)
        self.first_offset = min(by_offset, default=0)
        self.n_offsets = max(by_offset, default=0) - self.first_offset + 1
        self.firsts.push_back(0)
        for offset in range(self.first_offset, self.first_offset + self.n_offsets):
            for entry in by_offset.get(offset, ()):
                self.entries.push_back(entry)
            self.firsts.push_back(self.entries.size())
        n_words = min(len(plan.words), MOST_BYTES // (self.n_offsets * width * sizeof(float)))
        self.sums = np.empty((n_words, self.n_offsets * width + LANES - 1), np.float32)
        self.is_summed = np.zeros(n_words, np.uint8)

    cdef bint covers(self, const Template* template) noexcept:
        return template.stream == self.stream

    cdef object look_up(
        self, WeightMatrix weights, Py_ssize_t n_codes, const int32_t* words, int32_t** memos,
        vector[float*]& sums,
    ):
        """Point to each code's sums, and return the array that has those which do not last.

        By code, `words` has the known word or -1, and `memos` its memo.
        """
        cdef Py_ssize_t code, n_others = 0, n_lasting = self.sums.shape[0]
        for code in range(n_codes):
            n_others += not 0 <= words[code] < n_lasting
        cdef float[:, ::1] others = np.empty((n_others, self.sums.shape[1]), np.float32)
        cdef vector[int32_t*] new_memos
        cdef vector[float*] new_sums
        sums.resize(n_codes)
        for code in range(n_codes):
            if 0 <= words[code] < n_lasting:
                sums[code] = &self.sums[words[code], 0]
                if self.is_summed[words[code]]:
                    continue
            else:
                n_others -= 1
                sums[code] = &others[n_others, 0]
            new_memos.push_back(memos[code])
            new_sums.push_back(sums[code])
        self._add_up(weights, new_memos.data(), new_sums.data(), new_sums.size())
        for code in range(n_codes):
            if 0 <= words[code] < n_lasting:
                self.is_summed[words[code]] = True
        return others

    cdef object score(
        self, WeightMatrix weights, const int64_t[::1] offsets, const int32_t* codes, float** sums,
        const int64_t[::1] indptr, const int32_t[::1] indices,
    ):
        """Return the tokens' scores: their words' sums, and the weights of these further ids."""
        cdef Py_ssize_t sequence, token, start, end, first, last
        cdef Py_ssize_t n_tokens = offsets[offsets.shape[0] - 1]
        cdef int offset, label, width = self.width
        cdef float[::1] scores = np.empty(n_tokens * width + LANES, np.float32)
        cdef const int32_t* ids = &indices[0] if indices.shape[0] else NULL
        cdef float* total
        cdef const float* term
        cdef vector[const float*] terms
        cdef int32_t code
        terms.resize(self.n_offsets)
        with nogil:
            for sequence in range(offsets.shape[0] - 1):
                start, end = offsets[sequence], offsets[sequence + 1]
                for token in range(start, end):
                    if token % AHEAD == 0:
                        first = indptr[min(token + AHEAD, n_tokens)]
                        last = indptr[min(token + 2 * AHEAD, n_tokens)]
                        weights.prefetch_rows(ids + first, last - first)
                    term = sums[codes[min(token + AHEAD, n_tokens - 1)]]
                    for label in range(0, self.n_offsets * width, 16):
                        prefetch(term + label)
                    for offset in range(self.n_offsets):
                        code = code_at(codes, token + self.first_offset + offset, start, end)
                        terms[offset] = sums[code] + offset * width
                    total = &scores[token * width]
                    add_rows(terms.data(), terms.size(), width, total)
                    weights.add_ones(ids + indptr[token], indptr[token + 1] - indptr[token], total)
        return np.asarray(scores[:n_tokens * width]).reshape(n_tokens, width)

    cdef int _add_up(self, WeightMatrix weights, int32_t** memos, float** sums, size_t n) except -1:
        cdef vector[int32_t] ids
        cdef vector[size_t] bounds  # of those, by word and offset
        cdef int32_t feature
        cdef size_t word, at, size = 0
        cdef int offset
        ids.resize(n * self.entries.size() + 1)
        bounds.push_back(0)
        for word in range(n):
            for offset in range(self.n_offsets):
                for at in range(self.firsts[offset], self.firsts[offset + 1]):
                    feature = memos[word][self.entries[at]]
                    if self.inputs is not None and feature >= 0:
                        feature = self.inputs[feature]
                    ids[size] = feature
                    size += feature >= 0
                bounds.push_back(size)
        for word in range(n):
            if word % AHEAD == 0:
                size = bounds[word * self.n_offsets]
                at = bounds[min(word + AHEAD, n) * self.n_offsets]
                weights.prefetch_rows(&ids[size], at - size)
            memset(sums[word], 0, self.sums.shape[1] * sizeof(float))
            for offset in range(self.n_offsets):
                at = word * self.n_offsets + offset
                size = bounds[at + 1] - bounds[at]
                weights.add_ones(&ids[bounds[at]], size, sums[word] + offset * self.width)
        return 0


cdef inline void add_rows(const float** rows, size_t n_rows, int width, float* out) noexcept nogil:
    """Write the rows' sum. It reads and writes up to `LANES - 1` numbers too many."""
    cdef float[LANES] total
    cdef const float* row
    cdef int lane, first = 0
    while first < width:
        memset(total, 0, sizeof(total))
        for row in rows[:n_rows]:
            for lane in range(LANES):
                total[lane] += row[first + lane]
        for lane in range(LANES):
            out[first + lane] = total[lane]
        first += LANES
