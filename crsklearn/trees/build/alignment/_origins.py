"""Choosing among the origins of one document's values: good rules, and leaves near each other."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from math import log
from operator import itemgetter

from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build.alignment._example import Example, Node, Origin, Place, TargetText

#: A value, with the score of each origin that it may have.
Layer = tuple[TargetText, dict[Origin, float]]


def choose_origins(example: Example, layers: Sequence[Layer], repeating: set[Place]) -> None:
    if layers:
        _take_best_path(layers, _Distances(example, layers, repeating))
        _spread_over_equal_leaves(layers, repeating)


class _Distances:
    """The penalties for taking two values in a row from two origins.

    A record may list its fields in any order. So where each has an element of its own in the
    source, all that counts is to stay inside that.
    """

    def __init__(self, example: Example, layers: Sequence[Layer], repeating: set[Place]) -> None:
        self._source, self._repeating = example.source, repeating
        counts = Counter((each.parent, each.label) for each in example.nodes)
        counts.update((each.parent, each.label) for each in example.unlabelled)
        self._lists = {key for key, count in counts.items() if count > 1}
        #: For each place of records, the nodes of the source that hold more than one.
        self._containers: defaultdict[Place, set[int]] = defaultdict(set)
        latest: dict[Place, tuple[Node, int]] = {}
        for value, layer in layers:
            nodes = {self._source.nodes[origin.leaf] for origin in layer}
            for record in value.parent.chain[1:-1] if len(nodes) == 1 else ():
                (node,) = nodes
                other, earlier = latest.get(record.place, (record, node))
                latest[record.place] = record, node
                if other is not record:
                    self._add_container(record.place, self._source.common_ancestor(node, earlier))

    def _add_container(self, place: Place, node: int) -> None:
        while node >= 0 and node not in self._containers[place]:
            self._containers[place].add(node)
            node = self._source.parents[node]

    def between(self, one: TargetText, other: TargetText) -> Callable[[Origin, Origin], float]:
        if one.parent.label.is_attribute and one.parent.parent is other.parent:
            return partial(_jump, weight=settings.IN_RECORD)
        pairs = zip(one.parent.chain, other.parent.chain, strict=False)
        records = [a for a, b in pairs if a is b and a.place in self._repeating]
        several = [each.place for each in records if (each.parent, each.label) in self._lists]
        if several and (containers := self._containers.get(several[-1])):
            return partial(self._within, containers)
        return partial(_jump, weight=settings.IN_RECORD if records else settings.ELSEWHERE)

    def _within(self, containers: set[int], start: Origin, end: Origin) -> float:
        nodes = self._source.nodes
        if self._source.common_ancestor(nodes[start.leaf], nodes[end.leaf]) in containers:
            return _jump(start, end, settings.IN_RECORD) + settings.IN_RECORD
        return _jump(start, end, settings.ELSEWHERE)


def _take_best_path(layers: Sequence[Layer], distances: _Distances) -> None:
    """Find the best sequence of origins through the values, by Viterbi's algorithm."""
    totals = layers[0][1]
    pointers = [{origin: origin for origin in totals}]
    for (previous, _), (value, layer) in pairwise(layers):
        penalty = distances.between(previous, value)
        best_ways = {
            origin: max(
                ((total - penalty(other, origin), other) for other, total in totals.items()),
                key=itemgetter(0),
            )
            for origin in layer
        }
        totals = {origin: total + layer[origin] for origin, (total, _) in best_ways.items()}
        pointers.append({origin: other for origin, (_, other) in best_ways.items()})
    last = max(totals, key=totals.__getitem__)
    for (value, _), before in zip(reversed(layers), reversed(pointers), strict=True):
        value.origin, last = last, before[last]


def _spread_over_equal_leaves(layers: Sequence[Layer], repeating: set[Place]) -> None:
    """A leaf may be used twice, but two equal leaves are likelier."""
    uses = Counter(value.origin for value, _ in layers)
    for value, layer in reversed(layers):
        taken = value.origin
        if (
            taken
            and uses[taken] > 1
            and not any(n.place in repeating for n in value.parent.chain[:-1])
        ):
            free = [
                o for o in layer if not uses[o] and layer[o] > layer[taken] - settings.UNUSED_LEAF
            ]
            if free:
                value.origin = max(
                    free, key=lambda o: layer[o] - _jump(taken, o, settings.ELSEWHERE)
                )
                uses[taken] -= 1
                uses[value.origin] += 1


def _jump(start: Origin, end: Origin, weight: float) -> float:
    distance = end.leaf - start.leaf
    if distance == 0:
        return settings.SECOND_USE if start == end else 0.0
    # Staying in a leaf wins a tie, so that a line's columns are not taken from the line before.
    return weight * (log(abs(distance)) + (distance < 0) + 1e-6)
