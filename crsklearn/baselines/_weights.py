"""The weights of a linear chain, kept only for the (feature, label) pairs that need one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crsklearn._input.ragged import offsets_of
from crsklearn.baselines._examples import LabelledTokens

#: A feature gets a full row in training if it occurs once for this many labels. Full rows are
#: the fast ones, and this bounds their memory by a multiple of the input's.
_LABELS_PER_OCCURRENCE = 2

#: No product of a float32 feature with a smaller weight, nor a sum of those, overflows.
_LARGEST_WEIGHT = 1e200


@dataclass(frozen=True)
class ChainWeights:
    """A compressed row of weights for each feature, and a matrix of transitions."""

    n_labels: int
    #: Feature `i` has the cells from `starts[i]` up to `starts[i + 1]`.
    starts: NDArray[np.int64]
    #: The label of each cell, rising within a row. A full row has every label.
    labels: NDArray[np.int32]
    #: The cells, followed by the transitions.
    parameters: NDArray[np.float64]

    @property
    def cells(self) -> NDArray[np.float64]:
        return self.parameters[: len(self.labels)]

    @property
    def transitions(self) -> NDArray[np.float64]:
        """The weight of label `b` after label `a`, at ``[a, b]``."""
        return self.parameters[len(self.labels) :].reshape(self.n_labels, self.n_labels)

    @property
    def n_features(self) -> int:
        return len(self.starts) - 1

    def with_parameters(self, parameters: NDArray[np.float64]) -> Self:
        return replace(self, parameters=parameters)

    def finish(self, scales: NDArray[np.float32]) -> Self:
        """Return the weights of the features as they were before scaling, less most zeros."""
        sizes = np.diff(self.starts)
        keep = self.cells != 0
        n_nonzero = np.diff(offsets_of(keep)[self.starts])
        keep |= np.repeat(2 * n_nonzero > self.n_labels, sizes)
        cells = (self.cells * np.repeat(scales, sizes))[keep]
        parameters = np.concatenate([cells, self.transitions.ravel()])
        starts = offsets_of(keep)[self.starts]
        return type(self)(self.n_labels, starts, self.labels[keep], parameters)

    def without_empty_rows(self) -> Self:
        return replace(self, starts=self.starts[np.append(np.diff(self.starts) > 0, True)])

    def check_stored(self) -> None:
        starts, labels, parameters = self.starts, self.labels, self.parameters
        for array, dtype in (starts, np.int64), (labels, np.int32), (parameters, np.float64):
            if array.dtype != dtype or array.ndim != 1 or not array.flags.c_contiguous:
                raise ValueError("an array of the weights has the wrong type")
        if type(self.n_labels) is not int or self.n_labels < 1:
            raise ValueError("the number of labels is impossible")
        if starts[0] != 0 or starts[-1] != len(labels) or (starts[1:] < starts[:-1]).any():
            raise ValueError("the rows of the weights are out of order")
        if ((labels < 0) | (labels >= self.n_labels)).any():
            raise ValueError("the labels of the weights are out of range")
        if len(parameters) != len(labels) + self.n_labels**2:
            raise ValueError("the weights are cut short")
        if not (np.abs(parameters) < _LARGEST_WEIGHT).all():
            raise ValueError("the weights are not finite")


def zero_weights(examples: LabelledTokens) -> tuple[ChainWeights, NDArray[np.int64]]:
    """Lay out weights for the attested pairs, with full rows for the frequent features.

    Also returns the places among the parameters of the attested pairs and the transitions.
    """
    counts, n_labels = _count_pairs(examples), len(examples.classes)
    n_attested = np.diff(counts.indptr)
    is_full = _LABELS_PER_OCCURRENCE * counts.sum(axis=1) >= n_labels
    sizes = np.where(is_full, n_labels, n_attested)
    starts = offsets_of(sizes)
    ranks = np.arange(counts.nnz) - np.repeat(counts.indptr[:-1], n_attested)
    places = np.where(np.repeat(is_full, n_attested), counts.indices, ranks)
    places += np.repeat(starts[:-1], n_attested)
    labels = (np.arange(starts[-1]) - np.repeat(starts[:-1], sizes)).astype(np.int32)
    labels[places] = counts.indices
    weights = ChainWeights(n_labels, starts, labels, np.zeros(len(labels) + n_labels**2))
    return weights, np.append(places, np.arange(len(labels), len(weights.parameters)))


def _count_pairs(examples: LabelledTokens) -> sparse.csr_array:
    """Count the tokens on which each feature meets each label, in canonical form."""
    tokens, truth = examples.tokens, examples.truth
    n_features, n_labels = len(examples.scales), len(examples.classes)
    rows = np.flatnonzero(truth >= 0)
    by_label = sparse.csr_array(
        (np.ones(len(rows), np.float32), (truth[rows], rows)), shape=(n_labels, len(truth))
    )
    occurrences = sparse.csr_array(
        (np.ones(len(tokens.indices), np.float32), tokens.indices, tokens.indptr),
        shape=(len(truth), n_features),
    )
    counts = (by_label @ occurrences).T.tocsr()
    if tokens.dense.size:
        is_set = tokens.dense != 0
        members = np.split(by_label.indices, by_label.indptr[1:-1])
        dense = sparse.coo_array(np.array([is_set[rows].sum(axis=0) for rows in members]))
        counts += sparse.csr_array(
            (dense.data, (tokens.dense_ids[dense.col], dense.row)), shape=counts.shape
        )
    counts.sum_duplicates()
    return counts
