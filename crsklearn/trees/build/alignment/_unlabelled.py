"""The leaves that an example says nothing about: not even that they are to be skipped."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from crsklearn.trees.build._markup import MarkupProfile
from crsklearn.trees.build.alignment._example import Example, Node, Place, Unknown

#: How many siblings on either side are searched for one of the same label.
_REACH = 50
_TAGS_ONLY = MarkupProfile(frozenset(), frozenset())


def find_unlabelled(examples: Sequence[Example]) -> list[NDArray[np.uint8]]:
    """Flag, in each example, the leaves that could hold what it has `...` for or failed to trace.

    Those lie between the neighbouring items of its list, where other values of its field do.
    """
    unknowns = [[*example.unlabelled, *list_untraced(example)] for example in examples]
    flags = [np.zeros(len(example.paths), np.uint8) for example in examples]
    if not any(unknowns):
        return flags
    numbers: dict[str, int] = {}
    # The unlabelled rows of a page may have other classes than the labelled ones.
    is_loose = examples[0].source.semantics.naming_attributes and any(
        example.unlabelled for example in examples
    )
    names = (_TAGS_ONLY.leaf_paths(each.source) if is_loose else each.paths for each in examples)
    paths = [np.array([numbers.setdefault(path, len(numbers)) for path in own]) for own in names]
    leaves = [example.leaves_by_node() for example in examples]
    usual: defaultdict[Place, set[int]] = defaultdict(set)
    for own_paths, by_node in zip(paths, leaves, strict=True):
        for node, found in by_node.items():
            usual[node.place].update(own_paths[found].tolist())
    for own_flags, own_paths, by_node, own in zip(flags, paths, leaves, unknowns, strict=True):
        ranges = {(each.parent.label, each.label, *_between(each, by_node)) for each in own}
        for parent, label, start, end in ranges:
            own_flags[start:end] |= np.isin(own_paths[start:end], list(usual[parent, label]))
    return flags


def list_untraced(example: Example) -> Iterator[Unknown]:
    for value in example.given:
        if not value.is_traced and (parent := value.parent.parent):
            yield Unknown(parent, value.parent.position, value.parent.label)


def _between(unknown: Unknown, leaves: dict[Node, list[int]]) -> tuple[int, int | None]:
    """Bound its leaves by those of its like siblings, or else by those of its ancestors'."""
    start = end = None
    levels = [(each.parent, each.position, each.label, 1) for each in unknown.parent.chain]
    for parent, position, label, width in [(*unknown, 0), *reversed(levels)]:
        siblings = parent.children if parent else []
        before, after = (
            next(
                (
                    leaves[n]
                    for n in side
                    if isinstance(n, Node) and n.label == label and n in leaves
                ),
                None,
            )
            for side in (
                siblings[max(position - _REACH, 0) : position][::-1],
                siblings[position + width : position + _REACH],
            )
        )
        start = max(before) + 1 if start is None and before else start
        end = min(after) if end is None and after else end
    return start or 0, end
