"""Deciding which leaf and operation each target value came from.

Runs of equal texts are settled first. For the other values, a rule is a triple of source path,
operation and target place. Each document takes the origins whose rules are commonest in the corpus
and whose leaves are nearest to each other. Rules are then counted again, and so on a few times.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log, log1p
from operator import itemgetter
from typing import NamedTuple

from crsklearn.trees.features._markup import recurrence
from crsklearn.trees.induction._constants import attach_constants
from crsklearn.trees.induction._example import Example, Node, Origin, Place, Value, repeating_places
from crsklearn.trees.induction._matching import COPY, Matcher
from crsklearn.trees.values._operations import Copy, Cut, EveryPart, Numeral, Operation, Slice, Trim
from crsklearn.trees.values._proposals import propose, propose_list, propose_numerals, propose_trim

_N_ROUNDS = 4
_MOST_PROPOSALS = 400
#: A rule that holds for a smaller share of the leaves that it applies to is a coincidence.
_LEAST_PRECISION = 0.05


class Rule(NamedTuple):
    path: str
    operation: Operation
    place: Place


Options = dict[Value, dict[Origin, Rule]]
#: A value, with the score of each origin that it may have.
Layer = tuple[Value, dict[Origin, float]]


def align(examples: Sequence[Example], fixed_widths: dict[str, int]) -> None:
    """Give an origin to every value that can be explained."""
    min_documents = recurrence(examples)
    matchers = [Matcher(example, fixed_widths) for example in examples]
    leaves = [matcher.match() for matcher in matchers]
    operations = _propose_operations(matchers, leaves, min_documents)
    options = [_list_options(*pair, operations) for pair in zip(examples, leaves, strict=True)]
    corpus = _Corpus(examples)
    repeating = repeating_places(examples)

    # At first every option counts in full, so that a rule is worth what it could explain.
    in_use = [
        [r for o in document.values() for r in dict.fromkeys(o.values())] for document in options
    ]
    rules = {rule for used in in_use for rule in used}
    for round_number in range(_N_ROUNDS):
        scores = corpus.score_rules(rules, in_use, min_documents, strict=round_number > 0)
        for example, document in zip(examples, options, strict=True):
            if document:
                _choose_origins(example, document, scores, repeating)
        in_use = [[o[v.origin] for v, o in document.items() if v.origin] for document in options]
    attach_constants(examples, fixed_widths, repeating)
    for example in examples:
        _drop_stray_attributes(example, repeating)


def _propose_operations(
    matchers: Sequence[Matcher], leaves: Sequence[dict[Value, list[int]]], min_documents: int
) -> list[Operation]:
    texts: defaultdict[Operation, set[str]] = defaultdict(set)
    documents: Counter[Operation] = Counter()
    pairs = defaultdict(list)
    for matcher, document in zip(matchers, leaves, strict=True):
        source = matcher.source
        in_document: dict[Operation, int] = {}
        alike = defaultdict(list)
        for value, found in document.items():
            for leaf in found:
                text = source.texts[leaf]
                proposed: list[Operation] = []
                if value.is_number or value.text not in text:
                    proposed += propose_numerals(value.text, text, value.is_number)
                if value.text != text:
                    proposed += propose(value.text, text, source.raws[leaf], matcher.is_fixed(leaf))
                    for place in (None, value.holder.place):
                        pairs[place].append((value.text, text))
                    alike[leaf, value.holder.place].append(value.text)
                for operation in proposed:
                    texts[operation].add(value.text)
                    in_document[operation] = 1
        for (leaf, _), values in alike.items():
            for operation in propose_list(values, source.texts[leaf]):
                texts[operation].update(values)
                in_document[operation] = 1
        documents.update(in_document)
    # Many records in one document are as good as a few documents.
    support = Counter({op: n + (len(texts[op]) - 1) / 2 for op, n in documents.items()})
    common = [op for op, n in support.most_common(_MOST_PROPOSALS) if n >= min_documents]
    trims = [trim for found in pairs.values() for trim in propose_trim(found, min_documents)]
    return list(dict.fromkeys([COPY, *trims, *common]))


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
            origin: Rule(example.paths[leaf], origin.operation, value.holder.place)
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
            for path, text, raw in zip(example.paths, source.texts, source.raws, strict=True):
                self._leaves[path].append((text, raw))
            self._settled.update(
                Rule(example.paths[value.origin.leaf], COPY, value.holder.place)
                for value in example.values
                if value.origin
            )

    def score_rules(
        self, rules: Iterable[Rule], in_use: Sequence[Sequence[Rule]], min_uses: int, strict: bool
    ) -> dict[Rule, float]:
        """Score `rules` by how much they are used, and leave out those that are coincidences."""
        counts = Counter(rule for used in in_use for rule in used)
        documents = Counter(key for used in in_use for key in {rule[:2] for rule in used})
        by_path = Counter(rule[:2] for used in in_use for rule in used)
        overall = Counter(rule.operation for used in in_use for rule in used)
        scores = {}
        for rule in rules:
            path, operation, place = rule
            count = counts[rule] + 0.1
            # Some operations also explain a whole leaf, but are only worth it if a leaf needs them.
            if operation == COPY or (counts[rule] and _can_copy(operation)):
                count += self._settled[Rule(path, COPY, place)]
            if operation != COPY and not isinstance(operation, Trim):
                least = _LEAST_PRECISION * self._applicable(path, operation) if strict else 0
                if overall[operation] < min_uses or by_path[path, operation] < least:
                    continue
                count *= 1 if documents[path, operation] >= min_uses else 0.5
            share = min(count / len(self._leaves[path]), 1)
            scores[rule] = log(count) + log(share) / 4 + log1p(overall[operation]) / 1000
            scores[rule] += _preference(operation) - 0.3 * ("@" in path)
        return scores

    def _applicable(self, path: str, operation: Operation) -> int:
        if (path, operation) not in self._n_applicable:
            n_found = sum(bool(operation.pieces(*leaf)) for leaf in self._leaves[path])
            self._n_applicable[path, operation] = n_found
        return self._n_applicable[path, operation]


def _can_copy(operation: Operation) -> bool:
    return not operation.cut if isinstance(operation, EveryPart) else isinstance(operation, Trim)


def _preference(operation: Operation) -> float:
    """Of operations that explain as much, prefer the one that is likeliest to hold on new text."""
    if isinstance(operation, Numeral):
        mark, canonical, index = operation.arguments
        return (0.1 if canonical else -0.75) - 0.02 * bool(mark == ",") - 0.01 * bool(index < 0)
    if isinstance(operation, EveryPart) and operation.cut:
        return _preference(operation.cut) - 0.01
    if isinstance(operation, Cut):
        literals = operation.arguments[:2]
        return -0.7 - sum(0.03 if s.isspace() else len(s) / 1e4 for s in literals)
    return {Copy: 0, Trim: -0.01, EveryPart: -0.02, Slice: -0.8}.get(type(operation), -0.77)


def _choose_origins(
    example: Example, options: Options, scores: dict[Rule, float], repeating: set[Place]
) -> None:
    layers: list[Layer] = []
    for value in example.values:
        if value in options:
            value.origin = None
            best: dict[tuple[int, int], tuple[Origin, float]] = {}
            for origin, rule in options[value].items():
                score, key = scores.get(rule), (origin.leaf, origin.piece)
                if score is not None and (key not in best or score > best[key][1]):
                    best[key] = origin, score
            if best:
                layers.append((value, dict(best.values())))
        elif value.origin:
            layers.append((value, {value.origin: 0.0}))
    if layers:
        _take_best_path(layers, repeating)
        _spread_over_equal_leaves(layers, repeating)


def _take_best_path(layers: Sequence[Layer], repeating: set[Place]) -> None:
    """Find the best run of origins through the values, by Viterbi's algorithm."""
    totals = layers[0][1]
    pointers = [{origin: origin for origin in totals}]
    for (previous, _), (value, layer) in pairwise(layers):
        # Values in one of several like elements must be close, or that element cannot be built.
        shared = set(previous.holder.chain).intersection(value.holder.chain)
        weight = 3.0 if any(node.place in repeating for node in shared) else 0.05
        best_ways = {
            origin: max(
                ((total - _jump(other, origin, weight), other) for other, total in totals.items()),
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
            and not any(n.place in repeating for n in value.holder.chain[:-1])
        ):
            free = [o for o in layer if not uses[o] and layer[o] > layer[taken] - 0.7]
            if free:
                value.origin = max(free, key=lambda o: layer[o] - _jump(taken, o, 0.05))
                uses[taken] -= 1
                uses[value.origin] += 1


def _jump(start: Origin, end: Origin, weight: float) -> float:
    """The penalty for taking two values in a row from these origins."""
    distance = end.leaf - start.leaf
    if distance == 0:
        return 3.0 if start == end else 0.0
    return weight * (log(abs(distance)) + (distance < 0))


def _drop_stray_attributes(example: Example, repeating: set[Place]) -> None:
    """Give up an attribute found far from its element's text: it would split the element."""
    ordered = [value for _, value in example.in_source_order()]
    contents = [i for i, value in enumerate(ordered) if not value.holder.label.is_attribute]
    if len(contents) == len(ordered):
        return
    spans: dict[Node, tuple[int, int]] = {}
    for rank, index in enumerate(contents):
        for node in ordered[index].holder.chain:
            spans[node] = spans.get(node, (rank,))[0], rank + 1
    rank = 0
    for value in ordered:
        if not value.holder.label.is_attribute:
            rank += 1
        elif any(
            node.place in repeating
            and node in spans
            and not spans[node][0] <= rank <= spans[node][1]
            for node in value.holder.chain
        ):
            value.origin = None
