"""Which label may follow which."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.schemes import OUTSIDE, Scheme, SpanTag, detect_scheme, parse_label
from crsklearn._labelling.problem import Transitions


def listed_transitions(pairs: Iterable[Any], labels: Sequence[Any]) -> Transitions:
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
) -> Transitions | None:
    """Find the span scheme that these pairs of labels follow, if any, and return what it allows."""
    tags = [*_span_tags(labels), OUTSIDE]
    if len({tag.prefix for tag in tags} - {"O"}) < 2:
        return None
    pairs: Counter[tuple[SpanTag, SpanTag]] = Counter()
    for a, b, count in zip(first.tolist(), second.tolist(), counts.tolist(), strict=True):
        pairs[tags[a], tags[b]] += count
    scheme = detect_scheme(tags, pairs)
    if scheme is None:
        return None
    allowed = _table(scheme, tags)
    _free_stranded_labels(allowed, first, second)
    return allowed


def _span_tags(labels: Sequence[Any]) -> list[SpanTag]:
    """Give each label a tag. One that belongs to no scheme is outside every span."""
    tags = [parse_label(label) for label in labels]
    if None in tags:  # then a bare "B" is a letter like the others
        tags = [tag if tag and tag.kind else None for tag in tags]
    return [tag or OUTSIDE for tag in tags]


def _table(scheme: Scheme, tags: list[SpanTag]) -> Transitions:
    # The scheme is asked about each two prefixes, of one kind and of two, not each two labels.
    letters = scheme.prefixes
    cases = product(("", "another kind"), letters, letters)
    answers = [scheme.allows(SpanTag(a, ""), SpanTag(b, kind)) for kind, a, b in cases]
    rules = np.reshape(answers, (2, len(letters), len(letters)))
    prefixes = np.array([letters.index(tag.prefix) for tag in tags])
    _, kinds = np.unique(np.array([tag.kind for tag in tags], object), return_inverse=True)
    allowed: Transitions = rules[
        (kinds[:, None] != kinds).astype(np.intp), prefixes[:, None], prefixes
    ]
    return allowed


def _free_stranded_labels(allowed: Transitions, first: NDArray[Any], second: NDArray[Any]) -> None:
    """Let a label that nothing else may precede, or follow, keep the neighbours that it has.

    An I-X in data that have no B-X could otherwise never be predicted.
    """
    others: Transitions = allowed & ~np.eye(len(allowed), dtype=bool)
    stranded = (others.sum(axis=0)[second] == 0) | (others.sum(axis=1)[first] == 0)
    allowed[first[stranded], second[stranded]] = True
