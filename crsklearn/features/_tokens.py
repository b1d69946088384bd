"""Encoded sequences, as the engine reads them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crsklearn._input.ragged import join_ranges, offsets_of
from crsklearn.features._matrices import count_ids, renumber_rows

_NARROWEST_EMBEDDING, _SAMPLE_SIZE = 32, 256


class Tokens(NamedTuple):
    """The tokens of all sequences, end to end: a sparse row and a dense row each.

    All arrays are C-contiguous. They may be shared with the input, so nothing writes to them.
    """

    #: Sequence `i` is the tokens from `offsets[i]` up to `offsets[i + 1]`.
    offsets: NDArray[np.int64]
    #: Token `t` has the entries of `indices` and `values` from `indptr[t]` up to `indptr[t + 1]`.
    indptr: NDArray[np.int64]
    #: Feature ids, in the order given. A token may repeat one.
    indices: NDArray[np.int32]
    #: None when all are 1.
    values: NDArray[np.float32] | None
    #: Of shape (n_tokens, d), where d may be 0.
    dense: NDArray[np.float32]
    #: The feature id of each dense column.
    dense_ids: NDArray[np.int32]
    #: By token and label, what further features add under the weights that are about to predict.
    scores: NDArray[np.float32] | None = None

    def to_csr(self, n_features: int) -> sparse.csr_array:
        """The sparse and the dense features as one matrix, in canonical form."""
        shape = (len(self.dense), n_features)
        values = np.ones(len(self.indices), np.float32) if self.values is None else self.values
        matrix = sparse.csr_array((values, self.indices, self.indptr), shape=shape, copy=True)
        if self.dense.size:
            dense = sparse.csr_array(self.dense)
            matrix += sparse.csr_array(
                (dense.data, self.dense_ids[dense.indices], dense.indptr), shape=shape
            )
        matrix.sum_duplicates()
        if matrix.nnz <= np.iinfo(np.int32).max:
            # Several scikit-learn solvers refuse 64-bit indices.
            matrix.indices = matrix.indices.astype(np.int32, copy=False)
            matrix.indptr = matrix.indptr.astype(np.int32, copy=False)
        return matrix

    def used_features(self, n_features: int) -> NDArray[np.bool_]:
        """Flag the features that a token lists, or that have a dense column."""
        is_used = count_ids(self.indices, n_features) > 0
        is_used[self.dense_ids] = True
        return is_used

    def embedding_size(self) -> float:
        """How large the dense values get, if they are many, of both signs and hardly ever 0.

        Otherwise, as for pixels and counts, it is 0.
        """
        if self.dense.shape[1] < _NARROWEST_EMBEDDING:
            return 0.0
        sample = self.dense[:: len(self.dense) // _SAMPLE_SIZE + 1]
        sample = sample[sample.any(axis=1)]  # a word may have no vector
        if not sample.size or np.mean(sample < 0) < 0.25 or np.mean(sample == 0) > 0.25:
            return 0.0
        return 5 * float(np.median(np.abs(sample)))

    def take(self, rows: NDArray[Any], offsets: NDArray[np.int64]) -> Tokens:
        """The tokens at `rows`, divided into sequences by `offsets`."""
        entries: NDArray[Any]
        if 4 * len(rows) > len(self.dense) and (rows[:-1] < rows[1:]).all():
            # A mask takes an eighth of the memory of a list of the entries.
            is_taken, sizes = np.zeros(len(self.dense), bool), np.diff(self.indptr)
            is_taken[rows] = True
            indptr, entries = offsets_of(sizes[rows]), np.repeat(is_taken, sizes)
        else:
            indptr, entries = join_ranges(self.indptr[rows], self.indptr[rows + 1])
        values = None if self.values is None else self.values[entries]
        dense = self.dense.take(rows, axis=0)
        return Tokens(offsets, indptr, self.indices[entries], values, dense, self.dense_ids)

    def between(self, first: int, end: int) -> Tokens:
        """The sequences from `first` up to `end`, without a copy of their features."""
        offsets = self.offsets[first : end + 1]
        indptr = self.indptr[offsets[0] : offsets[-1] + 1]
        entries = slice(indptr[0], indptr[-1])
        return Tokens(
            offsets - offsets[0],
            indptr - indptr[0],
            self.indices[entries],
            None if self.values is None else self.values[entries],
            self.dense[offsets[0] : offsets[-1]],
            self.dense_ids,
            None if self.scores is None else self.scores[offsets[0] : offsets[-1]],
        )

    def renumber(self, ids: NDArray[np.int32]) -> Tokens:
        """With feature `i` as `ids[i]`, or dropped where that is negative."""
        indptr, indices = renumber_rows(self.indptr, self.indices, np.asarray(ids, np.int32))
        values = self.values
        if values is not None and len(indices) < len(values):
            values = values[ids[self.indices] >= 0]
        dense, dense_ids = self.dense, ids[self.dense_ids]
        if len(dense_ids) and not (known := dense_ids >= 0).all():
            dense, dense_ids = dense.compress(known, axis=1), dense_ids[known]
        return Tokens(self.offsets, indptr, indices, values, dense, dense_ids, self.scores)

    @classmethod
    def side_by_side(cls, parts: list[Tokens]) -> Tokens:
        """The features of all parts, which describe the same tokens."""
        blocks = [part.dense for part in parts if part.dense.shape[1]] or [parts[0].dense]
        return cls(
            parts[0].offsets,
            *interleave([part for part in parts if len(part.indices)] or parts[:1]),
            blocks[0] if len(blocks) == 1 else np.hstack(blocks),
            np.concatenate([part.dense_ids for part in parts]),
        )

    @classmethod
    def from_indicators(
        cls, offsets: NDArray[np.int64], indptr: NDArray[np.int64], indices: NDArray[np.int32]
    ) -> Tokens:
        dense = np.empty((len(indptr) - 1, 0), np.float32)
        return cls(offsets, indptr, indices, None, dense, np.empty(0, np.int32))

    @classmethod
    def from_matrix(cls, offsets: NDArray[np.int64], matrix: Any) -> Tokens:
        """From a checked float32 array or CSR matrix, whose column numbers are the ids."""
        n_tokens, width = matrix.shape
        if isinstance(matrix, np.ndarray):
            indptr, indices = np.zeros(n_tokens + 1, np.int64), np.empty(0, np.int32)
            return cls(offsets, indptr, indices, None, matrix, np.arange(width, dtype=np.int32))
        indptr = np.ascontiguousarray(matrix.indptr, np.int64)
        indices = np.ascontiguousarray(matrix.indices, np.int32)
        values = None if (matrix.data == 1).all() else matrix.data
        return cls.from_indicators(offsets, indptr, indices)._replace(values=values)


def interleave(
    parts: list[Tokens],
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32] | None]:
    """The indptr, indices and values of the parts' sparse rows, side by side."""
    if len(parts) == 1:
        return parts[0].indptr, parts[0].indices, parts[0].values
    indptr = np.sum([part.indptr for part in parts], axis=0)
    indices = np.empty(indptr[-1], np.int32)
    weighted = any(part.values is not None for part in parts)
    values = np.ones(indptr[-1], np.float32) if weighted else None
    # The first part is by far the largest, and gets the places that the others leave.
    is_left = np.ones(indptr[-1], bool)
    starts = indptr[:-1] + np.diff(parts[0].indptr)
    for part in [*parts[1:], parts[0]]:
        entries: NDArray[Any] = is_left
        if part is not parts[0]:
            ends = starts + np.diff(part.indptr)
            entries, starts = join_ranges(starts, ends)[1], ends
            is_left[entries] = False
        indices[entries] = part.indices
        if values is not None and part.values is not None:
            values[entries] = part.values
    return indptr, indices, values
