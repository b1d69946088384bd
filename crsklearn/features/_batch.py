"""Many sequences in one matrix."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from crsklearn._input.ragged import join_ranges
from crsklearn.features._checks import InputError, as_csr, as_float32
from crsklearn.features._tokens import Tokens
from crsklearn.features._vocabulary import Vocabulary


class SequenceBatch:
    """The features of many sequences, as one matrix with a row for each token.

    Transformers hand this to taggers, because making a matrix for each sentence costs more than
    tagging it. A tagger matches the columns by name, so their order is free to differ between
    batches, and a batch means the same as the feature dicts that it yields.

    It indexes like a list: an integer gives that sequence as a list of feature dicts, and a
    slice, an array of integers or a mask gives a smaller batch.

    Parameters
    ----------
    matrix : array-like or sparse matrix of shape (n_tokens, n_features)
        The tokens of all sequences, end to end. A float32 array is not copied.
    offsets : array-like of shape (n_sequences + 1,)
        Sequence ``i`` is the rows from ``offsets[i]`` up to ``offsets[i + 1]``.
    feature_names : iterable of str
        A distinct name for each column.

    Examples
    --------
    >>> from crsklearn.features import SequenceBatch
    >>> batch = SequenceBatch([[1, 0], [0, 2], [3, 4]], [0, 2, 3], feature_names=["a", "b"])
    >>> batch
    <SequenceBatch: 2 sequences, 3 tokens, 2 features>
    >>> batch[0]
    [{'a': 1.0}, {'b': 2.0}]
    >>> batch[1:].to_csr().toarray()
    array([[3., 4.]], dtype=float32)
    """

    _tokens: Tokens
    _names: Vocabulary
    #: Whether a fitted transformer has left out the features that are not among its `_names`.
    _is_filtered = False

    def __init__(self, matrix: Any, offsets: ArrayLike, *, feature_names: Iterable[str]) -> None:
        matrix = matrix if sparse.issparse(matrix) else np.asanyarray(matrix)
        if matrix.ndim != 2:
            raise ValueError(f"matrix must be 2-D, not {matrix.ndim}-D.")
        n_tokens, width = matrix.shape

        bounds = np.asarray(offsets)
        if not (
            bounds.ndim == 1
            and bounds.dtype.kind in "iu"
            and len(bounds)
            and (bounds[0], bounds[-1]) == (0, n_tokens)
            and (bounds[:-1] <= bounds[1:]).all()
        ):
            raise ValueError(f"offsets must be integers that rise from 0 to the {n_tokens} rows.")
        bounds = bounds.astype(np.int64)

        names = list(feature_names)
        if isinstance(feature_names, str) or not all(isinstance(name, str) for name in names):
            raise TypeError("feature_names must be a list of strings.")
        self._names = Vocabulary()
        self._names.ids(names, grow=True)
        if not len(names) == len(self._names) == width:
            raise ValueError(f"feature_names must be {width} distinct names, one for each column.")

        self._tokens = read_matrix(matrix, bounds)

    @classmethod
    def _wrap(cls, tokens: Tokens, names: Vocabulary) -> "SequenceBatch":
        batch = cls.__new__(cls)
        batch._tokens, batch._names = tokens, names
        return batch

    def _filtered(self, is_filtered: bool = True) -> Self:
        self._is_filtered = is_filtered
        return self

    @property
    def _offsets(self) -> NDArray[np.int64]:
        return self._tokens.offsets

    @property
    def offsets(self) -> NDArray[np.int64]:
        """The row at which each sequence starts, and then the number of rows."""
        return self._offsets.copy()

    @property
    def feature_names(self) -> list[str]:
        """The name of each column."""
        return list(self._names)

    @property
    def shape(self) -> tuple[int]:
        """``(n_sequences,)``. It makes scikit-learn split the batch as an array, in one step."""
        return (len(self),)

    def to_csr(self) -> sparse.csr_array:
        """Return the features as a new sparse array of shape (n_tokens, n_features)."""
        return self._tokens.to_csr(len(self._names))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __iter__(self) -> Iterator[list[dict[str, float]]]:
        return map(self._dicts, range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int | np.integer):
            return self._dicts(range(len(self))[key])
        return self._wrap(self._take(key), self._names)._filtered(self._is_filtered)

    def _take(self, key: Any) -> Tokens:
        if isinstance(key, slice) and (run := range(len(self))[key]) and run.step == 1:
            return self._tokens.between(run.start, run.stop)
        offsets = self._tokens.offsets
        starts, ends = offsets[:-1][key], offsets[1:][key]
        if starts.ndim != 1:
            raise IndexError("Index a SequenceBatch by an integer, a slice or a 1-D array.")
        offsets, rows = join_ranges(starts, ends)
        return self._tokens.take(rows, offsets)

    def __repr__(self) -> str:
        return (
            f"<SequenceBatch: {len(self)} sequences, {self._offsets[-1]} tokens, "
            f"{len(self._names)} features>"
        )

    def _dicts(self, sequence: int) -> list[dict[str, float]]:
        offsets, indptr, indices, values, dense, dense_ids, _ = self._tokens
        rows = []
        for token in range(offsets[sequence], offsets[sequence + 1]):
            entries = slice(indptr[token], indptr[token + 1])
            ids = indices[entries].tolist()
            numbers = [1.0] * len(ids) if values is None else values[entries].tolist()
            row: dict[str, float] = {}
            ids, numbers = ids + dense_ids.tolist(), numbers + dense[token].tolist()
            for i, number in zip(ids, numbers, strict=True):
                if number:
                    name = self._names[i]
                    row[name] = row.get(name, 0.0) + number
            rows.append(row)
        return rows


class BatchTransformerMixin(TransformerMixin, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """What the transformers from sequences to a `SequenceBatch` share."""

    def set_output(self, *, transform: Any = None) -> Self:
        """Do nothing: sequences do not fit in a DataFrame, so the output stays a batch."""
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags


def read_matrix(matrix: Any, offsets: NDArray[np.int64]) -> Tokens:
    """Check the values of an array or sparse matrix. An error names the sequence and token."""
    try:
        matrix = as_csr(matrix) if sparse.issparse(matrix) else as_float32(matrix)
    except InputError as error:
        if error.token is None:
            raise error.kind(f"In matrix, {error.problem}.") from None
        sequence = int(np.searchsorted(offsets, error.token, side="right")) - 1
        error.token -= offsets[sequence]
        raise error.at(sequence) from None
    return Tokens.from_matrix(offsets, matrix)
