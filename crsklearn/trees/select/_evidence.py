"""The values that an episode has selected, and how clear its decisions were about each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import exp, prod
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np

from crsklearn._calibration import Floats, log_odds
from crsklearn._engine.decoding.decisions import Decisions
from crsklearn._input.ragged import split_at
from crsklearn.trees.select._encoder import EncodedPage
from crsklearn.trees.select._fields import Field
from crsklearn.trees.select._steps import SelectedValue, Step

Steps = Sequence[Step]
_SUREST = 1 - 1e-3
_OF_CERTAINTY = log_odds(1, _SUREST)


class Evidence(NamedTuple):
    #: Of all options with this value, or in a list of all groups that have it, and of the anchor.
    probability: float
    #: The best one's score above that of none. It is low where nothing looks like the examples.
    margin: float
    #: In a list, the probability of taking it once the anchor was chosen. In a row, the share of
    #: the rows that have their value in its column.
    acceptance: float = 1.0


def list_values(
    page: EncodedPage, steps: Steps, fields: Sequence[Field]
) -> Iterator[SelectedValue]:
    found = (
        SelectedValue(field, text, [step], row)
        for step, (field, _, row, *_, taken) in enumerate(steps)
        if taken >= 0
        for text in page.pieces_of(taken)
    )
    for field, own in groupby(found, lambda value: value.field):
        if (separator := fields[field].separator) is None:
            yield from own
        else:
            _, texts, taking, _ = zip(*own, strict=True)
            yield SelectedValue(field, separator.join(texts), [step for (step,) in taking])


class FieldOdds:
    """The decisions on one field of a page. Its first is among all options, or all groups."""

    def __init__(self, page: EncodedPage, steps: Steps, field: int, scores: list[Floats]) -> None:
        """`steps` and `scores` have an item for each decision of the episode."""
        self._page, self._steps, self._scores = page, steps, scores
        self._own = [step for step, each in enumerate(steps) if each.field == field]
        self._first, end = page.first_options[field : field + 2].tolist()
        self._values = page.options["value"][self._first : end]
        self._anchor = steps[self._own[-1]].anchor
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
        option = self._steps[value.steps[0]].taken - self._first
        share = self._shares[self._values[option]]
        if self._anchor < 0:
            return Evidence(share, self._margin)
        # A joined value is right only if every candidate was rightly taken or skipped.
        steps = self._own[1:] if is_joined else value.steps
        acceptance = prod(_highest_probability(self._scores[step].tolist()) for step in steps)
        return Evidence(max(share, self._anchor_share), self._margin, acceptance)

    def runner_up(self, right: set[str]) -> Evidence | None:
        """Tell what would speak for the best wrong value, if the page lacked the right ones."""
        is_right = np.isin(self._values, self._page.values_with(right))
        scores = self._top.copy()
        scores[self._columns[is_right]] = -np.inf
        if _margin(scores) <= -self._steps[self._own[0]].handicap:
            return None
        best = 1 + scores[1:].argmax()
        share = self._share_out(scores)[self._values[self._columns == best][0]]
        return Evidence(share, _margin(scores))

    def _share_out(self, scores: Floats) -> Floats:
        """Give each value the probability of all columns that lead to it."""
        values, columns = self._values, self._columns
        if self._anchor >= 0:  # a group may have a value several times
            values, columns = np.divmod(
                np.unique(values * np.int64(len(scores)) + columns), len(scores)
            )
        return np.bincount(values, softmax(scores)[columns]).astype(np.float64)


class RowOdds:
    """The decisions on one field in the rows of a list of records."""

    def __init__(self, page: EncodedPage, steps: Steps, field: int, scores: list[Floats]) -> None:
        self._page, self._steps, self._scores = page, steps, scores
        own = [at for at, each in enumerate(steps) if each.field == field and each.row >= 0]
        choice = max(at for at in range(own[0]) if steps[at].anchor < 0)
        # Sets of as many rows are mostly the same rows, a level higher or lower.
        sizes = np.diff(page.row_sets.first_rows)
        n_rows = sizes[steps[own[0]].anchor]
        self._of_rows = softmax(scores[choice])[1:][sizes == n_rows].sum()
        self._columns = page.candidates["column"][page.options["candidate"]]
        taken = [steps[at].taken for at in own if steps[at].taken >= 0]
        self._n_taken, self._n_rows = Counter(self._columns[taken].tolist()), n_rows
        offered = (self._columns[steps[at].options][scores[at][1:] > -np.inf] for at in own)
        self._n_offered = Counter(column for each in offered for column in set(each.tolist()))

    def evidence(self, value: SelectedValue, is_joined: bool) -> Evidence:
        step, scores = self._steps[value.steps[0]], self._scores[value.steps[0]]
        values = self._page.options["value"]
        share = softmax(scores)[1:][values[step.options] == values[step.taken]].sum()
        n_taken = self._n_taken[column := self._columns[step.taken]]
        # A column that most rows have passed over is no better where the usual one is missing.
        share *= self._of_rows * min(2 * n_taken / self._n_offered[column], 1) ** 4
        return Evidence(share, _margin(scores), n_taken / self._n_rows)

    def runner_up(self, right: set[str]) -> None:
        """The many rows that lack a value show well enough what a wrong one is like."""


def scores_of(decisions: Decisions, episode: int, steps: Steps) -> list[Floats]:
    """List the scores of each decision of an episode, without any handicap."""
    first, end = decisions.episodes[episode : episode + 2]
    bounds = decisions.bounds[first : end + 1]
    scores = np.nan_to_num(decisions.scores[bounds[0] : bounds[-1]], neginf=-np.inf).astype(float)
    scores[bounds[:-1] - bounds[0]] += [step.handicap for step in steps]
    return split_at(scores, bounds - bounds[0])


def page_margin(steps: Steps, scores: list[Floats]) -> float:
    """Return the mean margin of all fields, which is low on a page of another kind."""
    margins = defaultdict(list)
    for step, own in zip(steps, scores, strict=True):
        if step.anchor < 0 or step.row >= 0:
            margins[step.field, step.row >= 0].append(max(_margin(own), 0))
    return fmean(map(median, margins.values()))


def weigh_values(
    page: EncodedPage,
    steps: Steps,
    found: Iterable[SelectedValue],
    fields: Sequence[Field],
    scores: list[Floats],
) -> Iterator[tuple[FieldOdds | RowOdds, list[tuple[SelectedValue, Evidence]]]]:
    """Yield the values of each field that has any, with the evidence for them."""
    for field, values in groupby(found, lambda value: value.field):
        odds = (RowOdds if fields[field].rows else FieldOdds)(page, steps, field, scores)
        is_joined = bool(fields[field].separator)
        yield odds, [(value, odds.evidence(value, is_joined)) for value in values]


def as_inputs(evidence: Floats, is_known_layout: Any, usual_margin: float) -> Floats:
    probability, margin, acceptance = evidence.T
    # A field of one value has an acceptance of 1, which must count for nothing.
    of_acceptance = log_odds(acceptance, _SUREST) - _OF_CERTAINTY
    columns = log_odds(probability, _SUREST), (margin - usual_margin) / 4, of_acceptance
    inputs = np.ones((len(evidence), 5))
    for at, column in enumerate((*columns, 3.0 * is_known_layout)):
        inputs[:, at] = column
    return inputs


def softmax(scores: Floats) -> Floats:
    """SciPy's takes longer over its checks than over a few scores."""
    odds: Floats = np.exp(scores - scores.max())
    return odds / float(odds.sum())


def _highest_probability(scores: list[float]) -> float:
    best = max(scores)
    return 1 / sum(exp(each - best) for each in scores)


def _margin(scores: Floats) -> float:
    return float(scores[1:].max(initial=-np.inf) - scores[0])
