"""The grammar of targets, as the moves that may place a value in the tree being built.

A step is `PUT_TEXT`, `PUT_NOTHING`, or goes down to a child: twice its label's index to create it,
or one more to enter the last child of that label. A move is one step, or, if actions are collapsed,
all those from an open element to the value.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from crsklearn._documents.source import local_name
from crsklearn._documents.targets.dtd import Declaration
from crsklearn._documents.targets.element import MAX_TARGET_DEPTH
from crsklearn.trees.build.alignment._example import Example, Node, NodeLabel, TargetText
from crsklearn.trees.build.schema._ordering import induce_ranks
from crsklearn.trees.build.task._grammar import PUT_NOTHING, PUT_TEXT, Grammar

Move = tuple[int, ...]
Pair = tuple[str, NodeLabel]  # a parent's tag and a child's label

#: How much deeper than any example a prediction may nest.
_EXTRA_DEPTH = 4


class Route(NamedTuple):
    """How the oracle places a value."""

    value: TargetText
    chain: tuple[Node, ...]  # from the root to its parent
    n_kept: int  # how many of those are open already
    n_entered: int  # how many more exist, but are closed


def routes(example: Example) -> Iterator[Route]:
    open_chain = example.root.chain
    last_children: dict[Node, dict[NodeLabel, Node]] = {example.root: {}}
    for _, value in example.explained:
        chain = value.parent.chain
        depth = 1
        while depth < min(len(chain), len(open_chain)) and chain[depth] is open_chain[depth]:
            depth += 1
        n_kept = depth
        while (
            depth < len(chain)
            and last_children[chain[depth - 1]].get(chain[depth].label) is chain[depth]
        ):
            depth += 1
        yield Route(value, chain, n_kept, depth - n_kept)
        for parent, child in pairwise(chain[depth - 1 :]):
            last_children[parent][child.label], last_children[child] = child, {}
        open_chain = chain


@dataclass(frozen=True)
class Schema:
    labels: list[NodeLabel]
    roots: list[int]
    moves: dict[str, list[Move]]  # by the tag that they start from
    #: The children that a parent has one of at most: a second creation enters the first.
    unique: frozenset[Pair]
    #: The tags whose text may be joined from several values.
    joining: frozenset[str]
    ranks: dict[str, dict[NodeLabel, int]]
    max_depth: int

    @classmethod
    def induce(
        cls,
        examples: Sequence[Example],
        all_routes: Sequence[Sequence[Route]],
        dtd: dict[str, Declaration],
        *,
        collapsed: bool,
        is_selective: bool,
    ) -> Self:
        nodes = [node for example in examples for node in example.nodes]
        labels = list(dict.fromkeys(node.label for node in nodes))
        tags = {label.tag for label in labels}
        labels += [NodeLabel(tag) for tag in dtd if tag not in tags]
        every_route = [route for found in all_routes for route in found]
        joining = {
            node.label.tag
            for node in nodes
            if any(type(a) is type(b) is TargetText for a, b in pairwise(node.children))
        }
        depths = {len(route.chain) for route in every_route}
        # Values that all lie equally deep, as in a list of lists, show no recursion.
        deepest, extra_depth = (
            max(depths, default=0),
            _EXTRA_DEPTH * (len(depths) != 1 or bool(dtd)),
        )
        schema = cls(
            labels,
            roots=list(dict.fromkeys(labels.index(example.root.label) for example in examples)),
            moves={label.tag: [] for label in labels},
            unique=_unique_pairs(nodes, every_route, dtd, is_selective),
            joining=frozenset(joining),
            ranks=_with_declared_order(induce_ranks(examples), labels, dtd),
            max_depth=max(deepest, min(deepest + extra_depth, MAX_TARGET_DEPTH)),
        )
        seen = dict.fromkeys((route.n_kept, schema.steps(route)) for route in every_route)
        moves = [
            (
                labels[steps[depth - 1] // 2].tag,
                steps[depth:] if collapsed else steps[depth : depth + 1],
            )
            for n_kept, steps in seen
            for depth in ([n_kept] if collapsed else range(n_kept, len(steps)))
        ]
        for tag, move in dict.fromkeys(moves + list(schema._declared_moves(dtd, collapsed))):
            schema.moves[tag].append(move)
        return schema

    @cached_property
    def label_ids(self) -> dict[NodeLabel, int]:
        return {label: index for index, label in enumerate(self.labels)}

    @property
    def is_flat(self) -> bool:
        """Tell whether the root has only fields that hold a text, and at most one of each."""
        roots = {self.labels[root].tag for root in self.roots}
        steps = [
            (tag, step) for tag, moves in self.moves.items() for step, *_ in moves if step >= 0
        ]
        return not self.has_mixed_tag and all(
            tag in roots and (tag, self.labels[step >> 1]) in self.unique for tag, step in steps
        )

    @property
    def has_mixed_tag(self) -> bool:
        return any((PUT_TEXT,) in moves and len(moves) > 1 for moves in self.moves.values())

    def steps(self, route: Route) -> Move:
        """Spell a route from the root on."""
        steps = [2 * self.label_ids[node.label] for node in route.chain]
        for depth in range(route.n_kept, route.n_kept + route.n_entered):
            parent, child = route.chain[depth - 1 : depth + 1]
            steps[depth] += (parent.label.tag, child.label) not in self.unique
        return (*steps, PUT_TEXT if route.value.text else PUT_NOTHING)

    def _declared_moves(
        self, dtd: dict[str, Declaration], collapsed: bool
    ) -> Iterator[tuple[str, Move]]:
        """Yield the moves that a DTD allows, whether or not an example makes them."""
        for tag in self.moves:
            declaration = dtd.get(tag)
            if declaration is None:
                continue
            if declaration.has_text:
                yield tag, (PUT_TEXT,)
            for index, label in enumerate(self.labels):
                name = local_name(label.tag)
                if name in declaration.children and not collapsed:
                    yield tag, (2 * index,)
                elif name in declaration.children and label.tag in dtd and dtd[label.tag].has_text:
                    yield tag, (2 * index, PUT_TEXT)

    @cached_property
    def grammar(self) -> Grammar:
        """The same, as tables for the compiled task."""
        tag_ids = {tag: index for index, tag in enumerate(self.moves)}
        unique = np.zeros((len(tag_ids), len(self.labels)), np.uint8)
        for tag, label in self.unique:
            unique[tag_ids[tag], self.label_ids[label]] = True
        ranks = np.zeros(unique.shape, np.int32)
        for tag, by_label in self.ranks.items():
            for label, rank in by_label.items():
                ranks[tag_ids[tag], self.label_ids[label]] = rank
        for index, label in enumerate(self.labels):
            if label.is_attribute:  # their order means nothing
                ranks[:, index] = -1 - index
        return Grammar(
            tags=[tag_ids[label.tag] for label in self.labels],
            roots=self.roots,
            moves=list(self.moves.values()),
            unique=unique,
            ranks=ranks,
            joining=[tag in self.joining for tag in tag_ids],
            max_depth=self.max_depth,
        )


def check_declared(examples: dict[int, Example], dtd: dict[str, Declaration]) -> None:
    """Refuse a target whose nesting contradicts the DTD."""
    for index, example in examples.items():
        for node in example.nodes:
            name = local_name(node.label.tag)
            parent = node.parent and node.parent.label.tag
            if node.label.is_attribute:
                continue
            if node.label.tag not in dtd:
                raise ValueError(
                    f"Target {index} has a <{name}>, which the schema does not declare."
                )
            if parent and name not in dtd[parent].children:
                raise ValueError(
                    f"Target {index} has a <{name}> in <{local_name(parent)}>, against the schema."
                )


def _unique_pairs(
    nodes: Sequence[Node],
    all_routes: Sequence[Route],
    dtd: dict[str, Declaration],
    is_selective: bool,
) -> frozenset[Pair]:
    """A pair is unique if a DTD says so, or if it never repeats and there is cause to rely on that.

    Where the conversion keeps every text, in order, a repeat that the examples lack is likelier to
    be right than wrong.
    """
    counts = Counter((node.parent, node.label) for node in nodes if node.parent)
    most: defaultdict[Pair, int] = defaultdict(int)
    for (parent, label), count in counts.items():
        most[parent.label.tag, label] = max(most[parent.label.tag, label], count)
    holds_text = {route.chain[-1].label.tag for route in all_routes if route.value.text}
    entered = {
        (route.chain[depth - 1].label.tag, route.chain[depth].label)
        for route in all_routes
        for depth in range(route.n_kept, route.n_kept + route.n_entered)
    }

    def is_unique(tag: str, label: NodeLabel) -> bool:
        if label.is_attribute:
            return True
        if tag in dtd:
            return not dtd[tag].children[local_name(label.tag)]
        return (tag, label) in entered or (is_selective and tag not in holds_text)

    return frozenset(pair for pair, count in most.items() if count == 1 and is_unique(*pair))


def _with_declared_order(
    ranks: dict[str, dict[NodeLabel, int]], labels: Sequence[NodeLabel], dtd: dict[str, Declaration]
) -> dict[str, dict[NodeLabel, int]]:
    for tag in dict.fromkeys(label.tag for label in labels):
        declared = dtd[tag].ranks if tag in dtd else {}
        if len(set(declared.values())) > 1:
            learned = ranks.get(tag, {})
            ranks[tag] = {
                label: declared[local_name(label.tag)] * len(labels) + learned.get(label, 0)
                for label in labels
                if local_name(label.tag) in declared
            }
    return ranks
