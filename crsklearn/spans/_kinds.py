"""A second opinion on a span's label, from all its words at once.

A tagger must settle the label at the first token, though it often shows only at the last.
"""

from collections.abc import Sequence
from itertools import pairwise

from crsklearn.learners import CRank
from crsklearn.taggers._estimators import LeftToRightTagger

_REACH = 5
_MOST_WORDS = 30


def make_classifier(seed: int) -> LeftToRightTagger:
    """It tags sequences of one token, which stands for a span."""
    learner = CRank(loss="softmax", dropout=0.2)
    return LeftToRightTagger(0, transitions=None, learner=learner, max_iter=10, random_state=seed)


def describe_span(words: Sequence[str], start: int, end: int, layer: int) -> list[list[str]]:
    inside = [word.lower() for word in words[start:end][-_MOST_WORDS:]]
    before = [word.lower() for word in words[max(start - _REACH, 0) : start]]
    after = [word.lower() for word in words[end : end + _REACH]]
    first, join = words[start].lower(), " ".join
    names = [
        f"layer:{layer}",
        f"length:{min(end - start, 8)}",
        f"text:{join(words[start:end][:_MOST_WORDS])}",
        f"prefix:{first[:3]}",
        f"suffix:{inside[-1][-3:]}",
        *(f"first{n}:{join(inside[:n])}" for n in (1, 2)),
        *(f"last{n}:{join(inside[-n:])}" for n in (1, 2, 3)),
        *(f"before{n}:{join(before[-n:])}" for n in (1, 2)),
        *(f"after{n}:{join(after[:n])}" for n in (1, 2, 3)),
        *(f"word:{word}" for word in inside),
        *(f"pair:{one} {other}" for one, other in pairwise(inside)),
        *(f"near:{word}" for word in dict.fromkeys(before + after)),
    ]
    return [names]
