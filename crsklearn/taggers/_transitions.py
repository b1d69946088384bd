"""Finding which label may follow which."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.schemes import OUTSIDE, SCHEMES, Scheme, SpanTag, detect_scheme, parse_label
from crsklearn._labelling.transitions import Transitions

#: A pair that breaks the scheme is still allowed if it has this share of either label's tokens.
_OFTEN = 0.1


def listed_transitions(pairs: Iterable[Any], labels: Sequence[Any]) -> Transitions:
    """Allow only `pairs`. Those that name a label absent from the data are never needed."""
    ids, known = {label: index for index, label in enumerate(labels)}, []
    for pair in pairs:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise ValueError(f"`transitions` must hold (label, next label) pairs. Got {pair!r}.")
        if not all(isinstance(label, str | Integral | np.bool_) for label in pair):
            raise ValueError(
                f"`transitions` has {pair!r}, but a label is a string or an integer. Any label may "
                "start or end a sequence; `allowed` can narrow that."
            )
        if pair[0] in ids and pair[1] in ids:
            known.append((ids[pair[0]], ids[pair[1]]))
    return Transitions.of([0] * len(labels) + [1], [[False, True], [True, True]], known)


def scheme_transitions(
    labels: Sequence[Any], first: NDArray[Any], second: NDArray[Any], counts: NDArray[Any]
) -> tuple[Transitions | None, str | None]:
    """Find the span scheme that these pairs follow. Return what it allows, and its name."""
    tags = [*_span_tags(labels), OUTSIDE]
    if len({tag.prefix for tag in tags} - {"O"}) < 2:
        return None, None
    pairs: Counter[tuple[SpanTag, SpanTag]] = Counter()
    for a, b, count in zip(first.tolist(), second.tolist(), counts.tolist(), strict=True):
        pairs[tags[a], tags[b]] += count
    if (scheme := detect_scheme(tags, pairs)) is None:
        return None, None
    rarer = np.minimum(np.bincount(first, counts)[first], np.bincount(second, counts)[second])
    often = np.column_stack([first, second])[counts >= _OFTEN * rarer].tolist()
    allowed = _allowed_by(scheme, tags, often)
    is_bilou = "S" in scheme.prefixes and any(str(label)[:2] in ("L-", "U-") for label in labels)
    return allowed, "BILOU" if is_bilou else next(k for k in SCHEMES if SCHEMES[k] == scheme)


def _span_tags(labels: Sequence[Any]) -> list[SpanTag]:
    """Give each label a tag. One that belongs to no scheme is outside every span."""
    tags = [parse_label(label) for label in labels]
    if None in tags:  # then a bare "B" is a letter like the others
        tags = [tag if tag and tag.kind else None for tag in tags]
    return [tag or OUTSIDE for tag in tags]


def _allowed_by(scheme: Scheme, tags: list[SpanTag], more: list[Any]) -> Transitions:
    """Group the labels by prefix. What only labels of one kind may do is listed pair by pair."""
    letters, by_kind = scheme.prefixes, defaultdict(list)
    between = [
        [scheme.allows(SpanTag(a, ""), SpanTag(b, "other")) for b in letters] for a in letters
    ]
    for index, tag in enumerate(tags):
        if tag != OUTSIDE:
            by_kind[tag.kind].append(index)
    pairs = (pair for alike in by_kind.values() for pair in product(alike, repeat=2))
    within = [(a, b) for a, b in pairs if scheme.allows(tags[a], tags[b])]
    return Transitions.of([letters.index(tag.prefix) for tag in tags], between, within + more)
