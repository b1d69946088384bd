"""The values that an episode has selected, and how clear its decisions were about each."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from crsklearn._calibration import Floats
from crsklearn._engine.decoding.decisions import Decisions
from crsklearn.trees.select._encoder import EncodedPage
from crsklearn.trees.select._fields import Field

#: For each decision its field, the anchor of its list, and the option that it took. None is -1.
Steps = Sequence[tuple[int, int, int]]


class SelectedValue(NamedTuple):
    field: int
    text: str
    steps: list[int]  # the decisions that took it: several if it is joined


class Evidence(NamedTuple):
    #: Of all options with this value, or in a list of all groups that have it, and of the anchor.
    probability: float
    #: The best one's score above that of none. It is low where nothing looks like the examples.
    margin: float
    #: In a list, the probability of taking it once the anchor was chosen.
    acceptance: float = 1.0


def list_values(
    page: EncodedPage, steps: Steps, fields: Sequence[Field]
) -> Iterator[SelectedValue]:
    found = (
        SelectedValue(field, text, [step])
        for step, (field, _, taken) in enumerate(steps)
        if taken >= 0
        for text in page.pieces_of(taken)
    )
    for field, own in groupby(found, lambda value: value.field):
        if (separator := fields[field].separator) is None:
            yield from own
        else:
            _, texts, taking = zip(*own, strict=True)
            yield SelectedValue(field, separator.join(texts), [step for (step,) in taking])


class FieldOdds:
    """The decisions on one field of a page. Its first is among all options, or all groups."""

    def __init__(self, page: EncodedPage, steps: Steps, field: int, scores: list[Floats]) -> None:
        """`steps` and `scores` have an item for each decision of the episode."""
        self._page, self._steps, self._scores = page, steps, scores
        self._own = [step for step, (each, _, _) in enumerate(steps) if each == field]
        self._first, end = page.first_options[field : field + 2].tolist()
        self._values = page.options["value"][self._first : end]
        self._anchor = steps[self._own[-1]][1]
        #: The column of the first decision that leads to each option.
        self._columns = 1 + np.arange(end - self._first)
        if self._anchor >= 0:
            self._columns = (
                1 + page.candidates["group"][page.options["candidate"][self._first : end]]
            )
        self._top = scores[self._own[0]]
        self._shares = self._share_out(self._top)
        self._anchor_share, self._margin = softmax(self._top)[1 + self._anchor], _margin(self._top)

    def evidence(self, value: SelectedValue, is_joined: bool) -> Evidence:
        option = self._steps[value.steps[0]][2] - self._first
        share = self._shares[self._values[option]]
        if self._anchor < 0:
            return Evidence(share, self._margin)
        # A joined value is right only if every candidate was rightly taken or skipped.
        steps = self._own[1:] if is_joined else value.steps
        acceptance = np.prod([softmax(self._scores[step]).max() for step in steps])
        return Evidence(max(share, self._anchor_share), self._margin, float(acceptance))

    def runner_up(self, right: Collection[str]) -> Evidence | None:
        """Tell what would speak for the best wrong value, if the page lacked the right ones."""
        options = range(self._first, self._first + len(self._values))
        is_right = [any(text in right for text in self._page.pieces_of(each)) for each in options]
        scores = self._top.copy()
        scores[self._columns[is_right]] = -np.inf
        if (best := scores.argmax()) == 0:
            return None
        share = self._share_out(scores)[self._values[self._columns == best][0]]
        return Evidence(share, _margin(scores))

    def _share_out(self, scores: Floats) -> Floats:
        """Give each value the probability of all columns that lead to it."""
        values, columns = np.unique([self._values, self._columns], axis=1)
        return np.bincount(values, softmax(scores)[columns]).astype(np.float64)


def scores_of(decisions: Decisions, episode: int) -> list[Floats]:
    """List the scores of each decision of an episode."""
    first, end = decisions.episodes[episode : episode + 2]
    bounds = decisions.bounds[first : end + 1]
    scores = np.nan_to_num(decisions.scores[bounds[0] : bounds[-1]], neginf=-np.inf)
    return np.split(scores.astype(np.float64), bounds[1:-1] - bounds[0])


def page_margin(steps: Steps, scores: list[Floats]) -> float:
    """Return the mean margin of all fields, which is low on a page of another kind."""
    firsts = {field: step for step, (field, _, _) in reversed(list(enumerate(steps)))}
    return fmean(_margin(scores[step]) for step in firsts.values())


def weigh_values(
    page: EncodedPage,
    steps: Steps,
    found: Iterable[SelectedValue],
    fields: Sequence[Field],
    scores: list[Floats],
) -> Iterator[tuple[FieldOdds, list[tuple[SelectedValue, Evidence]]]]:
    """Yield the values of each field that has any, with the evidence for them."""
    for field, values in groupby(found, lambda value: value.field):
        odds, is_joined = FieldOdds(page, steps, field, scores), bool(fields[field].separator)
        yield odds, [(value, odds.evidence(value, is_joined)) for value in values]


def _margin(scores: Floats) -> float:
    return float(scores.max() - scores[0])
