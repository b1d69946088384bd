"""Finding spans in sequences of words, with a tagger for each layer."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._estimator.pipelines import transform_for_last
from crsklearn._input.schemes import OUTSIDE, parse_label
from crsklearn._input.spans import find_spans
from crsklearn.spans._confidence import LENGTH, Floats
from crsklearn.spans._kinds import describe_span


class Found(NamedTuple):
    sequence: int
    start: int
    end: int
    kind: str
    layer: int
    #: The first columns of its evidence.
    sureness: tuple[float, float, float]


class Finder(NamedTuple):
    taggers: list[Any]  # by layer
    classifier: Any
    #: The classifier changes a tagger's label if it finds another so many times as likely.
    trust: float

    def find(self, words: Sequence[list[str]], *, weighs: bool) -> tuple[list[Found], Floats]:
        """Return the spans and their evidence, of which the tagger's needs `weighs`."""
        found = self.tag(words, weighs=weighs)
        return self.relabel(found, self.classify(words, found))

    def tag(self, words: Sequence[list[str]], *, weighs: bool) -> list[Found]:
        found: list[Found] = []
        active: Sequence[int] = range(len(words))
        inner_places: set[tuple[int, int]] = set()  # where an earlier span would be crossed
        for layer, tagger in enumerate(self.taggers):
            new = [
                each
                for each in _tag_layer(tagger, words, active, layer, weighs)
                if not inner_places & {(each.sequence, each.start), (each.sequence, each.end)}
            ]
            if layer + 1 < len(self.taggers):
                inner_places.update(
                    (f.sequence, at) for f in new for at in range(f.start + 1, f.end)
                )
            found += new
            active = list(dict.fromkeys(each.sequence for each in new))
        return found

    def classify(self, words: Sequence[list[str]], found: list[Found]) -> Floats:
        """Give each span a row of probabilities."""
        if not found:
            return np.empty((0, 1))
        described = [describe_span(words[f.sequence], f.start, f.end, f.layer) for f in found]
        return np.concatenate(self.classifier.predict_proba(described))

    def relabel(self, found: list[Found], probabilities: Floats) -> tuple[list[Found], Floats]:
        if not found:
            return [], np.empty((0, LENGTH + 1))
        kinds, rows = self.classifier.classes_, np.arange(len(found))
        own = np.searchsorted(kinds, [each.kind for each in found])
        is_changed = probabilities.max(axis=1) > self.trust * probabilities[rows, own]
        chosen = np.where(is_changed, probabilities.argmax(axis=1), own)
        evidence = {}
        for each, kind, probability, has_changed in zip(
            found, kinds[chosen], probabilities[rows, chosen], is_changed, strict=True
        ):
            row = (
                *each.sureness,
                probability,
                not has_changed,
                each.layer > 0,
                each.end - each.start,
            )
            # Two layers may find the same span.
            evidence.setdefault((*each[:3], kind), (each._replace(kind=kind), row))
        spans, table = zip(*evidence.values(), strict=True)
        return list(spans), np.array(table, float)


def _tag_layer(
    tagger: Any, words: Sequence[list[str]], active: Sequence[int], layer: int, weighs: bool
) -> Iterator[Found]:
    if not active:
        return
    last, X = transform_for_last(tagger, [words[sequence] for sequence in active])
    predicted = last.predict(X)
    tags = {label: parse_label(label) or OUTSIDE for label in set().union(*predicted)}
    weighs = weighs and hasattr(last, "predict_proba") and hasattr(last, "classes_")
    tables = last.predict_proba(X) if weighs else [None] * len(active)
    columns = {label: column for column, label in enumerate(last.classes_)} if weighs else {}
    for sequence, labels, table in zip(active, predicted, tables, strict=True):
        spans = list(find_spans(map(tags.__getitem__, labels)))
        if spans and weighs:
            own = table[np.arange(len(labels)), list(map(columns.__getitem__, labels))]
        for start, end, kind in spans:
            sureness = _sureness(own, start, end) if weighs else (0.5, 0.5, 0.5)
            yield Found(sequence, start, end, kind, layer, sureness)


def _sureness(own: NDArray[Any], start: int, end: int) -> tuple[float, float, float]:
    return own[start:end].min(), own[start:end].prod(), own[max(start - 1, 0) : end + 1].min()
