# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Exact inference on a chain: the best labelling, and the probability of each label."""

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, exp, log
from libc.stdint cimport uint8_t

from crsklearn.baselines._vectors cimport add_combination, dot, keep_larger

#: The sums over paths neither overflow nor lose a path that matters while no two transitions'
#: weights differ by more than this. A lower weight counts as that low.
TRANSITION_RANGE = 300.0

cdef enum:
    WORK_BETWEEN_SIGNALS = 30_000_000


@cython.final
cdef class Lattice:
    """Tokens under weights. Both are used in place, and the weights cover every feature."""

    def __init__(self, tokens, weights):
        self.offsets, self.indptr, self.indices = tokens.offsets, tokens.indptr, tokens.indices
        self.dense, self.dense_ids = tokens.dense, tokens.dense_ids
        self.has_values = tokens.values is not None
        if self.has_values:
            self.values = tokens.values
        self.starts, self.labels, self.cells = weights.starts, weights.labels, weights.cells
        self.transitions = weights.transitions
        self.n_labels = len(weights.transitions)

        self.feature_space = []
        self.features = self._make_room(np.diff(tokens.indptr).max(initial=0) + self.dense.shape[1])

    def cache_features(self):
        """Sort out each token's features once, unless dense ones would make that too large."""
        if self.dense.shape[1]:
            return
        cdef vector[Features] cached
        cdef Features space = self.features
        cdef Features* free = &self.features
        cdef int64_t token
        free[0] = self._make_room(self.indices.shape[0])
        for token in range(self.dense.shape[0]):
            cached.push_back(self.read(token)[0])
            free.full_starts += free.n_full
            free.partial_ids += free.n_partial
            # Where all values are 1, the tokens share them.
            free.full_values += free.n_full * self.has_values
            free.partial_values += free.n_partial * self.has_values
            self.add_work(8 * (free.n_full + free.n_partial))
        self.features = space
        self.cached.swap(cached)

    cdef Features _make_room(self, Py_ssize_t size) except *:
        cdef int64_t[::1] starts = np.empty(size + 1, np.int64)
        cdef int32_t[::1] ids = np.empty(size + 1, np.int32)
        cdef double[:, ::1] values = np.empty((2, size + 1))
        self.feature_space.append((starts, ids, values))
        return Features(0, &starts[0], &values[0, 0], 0, &ids[0], &values[1, 0])

    def exponentiate(self):
        """Get ready for sums over paths, under the transitions as they are now."""
        transitions = np.asarray(self.transitions)
        self.shift = transitions.max()
        factors = np.exp(np.maximum(transitions - self.shift, -TRANSITION_RANGE))
        self.factors, self.factors_back = factors, np.ascontiguousarray(factors.T)
        return factors

    def decode(self, allowed=None):
        """Return the best labelling of every sequence. `allowed` leaves each token some label."""
        labels = np.empty(self.dense.shape[0], np.int32)
        cdef int32_t[::1] path = labels
        cdef const uint8_t[::1] mask = flat_mask(allowed)
        cdef Py_ssize_t sequence
        with nogil:
            for sequence in range(self.offsets.shape[0] - 1):
                score_allowed(self, sequence, mask)
                if self.length:
                    self.best_path(&path[self.offsets[sequence]])
        return labels

    def marginals(self, allowed=None):
        """Return the probability of each label at each token, among the `allowed` labellings."""
        probabilities = np.zeros((self.dense.shape[0], self.n_labels))
        cdef double[:, ::1] table = probabilities
        cdef const uint8_t[::1] mask = flat_mask(allowed)
        cdef Py_ssize_t sequence
        cdef double log_sum
        self.exponentiate()
        with nogil:
            for sequence in range(self.offsets.shape[0] - 1):
                score_allowed(self, sequence, mask)
                if self.length:
                    self.add_marginals(1, &table[self.offsets[sequence], 0], NULL, &log_sum)
        # Rounding can leave a certain label just above 1.
        return np.minimum(probabilities, 1, out=probabilities)

    cdef const Features* read(self, int64_t token) noexcept nogil:
        if not self.cached.empty():
            return &self.cached[token]
        cdef Features found = self.features
        cdef const int64_t* starts = &self.starts[0]
        cdef Py_ssize_t entry, width = self.n_labels
        cdef double value
        found.n_full = found.n_partial = 0
        for entry in range(self.indptr[token], self.indptr[token + 1]):
            value = self.values[entry] if self.has_values else 1
            list_feature(&found, starts, width, self.indices[entry], value)
        for entry in range(self.dense.shape[1]):
            list_feature(&found, starts, width, self.dense_ids[entry], self.dense[token, entry])
        self.features = found
        return &self.features

    cdef int score(self, int64_t start, int64_t end) except -1 nogil:
        cdef Py_ssize_t t, index, cell, feature, width = self.n_labels
        cdef const Features* found
        cdef const double* cells = &self.cells[0] if self.cells.shape[0] else NULL
        cdef double* row
        self.length = end - start
        self.scores.assign(self.length * width, 0)
        for t in range(self.length):
            found, row = self.read(start + t), &self.scores[t * width]
            add_combination(
                cells, found.full_starts, found.full_values, 1, found.n_full, width, row
            )
            for index in range(found.n_partial):
                feature = found.partial_ids[index]
                for cell in range(self.starts[feature], self.starts[feature + 1]):
                    row[self.labels[cell]] += found.partial_values[index] * self.cells[cell]
            self.add_work((found.n_full + found.n_partial + 1) * (width + 8) + self.dense.shape[1])
        return 0

    cdef double path_score(self, const int32_t* path) noexcept nogil:
        cdef Py_ssize_t t
        cdef double total = self.scores[path[0]]
        for t in range(1, self.length):
            total += self.transitions[path[t - 1], path[t]]
            total += self.scores[t * self.n_labels + path[t]]
        return total

    cdef int best_path(self, int32_t* path) except -1 nogil:
        # No back-pointers: maxima alone vectorise, and only the winners on one path are needed.
        cdef Py_ssize_t t, label, width = self.n_labels
        cdef double top
        cdef double* best
        self.forward.assign(self.length * width, -INFINITY)
        for t in range(self.length):
            best = &self.forward[t * width]
            for label in range(width if t else 0):
                keep_larger(best[label - width], &self.transitions[label, 0], width, best)
            # Measured from the top, so that a huge score does not drown those that follow.
            top = largest(&self.scores[t * width], width)
            for label in range(width):
                best[label] = (best[label] if t else 0) + (self.scores[t * width + label] - top)
            self.add_work(width * width)
        for t in reversed(range(self.length)):
            best = &self.forward[t * width]
            for label in range(width if t + 1 < self.length else 0):
                best[label] += self.transitions[label, path[t + 1]]
            path[t] = 0
            for label in range(1, width):
                if best[label] > best[path[t]]:
                    path[t] = label
        return 0

    cdef int _sum_forward(self, double* log_sum) except -1 nogil:
        # Each token's sums are scaled to add up to 1 (Rabiner, "A Tutorial on Hidden Markov
        # Models"), which takes one exp a label where logarithms would take one a pair of labels.
        cdef Py_ssize_t t, label, width = self.n_labels
        cdef const int64_t* rows = self.row_starts.data()
        cdef double top, scale, scales = 1
        cdef double* sums
        cdef double* own
        self.forward.assign(width, 1)
        self.forward.resize(self.length * width, 0)
        self.ahead.resize(self.length * width)
        log_sum[0] = (self.length - 1) * self.shift
        # Apart from the recursion, so that no exp waits for the token before.
        for t in range(self.length):
            top = largest(&self.scores[t * width], width)
            log_sum[0] += top
            for label in range(width):
                self.ahead[t * width + label] = exp(self.scores[t * width + label] - top)
            self.add_work(16 * width)
        for t in range(self.length):
            sums, own = &self.forward[t * width], &self.ahead[t * width]
            if t:
                add_combination(&self.factors[0, 0], rows, sums - width, 1, width, width, sums)
            scale = 1 / dot(sums, own, width)
            for label in range(width):
                own[label] *= scale
                sums[label] *= own[label]
            scales *= scale
            # A logarithm is dear, so the scales gather until the next one might overflow.
            if not 1e-100 < scales < 1e100 or t == self.length - 1:
                log_sum[0] -= log(scales)
                scales = 1
            self.add_work(width * width)
        return 0

    cdef int add_marginals(
        self, double weight, double* marginals, double* pairs, double* log_sum
    ) except -1 nogil:
        cdef Py_ssize_t t, label, width = self.n_labels
        for t in range(<Py_ssize_t>self.row_starts.size(), max(width, self.length)):
            self.row_starts.push_back(t * width)
        self._sum_forward(log_sum)

        cdef const int64_t* rows = self.row_starts.data()
        cdef const double* forward = self.forward.data()
        cdef double* ahead = self.ahead.data()
        cdef double* sums
        self.backward.assign((self.length - 1) * width, 0)
        self.backward.resize(self.length * width, weight)
        for t in reversed(range(self.length)):
            sums = &self.backward[t * width]
            for label in range(width):
                marginals[t * width + label] += forward[t * width + label] * sums[label]
                ahead[t * width + label] *= sums[label]
            if t:
                add_combination(
                    &self.factors_back[0, 0], rows, ahead + t * width, 1, width, width, sums - width
                )
            self.add_work(width * width)
        for label in range(width if pairs != NULL else 0):
            add_combination(
                ahead + width, rows, forward + label, width, self.length - 1, width,
                pairs + label * width,
            )
            self.add_work(self.length * width)
        return 0

    cdef int add_work(self, int64_t work) except -1 nogil:
        self.work += work
        if self.work > WORK_BETWEEN_SIGNALS:
            self.work = 0
            with gil:
                PyErr_CheckSignals()
        return 0


cdef object flat_mask(allowed):
    return np.ravel(np.empty(0, bool) if allowed is None else allowed).view(np.uint8)


cdef int score_allowed(
    Lattice lattice, Py_ssize_t sequence, const uint8_t[::1] mask
) except -1 nogil:
    """Score a sequence, and rule out what `mask` does. An empty one allows everything."""
    cdef Py_ssize_t cell, start = lattice.offsets[sequence]
    lattice.score(start, lattice.offsets[sequence + 1])
    for cell in range(lattice.length * lattice.n_labels if mask.shape[0] else 0):
        if not mask[start * lattice.n_labels + cell]:
            lattice.scores[cell] = -INFINITY
    return 0


cdef inline void list_feature(
    Features* found, const int64_t* starts, Py_ssize_t width, int32_t feature, double value
) noexcept nogil:
    """Write a feature at the end of both lists, and keep it in the right one, if any."""
    cdef int64_t size = starts[feature + 1] - starts[feature]
    found.full_starts[found.n_full] = starts[feature]
    found.partial_ids[found.n_partial] = feature
    found.full_values[found.n_full] = found.partial_values[found.n_partial] = value
    found.n_full += (value != 0) & (size == width)
    found.n_partial += (value != 0) & (size != width) & (size != 0)


cdef inline double largest(const double* values, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t index
    cdef double top = values[0]
    for index in range(1, size):
        top = max(top, values[index])
    return top
