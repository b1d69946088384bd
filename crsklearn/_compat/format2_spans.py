"""How span extractors of format 2 choose spans: a classifier may change a tagger's labels.

Two logistic regressions give the probability that a span's offsets are right, and then its label.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log
from typing import Any, NamedTuple

import numpy as np

from crsklearn._calibration import Calibrator, Floats, log_odds
from crsklearn._estimator.pipelines import transform_for_last
from crsklearn._input.schemes import OUTSIDE, parse_label
from crsklearn._input.spans import find_spans
from crsklearn.spans._classifier import as_places, classify
from crsklearn.spans._finder import FoundSpan, SpanFinder
from crsklearn.spans._words import Words
from crsklearn.taggers._base import at_temperature

_TEMPERATURE, _SUREST, _N_PROBABILITIES = 0.8, 1 - 1e-4, 7


class _Tagged(NamedTuple):
    sequence: int
    start: int
    end: int
    layer: int
    kind: str
    touches_another: bool
    probabilities: Sequence[float]


@dataclass(frozen=True)
class RelabellingFinder(SpanFinder):
    kind = "relabelling"

    #: The classifier changes a tagger's label if it finds another so many times as likely.
    override_ratio: float
    of_offsets: Calibrator
    of_label: Calibrator

    def find(self, words: Sequence[list[str]], blocks: Sequence[Any]) -> list[FoundSpan]:
        tagged, kinds = self._tag(words), self.classifier.classes_
        table = classify(self.classifier, Words(words), as_places([each[:4] for each in tagged]))
        rows: dict[tuple[int, int, int, str], tuple[int, Any]] = {}
        for each, shares in zip(tagged, table, strict=True):
            own = kinds.searchsorted(each.kind)
            is_agreed = shares.max() <= self.override_ratio * shares[own]
            chosen = own if is_agreed else shares.argmax()
            others = is_agreed, each.layer > 0, each.touches_another, log(each.end - each.start), 1
            evidence = *each.probabilities, shares[chosen], *others
            rows.setdefault((*each[:3], kinds[chosen]), (each.layer, evidence))
        inputs = np.array([row for _, row in rows.values()]).reshape(-1, len(self.of_label.weights))
        inputs[:, :_N_PROBABILITIES] = log_odds(inputs[:, :_N_PROBABILITIES], _SUREST)
        sure = (self.of_offsets.confidences(inputs) * self.of_label.confidences(inputs)).tolist()
        return [
            FoundSpan(*span, rows[span][0], each) for span, each in zip(rows, sure, strict=True)
        ]

    def _tag(self, words: Sequence[list[str]]) -> list[_Tagged]:
        found, active = list[_Tagged](), list(range(len(words)))
        for layer, tagger in enumerate(self.taggers):
            inside = {(f.sequence, at) for f in found for at in range(f.start + 1, f.end)}
            # A span that would cross one of an earlier layer is left out.
            new = [
                each
                for each in (_tag_layer(tagger, words, active, layer) if active else ())
                if inside.isdisjoint([(each.sequence, each.start), (each.sequence, each.end)])
            ]
            found += new
            active = list(dict.fromkeys(each.sequence for each in new))
        return found


def _tag_layer(
    tagger: Any, words: Sequence[list[str]], active: list[int], layer: int
) -> Iterator[_Tagged]:
    last, X = transform_for_last(tagger, [words[sequence] for sequence in active])
    tables = None
    if hasattr(last, "predict_proba") and hasattr(last, "classes_"):
        tables = at_temperature(last, _TEMPERATURE).predict_proba(X)
        columns = {label: column for column, label in enumerate(last.classes_)}
        prefixes = np.array([label[0] for label in columns])
    for index, (sequence, labels) in enumerate(zip(active, last.predict(X), strict=True)):
        for start, end, kind in find_spans(parse_label(label) or OUTSIDE for label in labels):
            touches = not {*labels[max(start - 1, 0) : start], *labels[end : end + 1]} <= {"O"}
            evidence = [0.5] * 6
            if tables is not None:
                own = [columns[label] for label in labels[start:end]]
                evidence = _probabilities(tables[index], prefixes, own, start, end)
            yield _Tagged(sequence, start, end, layer, kind, touches, evidence)


def _probabilities(
    table: Floats, prefixes: Any, own: list[int], start: int, end: int
) -> list[float]:
    """Those of a span's labels and of their prefixes, and that none goes on across its ends."""
    of_labels = table[range(start, end), own]
    of_prefixes = (table[start:end] * (prefixes[own, None] == prefixes)).sum(axis=1)
    return [
        *(of_labels.min(), of_labels.prod(), of_prefixes.min(), of_prefixes.prod()),
        table[start - 1, np.isin(prefixes, list("OLU"))].sum() if start else 1.0,
        table[end, np.isin(prefixes, list("OBU"))].sum() if end < len(table) else 1.0,
    ]
