"""Which spans may be related, how, and how far apart. The examples show all that."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._estimator.limits import check_width
from crsklearn._input.ragged import offsets_of
from crsklearn._input.relations import Link
from crsklearn.features._vocabulary import Vocabulary
from crsklearn.relations._task import EDGE, UNRELATED, RelationTask
from crsklearn.relations._texts import SpannedText

#: All relations between two spans: each label, and whether the earlier span is its head.
Ties = tuple[tuple[Any, bool], ...]

#: Pairs are looked at as far apart as this share of the examples' relations, and a little further.
_COVERED, _MARGIN = 0.995, 2
#: So many relations between two labels tell how far those reach. Fewer go by all relations.
_ENOUGH = 30
#: No pair has more spans between it, so that time stays linear.
_FARTHEST = 100
#: The task knows a span's confidence by how many of these it falls short of.
_DOUBTS = 0.5, 0.7, 0.85, 0.95, 1.0

_SPAN = np.dtype(
    [
        (name, np.int32)
        for name in ["start", "end", "line", "label", "text", "first", "last", "doubt"]
    ]
)
_PAIR = np.dtype([(name, np.int32) for name in ["a", "b", "labels", "kind", "truth"]])


class Problem(NamedTuple):
    """Some texts, end to end, as `RelationTask` reads them."""

    items: NDArray[np.int32]  # with an `EDGE` around each text
    spans: NDArray[Any]
    pairs: NDArray[Any]  # in order
    stretches: NDArray[np.int64]  # the first pair of each, and the first after it
    weights: NDArray[np.float64]  # by stretch


class PairKind(NamedTuple):
    """Two labels that the examples relate, in the order of the text."""

    labels: str
    reach: int  # how many spans on the later one may be
    columns: list[int]


@dataclass(frozen=True)
class Schema:
    vocabulary: Vocabulary
    ties: list[Ties]  # by column
    kinds: list[PairKind]
    most_lines: int  # between two related spans, like the next
    most_items: int

    @classmethod
    def induce(cls, texts: Sequence[SpannedText], links: Sequence[Sequence[Link]]) -> Self:
        found, n_lines, n_items = defaultdict(list), [], []
        for text, own in zip(texts, links, strict=True):
            for (a, b), ties in _ties_by_pair(text, own).items():
                found[f"{text.names[a][0]} {text.names[b][0]}"].append((b - a, ties))
                n_items.append(text.places[b][0] - text.places[a][0])
                n_lines.append(text.places[b][2] - text.places[a][2])
        all_ties = sorted({(), *(ties for own in found.values() for _, ties in own)})
        check_width(len(all_ties), f"y has {len(all_ties):,} ways to relate two spans")
        columns = {ties: column for column, ties in enumerate(all_ties)}
        usual = [distance for own in found.values() for distance, _ in own]
        kinds = []
        for labels, seen in sorted(found.items()):
            distances = [distance for distance, _ in seen] + usual * (len(seen) < _ENOUGH)
            reach = min(_covering(distances) + _MARGIN, _FARTHEST)
            kinds.append(PairKind(labels, reach, sorted({columns[ties] for _, ties in seen})))
        farthest = _covering(n_lines), 2 * _covering(n_items) + _MARGIN
        return cls(_common_strings(texts, list(found)), all_ties, kinds, *farthest)

    def check_stored(self) -> None:
        if not all(0 < column < len(self.ties) for kind in self.kinds for column in kind.columns):
            raise ValueError("its relations do not match their columns")

    def encode(
        self,
        texts: Sequence[SpannedText],
        links: Sequence[Sequence[Link]] = (),
        weights: Sequence[float] | None = None,
    ) -> Problem:
        first_items = offsets_of([len(text.items) + 1 for text in texts]) + 1
        items = np.full(first_items[-1], EDGE, np.int32)
        first_spans = offsets_of([len(text.spans) for text in texts])
        spans, first_line = np.zeros((first_spans[-1], _SPAN.itemsize // 4), np.int32), 0
        pairs: list[tuple[int, ...]] = []
        for at, text in enumerate(texts):
            first, own = first_items[at], spans[first_spans[at] : first_spans[at + 1]]
            items[first : first + len(text.items)] = self._ids(text.items)
            own[:, :3] = np.reshape(text.places, (-1, 3)) + np.array([first, first, first_line])
            own[:, 3:7] = self._ids(list(chain(*text.names))).reshape(-1, 4)
            own[:, 7] = np.less.outer([span.confidence for span in text.spans], _DOUBTS).sum(axis=1)
            first_line = own[:, 2].max(initial=first_line) + 1
            truth = _ties_by_pair(text, links[at]) if links else {}
            pairs += self._pairs(text, int(first_spans[at]), truth)
        table = np.array(pairs, _PAIR)
        # A stretch ends where no pair so far reaches the next one.
        is_start = table["a"] > np.maximum.accumulate(np.append(-1, table["b"]))[:-1]
        bounds = np.append(np.flatnonzero(is_start), len(table))
        owners = first_spans.searchsorted(table["a"][bounds[:-1]], "right") - 1
        by_text = np.ones(len(texts)) if weights is None else np.array(weights, float)
        spans = spans.view(_SPAN).ravel()
        return Problem(
            items, spans, table, np.column_stack([bounds[:-1], bounds[1:]]), by_text[owners]
        )

    def task(self, problem: Problem) -> RelationTask:
        return RelationTask(problem, self.allowed)

    @cached_property
    def allowed(self) -> NDArray[np.uint8]:
        """By kind of pair and column."""
        table = np.zeros((len(self.kinds), len(self.ties)), np.uint8)
        for row, kind in zip(table, self.kinds, strict=True):
            row[[UNRELATED, *kind.columns]] = True
        return table

    def _ids(self, strings: list[str]) -> NDArray[np.int32]:
        return self.vocabulary.ids(strings, grow=False)

    def _pairs(
        self, text: SpannedText, first: int, truth: dict[tuple[int, int], Ties]
    ) -> Iterator[tuple[int, ...]]:
        labels, places, columns = [each[0] for each in text.names], text.places, self._columns
        for a, label in enumerate(labels):
            for b in range(a + 1, min(a + 1 + self._farthest, len(labels))):
                n_items, n_lines = places[b][0] - places[a][0], places[b][2] - places[a][2]
                if n_items > self.most_items or n_lines > self.most_lines:
                    break
                reach, name, kind = self._kinds.get(f"{label} {labels[b]}", (0, 0, 0))
                if b - a <= reach:
                    yield first + a, first + b, name, kind, columns[truth.get((a, b), ())]

    @cached_property
    def _kinds(self) -> dict[str, tuple[int, int, int]]:
        names = self._ids([kind.labels for kind in self.kinds]).tolist()
        return {kind.labels: (kind.reach, names[at], at) for at, kind in enumerate(self.kinds)}

    @cached_property
    def _columns(self) -> dict[Ties, int]:
        return {ties: column for column, ties in enumerate(self.ties)}

    @cached_property
    def _farthest(self) -> int:
        return max(kind.reach for kind in self.kinds)


def _ties_by_pair(text: SpannedText, links: Sequence[Link]) -> dict[tuple[int, int], Ties]:
    """Leave out the relations whose spans the text lacks."""
    places, found = {span[:3]: at for at, span in enumerate(text.spans)}, defaultdict(list)
    for head, tail, label in links:
        if head in places and tail in places:
            a, b = places[head], places[tail]
            found[min(a, b), max(a, b)].append((label, a < b))
    return {pair: tuple(sorted(ties)) for pair, ties in found.items()}


def _covering(distances: list[int]) -> int:
    return int(np.quantile(distances, _COVERED, method="higher"))


def _common_strings(texts: Sequence[SpannedText], kinds: list[str]) -> Vocabulary:
    """What occurs once stands for all that is new."""
    counts = Counter(chain(*(text.items for text in texts)))
    counts.update(each for text in texts for names in text.names for each in set(names[1:]))
    labels = (names[0] for text in texts for names in text.names)
    strings = {*kinds, *labels, *(each for each, count in counts.items() if count > 1)}
    (vocabulary := Vocabulary()).ids(sorted(strings), grow=True)
    return vocabulary
