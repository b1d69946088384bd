"""Values that the source does not spell out, and the leaves that call for them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from crsklearn._documents.source import DATA, EMPTY
from crsklearn._documents.values.dates import Date
from crsklearn._documents.values.numbers import Number
from crsklearn._documents.values.operations import Constant
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._markup import recurrence
from crsklearn.trees.build.alignment._example import Example, Origin, Place, TargetText

_MOST_CONSTANTS = 300
_WHOLE_DOCUMENT = 1000
_FLAGS = ("true", "false")


class _Occurrence(NamedTuple):
    document: int
    value: TargetText
    leaves: list[int]  # those that could call for it, nearest first


class _Cues:
    """What can be told of each leaf, by document."""

    def __init__(self, documents: Iterable[Iterable[list[Hashable]]]) -> None:
        self.of = list(map(list, documents))
        self.n_leaves = Counter(cue for document in self.of for leaf in document for cue in leaf)

    def f1(self, found: list[_Occurrence]) -> dict[Hashable, float]:
        """Rate how well each cue near a constant foretells it."""
        hits: Counter[Hashable] = Counter()
        for document, _, leaves in found:
            hits.update({cue for leaf in leaves for cue in self.of[document][leaf]})
        n_leaves = self.n_leaves
        return {
            cue: 2 * min(n, n_leaves[cue]) / (n_leaves[cue] + len(found)) for cue, n in hits.items()
        }


def attach_constants(
    examples: Sequence[Example], fixed_widths: dict[str, int], repeating: set[Place]
) -> None:
    """Give each constant, as its origin, the leaf whose cue best goes with it in the corpus."""
    constants = _find_constants(examples)
    if not constants:
        return
    occurrences: dict[tuple[Place, str], list[_Occurrence]] = defaultdict(list)
    for document, example in enumerate(examples):
        for value, leaves in _nearby_leaves(example, constants, repeating):
            occurrences[value.parent.place, value.text].append(_Occurrence(document, value, leaves))
    _tie_to_records(examples, occurrences, repeating)
    own = _Cues(_own_cues(example, fixed_widths) for example in examples)
    adjacent = _Cues(map(_adjacent_cues, examples))

    for (_, text), found in occurrences.items():
        cues, f1 = own, own.f1(found)
        if text in _FLAGS:
            # A page may show a flag by a badge. Without the badge, its neighbours are adjacent.
            by_gap = adjacent.f1(found)
            if max(by_gap.values(), default=0) > max(f1.values(), default=0):
                cues, f1 = adjacent, by_gap
        taken = set()
        for document, value, leaves in found:
            scores = [
                max(map(f1.__getitem__, cues.of[document][leaf])) - ((document, leaf) in taken)
                for leaf in leaves
            ]
            leaf = leaves[scores.index(max(scores))]
            taken.add((document, leaf))
            value.origin = Origin(leaf, Constant(text))


def _tie_to_records(
    examples: Sequence[Example],
    occurrences: dict[tuple[Place, str], list[_Occurrence]],
    repeating: set[Place],
) -> None:
    """Let a constant that every record has follow one of its values, so that it never opens one."""
    n_records = Counter(node.label for example in examples for node in example.nodes)
    leaves = cache(Example.leaves_by_node)
    for ((parent, _), text), found in occurrences.items():
        if not text or parent is None or len(found) != n_records[parent]:
            continue
        for document, value, nearby in found:
            record = value.parent.chain[-2]
            if record.place in repeating and record in leaves(examples[document]):
                nearby[:], value.comes_last = (
                    leaves(examples[document])[record][: settings.NEAR],
                    True,
                )


def _find_constants(examples: Sequence[Example]) -> set[TargetText]:
    values = defaultdict(list)
    documents = defaultdict(set)
    texts_by_rule = defaultdict(set)
    rules = {}
    for document, example in enumerate(examples):
        for value in example.values:
            values[value.parent.place, value.text].append(value)
            documents[value.text].add(document)
            if value.origin:
                rules[value] = example.paths[value.origin.leaf], value.origin.operation
                texts_by_rule[rules[value]].add(value.text)
    n_values: Counter[Place] = Counter()
    n_recurring: Counter[Place] = Counter()
    for (place, text), group in values.items():
        n_values[place] += len(group)
        n_recurring[place] += len(group) * (len(group) > 1 or text in _FLAGS)

    def has_evidence(place: Place, text: str, group: list[TargetText]) -> bool:
        if len(group) < 2 or len(documents[text]) < recurrence(examples) or Date.value_keys(text):
            return False
        share = n_recurring[place] / n_values[place]
        if Number.value_keys(text):
            return share >= settings.RECURRING_NUMBERS
        return share >= settings.RECURRING_TEXTS or len(group) >= settings.OFTEN

    groups = []
    for (place, text), group in values.items():
        missing = [value for value in group if not value.origin]
        if not missing or (text and not has_evidence(place, text, group)):
            continue
        if len(missing) > (1 - settings.LEAST_FOUND) * len(group):
            missing += [
                v for v in group if v.origin and len(texts_by_rule[rules[v]]) <= settings.FEW_TEXTS
            ]
        groups.append(missing)
    groups.sort(key=len, reverse=True)
    return {value for group in groups[:_MOST_CONSTANTS] for value in group}


def _nearby_leaves(
    example: Example, constants: set[TargetText], repeating: set[Place]
) -> Iterator[tuple[TargetText, list[int]]]:
    """A constant in a repeated element comes between its neighbours. Another may be anywhere."""
    n_leaves = len(example.paths)
    placed = [None if v in constants or not v.origin else v for v in example.values]
    following: list[TargetText | None] = [None]
    for other in reversed(placed):
        following.append(other or following[-1])
    before = None
    for value, other, after in zip(example.values, placed, reversed(following), strict=False):
        before = other or before
        if value not in constants:
            continue
        low = before.origin.leaf if before and before.origin else 0
        high = after.origin.leaf if after and after.origin else n_leaves - 1
        scopes = [node for node in value.parent.chain[:-1] if node.place in repeating]
        if not 0 <= high - low <= settings.NEAR:
            # Stay by the neighbour that shares the constant's element.
            leads = scopes and not (before and scopes[-1] in before.parent.chain)
            low = high = high if leads else low
        leaves = list(range(low, high + 1))
        if not scopes:
            leaves += range(n_leaves if n_leaves <= _WHOLE_DOCUMENT else 1)
        # An attribute is not made a leaf for a constant's sake: its node's features tell as much.
        kinds = example.source.kinds
        yield value, [leaf for leaf in leaves if not kinds[leaf].startswith(("@", DATA))] or leaves


def _own_cues(example: Example, fixed_widths: dict[str, int]) -> Iterator[list[Hashable]]:
    """Yield each leaf's path, alone and with its text or with one of its columns."""
    source = example.source
    for path, raw, node in zip(example.paths, source.raws, source.nodes, strict=True):
        columns = enumerate(raw) if fixed_widths.get(path) == len(raw) else ()
        # An empty cell may mean the same in any column of its table.
        tags = [(source.tags[node],)] if path.endswith(EMPTY) else []
        yield [path, (path, raw), *tags, *((path, *column) for column in columns)]


def _adjacent_cues(example: Example) -> Iterator[list[Hashable]]:
    """Yield each leaf's path with that of the leaf before it, and with that of the leaf after."""
    paths = [None, *example.paths, None]
    for before, path, after in zip(paths, paths[1:], paths[2:], strict=False):
        yield [(before, path, "before"), (path, after, "after")]
