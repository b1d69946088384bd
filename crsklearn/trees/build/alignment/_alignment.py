"""Deciding which leaf and operation each target value came from.

Stretches of equal texts are settled first. For the other values, a rule joins a path of the source,
an operation and a place in the target. Each document takes the origins whose rules are commonest
and whose leaves are nearest to each other. Rules are then counted again, and so on a few times.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log, log1p
from string import punctuation

from crsklearn._documents.source import DATA, Source
from crsklearn._documents.values.catalogue import preference
from crsklearn._documents.values.conversion import COPY, Conversion
from crsklearn._documents.values.operations import Cut, EveryPart, Operation, Trim
from crsklearn._documents.values.proposals import propose_list, propose_trim
from crsklearn._documents.values.search import Rule
from crsklearn._documents.values.texts import Unescape
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._markup import recurrence
from crsklearn.trees.build.alignment._constants import attach_constants
from crsklearn.trees.build.alignment._example import (
    Example,
    Node,
    Origin,
    Place,
    TargetText,
    repeating_places,
)
from crsklearn.trees.build.alignment._matching import Matcher
from crsklearn.trees.build.alignment._origins import Layer, choose_origins

_N_ROUNDS = 4
_MOST_PROPOSALS = 400

#: A rule's field is a place in the target, and its leaves are those at one path.
PathRule = Rule[Place, str]
Options = dict[TargetText, dict[Origin, PathRule]]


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
    in_use = list(map(_possible_uses, options))
    rules = {rule for used in in_use for rule in used}
    for round_number in range(_N_ROUNDS):
        strict = round_number > 0 and not any(example.unlabelled for example in examples)
        scores = corpus.score_rules(rules, in_use, min_documents, strict)
        for example, document in zip(examples, options, strict=True):
            if document:
                choose_origins(example, _layers(example, document, scores), repeating)
        in_use = [[o[v.origin] for v, o in document.items() if v.origin] for document in options]
    attach_constants(examples, fixed_widths, repeating)
    for example in examples:
        _drop_stray_attributes(example, repeating)
        for value in example.given:
            for part in () if value.is_traced else value.parts:
                part.origin = None
    _unescape_data(examples)


def _propose_operations(
    matchers: Sequence[Matcher], leaves: Sequence[dict[TargetText, list[int]]], min_documents: int
) -> list[Operation]:
    texts: defaultdict[Operation, set[str]] = defaultdict(set)
    documents: Counter[Operation] = Counter()
    pairs = defaultdict(list)
    for matcher, document in zip(matchers, leaves, strict=True):
        source = matcher.source
        in_document: dict[Operation, int] = {}
        alike, values_here = defaultdict(list), {value.text for value in document}
        for value, found in document.items():
            for leaf in found:
                if value.text != (text := source.texts[leaf]):
                    for place in (None, value.parent.place):
                        pairs[place].append((value.text, text))
                    alike[leaf, value.parent.place].append(value.text)
            for operation in matcher.search.propose(value.text, value.typed_text, found):
                if not _cuts_at_value(operation, values_here):
                    texts[operation].add(value.text)
                    in_document[operation] = 1
        for (leaf, _), values in alike.items():
            for operation in propose_list(values, source.texts[leaf]):
                texts[operation].update(values)
                in_document[operation] = 1
        documents.update(in_document)
    # Many records in one document are as good as a few documents.
    support = Counter(
        {
            operation: n + (len(texts[operation]) - 1) / 2
            for operation, n in documents.items()
            if len(texts[operation]) >= getattr(operation, "least_values", 1)
        }
    )
    # One example may be all that shows a conversion's decimal mark, or its order of day and month.
    common = [
        op
        for op, n in support.most_common(_MOST_PROPOSALS)
        if n >= min_documents or isinstance(op, Conversion)
    ]
    trims = [trim for found in pairs.values() for trim in propose_trim(found, min_documents)]
    return list(dict.fromkeys([COPY, *trims, *common]))


def _cuts_at_value(operation: Operation, values: set[str]) -> bool:
    """Another value of the target marks a place only by chance, even if all examples share it."""
    literals = operation.arguments[:2] if isinstance(operation, Cut) else ()
    return any(each.strip(punctuation + " ") in values for each in literals)


def _list_options(
    example: Example, leaves: dict[TargetText, list[int]], operations: Sequence[Operation]
) -> Options:
    source = example.source
    wanted = {value.text for value in example.values}
    results: dict[int, defaultdict[str, list[Origin]]] = {}
    for leaf in {leaf for found in leaves.values() for leaf in found}:
        results[leaf] = defaultdict(list)
        for operation in operations:
            pieces = operation.apply(source, leaf)
            if pieces and wanted.issuperset(pieces):
                for index, piece in enumerate(pieces):
                    results[leaf][piece].append(Origin(leaf, operation, index))
    return {
        value: {
            origin: Rule(value.parent.place, origin.operation, example.paths[leaf])
            for leaf in found
            for origin in results[leaf][value.text]
        }
        for value, found in leaves.items()
    }


def _possible_uses(options: Options) -> list[PathRule]:
    """List each rule once for each value that it could explain from an origin of its own."""
    values, origins = Counter[PathRule](), defaultdict(set)
    for of_value in options.values():
        values.update(dict.fromkeys(of_value.values(), 1))
        for origin, rule in of_value.items():
            origins[rule].add(origin)
    return [rule for rule, n in values.items() for _ in range(min(n, len(origins[rule])))]


class _Corpus:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._leaves: defaultdict[str, list[tuple[Source, int]]] = defaultdict(list)
        self._settled: Counter[PathRule] = Counter()
        self._kinds: dict[str, str] = {}
        self._n_applicable: dict[tuple[str, Operation], int] = {}
        for example in examples:
            for leaf, path in enumerate(example.paths):
                self._leaves[path].append((example.source, leaf))
            self._kinds.update(zip(example.paths, example.source.kinds, strict=True))
            self._settled.update(
                Rule(value.parent.place, COPY, example.paths[value.origin.leaf])
                for value in example.values
                if value.origin
            )

    def score_rules(
        self,
        rules: Iterable[PathRule],
        in_use: Sequence[Sequence[PathRule]],
        min_uses: int,
        strict: bool,
    ) -> dict[PathRule, float]:
        """Score `rules` by how much they are used, and leave out those that are coincidences."""
        counts = Counter(rule for used in in_use for rule in used)
        documents = Counter(key for used in in_use for key in {rule[1:] for rule in used})
        by_path = Counter(rule[1:] for used in in_use for rule in used)
        overall = Counter(rule.operation for used in in_use for rule in used)
        scores = {}
        for rule in rules:
            place, operation, path = rule
            count = counts[rule] + settings.UNUSED_RULE
            # Some operations also explain a whole leaf, but are only worth it if a leaf needs them.
            if operation == COPY or (counts[rule] and _can_copy(operation)):
                count += self._settled[Rule(place, COPY, path)]
            if operation != COPY and not isinstance(operation, Trim):
                least = (
                    settings.LEAST_PRECISION * self._applicable(path, operation) if strict else 0
                )
                if overall[operation] < min_uses or by_path[operation, path] < least:
                    continue
                count *= 1 if documents[operation, path] >= min_uses else settings.UNCONFIRMED_RULE
            share = min(count / len(self._leaves[path]), 1)
            scores[rule] = log(count) + log(share) / 4 + log1p(overall[operation]) / 1000
            by_kind = settings.KIND_PREFERENCE.get(self._kinds[path][:1], 0)
            scores[rule] += preference(operation) + by_kind
        return scores

    def _applicable(self, path: str, operation: Operation) -> int:
        if (path, operation) not in self._n_applicable:
            n_found = sum(bool(operation.apply(*leaf)) for leaf in self._leaves[path])
            self._n_applicable[path, operation] = n_found
        return self._n_applicable[path, operation]


def _can_copy(operation: Operation) -> bool:
    if isinstance(operation, EveryPart):
        return not operation.cut
    return isinstance(operation, Trim | Unescape)


def _layers(example: Example, options: Options, scores: dict[PathRule, float]) -> list[Layer]:
    """Take back the origins that are still in question, and score the options of each value."""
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
    return layers


def _unescape_data(examples: Sequence[Example]) -> None:
    """Scripts often hold HTML in their strings. Expect that, unless a field's examples keep it."""
    plain, copied, keeping = Unescape(COPY), [], set()
    for example in examples:
        source = example.source
        for value in example.values:
            if (origin := value.origin) and origin[1] == COPY and source.kinds[origin.leaf] == DATA:
                copied.append((value, origin))
                if plain.apply(source, origin.leaf) != (value.text,):
                    keeping.add(value.parent.place)
    for value, origin in copied:
        if value.parent.place not in keeping:
            value.origin = origin._replace(operation=plain)


def _drop_stray_attributes(example: Example, repeating: set[Place]) -> None:
    """Give up an attribute found far from its element's text: it would split the element."""
    ordered = [value for _, value in example.in_source_order()]
    contents = [i for i, value in enumerate(ordered) if not value.parent.label.is_attribute]
    if len(contents) == len(ordered):
        return
    spans: dict[Node, tuple[int, int]] = {}
    for rank, index in enumerate(contents):
        for node in ordered[index].parent.chain:
            spans[node] = spans.get(node, (rank,))[0], rank + 1
    rank = 0
    for value in ordered:
        if not value.parent.label.is_attribute:
            rank += 1
        elif any(
            node.place in repeating
            and node in spans
            and not spans[node][0] <= rank <= spans[node][1]
            for node in value.parent.chain
        ):
            value.origin = None
