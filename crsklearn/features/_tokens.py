"""Encoded sequences, as the engine reads them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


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

    @classmethod
    def from_matrix(cls, offsets: NDArray[np.int64], matrix: Any) -> Tokens:
        """From a checked float32 array or CSR matrix, whose column numbers are the ids."""
        n_tokens, width = matrix.shape
        none = np.empty(0, np.int32)
        if isinstance(matrix, np.ndarray):
            indptr = np.zeros(n_tokens + 1, np.int64)
            return cls(offsets, indptr, none, None, matrix, np.arange(width, dtype=np.int32))
        return cls(
            offsets,
            np.ascontiguousarray(matrix.indptr, np.int64),
            np.ascontiguousarray(matrix.indices, np.int32),
            None if (matrix.data == 1).all() else matrix.data,
            np.empty((n_tokens, 0), np.float32),
            none,
        )
