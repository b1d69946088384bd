"""Deciding which leaf and operation each target value came from.

Runs of equal texts are settled first. For the other values, a rule is a triple of source path,
operation and target place. Each document takes the origins whose rules are commonest in the corpus
and whose leaves are nearest to each other. Rules are then counted again, and so on a few times.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from math import log, log1p
from typing import NamedTuple

from crsklearn.trees._constants import attach_constants
from crsklearn.trees._example import Example, Origin, Value
from crsklearn.trees._markup import recurrence
from crsklearn.trees._matching import COPY, Matcher
from crsklearn.trees._operations import Cut, EveryPart, Numeral, Operation, Slice, Trim
from crsklearn.trees._proposals import propose, propose_numerals, propose_trim

_N_ROUNDS = 4
_MOST_PROPOSALS = 400
#: A rule that holds for a smaller share of the leaves that it applies to is a coincidence.
_LEAST_PRECISION = 0.05


class Rule(NamedTuple):
    path: str
    operation: Operation
    place: Hashable


Options = dict[Value, dict[Origin, Rule]]


def align(examples: Sequence[Example], fixed_widths: dict[str, int]) -> None:
    """Give an origin to every value that can be explained."""
    min_documents = recurrence(examples)
    matchers = [Matcher(example, fixed_widths) for example in examples]
    leaves = [matcher.match() for matcher in matchers]
    operations = _propose_operations(matchers, leaves, min_documents)
    options = [_list_options(*pair, operations) for pair in zip(examples, leaves, strict=True)]
    corpus = _Corpus(examples)

    # At first every option counts in full, so that a rule is worth what it could explain.
    in_use = [[r for o in document.values() for r in dict.fromkeys(o.values())] for document in options]
    for round_number in range(_N_ROUNDS):
        scores = corpus.score_rules(in_use, min_documents, strict=round_number > 0)
        for example, document in zip(examples, options, strict=True):
            _choose_origins(example, document, scores)
        in_use = [[o[v.origin] for v, o in document.items() if v.origin] for document in options]
    attach_constants(examples, fixed_widths)
    for example in examples:
        _drop_stray_attributes(example)


def _propose_operations(
    matchers: Sequence[Matcher], leaves: Sequence[dict[Value, list[int]]], min_documents: int
) -> list[Operation]:
    documents: Counter[Operation] = Counter()
    pairs = []
    for matcher, document in zip(matchers, leaves, strict=True):
        source = matcher.source
        proposed: list[Operation] = []
        for value, found in document.items():
            for leaf in found:
                text = source.texts[leaf]
                if value.is_number or value.text not in text:
                    proposed += propose_numerals(value.text, text, value.is_number)
                if value.text != text:
                    proposed += propose(value.text, text, source.raws[leaf], matcher.is_fixed(leaf))
                    pairs.append((value.text, text))
        documents.update(dict.fromkeys(proposed, 1))
    common = [op for op, n in documents.most_common(_MOST_PROPOSALS) if n >= min_documents]
    return [COPY, *propose_trim(pairs, min_documents), *common]


def _list_options(
    example: Example, leaves: dict[Value, list[int]], operations: Sequence[Operation]
) -> Options:
    source = example.source
    wanted = {value.text for value in example.values}
    results: dict[int, defaultdict[str, list[Origin]]] = {}
    for leaf in {leaf for found in leaves.values() for leaf in found}:
        results[leaf] = defaultdict(list)
        for operation in operations:
            pieces = operation.pieces(source.texts[leaf], source.raws[leaf])
            if pieces and wanted.issuperset(pieces):
                for index, piece in enumerate(pieces):
                    results[leaf][piece].append(Origin(leaf, operation, index))
    return {
        value: {
            origin: Rule(example.paths[leaf], origin.operation, value.place)
            for leaf in found
            for origin in results[leaf][value.text]
        }
        for value, found in leaves.items()
    }


class _Corpus:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._leaves: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        self._settled: Counter[Rule] = Counter()
        self._n_applicable: dict[tuple[str, Operation], int] = {}
        for example in examples:
            source = example.source
            for path, *leaf in zip(example.paths, source.texts, source.raws, strict=True):
                self._leaves[path].append((leaf[0], leaf[1]))
            self._settled.update(
                Rule(example.paths[value.origin.leaf], COPY, value.place)
                for value in example.values
                if value.origin
            )

    def score_rules(
        self, in_use: Sequence[Sequence[Rule]], min_documents: int, strict: bool
    ) -> defaultdict[Rule, float | None]:
        """Score the rules by how much they are used. None marks one that is not to be."""
        counts = Counter(rule for rules in in_use for rule in rules)
        documents = Counter(key for rules in in_use for key in {rule[:2] for rule in rules})
        by_source = Counter(rule[:2] for rules in in_use for rule in rules)
        overall = Counter(rule.operation for rules in in_use for rule in rules)

        def score(rule: Rule) -> float | None:
            path, operation, place = rule
            count = counts[rule] + 0.1
            if operation == COPY or isinstance(operation, Trim | EveryPart):
                # These also explain a whole leaf, but are only worth it if some leaf needs them.
                count += self._settled[Rule(path, COPY, place)] * (operation == COPY or counts[rule] > 0)
            if operation != COPY and not isinstance(operation, Trim):
                if overall[operation] < min_documents:
                    return None
                if strict and by_source[path, operation] < _LEAST_PRECISION * self._applicable(
                    path, operation
                ):
                    return None
                count *= 1 if documents[path, operation] >= min_documents else 0.5
            share = min(count / len(self._leaves[path]), 1)
            return log(count) + log(share) / 4 + _preference(operation) + log1p(overall[operation]) / 1e3

        return _Memo(score)

    def _applicable(self, path: str, operation: Operation) -> int:
        if (path, operation) not in self._n_applicable:
            n_found = sum(bool(operation.pieces(*leaf)) for leaf in self._leaves[path])
            self._n_applicable[path, operation] = n_found
        return self._n_applicable[path, operation]


class _Memo(dict):
    def __init__(self, function):
        self.function = function

    def __missing__(self, key):
        self[key] = self.function(key)
        return self[key]


def _preference(operation: Operation) -> float:
    """Of operations that explain as much, prefer the one that is likeliest to hold on new text."""
    if isinstance(operation, Numeral):
        mark, canonical, index = operation.arguments
        return (0.04 if canonical else -0.04) - 0.011 * (mark == ",") - 0.01 * (index < 0)
    if isinstance(operation, Cut):
        literals = operation.arguments[:2]
        return -0.03 - sum(0.03 if s.isspace() else len(s) / 1e4 for s in literals)
    preferences = {Trim: -0.01, EveryPart: -0.02, Slice: -0.1}
    return 0 if operation == COPY else preferences.get(type(operation), -0.08)


def _choose_origins(example: Example, options: Options, scores: dict[Rule, float | None]) -> None:
    """Find the best run of origins through the values, by Viterbi's algorithm."""
    layers: list[tuple[Value, dict[Origin, float]]] = []
    for value in example.values:
        if value in options:
            value.origin = None
            best: dict[tuple[int, int], tuple[Origin, float]] = {}
            for origin, rule in options[value].items():
                score, key = scores[rule], (origin.leaf, origin.piece)
                if score is not None and (key not in best or score > best[key][1]):
                    best[key] = origin, score
            if best:
                layers.append((value, dict(best.values())))
        elif value.origin:
            layers.append((value, {value.origin: 0.0}))

    totals: dict[Origin, float] = {Origin(0, COPY): 0.0}
    pointers = []
    for _, layer in layers:
        before = {
            origin: max(totals, key=lambda other: totals[other] - _jump(other, origin))
            if len(totals) > 1
            else next(iter(totals))
            for origin in layer
        }
        totals = {o: totals[other] - _jump(other, o) + layer[o] for o, other in before.items()}
        pointers.append(before)
    last = max(totals, key=totals.__getitem__)
    for (value, _), before in zip(reversed(layers), reversed(pointers), strict=True):
        value.origin, last = last, before[last]

    # A leaf may be used twice, but two equal leaves are likelier.
    uses = Counter(value.origin for value, _ in layers)
    for value, layer in reversed(layers):
        taken = value.origin
        if taken and uses[taken] > 1:
            free = [o for o in layer if not uses[o] and layer[o] > layer[taken] - 0.7]
            if free:
                value.origin = max(free, key=lambda o: layer[o] - _jump(taken, o))
                uses[taken] -= 1
                uses[value.origin] += 1


def _jump(start: Origin, end: Origin) -> float:
    """The penalty for taking two values in a row from these origins."""
    distance = end.leaf - start.leaf
    if distance == 0:
        return 3.0 if start == end else 0.0
    return 0.4 * log(distance) if distance > 0 else 0.8 + 0.4 * log(-distance)


def _drop_stray_attributes(example: Example) -> None:
    """Give up an attribute that is found far from its element's text: it would split the element."""
    ordered = [value for _, value in example.in_source_order()]
    contents = [i for i, value in enumerate(ordered) if not value.holder.label.is_attribute]
    if len(contents) == len(ordered):
        return
    spans = {}
    for rank, index in enumerate(contents):
        for node in ordered[index].holder.chain():
            spans[node] = spans.get(node, (rank,))[0], rank + 1
    repeated = {
        node
        for parent in example.nodes
        for counts in [Counter(getattr(child, "label", None) for child in parent.children)]
        for node in parent.children
        if counts[getattr(node, "label", None)] > 1
    }
    rank = 0
    for value in ordered:
        if not value.holder.label.is_attribute:
            rank += 1
        elif any(
            node in repeated and node in spans and not spans[node][0] <= rank <= spans[node][1]
            for node in value.holder.chain()
        ):
            value.origin = None
