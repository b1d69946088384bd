"""What speaks for a candidate with a label: two models, its rivals, and the rest of its text."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._calibration import Floats, log_odds
from crsklearn._input.ragged import offsets_of
from crsklearn.spans._candidates import Candidates
from crsklearn.spans._classifier import NONE, Places, classify
from crsklearn.spans._neighbours import weigh_neighbours
from crsklearn.spans._words import Words

_SUREST = 0.997


class Evidence(NamedTuple):
    """A candidate's *strength* is the mean of what the tagger and the classifier give its place."""

    # These become log odds.
    of_tagger: float
    of_classifier: float
    place_by_tagger: float
    place_by_classifier: float
    kind_by_tagger: float  # if the place is right, like the next
    kind_by_classifier: float

    plain_of_tagger: float
    plain_of_classifier: float
    log_length: float
    is_outer: bool
    has_rival: bool  # another candidate that could not stand beside it
    rival: float  # the greatest strength of those
    rival_by_classifier: float
    # These are about other places of the text, and 0 where it has none.
    n_same: float  # the logarithm of how many have the same words
    same_words: float
    same_kind: float  # how much those vote for this kind
    first_word: float  # how often it starts a span
    last_word: float
    definition: float  # the strength of what it stands in brackets for
    constant: float = 1.0


class Options(NamedTuple):
    """Each is a candidate with a kind that the tagger or the classifier proposes."""

    places: Places
    kinds: NDArray[np.intp]
    names: list[str]  # of the kinds
    is_tagged: NDArray[np.bool_]  # whether the best labelling has it
    evidence: Floats


def weigh(
    classifier: Any, sequences: Sequence[list[str]], blocks: Sequence[Any], candidates: Candidates
) -> Options:
    """`blocks` names the part of a text that each sequence is in. Those of a part are adjacent."""
    words, classes = Words(sequences), classifier.classes_.tolist()
    of_spans = [at for at, kind in enumerate(classes) if kind != NONE]
    places, names, by_tagger, tagged = candidates.with_kinds([classes[at] for at in of_spans])
    by_classifier = np.zeros_like(by_tagger)
    columns = [bisect_left(names, classes[at]) for at in of_spans]
    by_classifier[:, columns] = classify(classifier, words, places)[:, of_spans]
    totals = np.column_stack([by_tagger.sum(axis=1), by_classifier.sum(axis=1)]) + 1e-9
    is_option = by_tagger > 0
    if len(places):
        is_option[range(len(places)), by_classifier.argmax(axis=1)] |= by_classifier.any(axis=1)
    rows, kinds = is_option.nonzero()
    own = np.column_stack([by_tagger[rows, kinds], by_classifier[rows, kinds]])
    shares = np.hstack([own, totals[rows], own / totals[rows]])
    numbers = offsets_of([one != other for one, other in pairwise(blocks)])
    votes = shares[:, -2:].sum(axis=1)
    others = weigh_neighbours(words, numbers, places, totals, rows, kinds, votes)
    evidence = np.hstack([log_odds(shares, _SUREST), own, others])
    return Options(places[rows], kinds, names, tagged[rows] == kinds, evidence)
