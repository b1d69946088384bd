"""Reads sequences given as arrays or sparse matrices, whose columns have no names."""

from typing import Any

import numpy as np
from scipy import sparse

from crsklearn.features._checks import ONE_SEQUENCE, InputError, as_csr, as_float32
from crsklearn.features._matrices import stack_alike
from crsklearn.features._tokens import Tokens

MAX_WIDTH = np.iinfo(np.int32).max


class ColumnReader:
    """Stacks sequences that all have `width` columns; None leaves the width to the first."""

    def __init__(self, width: int | None) -> None:
        self.width = width
        self.offsets = [0]
        # Dense rows grow in one block, which `realloc` moves without a copy. From the first sparse
        # matrix on, all rows are kept as sparse matrices.
        self.dense = bytearray()
        self.n_dense = 0
        self.matrices: list[sparse.csr_array] = []

    def read(self, sequence: Any) -> None:
        """Add a 2-D array, a sparse matrix or a list of 1-D arrays."""
        if isinstance(sequence, list):
            if not sequence:
                self.offsets.append(self.offsets[-1])
                return
            sequence = stack_rows(sequence)
        if sequence.ndim != 2:
            problem = f"expected a row for each token, not a {sequence.ndim}-D array"
            raise InputError(ValueError, f"{problem}. {ONE_SEQUENCE}")

        n_tokens, width = sequence.shape
        if self.width is None:
            self.width = width
        if width != self.width:
            raise InputError(ValueError, f"it has {width} columns, but {self.width} are expected")
        if width > MAX_WIDTH:
            raise InputError(ValueError, f"it has {width} columns, and the limit is {MAX_WIDTH}")
        if sparse.issparse(sequence):
            self.matrices.append(as_csr(sequence))
        elif self.matrices:
            self.matrices.append(sparse.csr_array(as_float32(sequence)))
        else:
            self.dense.extend(as_float32(sequence).data)
            self.n_dense += n_tokens
        self.offsets.append(self.offsets[-1] + n_tokens)

    def finish(self) -> Tokens:
        matrix = np.frombuffer(self.dense, np.float32).reshape(self.n_dense, self.width or 0)
        if self.matrices:
            matrix = sparse.vstack([sparse.csr_array(matrix), *self.matrices], format="csr")
        return Tokens.from_matrix(np.array(self.offsets, np.int64), matrix)


def stack_arrays(X: Any, width: int | None) -> Tokens | None:
    """Read a list of plain 2-D arrays in one step, or give None if it takes a closer look."""
    if type(X) is not list or len(X) < 2 or set(map(type, X)) != {np.ndarray}:
        return None
    try:
        with np.errstate(all="ignore"):
            offsets, matrix = stack_alike(X) or (
                np.cumsum([0, *map(len, X)], dtype=np.int64),
                np.concatenate(X, dtype=np.float32),
            )
            matrix = matrix.astype(np.float32, copy=False)
            is_finite = np.isfinite(matrix.sum())
    except (TypeError, ValueError):
        return None
    if not (is_finite and matrix.ndim == 2 and matrix.shape[1] == width):
        return None
    return Tokens.from_matrix(offsets, np.ascontiguousarray(matrix))


def stack_rows(rows: list[Any]) -> Any:
    for token, row in enumerate(rows):
        if not isinstance(row, np.ndarray) or row.ndim != 1:
            raise InputError(ValueError, "expected a 1-D array of unnamed columns", token=token)
        if len(row) != len(rows[0]):
            problem = f"it has {len(row)} columns, but {len(rows[0])} are expected"
            raise InputError(ValueError, problem, token=token)
    return np.ma.stack(rows) if any(map(np.ma.is_masked, rows)) else np.stack(rows)
