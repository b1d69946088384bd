"""Reading `sample_weight`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.ragged import describe_value, is_sequence, to_list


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
