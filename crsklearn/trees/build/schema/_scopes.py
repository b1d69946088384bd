"""The source element that holds each record, such as a table's row, where the examples have one.

A record then never reaches into the next such element, nor is it split within its own.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import takewhile
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn.trees.build.alignment._example import Example, Node, NodeLabel

#: A record, with its source and the nodes from the root to the smallest that holds all its leaves.
_Record = tuple[Node, Source, list[int]]
#: In place of a path, for records that are each one leaf, such as the lines of a log.
_LEAF = ["#text"]


@dataclass(frozen=True)
class Scopes:
    #: The labels of the records that have a scope, and the tags from the root down to that.
    labels: list[int]
    paths: list[list[str]]

    @classmethod
    def induce(cls, examples: Sequence[Example], label_ids: dict[NodeLabel, int]) -> Self:
        records, own_leaves = defaultdict(list), defaultdict(list)
        for example in examples:
            leaves, source = defaultdict(set), example.source
            for origin, value in example.explained:
                for node in value.parent.chain[1:-1]:
                    leaves[node].add(origin.leaf)
            for node, found in leaves.items():
                own_leaves[node.label].append((source, *found))
                chain = _chain(
                    source, reduce(source.common_ancestor, {source.nodes[leaf] for leaf in found})
                )
                records[node.label].append((node, source, chain))
        # An element that also holds text is no record.
        for value in (value for example in examples for value in example.values):
            records.pop(value.parent.label, None)
        paths = {
            label_ids[k]: path
            for k, found in records.items()
            if (path := _scope(found) or _leaf_scope(own_leaves[k]))
        }
        return cls(list(paths), list(paths.values()))

    @property
    def of_one_leaf(self) -> list[int]:
        return [label for label, path in zip(self.labels, self.paths, strict=True) if path == _LEAF]

    def columns(self, n_labels: int) -> NDArray[np.int32]:
        """Give each label its column in `find`, or -1."""
        columns = np.full(n_labels, -1, np.int32)
        columns[self.labels] = range(len(self.labels))
        return columns

    def find(self, source: Source) -> NDArray[np.int32]:
        """Give each leaf the node that it lies in for each scope, or -1."""
        found = np.full((len(source.texts), len(self.paths)), -1, np.int32)
        if self.paths:
            tags, parents = np.array(source.tags, object), np.array(source.parents)
            nodes, ends = np.array(source.nodes), np.array(source.subtree_ends())
        for column, path in enumerate(self.paths):
            if path == _LEAF:
                found[:, column] = range(len(found))
                continue
            level = np.array([-1])
            for tag in path:
                children = np.flatnonzero(np.isin(parents, level))
                level = children[tags[children] == tag]
            if len(level):
                before = level[level.searchsorted(nodes, "right") - 1]
                found[:, column] = np.where((before <= nodes) & (nodes < ends[before]), before, -1)
        return found

    def check_stored(self) -> None:
        if len(self.labels) != len(self.paths):
            raise ValueError("the scopes do not match their labels")


def _chain(source: Source, node: int) -> list[int]:
    chain = [node]
    while chain[-1]:
        chain.append(source.parents[chain[-1]])
    return chain[::-1]


def _leaf_scope(records: list[tuple[Any, ...]]) -> list[str]:
    """Take each record's source and leaves."""
    is_own = len(set(records)) == len(records) > len({source for source, *_ in records})
    return _LEAF if is_own and all(len(each) == 2 for each in records) else []


def _scope(records: list[_Record]) -> list[str]:
    """Return the path that all records share, if it leads each of some siblings to its own node."""
    levels = zip(*([source.tags[n] for n in chain] for _, source, chain in records), strict=False)
    path = [tags[0] for tags in takewhile(lambda tags: len(set(tags)) == 1, levels)]
    owners = {(record.parent, chain[len(path) - 1]) for record, _, chain in records}
    n_lists = len({record.parent for record, _, _ in records})
    return path if len(owners) == len(records) > n_lists else []
