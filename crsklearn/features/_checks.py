"""What is wrong with an input, and where."""

from collections.abc import Iterator, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

ONE_SEQUENCE = "If X is a single sequence, pass [X]"


class InputError(Exception):
    """Bad input. Each caller that it passes through adds what it knows of the place."""

    def __init__(
        self, kind: type[Exception], problem: str, *, token: int | None = None, key: Any = None
    ) -> None:
        self.kind = kind
        self.problem = problem
        self.token = token
        self.key = key

    def at(self, sequence: int) -> Exception:
        """The `TypeError` or `ValueError` that the user sees."""
        place = f"Sequence {sequence}"
        if self.token is not None:
            place += f", token {self.token}"
        if self.key is not None:
            place += f", key {self.key!r}"
        return self.kind(f"{place}: {self.problem}.")


def is_frame(table: Any) -> bool:
    """Whether it is a DataFrame of pandas or polars."""
    return hasattr(table, "columns") and (hasattr(table, "iloc") or hasattr(table, "iter_rows"))


def holds_names(array: Any) -> bool:
    """Whether it is an array of strings, as a list becomes when it is read from Parquet."""
    if not (isinstance(array, np.ndarray) and array.ndim and array.dtype.kind in "OSTU"):
        return False
    return not array.size or isinstance(array.flat[0], str | bytes)


def iterate_sequences(X: Any) -> Iterator[Any]:
    if type(X) is list:
        return iter(X)
    if not (isinstance(X, str | bytes | Mapping | Set) or sparse.issparse(X) or is_frame(X)):
        try:
            return iter(X)  # type: ignore[no-any-return]
        except TypeError:
            pass
    raise TypeError(f"X must be a list of sequences, not a {type(X).__name__}. {ONE_SEQUENCE}.")


def list_sequences(X: Any) -> Iterator[list[Any]]:
    """Give each sequence of raw tokens as a list. A DataFrame has a token in each row."""
    for position, sequence in enumerate(iterate_sequences(X)):
        if type(sequence) is list:
            yield sequence
            continue
        if is_frame(sequence):
            is_pandas = hasattr(sequence, "iloc")
            sequence = sequence.to_numpy(dtype=object) if is_pandas else sequence.rows()
        try:
            yield list_tokens(sequence.tolist() if isinstance(sequence, np.ndarray) else sequence)
        except InputError as error:
            raise error.at(position) from None


def list_tokens(sequence: Any) -> list[Any]:
    if type(sequence) is list:
        return sequence
    if type(sequence).__name__ == "ItemSequence":  # of python-crfsuite
        return list(sequence.items())
    if hasattr(sequence, "to_list"):  # a Series of polars would give its lists as Series
        return list(sequence.to_list())
    if not isinstance(sequence, str | bytes | Mapping | Set):
        try:
            tokens = iter(sequence)
        except TypeError:
            pass
        else:
            return list(tokens)
    problem = f"expected a list of tokens, not a {type(sequence).__name__}. {ONE_SEQUENCE}"
    if isinstance(sequence, str):
        problem += ". Text must be split into words, for crsklearn.features.TokenFeatures"
    raise InputError(TypeError, problem)


def not_a_token(token: Any) -> InputError:
    if isinstance(token, str | bytes):
        return InputError(
            TypeError,
            "the token is a raw word, and a tagger reads features. Put "
            "crsklearn.features.TokenFeatures first: make_pipeline(TokenFeatures(), tagger)",
        )
    if isinstance(token, np.ndarray):
        return InputError(ValueError, "an array of unnamed columns among named features")
    return InputError(
        TypeError,
        "a token must be a feature dict, a list of feature names or a 1-D array, not a "
        f"{type(token).__name__}. {ONE_SEQUENCE}",
    )


def as_float32(array: Any) -> NDArray[np.float32]:
    """The array as C-contiguous, finite float32. If it is 2-D, its rows are tokens."""
    if isinstance(array, np.ma.MaskedArray) and np.ma.is_masked(array):
        raise InputError(ValueError, "the array has masked values")
    array = np.asarray(array)
    if array.dtype.kind not in "biuf":
        raise InputError(
            TypeError,
            f"an array must hold real numbers, not {array.dtype}. Give feature names in a list, "
            "and words to crsklearn.features.TokenFeatures",
        )
    if array.dtype == np.float32 and array.flags.aligned:
        result = np.ascontiguousarray(array)
    else:
        with np.errstate(all="ignore"):
            result = array.astype(np.float32, order="C")
    finite = np.isfinite(result)
    if not finite.all():
        where = np.argwhere(~finite)[0]
        raise not_finite(array[tuple(where)], where[0] if array.ndim == 2 else None, where[-1])
    return result


def as_csr(matrix: Any) -> sparse.csr_array:
    """A float32 copy of a sparse matrix whose rows are tokens, with its structure checked."""
    try:
        if matrix.ndim != 2:
            raise ValueError(f"it is {matrix.ndim}-D. {ONE_SEQUENCE}")
        # SciPy's conversions trust the index arrays, so these are checked first.
        if matrix.format == "lil":
            lengths = list(map(len, matrix.rows))
            if len(lengths) != matrix.shape[0] or lengths != list(map(len, matrix.data)):
                raise ValueError("its rows and data differ in length")
        matrix = matrix.copy()
        if hasattr(matrix, "indptr"):
            matrix.check_format(full_check=True)
            if (np.diff(matrix.indptr) < 0).any():
                raise ValueError("indptr decreases")
        matrix = sparse.csr_array(matrix)
        if matrix.nnz and not 0 <= matrix.indices.min() <= matrix.indices.max() < matrix.shape[1]:
            raise ValueError("a column index is out of range")
    except ValueError as error:
        raise InputError(ValueError, f"the sparse matrix is malformed: {error}") from None
    try:
        matrix.data = as_float32(matrix.data)
    except InputError as error:
        if error.kind is TypeError:
            raise
        entry = int(np.argmin(np.abs(matrix.data) <= np.finfo(np.float32).max))
        token = np.searchsorted(matrix.indptr, entry, side="right") - 1
        raise not_finite(matrix.data[entry], token, matrix.indices[entry]) from None
    if not matrix.has_canonical_format:  # or else the order of the entries would shape the model
        with np.errstate(over="ignore"):
            matrix.sum_duplicates()
        return as_csr(matrix)
    matrix.eliminate_zeros()
    return matrix


def not_finite(value: Any, token: Any, column: Any) -> InputError:
    problem = f"{value} in column {column} is NaN, infinite or too large for float32"
    return InputError(ValueError, problem, token=token)
