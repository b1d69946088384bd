# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""The features, costs and rewards of labelling a token."""

import numpy as np

from libc.math cimport NAN
from libc.stdint cimport uint64_t

LARGEST_CONTEXT = MAX_CONTEXT

cdef enum:
    LONGEST_NGRAM = 4  # labels of 16 bits in the 64 that a key has for them


cdef class TaggingTask(RewindingTask):
    """Label the tokens of `problem`, a `TaggingProblem`."""

    def __init__(self, problem, int context, int n_heads):
        tokens = problem.tokens
        self.indptr, self.indices, self.values = tokens.indptr, tokens.indices, tokens.values
        self.dense, self.dense_ids = tokens.dense, tokens.dense_ids
        self.pieces = problem.pieces
        self.truth, self.weights = problem.truth, problem.weights
        self.output = np.empty(len(tokens.indptr) - 1, np.int32)
        self.n_examples = len(problem.pieces)
        self.n_labels = problem.n_labels
        self.heads = ((problem.n_features, self.n_labels),) * n_heads
        self.always_has_costs = self.knows_every_state = True
        self.context = context
        if not 0 <= context <= MAX_CONTEXT or n_heads < 1:
            raise ValueError("This model is damaged: its context or passes are out of range.")
        if problem.allowed is not None:
            if problem.allowed.shape != (self.n_labels + 1,) * 2:
                raise ValueError("This model is damaged: its transitions do not match its labels.")
            self.domains = Domains(problem.allowed.view(np.uint8))
        self.insists = problem.insists

    def labels(self):
        """Return the label that each token was given."""
        return np.asarray(self.output)

    def best_rewards(self):
        totals = np.concatenate([[0], np.cumsum(self.weights, dtype=np.float64)])
        pieces = np.asarray(self.pieces)
        return totals[pieces[:, 1]] - totals[pieces[:, 0]]

    def rewards_lag(self):
        return False

    def input_counts(self):
        cdef int64_t[::1] counts = np.zeros(self.heads[0][0], np.int64)
        cdef Py_ssize_t index, token
        for index in range(self.indices.shape[0]):
            counts[self.indices[index]] += 1
        for token in range(self.dense.shape[0]):
            for index in range(self.dense.shape[1]):
                counts[self.dense_ids[index]] += self.dense[token, index] != 0
        return np.asarray(counts), self.output.shape[0]

    cdef int enter(self, Py_ssize_t example) except -1 nogil:
        self.first_token = self.pieces[example, 0]
        self.length = self.pieces[example, 1] - self.first_token
        self.before = EDGE if self.pieces[example, 2] else UNKNOWN
        self.after = EDGE if self.pieces[example, 3] else UNKNOWN
        self.constrained = False
        if self.domains is None or self.length == 0:
            return 0
        self.constrained = self.domains.reset(self.length, self.before == EDGE, self.after == EDGE)
        if self.insists and not self.constrained:
            with gil:
                raise ValueError(
                    f"Sequence {self.pieces[example, 4]} cannot be labelled: the pairs in "
                    f"`transitions` allow no run of {self.length} labels."
                )
        return 0

    cdef int add_token(self, int position) except -1 nogil:
        """Add a token's input features to the open row."""
        cdef Py_ssize_t token = self.first_token + position, first = self.indptr[token]
        cdef const float* values = NULL
        if self.values is not None:
            values = &self.values[first]
        self.rows.add_inputs(&self.indices[first], values, self.indptr[token + 1] - first)
        if self.dense.shape[1]:
            self.rows.add_inputs(&self.dense_ids[0], &self.dense[token, 0], self.dense.shape[1])
        if position + 1 < self.length:
            first = self.indptr[token + 1]
            self.rows.expect_inputs(&self.indices[first], self.indptr[token + 2] - first)
        return 0

    cdef int add_context(self, const int* centre) except -1 nogil:
        """Add a bias, each label around `centre`, and each run of labels that touches it.

        A key holds the number of labels, MAX_CONTEXT plus the offset of the first, and the labels.
        """
        cdef int first, offset, size
        cdef uint64_t labels
        self.rows.add_keyed(0, 0, 0, 0, 1)
        for first in range(-self.context, self.context + 1):
            if first == 0:
                continue
            labels = size = 0
            for offset in range(first, self.context + 1):
                if offset == 0:
                    continue
                if centre[offset] == UNKNOWN or size == LONGEST_NGRAM:
                    break
                labels = labels << 16 | centre[offset]
                size += 1
                if size == 1 or (first <= 1 and offset >= -1):
                    self.rows.add_keyed(size, first + MAX_CONTEXT, labels >> 32, labels, 1)
        return 0

    cdef int label_at(self, const int* labels, int position) noexcept nogil:
        if position < 0:
            return self.before
        return self.after if position >= self.length else labels[position]

    cdef void label_costs(self, int position, const uint8_t* valid, float* costs) noexcept nogil:
        """The true label is ranked even where it is forbidden, so that its token still teaches."""
        cdef int label, truth = self.truth[self.first_token + position]
        cdef float weight = self.weights[self.first_token + position]
        cdef float[2] by_validity = [NAN, weight if weight > 0 else NAN]
        for label in range(self.n_labels):
            costs[label] = by_validity[valid[label]]
        if weight > 0:
            costs[truth] = 0

    cdef double label_reward(self, int position, int label) noexcept nogil:
        cdef Py_ssize_t token = self.first_token + position
        return self.weights[token] if self.truth is not None and self.truth[token] == label else 0
