"""The `known` and `allowed` arguments of `predict`, as a mask over labels."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.labels import read_labels
from crsklearn._input.ragged import check_lengths, read_sequences

Mask = NDArray[np.bool_]

_LABEL_TYPES = str | int | np.integer | np.bool_
_FLAG_TYPES = frozenset({bool, np.bool_})


def read_constraints(
    known: Any, allowed: Any, labels: Sequence[Any], offsets: NDArray[np.int64]
) -> Mask | None:
    """Return which of `labels` each token may take, or None if there are no constraints."""
    if known is None and allowed is None:
        return None
    ids = {label: index for index, label in enumerate(labels)}
    lengths = np.diff(offsets).tolist()
    mask = np.ones((offsets[-1], len(labels)), bool)

    if allowed is not None:
        allowed = read_sequences(allowed, "allowed")
        check_lengths(lengths, allowed, ("X", "allowed"))
        has_flags = bool in map(type, labels)  # or else True would pass for the label 1
        for token, choices in enumerate(chain.from_iterable(allowed)):
            if choices is None:
                continue
            if isinstance(choices, str | bytes | Mapping) or not isinstance(choices, Iterable):
                raise TypeError(
                    f"{name_token(offsets, token)} has {choices!r:.40} in allowed, which takes "
                    "a set of labels, or None for any. A single label goes into known."
                )
            labels_given = [label for label in choices if isinstance(label, _LABEL_TYPES)]
            if not has_flags and not _FLAG_TYPES.isdisjoint(map(type, labels_given)):
                raise TypeError(
                    f"{name_token(offsets, token)} has {choices!r:.40} in allowed, which takes "
                    "labels, not a Boolean mask. `classes_[mask]` gives a mask's labels."
                )
            columns = list(map(ids.get, labels_given))
            mask[token] = False
            mask[token, [column for column in columns if column is not None]] = True
            if not mask[token].any():
                raise ValueError(
                    f"{name_token(offsets, token)} cannot be labelled: allowed gives it "
                    f"{choices!r:.60}, which has no label that the model was trained on."
                )

    if known is not None:
        known = read_labels(known, "known")
        check_lengths(lengths, known, ("X", "known"))
        for token, label in enumerate(chain.from_iterable(known)):
            if label is None:
                continue
            if label not in ids or not mask[token, ids[label]]:
                cause = "allowed leaves out" if label in ids else "the model was not trained on"
                raise ValueError(
                    f"{name_token(offsets, token)} cannot be labelled: known gives it {label!r}, "
                    f"which {cause}."
                )
            mask[token] = False
            mask[token, ids[label]] = True
    return mask


def name_token(offsets: NDArray[np.int64], token: int) -> str:
    sequence = int(np.searchsorted(offsets, token, side="right")) - 1
    return f"Sequence {sequence}, token {token - offsets[sequence]}"
