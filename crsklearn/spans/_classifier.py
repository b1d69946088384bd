"""A second opinion on a span, from all its words at once: its label, or that it is none.

A tagger must settle the label at the first token, though it often shows only at the last.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from crsklearn._calibration import Floats
from crsklearn.learners import CRank
from crsklearn.taggers._base import at_temperature
from crsklearn.taggers._estimators import LeftToRightTagger

#: The label of a candidate that is no span. The text of a real one is never so.
NONE = "\0"
#: A sequence, a start and an end in it, and a layer.
Place = tuple[int, int, int, int]
_REACH = 5
_MOST_WORDS = 30


def make_classifier(seed: int) -> LeftToRightTagger:
    """It tags sequences of one token, which stands for a span."""
    learner = CRank(loss="softmax", dropout=0.4)
    return LeftToRightTagger(0, transitions=None, learner=learner, max_iter=8, random_state=seed)


def classify(classifier: Any, words: Sequence[list[str]], places: Sequence[Place]) -> Floats:
    """Give each place a probability for each of the classifier's classes."""
    described = [describe_span(words[sequence], *rest) for sequence, *rest in places]
    rows = at_temperature(classifier, 1.0).predict_proba(described)
    return np.concatenate([np.empty((0, len(classifier.classes_))), *rows])


def describe_span(words: Sequence[str], start: int, end: int, layer: int) -> list[list[str]]:
    inside = [word.lower() for word in words[start:end][-_MOST_WORDS:]]
    before = [word.lower() for word in words[max(start - _REACH, 0) : start]]
    after = [word.lower() for word in words[end : end + _REACH]]
    first, join = words[start].lower(), " ".join
    left, right = words[start - 1] if start else "", words[end] if after else ""
    names = [
        f"layer:{layer}",
        f"length:{min(end - start, 8)}",
        f"text:{join(words[start:end][:_MOST_WORDS])}",
        f"prefix:{first[:3]}",
        f"suffix:{inside[-1][-3:]}",
        f"shapes:{join(map(_shape, words[start:end][:5]))}",
        f"left_edge:{left.lower()} {first}",
        f"right_edge:{inside[-1]} {right.lower()}",
        f"left_shapes:{_shape(left)} {_shape(words[start])}",
        f"right_shapes:{_shape(words[end - 1])} {_shape(right)}",
        f"ends:{first} {inside[-1]}",
        f"neighbours:{left.lower()} {right.lower()}",
        f"left_suffix:{left[-3:].lower()}",
        f"right_suffix:{right[-3:].lower()}",
        *(f"suffix{n}:{inside[-1][-n:]}" for n in (2, 4)),
        *(f"word_prefix:{word[:4]}" for word in inside),
        *(f"word_suffix:{word[-4:]}" for word in inside),
        *(f"word_shape:{_shape(word)}" for word in words[start:end][-_MOST_WORDS:]),
        *(f"first{n}:{join(inside[:n])}" for n in (1, 2)),
        *(f"last{n}:{join(inside[-n:])}" for n in (1, 2, 3)),
        *(f"before{n}:{join(before[-n:])}" for n in (1, 2)),
        *(f"after{n}:{join(after[:n])}" for n in (1, 2, 3)),
        *(f"word:{word}" for word in inside),
        *(f"pair:{one} {other}" for one, other in pairwise(inside)),
        *(f"near:{word}" for word in dict.fromkeys(before + after)),
    ]
    return [names]


@lru_cache(1 << 14)
def _shape(word: str) -> str:
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word[:12]
    )
    return "".join(kind for kind, _ in groupby(kinds))
