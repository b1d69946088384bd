"""Reading and returning ragged data: one list for each sequence, one item for each token."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, Sized
from itertools import pairwise
from math import isnan
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Label = str | int | None
T = TypeVar("T")

_PLAIN_LABEL_TYPES = frozenset({str, int, type(None)})


class Predictions(list[T]):
    """A list that NumPy sees as one object for each sample, whatever the items' lengths.

    `cross_val_predict` needs the array, while seqeval, ``==`` and `json.dumps` need the list.
    """

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("A list cannot become an array without a copy.")
        return np.fromiter(self, dtype=object, count=len(self))


class PseudoLabels(list[Any]):
    """An example's target as a model has predicted it. Agreeing with it is not being right."""


def are_pseudo(y: Any, n_examples: int) -> NDArray[np.bool_]:
    """Tell which examples must not judge a model. If no true ones are left, all may."""
    marks = np.array([type(each) is PseudoLabels for each in y] if type(y) is list else [], bool)
    return np.zeros(n_examples, bool) if marks.all() else marks


def read_sequences(y: Iterable[Any], name: str, item: str = "label") -> list[list[Any]]:
    """Copy an argument that has an item for each token into lists. Errors call it `name`."""
    if not is_sequence(y):
        raise TypeError(f"{name} must be a list of {item} sequences, not {type(y).__name__}.")
    sequences = []
    for i, sequence in enumerate(y):
        if type(sequence) is list:
            sequences.append(sequence.copy())
            continue
        if not is_sequence(sequence):
            raise TypeError(
                f"{name} must hold a list of {item}s for each sequence, but sequence {i} is "
                f"{describe_value(sequence)}. If {name} is a single sequence, pass [{name}]."
            )
        items = to_list(sequence)
        if hasattr(sequence, "isna"):  # pandas stores None as NaN or NA
            for token in np.flatnonzero(sequence.isna()):
                items[token] = None
        sequences.append(items)
    return sequences


def read_labels(y: Iterable[Any], name: str = "y") -> list[list[Label]]:
    """Copy label sequences into lists of Python scalars."""
    sequences = read_sequences(y, name)
    odd = [
        i for i, each in enumerate(sequences) if not _PLAIN_LABEL_TYPES.issuperset(map(type, each))
    ]
    # Beside a NaN, NumPy and pandas make floats of integers.
    has_nan = any(isinstance(label, float) and isnan(label) for i in odd for label in sequences[i])
    for i in odd:
        sequences[i] = [
            _read_label(label, (name, i, t), has_nan) for t, label in enumerate(sequences[i])
        ]
    return sequences


def check_lengths(
    expected: Sequence[int], sequences: Sequence[Sized], names: tuple[str, str] = ("X", "y")
) -> None:
    """Refuse `sequences`, called ``names[1]``, unless they have the lengths of ``names[0]``."""
    first, second = names
    if len(expected) != len(sequences):
        hint = (
            ""
            if len(expected) and len(sequences)
            else " A generator can be read only once: pass a list."
        )
        raise ValueError(
            f"{first} has {len(expected)} sequences, but {second} has {len(sequences)}.{hint}"
        )
    for i, (length, sequence) in enumerate(zip(expected, sequences, strict=True)):
        if length != len(sequence):
            raise ValueError(
                f"In sequence {i}, {first} has length {length}, "
                f"but {second} has length {len(sequence)}."
            )


def token_weights(sample_weight: Any, lengths: Sequence[int]) -> NDArray[np.float64]:
    """Return one weight for each token, given a number or a list of numbers for each sequence."""
    if sample_weight is None:
        return np.ones(sum(lengths))
    entries = _weight_entries(sample_weight, len(lengths))
    weights = np.empty(sum(lengths))
    start = 0
    for i, (entry, length) in enumerate(zip(entries, lengths, strict=True)):
        weight = _read_weight(entry, i)
        if weight.ndim and len(weight) != length:
            raise ValueError(
                f"Sequence {i} has {length} tokens, but {len(weight)} weights in sample_weight."
            )
        weights[start : start + length] = weight
        start += length
    return weights


def sequence_weights(sample_weight: Any, n_sequences: int) -> NDArray[np.float64]:
    """Return one weight for each sequence, where weights for tokens would have no meaning."""
    if sample_weight is None:
        return np.ones(n_sequences)
    entries = _weight_entries(sample_weight, n_sequences)
    if any(map(is_sequence, entries)):
        raise ValueError("sample_weight must hold one number for each sequence, not each token.")
    return np.array([_read_weight(entry, i) for i, entry in enumerate(entries)], dtype=np.float64)


def mean_weight(weights: NDArray[np.float64]) -> float:
    """Return the mean of the positive weights, without overflow."""
    largest = weights.max()
    return float((weights[weights > 0] / largest).mean() * largest)


def relative_weights(weights: NDArray[np.float64]) -> NDArray[np.float32]:
    """Scale the positive weights to a mean of 1, so that their unit does not set the rate."""
    return (weights / mean_weight(weights)).astype(np.float32)


def split_at(items: Any, offsets: NDArray[np.int64]) -> Predictions[Any]:
    """Divide a list or array with an item for each token into sequences."""
    return Predictions([items[start:end] for start, end in pairwise(offsets.tolist())])


def offsets_of(sizes: Any) -> NDArray[np.int64]:
    """Lay items of these sizes end to end. Return where each begins, and then their end."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def join_ranges(starts: Any, ends: Any) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Put ranges end to end. Return where each begins in the result, and the result."""
    offsets = offsets_of(ends - starts)
    members = np.repeat(starts - offsets[:-1], ends - starts)
    members += np.arange(offsets[-1])
    return offsets, members


def in_batches(
    items: Iterable[T], size: int, measure: Callable[[Any], int] = len
) -> Iterator[list[T]]:
    """Gather items until their lengths add up to `size`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += measure(item)
        if total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def is_sequence(value: object) -> bool:
    """Tell whether iterating over `value` gives its items, in order."""
    if type(value) is list:
        return True
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    if isinstance(value, str | bytes | bytearray | Mapping | Set):
        return False
    # A DataFrame iterates over the names of its columns.
    return isinstance(value, Iterable) and not hasattr(value, "columns")


def is_missing(value: object) -> bool:
    """Tell whether it is None, or what pandas has in its place."""
    if isinstance(value, float | np.floating):
        return isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def to_list(sequence: Any) -> list[Any]:
    return list(sequence.tolist() if hasattr(sequence, "tolist") else sequence)


def describe_value(value: object) -> str:
    return f"{value!r:.40} ({type(value).__name__})"


def _read_label(label: object, place: tuple[str, int, int], has_nan: bool) -> Label:
    value = label.item() if isinstance(label, np.str_ | np.integer | np.bool_) else label
    if isinstance(value, str | int):
        return value
    if is_missing(value):
        return None
    if has_nan and isinstance(value, float) and value.is_integer():
        return int(value)
    name, sequence, token = place
    raise TypeError(
        f"The label of sequence {sequence}, token {token} in {name} is {describe_value(label)}. "
        "A label is a string or an integer, or None where it is not known."
    )


def _weight_entries(sample_weight: Any, n_sequences: int) -> list[Any]:
    if not is_sequence(sample_weight):
        got = describe_value(sample_weight)
        raise TypeError(f"sample_weight must have an entry for each sequence. Got {got}.")
    entries = to_list(sample_weight)
    if len(entries) != n_sequences:
        raise ValueError(
            f"There are {n_sequences} sequences, but sample_weight has {len(entries)} entries."
        )
    return entries


def _read_weight(entry: Any, sequence: int) -> NDArray[Any]:
    """Return a sequence's weight as a 0-D array, or its tokens' weights as a 1-D array."""
    try:
        weight = np.asarray(to_list(entry) if is_sequence(entry) else entry)
    except ValueError:  # unevenly nested
        weight = None
    if weight is None or weight.ndim > 1 or weight.dtype.kind not in "biuf":
        raise TypeError(
            f"The sample_weight of sequence {sequence} is {describe_value(entry)}, "
            "not a number or a list of numbers."
        )
    valid = np.isfinite(weight) & (weight >= 0)
    if not valid.all():
        token = valid.argmin()
        place = f"sequence {sequence}" + (f", token {token}" if weight.ndim else "")
        raise ValueError(
            f"The sample_weight of {place} is {weight.flat[token]}. "
            "Weights must be finite and not negative."
        )
    return weight
