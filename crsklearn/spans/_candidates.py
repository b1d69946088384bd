"""The spans that taggers propose, each with its probability."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._calibration import Floats
from crsklearn._estimator.pipelines import transform_for_last
from crsklearn._input.schemes import OUTSIDE, parse_label
from crsklearn._input.spans import find_spans
from crsklearn.spans._classifier import Places, as_places
from crsklearn.spans._proposals import PROPOSAL, weigh_spans
from crsklearn.taggers._base import at_temperature, best_labellings

#: Stored models rely on these. A tagger's own temperature would vary from fit to fit.
_N_BEST, _TEMPERATURE, _LEAST_OF_KIND, _LEAST = 12, 1.0, 0.02, 0.1
#: What a span counts for if its tagger gives no probabilities.
_UNKNOWN = 0.8

#: A `PROPOSAL` for each span with a kind, in order, and the kinds that they number.
_Proposals = tuple[NDArray[Any], list[str]]


class Candidates(NamedTuple):
    places: Places  # in order
    kinds: list[str]
    probabilities: Floats  # by place and kind
    tagged: NDArray[np.intp]  # by place: its kind in the best labelling, or -1

    def with_kinds(self, others: Sequence[str]) -> "Candidates":
        """Add a column for each further kind. They stay sorted."""
        if self.kinds == (kinds := sorted({*self.kinds, *others})):
            return self
        numbers = {kind: at for at, kind in enumerate(kinds)}
        columns = np.array([*map(numbers.get, self.kinds), -1])
        probabilities = np.zeros((len(self.places), len(kinds)))
        probabilities[:, columns[:-1]] = self.probabilities
        return Candidates(self.places, kinds, probabilities, columns[self.tagged])


NO_CANDIDATES = Candidates(as_places([]), [], np.empty((0, 0)), np.empty(0, np.intp))


def propose(taggers: Sequence[Any], words: Sequence[list[str]]) -> Candidates:
    """A layer is looked for only in sequences that may have the one before."""
    found, active = NO_CANDIDATES, np.arange(len(words))
    for layer, tagger in enumerate(taggers):
        if not len(active):
            break
        new = _by_place(*_of_tagger(tagger, [words[at] for at in active.tolist()]), layer)
        new.places[:, 0] = active[new.places[:, 0]]
        found, active = _merged(found, new) if layer else new, np.unique(new.places[:, 0])
    return found


def _by_place(proposals: NDArray[Any], kinds: list[str], layer: int) -> Candidates:
    places = np.full((len(proposals), 4), layer, np.int32)
    places[:, :3] = proposals.view(np.int32).reshape(-1, PROPOSAL.itemsize // 4)[:, :3]
    is_new = np.diff(places, axis=0, prepend=-1).any(axis=1)
    rows, is_best = np.cumsum(is_new) - 1, proposals["is_best"] > 0
    probabilities, tagged = np.zeros((is_new.sum(), len(kinds))), np.full(is_new.sum(), -1)
    probabilities[rows, proposals["kind"]] = proposals["probability"]
    tagged[rows[is_best]] = proposals["kind"][is_best]
    is_kept = (tagged >= 0) | (probabilities.sum(axis=1) >= _LEAST)
    return Candidates(places[is_new][is_kept], kinds, probabilities[is_kept], tagged[is_kept])


def _merged(one: Candidates, other: Candidates) -> Candidates:
    one, other = one.with_kinds(other.kinds), other.with_kinds(one.kinds)
    places, tagged = np.vstack([one.places, other.places]), np.append(one.tagged, other.tagged)
    order, both = np.lexsort(places.T[::-1]), np.vstack([one.probabilities, other.probabilities])
    return Candidates(places[order], one.kinds, both[order], tagged[order])


def _of_tagger(tagger: Any, words: list[list[str]]) -> _Proposals:
    last, X = transform_for_last(tagger, words)
    if (best := best_labellings(last, X, _N_BEST)) is None:
        return _of_one_labelling(last, X)
    paths, labels = best
    kinds, tables = _read_labels(tuple(labels))
    lengths = np.fromiter(map(len, words), np.int64)
    if not np.array_equal(
        np.diff(paths.firsts, append=len(paths.columns)), lengths[paths.examples]
    ):
        raise ValueError("The steps of the tagger must keep a token for each word.")
    return weigh_spans(paths, lengths, *tables, _TEMPERATURE, _LEAST_OF_KIND), kinds


@lru_cache(16)
def _read_labels(labels: tuple[Any, ...]) -> tuple[list[str], tuple[Any, Any, Any]]:
    """List the kinds of span, and describe each label as `weigh_spans` needs."""
    tags = [parse_label(label) or OUTSIDE for label in labels]
    kinds = sorted({kind for prefix, kind in tags if prefix != "O"})
    numbers = [-1 if prefix == "O" else bisect_left(kinds, kind) for prefix, kind in tags]
    opens, closes = (np.array([p in own for p, _ in tags], np.uint8) for own in ("BS", "ES"))
    return kinds, (np.array(numbers, np.int32), opens, closes)


def _of_one_labelling(tagger: Any, X: Any) -> _Proposals:
    """Without a beam, a span is as probable as its least probable label."""
    tables, found = None, []
    if hasattr(tagger, "predict_proba") and hasattr(tagger, "classes_"):
        tables = at_temperature(tagger, _TEMPERATURE).predict_proba(X)
    for at, labels in enumerate(tagger.predict(X)):
        for start, end, kind in find_spans(parse_label(label) or OUTSIDE for label in labels):
            probability = _UNKNOWN if tables is None else tables[at][start:end].max(axis=1).min()
            found.append((at, start, end, kind, probability))
    kinds = sorted({kind for *_, kind, _ in found})
    rows = [(*place, bisect_left(kinds, kind), True, p) for *place, kind, p in found]
    return np.array(rows, PROPOSAL), kinds
