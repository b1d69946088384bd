"""Which label may follow which.

A table of transitions is a square boolean matrix over label ids, with one more index for the edge
of the sequence: ``allowed[a, b]`` says whether b may follow a.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._schemes import OUTSIDE, Mark, Scheme, detect_scheme, parse_label

Table = NDArray[np.bool_]


def listed_transitions(pairs: Iterable[Any], labels: Sequence[Any]) -> Table:
    """Allow only `pairs`. Those that name a label absent from the data are never needed."""
    ids = {label: index for index, label in enumerate(labels)}
    allowed = np.zeros((len(labels) + 1,) * 2, dtype=bool)
    allowed[-1] = allowed[:, -1] = True
    for pair in pairs:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise ValueError(f"`transitions` must hold (label, next label) pairs. Got {pair!r}.")
        if not all(isinstance(label, str | Integral | np.bool_) for label in pair):
            raise ValueError(
                f"`transitions` has {pair!r}, but a label is a string or an integer. Any label may "
                "start or end a sequence; `allowed` can narrow that."
            )
        if pair[0] in ids and pair[1] in ids:
            allowed[ids[pair[0]], ids[pair[1]]] = True
    return allowed


def scheme_transitions(
    labels: Sequence[Any], first: NDArray[Any], second: NDArray[Any], counts: NDArray[Any]
) -> Table | None:
    """Find the span scheme that these pairs of labels follow, if any, and return what it allows."""
    marks = [*_marks(labels), OUTSIDE]
    if len({mark.prefix for mark in marks} - {"O"}) < 2:
        return None
    pairs: Counter[tuple[Mark, Mark]] = Counter()
    for a, b, count in zip(first.tolist(), second.tolist(), counts.tolist(), strict=True):
        pairs[marks[a], marks[b]] += count
    scheme = detect_scheme(marks, pairs)
    if scheme is None:
        return None
    allowed = _table(scheme, marks)
    _free_stranded_labels(allowed, first, second)
    return allowed


def _marks(labels: Sequence[Any]) -> list[Mark]:
    """Give each label a mark. One that belongs to no scheme is outside every span."""
    marks = [parse_label(label) for label in labels]
    if None in marks:  # then a bare "B" is a letter like the others
        marks = [mark if mark and mark.kind else None for mark in marks]
    return [mark or OUTSIDE for mark in marks]


def _table(scheme: Scheme, marks: list[Mark]) -> Table:
    # The scheme is asked about each two prefixes, of one kind and of two, not each two labels.
    letters = scheme.prefixes
    cases = product(("", "another kind"), letters, letters)
    answers = [scheme.allows(Mark(a, ""), Mark(b, kind)) for kind, a, b in cases]
    rules = np.reshape(answers, (2, len(letters), len(letters)))
    prefixes = np.array([letters.index(mark.prefix) for mark in marks])
    _, kinds = np.unique(np.array([mark.kind for mark in marks], object), return_inverse=True)
    allowed: Table = rules[(kinds[:, None] != kinds).astype(np.intp), prefixes[:, None], prefixes]
    return allowed


def _free_stranded_labels(allowed: Table, first: NDArray[Any], second: NDArray[Any]) -> None:
    """Let a label that nothing else may precede, or follow, keep the neighbours that it has.

    An I-X in data that have no B-X could otherwise never be predicted.
    """
    others: Table = allowed & ~np.eye(len(allowed), dtype=bool)
    stranded = (others.sum(axis=0)[second] == 0) | (others.sum(axis=1)[first] == 0)
    allowed[first[stranded], second[stranded]] = True
