"""The spans that taggers propose, each with its probability."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from crsklearn._estimator.pipelines import transform_for_last
from crsklearn._input.schemes import OUTSIDE, parse_label
from crsklearn._input.spans import find_spans
from crsklearn.spans._classifier import Place
from crsklearn.spans._proposals import weigh_spans
from crsklearn.taggers._base import at_temperature, best_labellings

#: Stored models rely on these. A tagger's own temperature would vary from fit to fit.
_N_BEST, _TEMPERATURE, _LEAST_OF_KIND, _LEAST = 12, 1.0, 0.02, 0.1
#: What a span counts for if its tagger gives no probabilities.
_UNKNOWN = 0.8

#: A sequence, a start and an end, a kind, its probability, and whether the tagger would give it.
_Proposal = tuple[int, int, int, str, float, bool]


@dataclass(slots=True)
class Candidate:
    sequence: int
    start: int
    end: int
    layer: int
    probabilities: dict[str, float] = field(default_factory=dict)  # by kind
    tagged: str | None = None  # its kind in the best labelling

    @property
    def place(self) -> Place:
        return self.sequence, self.start, self.end, self.layer


def propose(taggers: Sequence[Any], words: Sequence[list[str]]) -> list[Candidate]:
    """List them in order. A layer is looked for only in sequences that may have the one before."""
    found, active = list[Candidate](), list(range(len(words)))
    for layer, tagger in enumerate(taggers):
        own: dict[tuple[int, int, int], Candidate] = {}
        for at, start, end, kind, probability, is_best in _of_tagger(tagger, words, active):
            if (each := own.get((at, start, end))) is None:
                each = own[at, start, end] = Candidate(active[at], start, end, layer)
            each.probabilities[kind] = probability
            each.tagged = kind if is_best else each.tagged
        new = [
            c
            for c in own.values()
            if c.tagged is not None or sum(c.probabilities.values()) >= _LEAST
        ]
        found += new
        active = list(dict.fromkeys(each.sequence for each in new))
    return sorted(found, key=lambda each: each.place)


def _of_tagger(tagger: Any, words: Sequence[list[str]], active: list[int]) -> Iterator[_Proposal]:
    if not active:
        return iter(())
    last, X = transform_for_last(tagger, [words[at] for at in active])
    if (best := best_labellings(last, X, _N_BEST)) is None:
        return _of_one_labelling(last, X)
    paths, labels = best
    prefixes, kinds = zip(*(parse_label(label) or OUTSIDE for label in labels), strict=True)
    numbers = np.where(np.equal(prefixes, "O"), -1, np.unique(kinds, return_inverse=True)[1])
    opens, closes = (np.isin(prefixes, list(own)).view(np.uint8) for own in ("BS", "ES"))
    lengths, names = np.array([len(words[at]) for at in active], np.int64), sorted(set(kinds))
    if not np.array_equal(np.diff([*paths.firsts, len(paths.columns)]), lengths[paths.examples]):
        raise ValueError("The steps of the tagger must keep a token for each word.")
    tables = numbers.astype(np.int32), opens, closes
    found = weigh_spans(paths, lengths, *tables, _TEMPERATURE, _LEAST_OF_KIND)
    return ((at, start, end, names[kind], p, is_best) for at, start, end, kind, p, is_best in found)


def _of_one_labelling(tagger: Any, X: Any) -> Iterator[_Proposal]:
    """Without a beam, a span is as probable as its least probable label."""
    tables = None
    if hasattr(tagger, "predict_proba") and hasattr(tagger, "classes_"):
        tables = at_temperature(tagger, _TEMPERATURE).predict_proba(X)
    for at, labels in enumerate(tagger.predict(X)):
        for start, end, kind in find_spans(parse_label(label) or OUTSIDE for label in labels):
            probability = _UNKNOWN if tables is None else tables[at][start:end].max(axis=1).min()
            yield at, start, end, kind, float(probability), True
