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
    AHEAD = 8  # how many tokens ahead a word's sums are prefetched


@cython.final
cdef class WordSums:
    """For each offset, the summed weights of the templates that read only the word there.

    It serves one set of finished weights of this `width`, but does not keep them alive.
    """

    def __init__(self, Templates plan not None, int width, const int32_t[::1] inputs):
        cdef Template template
        self.stream, self.width, self.inputs = -1, width, inputs
        for template in plan.templates:
            stream = plan.streams[template.stream]
            if stream.column == 0 and stream.anchor == TOKEN and stream.length == 1:
                self.stream = template.stream
                self.templates.push_back(template)
        offsets = [template.offset for template in self.templates]
        self.first_offset = min(offsets, default=0)
        self.n_offsets = max(offsets, default=0) - self.first_offset + 1
        n_words = min(len(plan.words), MOST_BYTES // (self.n_offsets * width * sizeof(float)))
        self.sums = np.empty((n_words, self.n_offsets * width), np.float32)
        self.is_summed = np.zeros(n_words, np.uint8)

    cdef bint covers(self, const Template* template) noexcept:
        return template.stream == self.stream

    cdef object score(
        self, WeightMatrix weights, const int64_t[::1] offsets, const int32_t* codes,
        Py_ssize_t n_codes, const int32_t* words, int32_t** memos,
    ):
        """Return the tokens' scores. By code, `words` has the known word or -1, and its memo."""
        cdef Py_ssize_t code, sequence, token, start, end, n_others = 0
        cdef Py_ssize_t n_lasting = self.sums.shape[0], n_tokens = offsets[offsets.shape[0] - 1]
        cdef int offset, label, width = self.width
        for code in range(n_codes):
            n_others += not 0 <= words[code] < n_lasting
        cdef float[:, ::1] others = np.empty((n_others, self.sums.shape[1]), np.float32)
        cdef vector[float*] sums
        sums.resize(n_codes)
        for code in range(n_codes):
            if not 0 <= words[code] < n_lasting:
                n_others -= 1
                sums[code] = &others[n_others, 0]
                self._add_up(weights, memos[code], sums[code])
                continue
            sums[code] = &self.sums[words[code], 0]
            if not self.is_summed[words[code]]:
                self._add_up(weights, memos[code], sums[code])
                self.is_summed[words[code]] = True

        scores = np.zeros((n_tokens, width), np.float32)
        cdef float[:, ::1] table = scores
        cdef float* total
        cdef const float* term
        with nogil:
            for sequence in range(offsets.shape[0] - 1):
                start, end = offsets[sequence], offsets[sequence + 1]
                for token in range(start, end):
                    term = sums[codes[min(token + AHEAD, n_tokens - 1)]]
                    for label in range(0, self.n_offsets * width, 16):
                        prefetch(term + label)
                    total = &table[token, 0]
                    for offset in range(self.n_offsets):
                        code = code_at(codes, token + self.first_offset + offset, start, end)
                        term = sums[code] + offset * width
                        for label in range(width):
                            total[label] += term[label]
        return scores

    cdef int _add_up(self, WeightMatrix weights, const int32_t* memo, float* sums) except -1:
        cdef Template template
        cdef int32_t feature
        memset(sums, 0, self.sums.shape[1] * sizeof(float))
        for template in self.templates:
            feature = memo[template.entry]
            if feature >= 0 and self.inputs is not None:
                feature = self.inputs[feature]
            if feature >= 0:
                weights.add_ones(
                    &feature, 1, sums + (template.offset - self.first_offset) * self.width
                )
        return 0
