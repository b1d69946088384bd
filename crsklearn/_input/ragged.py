"""Reading and returning ragged data: one list for each sequence, one item for each token."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, Sized
from itertools import pairwise
from math import isnan
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

T = TypeVar("T")


class Predictions(list[T]):
    """A list that NumPy sees as one object for each sample, whatever the items' lengths.

    `cross_val_predict` needs the array, while seqeval, ``==`` and `json.dumps` need the list.
    """

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("A list cannot become an array without a copy.")
        return np.fromiter(self, dtype=object, count=len(self))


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


def check_lengths(
    expected: Sequence[int], sequences: Sequence[Sized], names: tuple[str, str] = ("X", "y")
) -> None:
    """Refuse `sequences`, called ``names[1]``, unless they have the lengths of ``names[0]``."""
    first, second = names
    if len(expected) != len(sequences):
        is_empty = not (len(expected) and len(sequences))
        hint = " A generator can be read only once: pass a list." if is_empty else ""
        raise ValueError(
            f"{first} has {len(expected)} sequences, but {second} has {len(sequences)}.{hint}"
        )
    for i, (length, sequence) in enumerate(zip(expected, sequences, strict=True)):
        if length != len(sequence):
            raise ValueError(
                f"In sequence {i}, {first} has length {length}, "
                f"but {second} has length {len(sequence)}."
            )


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
        del item  # so that whoever empties the batch frees it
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
    return list(plain_items(sequence))


def plain_items(sequence: Any) -> Iterator[Any]:
    """Those of an array become Python's own values."""
    yield from sequence.tolist() if hasattr(sequence, "tolist") else sequence


def describe_value(value: object) -> str:
    return f"{value!r:.40} ({type(value).__name__})"


def is_one_pass(item: object) -> bool:
    """An open file is an iterator too, but it is one document and not a list of its lines."""
    return isinstance(item, Iterator) and not hasattr(item, "read")
