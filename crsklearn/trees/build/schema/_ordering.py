"""Learning how to sort the children of elements whose order is not the source's."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from crsklearn.trees.build.alignment._example import Example, Node, NodeLabel, TargetText

#: The labels of one element's children in the target's order, each with its place in the source.
Siblings = list[tuple[NodeLabel, int]]

_MOST_LABELS = 200


def induce_ranks(examples: Sequence[Example]) -> dict[str, dict[NodeLabel, int]]:
    """Rank the children of each tag that needs it. Those of equal rank keep the source's order."""
    families = defaultdict(list)
    holds_text = set()
    for example in examples:
        places: dict[Node | TargetText, int] = {}
        for place, (_, value) in enumerate(example.explained):
            node: Node | None = value.parent
            holds_text.add(value.parent.label.tag if value.text else None)
            while node and node not in places:
                places[node], node = place, node.parent
        for parent in example.nodes:
            family = [
                (child.label, places[child])
                for child in parent.children
                if child in places and isinstance(child, Node) and not child.label.is_attribute
            ]
            if len(family) > 1:
                families[parent.label.tag].append(family)
    return {
        tag: _best_ranks(found)
        for tag, found in families.items()
        if tag not in holds_text and any(map(_is_reordered, found))
    }


def _is_reordered(family: Siblings) -> bool:
    places = [place for _, place in family]
    return places != sorted(places)


def _best_ranks(families: Sequence[Siblings]) -> dict[NodeLabel, int]:
    """Find ranks that put few pairs of labels wrong, by local search."""
    shares = defaultdict(list)
    for family in families:
        for index, (label, _) in enumerate(family):
            shares[label].append(index / (len(family) - 1))
    labels = sorted(shares, key=lambda label: fmean(shares[label]))
    ranks = np.arange(len(labels), dtype=float)
    if len(labels) <= _MOST_LABELS:
        if_before, if_equal = _count_errors(families, labels)
        if _n_errors(ranks, if_before, if_equal):
            found = [_improve(start, if_before, if_equal) for start in (0 * ranks, ranks)]
            ranks = min(found, key=lambda ranks: _n_errors(ranks, if_before, if_equal))
    return dict(zip(labels, np.unique(ranks, return_inverse=True)[1].tolist(), strict=True))


def _count_errors(
    families: Sequence[Siblings], labels: list[NodeLabel]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Count the families in which a pair would go wrong if ranked in that order, or if equal."""
    ids = {label: index for index, label in enumerate(labels)}
    if_before, if_equal = np.zeros((2, len(labels), len(labels)))
    for family in families:
        members = defaultdict(list)
        for index, (label, place) in enumerate(family):
            members[ids[label]].append((index, place, label))
        for a, b in combinations(members, 2):
            if_before[a, b] += members[a][-1] > members[b][0]
            if_before[b, a] += members[b][-1] > members[a][0]
            in_target = sorted(members[a] + members[b])
            in_source = sorted(in_target, key=lambda member: member[1])
            if any(x[2] != y[2] for x, y in zip(in_target, in_source, strict=True)):
                if_equal[[a, b], [b, a]] += 1
    return if_before, if_equal


def _n_errors(
    ranks: NDArray[np.float64], if_before: NDArray[np.float64], if_equal: NDArray[np.float64]
) -> float:
    column = ranks[:, None]
    return float(if_before[column < ranks].sum() + if_equal[column == ranks].sum() / 2)


def _improve(
    ranks: NDArray[np.float64], if_before: NDArray[np.float64], if_equal: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Move one label at a time to its best rank, old or new, until no move gains."""
    improved = True
    while improved:
        improved = False
        for label in range(len(ranks)):
            ranks = 2.0 * np.unique(ranks, return_inverse=True)[1] + 1
            tried = np.arange(ranks.max() + 2)[:, None]
            errors = (
                (tried < ranks) @ if_before[label]
                + (tried > ranks) @ if_before[:, label]
                + (tried == ranks) @ if_equal[label]
            )
            if errors.min() < errors[int(ranks[label])]:
                best = np.flatnonzero(errors == errors.min())
                ranks[label], improved = best[np.abs(best - ranks[label]).argmin()], True
    return ranks
