# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""The features, costs and rewards of labelling a token."""

import numpy as np

cimport cython
from libc.math cimport NAN
from libc.stdint cimport uint64_t
from libc.string cimport memchr

from crsklearn._native.prefetch cimport prefetch

from crsklearn._labelling.transitions import Transitions

cdef enum:
    # One for each pass, or one and then one for each number of labelled neighbours.
    MOST_HEADS = 2 * MAX_CONTEXT + 2
    LONGEST_NGRAM = 4  # labels of 16 bits in the 64 that a key has for them


def whole_sequences(const int64_t[::1] offsets not None):
    """Return the `pieces` of a problem whose episodes are its sequences."""
    cdef Py_ssize_t i, n_sequences = offsets.shape[0] - 1
    pieces = np.empty((n_sequences, 5), np.int64)
    cdef int64_t[:, ::1] table = pieces
    for i in range(n_sequences):
        table[i, 0], table[i, 1] = offsets[i], offsets[i + 1]
        table[i, 2], table[i, 3], table[i, 4] = True, True, i
    return pieces


cdef class LabellingTask(RewindingTask):
    """Label the tokens of `problem`, a `LabellingProblem`."""

    def __init__(self, problem, int context, int n_heads):
        self.problem, tokens = problem, problem.tokens
        self.turn_to(tokens, problem.pieces)
        self.truth, self.weights = problem.truth, problem.weights
        self.n_labels = problem.n_labels
        if not (0 <= context <= MAX_CONTEXT and 0 < n_heads <= MOST_HEADS):
            raise ValueError("This model is damaged: its context or passes are out of range.")
        self.traits.heads = ((problem.n_features, self.n_labels),) * n_heads
        self.traits.always_has_costs = self.traits.knows_every_state = True
        self.traits.rewards_at_once = True
        self.traits.embedding_size = 0 if problem.truth is None else tokens.embedding_size()
        self.context = context
        if problem.allowed is not None:
            self.domains = Domains(problem.allowed, self.n_labels)
        self.strict = problem.strict
        if problem.permitted is not None:
            self.permitted = problem.permitted.view(np.uint8)
            if self.domains is None:
                self.domains = Domains(Transitions.unrestricted(self.n_labels), self.n_labels)
        else:
            self.permitted = None
        self.joined = problem.joined
        self.counts = None if problem.counts is None else problem.counts.feature_counts
        if self.joined is not None and self.joined.shape[0] != problem.n_features:
            raise ValueError("This model is damaged: its joined features are not its features.")

    def turn_to(self, tokens, pieces):
        """Take other tokens for prediction. Neither they nor the earlier ones have constraints."""
        self.indptr, self.indices, self.values = tokens.indptr, tokens.indices, tokens.values
        self.dense, self.dense_ids, self.scores = tokens.dense, tokens.dense_ids, tokens.scores
        self.pieces = pieces
        self.traits.n_examples = self.pieces.shape[0]
        self.output = np.empty(self.indptr.shape[0] - 1, np.int32)

    def labels(self):
        """Return the label that each token was given."""
        return np.asarray(self.output)

    def named_labels(self, list names not None):
        """Return a list for each piece, with the name of each of its tokens' labels."""
        cdef Py_ssize_t piece, token, first
        cdef int label
        cdef list pieces = []
        for piece in range(self.traits.n_examples):
            first = self.pieces[piece, 0]
            labels = [None] * (self.pieces[piece, 1] - first)
            for token in range(len(labels)):
                label = self.output[first + token]
                if not 0 <= label < len(names):
                    raise IndexError(f"There is no label {label}.")
                labels[token] = names[label]
            pieces.append(labels)
        return pieces

    cpdef object input_counts(self):
        return np.asarray(self.counts)

    cpdef tuple density(self):
        return self.problem.density()

    @cython.cdivision(True)
    cdef double sample_weight(self) noexcept nogil:
        cdef double total = 0
        cdef Py_ssize_t token, n_labelled = 0
        for token in range(self.first_token, self.first_token + self.length):
            total += self.weights[token]
            n_labelled += self.weights[token] > 0
        return total / max(n_labelled, 1)

    cdef int enter(self, Py_ssize_t example) except -1 nogil:
        self.first_token = self.pieces[example, 0]
        self.length = self.pieces[example, 1] - self.first_token
        self.before = EDGE if self.pieces[example, 2] else UNKNOWN
        self.after = EDGE if self.pieces[example, 3] else UNKNOWN
        self.constrained = False
        if self.domains is None or self.length == 0:
            return 0
        cdef const uint8_t* permitted = NULL
        cdef size_t n_cells = <size_t>self.length * self.n_labels
        if self.permitted is not None:
            permitted = &self.permitted[self.first_token, 0]
        self.constrained = self.domains.reset(
            self.length, self.before == EDGE, self.after == EDGE, permitted
        )
        if not self.constrained and (
            self.strict or (permitted != NULL and memchr(permitted, 0, n_cells) != NULL)
        ):
            with gil:
                self._refuse(example)
        return 0

    cdef int _refuse(self, Py_ssize_t example) except -1:
        if self.permitted is None:
            raise ValueError(
                f"Sequence {self.pieces[example, 4]} cannot be labelled: the pairs in "
                f"`transitions` allow no run of {self.length} labels."
            )
        raise ValueError(
            f"Sequence {self.pieces[example, 4]}, token {self.domains.dead_end} cannot be "
            "labelled: `transitions` lets none of the labels that `known` and `allowed` leave it "
            "stand there."
        )

    cdef int add_token(self, int position) except -1 nogil:
        """Add a token's input features to the open row."""
        cdef Py_ssize_t token = self.first_token + position
        cdef const int64_t* bounds = &self.indptr[token]
        cdef const int32_t* ids = first_id(self)
        cdef size_t size = bounds[1] - bounds[0]
        cdef const float* values = NULL
        cdef bint borrows = self.values is None and self.rows.borrow_inputs(ids + bounds[0], size)
        if self.values is not None and size:
            values = &self.values[bounds[0]]
        if not borrows:
            self.rows.add_inputs(ids + bounds[0], values, size)
        if self.dense.shape[1]:
            self.rows.add_inputs(&self.dense_ids[0], &self.dense[token, 0], self.dense.shape[1])
        if self.scores is not None:
            self.rows.borrow_scores(&self.scores[token, 0])
        if borrows or self.rows.prefetches:
            return 0
        # Tokens mostly come in order.
        cdef int head = self.rows.rows.back().head
        if position + 2 < self.length:
            prefetch(ids + bounds[3] + 16)
            self.rows.prefetch_inputs(head, ids + bounds[2], bounds[3] - bounds[2])
        if position + 1 < self.length:
            self.rows.prefetch_weights(head, ids + bounds[1], bounds[2] - bounds[1])
        return 0

    cdef void prefetch_token(self, int head, Py_ssize_t token) noexcept nogil:
        """Start to fetch a token's features, and take those before it a stage further."""
        cdef const int32_t* ids = first_id(self)
        cdef const int64_t* bounds = &self.indptr[self.queued[2].token]
        self.rows.prefetch_weights(self.queued[2].head, ids + bounds[0], bounds[1] - bounds[0])
        bounds = &self.indptr[self.queued[1].token]
        self.rows.prefetch_inputs(self.queued[1].head, ids + bounds[0], bounds[1] - bounds[0])
        bounds = &self.indptr[self.queued[0].token]
        prefetch(ids + bounds[0])
        prefetch(ids + (bounds[0] + bounds[1]) // 2)
        prefetch(ids + bounds[1])
        prefetch(&self.indptr[token])
        self.queued[2], self.queued[1] = self.queued[1], self.queued[0]
        self.queued[0] = QueuedToken(head, token)

    cdef int add_context(self, int position, const int* centre) except -1 nogil:
        """Add a bias, each label around `centre`, and each run of labels that touches it.

        A key holds the number of labels, MAX_CONTEXT plus the offset of the first, and the labels.
        """
        cdef int first, offset, size
        cdef uint64_t labels
        self.rows.add_keyed(CONSTANT, 0, 0, 0, 1)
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
        if self.joined is None or self.context == 0:
            return 0
        cdef float value
        cdef Py_ssize_t index, token = self.first_token + position
        for index in range(self.indptr[token], self.indptr[token + 1]):
            value = 1 if self.values is None else self.values[index]
            self._join(self.indices[index], value, centre)
        for index in range(self.dense.shape[1]):
            self._join(self.dense_ids[index], self.dense[token, index], centre)
        return 0

    cdef int _join(self, int32_t feature, float value, const int* centre) except -1 nogil:
        """Add a feature together with the label on either side, if it is one of those chosen."""
        cdef int offset
        if not self.joined[feature] or value == 0:
            return 0
        if self.counts is not None and not self.rows.survives(self.counts[feature]):
            return 0
        for offset in range(-1, 2, 2):
            if centre[offset] != UNKNOWN:
                self.rows.add_keyed(
                    JOINED, offset + MAX_CONTEXT, self.joined[feature], centre[offset], value
                )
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


cdef inline const int32_t* first_id(LabellingTask task) noexcept nogil:
    return &task.indices[0] if task.indices.shape[0] else NULL
