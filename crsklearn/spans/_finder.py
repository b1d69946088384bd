"""Finding spans in sequences of words, with a tagger for each layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from crsklearn._calibration import Floats
from crsklearn._estimator.pipelines import transform_for_last
from crsklearn._input.schemes import OUTSIDE, parse_label
from crsklearn._input.spans import find_spans
from crsklearn.spans._confidence import SpanConfidence, SpanEvidence, TaggerEvidence
from crsklearn.spans._kinds import describe_span
from crsklearn.taggers._base import at_temperature

#: A tagger's own temperature varies from fit to fit, and confidences are calibrated on another fit.
#: Stored models rely on this one.
_TEMPERATURE = 0.8


class TaggedSpan(NamedTuple):
    sequence: int
    start: int
    end: int
    kind: str
    layer: int
    touches_another: bool
    evidence: TaggerEvidence


@dataclass(frozen=True)
class SpanFinder:
    taggers: list[Any]  # by layer
    classifier: Any
    #: The classifier changes a tagger's label if it finds another so many times as likely.
    override_ratio: float
    confidence: SpanConfidence = field(default_factory=SpanConfidence)

    def find(
        self, words: Sequence[list[str]], *, with_evidence: bool
    ) -> dict[TaggedSpan, SpanEvidence]:
        """The taggers give their evidence only with `with_evidence`."""
        found = self.tag(words, with_evidence=with_evidence)
        return self.relabel(found, self.classify(words, found))

    def tag(self, words: Sequence[list[str]], *, with_evidence: bool) -> list[TaggedSpan]:
        found: list[TaggedSpan] = []
        active: Sequence[int] = range(len(words))
        for layer, tagger in enumerate(self.taggers):
            inside = {
                (each.sequence, at) for each in found for at in range(each.start + 1, each.end)
            }
            # A span that would cross one of an earlier layer is left out.
            new = [
                each
                for each in _tag_layer(tagger, words, active, layer, with_evidence)
                if inside.isdisjoint([(each.sequence, each.start), (each.sequence, each.end)])
            ]
            found += new
            active = list(dict.fromkeys(each.sequence for each in new))
        return found

    def classify(self, words: Sequence[list[str]], found: list[TaggedSpan]) -> Floats:
        """Give each span a row of probabilities."""
        described = [describe_span(words[f.sequence], f.start, f.end, f.layer) for f in found]
        rows = at_temperature(self.classifier, 1.0).predict_proba(described)
        return np.concatenate([np.empty((0, len(self.classifier.classes_))), *rows])

    def relabel(
        self, found: list[TaggedSpan], probabilities: Floats
    ) -> dict[TaggedSpan, SpanEvidence]:
        kinds, rows = self.classifier.classes_, np.arange(len(found))
        own = np.searchsorted(kinds, np.array([each.kind for each in found], object))
        is_agreed = probabilities.max(axis=1) <= self.override_ratio * probabilities[rows, own]
        chosen = np.where(is_agreed, own, probabilities.argmax(axis=1))
        opinions = zip(kinds[chosen], probabilities[rows, chosen], is_agreed, strict=True)
        labelled, seen = {}, set()
        for each, (kind, *opinion) in zip(found, opinions, strict=True):
            if (span := (*each[:3], kind)) not in seen:  # two layers may find the same
                seen.add(span)
                others = each.layer > 0, each.touches_another, each.end - each.start
                labelled[each._replace(kind=kind)] = SpanEvidence._make(
                    [each.evidence, *opinion, *others]
                )
        return labelled


class _EvidenceReader:
    """Reads the evidence for a span from a tagger's table of probabilities."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.of_labels = {label: column for column, label in enumerate(labels)}
        self.prefixes = np.array([label[0] for label in labels])
        self.closing, self.opening = (np.isin(self.prefixes, list(each)) for each in ("OLU", "OBU"))

    def read(self, table: Floats, labels: list[str], start: int, end: int) -> TaggerEvidence:
        own = [self.of_labels[label] for label in labels[start:end]]
        of_labels = table[range(start, end), own]
        of_prefixes = (table[start:end] * (self.prefixes[own, None] == self.prefixes)).sum(axis=1)
        return TaggerEvidence(
            *(of_labels.min(), of_labels.prod(), of_prefixes.min(), of_prefixes.prod()),
            table[start - 1, self.closing].sum() if start else 1.0,
            table[end, self.opening].sum() if end < len(table) else 1.0,
        )


def _tag_layer(
    tagger: Any, words: Sequence[list[str]], active: Sequence[int], layer: int, with_evidence: bool
) -> Iterator[TaggedSpan]:
    if not active:
        return
    last, X = transform_for_last(tagger, [words[sequence] for sequence in active])
    predicted, tables = last.predict(X), None
    tags = {label: parse_label(label) or OUTSIDE for label in set().union(*predicted)}
    if with_evidence and hasattr(last, "predict_proba") and hasattr(last, "classes_"):
        reader = _EvidenceReader(last.classes_)
        tables = at_temperature(last, _TEMPERATURE).predict_proba(X)
    for index, (sequence, labels) in enumerate(zip(active, predicted, strict=True)):
        for start, end, kind in find_spans(map(tags.__getitem__, labels)):
            touches = not {*labels[max(start - 1, 0) : start], *labels[end : end + 1]} <= {"O"}
            evidence = TaggerEvidence()
            if tables is not None:
                evidence = reader.read(tables[index], labels, start, end)
            yield TaggedSpan(sequence, start, end, kind, layer, touches, evidence)
