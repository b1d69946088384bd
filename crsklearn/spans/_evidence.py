"""What speaks for a candidate with a label: two models, its rivals, and the rest of its text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from math import log, sqrt
from typing import Any, NamedTuple

import numpy as np

from crsklearn._calibration import Floats, log_odds
from crsklearn.spans._candidates import Candidate
from crsklearn.spans._classifier import NONE

_SUREST, _N_PROBABILITIES = 0.997, 6
_LONGEST_ABBREVIATION = 4  # tokens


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


class Option(NamedTuple):
    candidate: Candidate
    kind: str


class _Opinion(NamedTuple):
    """What the two models make of a candidate."""

    by_tagger: float
    by_classifier: float
    strength: float
    kinds: dict[str, float]  # those that either proposes, with the classifier's probability


def weigh(
    words: Sequence[list[str]],
    blocks: Sequence[Any],
    candidates: list[Candidate],
    classes: list[str],
    table: Floats,
) -> tuple[list[Option], Floats]:
    """`blocks` names the part of a text that each sequence is in. `table` is the classifier's."""
    columns = {kind: column for column, kind in enumerate(classes)}
    if NONE in columns:
        table = table * (np.arange(len(classes)) != columns[NONE])
    opinions = []
    for each, row, best in zip(
        candidates, table.tolist(), table.argmax(axis=1).tolist(), strict=True
    ):
        kinds = {
            kind: row[columns[kind]] if kind in columns else 0.0 for kind in each.probabilities
        }
        if classes[best] != NONE:
            kinds[classes[best]] = row[best]
        by_tagger, by_classifier = sum(each.probabilities.values()) + 1e-9, sum(row) + 1e-9
        opinions.append(_Opinion(by_tagger, by_classifier, sqrt(by_tagger * by_classifier), kinds))
    in_block = defaultdict(list)
    for block, own in zip(blocks, words, strict=True):
        in_block[block].append(own)
    found: list[tuple[Option, Evidence]] = []
    pairs = zip(candidates, opinions, strict=True)
    for block, group in groupby(pairs, lambda pair: blocks[pair[0].sequence]):
        found += _Block(words, in_block[block], list(group)).weigh()
    rows = np.array([row for _, row in found], np.float64).reshape(-1, len(Evidence._fields))
    rows[:, :_N_PROBABILITIES] = log_odds(rows[:, :_N_PROBABILITIES], _SUREST)
    return [option for option, _ in found], rows


def can_coexist(one: Candidate, other: Candidate) -> bool:
    """Two candidates of a sequence must lie apart, or else nest and be of different layers."""
    if one.end <= other.start or other.end <= one.start:
        return True
    is_nested = (one.start - other.start) * (one.end - other.end) <= 0
    return is_nested and one.layer != other.layer


class _Block:
    def __init__(
        self,
        words: Sequence[list[str]],
        own: list[list[str]],
        found: list[tuple[Candidate, _Opinion]],
    ) -> None:
        self._words, self._found, self._counts = words, found, Counter(chain(*own))
        self._texts = [tuple(words[each.sequence][each.start : each.end]) for each, _ in found]
        self._by_text = defaultdict(list)
        self._edges = defaultdict[tuple[int, str], float](float)
        self._definitions = defaultdict[tuple[str, ...], float](float)
        for at, ((each, opinion), text) in enumerate(zip(found, self._texts, strict=True)):
            self._by_text[text].append(at)
            self._edges[0, text[0]] += opinion.strength
            self._edges[-1, text[-1]] += opinion.strength
            after = words[each.sequence][each.end : each.end + _LONGEST_ABBREVIATION + 2]
            if after[:1] == ["("] and ")" in after:
                short = tuple(after[1 : after.index(")")])
                self._definitions[short] = max(self._definitions[short], opinion.strength)

    def weigh(self) -> Iterator[tuple[Option, Evidence]]:
        found = self._found
        for at, near in enumerate(self._overlapping()):
            (each, opinion), text = found[at], self._texts[at]
            rivals = [found[other][1] for other in near if not can_coexist(each, found[other][0])]
            others = [found[o] for o in self._by_text[text][:20] if o != at and o not in near]
            of_place = (
                log(each.end - each.start),
                each.layer > 0,
                bool(rivals),
                max([rival.strength for rival in rivals], default=0),
                max([rival.by_classifier for rival in rivals], default=0),
                log(1 + len(others)),
                max([other.strength - 0.5 for _, other in others], default=0),
            )
            edges = self._of_edge(0, at, near), self._of_edge(-1, at, near)
            definition = self._definitions.get(text, 0.5) - 0.5
            for kind, share in opinion.kinds.items():
                own = each.probabilities.get(kind, 0)
                of_kind = own / opinion.by_tagger, share / opinion.by_classifier
                shares = own, share, *opinion[:2], *of_kind, own, share
                row = Evidence._make(
                    [*shares, *of_place, _vote(kind, others), *edges, definition, 1]
                )
                yield Option(each, kind), row

    def _overlapping(self) -> list[list[int]]:
        near: list[list[int]] = [[] for _ in self._found]
        for at, (each, _) in enumerate(self._found):
            for later in range(at + 1, len(near)):
                other = self._found[later][0]
                if other.sequence != each.sequence or other.start >= each.end:
                    break
                near[at].append(later)
                near[later].append(at)
        return near

    def _of_edge(self, side: int, at: int, near: list[int]) -> float:
        word = self._texts[at][side]
        here = sum(self._found[o][1].strength for o in (at, *near) if self._texts[o][side] == word)
        return (self._edges[side, word] - here - (self._counts[word] - 1) / 2) / self._counts[word]


def _vote(kind: str, others: list[tuple[Candidate, _Opinion]]) -> float:
    votes, total = 0.0, 1.0
    for other, (by_tagger, by_classifier, strength, kinds) in others:
        share = other.probabilities.get(kind, 0) / by_tagger + kinds.get(kind, 0) / by_classifier
        votes, total = votes + strength * (share - 1) / 2, total + strength
    return votes / total
