"""Following one prediction, decision by decision, for any task."""

from __future__ import annotations

import html
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from heapq import nlargest
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from crsklearn._engine.decisions import Key, Moment, Offer
from crsklearn._engine.learner import LinearPolicy
from crsklearn._narration import Narrator, Question, Scene
from crsklearn.inspection._models import check_count, narrator_of, unwrap
from crsklearn.inspection._page import write_page
from crsklearn.inspection._records import Candidate, Decision, by_size
from crsklearn.inspection._text import write_text

_MOST_IN_REPR = 40


class Trace:
    """The decisions behind one prediction, as `trace` returns them.

    It prints as text, and shows itself in a notebook as the page that `save` writes.

    Attributes
    ----------
    decisions : list of Decision
        In the order in which they were taken.
    output : object
        What `predict` gives for this input.

    Examples
    --------
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.inspection import trace
    >>> tagger = LeftToRightTagger(random_state=0).fit([[["dogs"], ["bark"]]], [["noun", "verb"]])
    >>> print(trace(tagger, [["dogs"]]))  # doctest: +ELLIPSIS
    LeftToRightTagger: 1 decision
    1. dogs -> noun ...
    output: ['noun']
    """

    def __init__(self, decisions: list[Decision], output: Any) -> None:
        self.decisions = decisions
        self.output = output
        self._title = f"{len(decisions):,} decision{'s' * (len(decisions) != 1)}"
        self._scene = Scene(target=[], foci=[None] * len(decisions))

    def __str__(self) -> str:
        return write_text(self._title, self.decisions, self.output)

    def __repr__(self) -> str:
        return write_text(self._title, self.decisions, self.output, _MOST_IN_REPR)

    def to_html(self) -> str:
        """Return a page on which to step through the decisions. It loads nothing else."""
        return write_page(self._title, self.decisions, self.output, self._scene)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page of `to_html` to a file.

        Parameters
        ----------
        path : str or path
            Such as "trace.html". A file that is there is replaced.
        """
        Path(path).write_bytes(self.to_html().encode())

    def _repr_html_(self) -> str:
        # A frame keeps the notebook's styles and keys apart from the page's.
        return (
            '<iframe title="Trace" sandbox="allow-scripts" style="width:100%;height:720px;border:0"'
            f' srcdoc="{html.escape(self.to_html())}"></iframe>'
        )


def trace(
    model: Any, x: Any, *, n_candidates: int | None = 5, known: Any = None, allowed: Any = None
) -> Trace:
    """Predict for one example, and keep each decision with its candidates and their features.

    Under a beam, the decisions are those of the winning path.

    Parameters
    ----------
    model : estimator
        A fitted estimator with a `learner`, a Pipeline that ends in one, or a refitted search.
    x : object
        One item of the `X` that ``model.predict`` takes: a sentence, a page, a graph.
    n_candidates : int or None, default=5
        How many candidates to keep of each decision, with the chosen one. None keeps all.
    known, allowed : sequence, default=None
        The item for `x` of these arguments of `predict`, for estimators that have them.

    Returns
    -------
    Trace

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.features import TokenFeatures
    >>> from crsklearn.inspection import trace
    >>> model = make_pipeline(TokenFeatures(), LeftToRightTagger(random_state=0))
    >>> model = model.fit([["dogs", "bark"]] * 5, [["noun", "verb"]] * 5)
    >>> [(each.subject, each.chosen.action) for each in trace(model, ["cats", "bark"]).decisions]
    [('cats', 'noun'), ('bark', 'verb')]
    """
    check_count("n_candidates", n_candidates)
    transformers, estimator = unwrap(model)
    narrator = narrator_of(estimator, "trace")
    given = {"known": known, "allowed": allowed}
    constraints = {name: [value] for name, value in given.items() if value is not None}
    if refused := constraints.keys() - narrator.constraints:
        raise TypeError(f"A trace of a {type(estimator).__name__} takes no `{min(refused)}`.")

    X = [list(x) if isinstance(x, Iterator) and narrator.reads_tokens else x]
    stages = X[:]
    try:
        for transformer in transformers:
            X = transformer.transform(X)
            X = list(X) if isinstance(X, Iterator) else X
            stages += islice(X, 1)
        task = narrator.pose(X, stages, **constraints)
    except (TypeError, ValueError) as error:
        if hasattr(estimator, "_policy"):
            error.add_note("trace(model, x) takes one example, and reads it as predict([x]) does.")
        raise

    scribe = _Scribe(narrator, n_candidates)
    estimator._policy.trace(task, estimator._beam_size, scribe.watch)
    followed = Trace(scribe.decisions, narrator.finish())
    followed._title = f"{type(estimator).__name__}: {followed._title}{_manner(estimator)}"
    followed._scene = replace(narrator.scene, foci=scribe.foci)
    return followed


class _Scribe:
    """Writes down the decisions that a policy shows it, in the narrator's words."""

    def __init__(self, narrator: Narrator, n_candidates: int | None) -> None:
        self.narrator, self.n_candidates = narrator, n_candidates
        self.decisions: list[Decision] = []
        self.foci: list[int | None] = []
        self.name = cache(self._name)

    def watch(self, moment: Moment, group: int, column: int) -> None:
        offer = moment.offer(group)
        question = self.narrator.ask(offer)
        chosen = self._candidate(moment, offer, question, column)
        rivals = self._best(moment, offer, question, column)
        if self.narrator.groups_compete:
            scores = moment.open_groups()
            for other in nlargest(self.n_candidates or len(scores), scores, scores.__getitem__):
                if other != group:
                    rival = moment.offer(other)
                    rivals += self._best(moment, rival, self.narrator.ask(rival))
        rivals.sort(key=lambda rival: -rival.score)
        if self.n_candidates is not None:
            del rivals[self.n_candidates - 1 :]
        self.narrator.take(len(self.decisions), offer, column)
        self.decisions.append(Decision(question.subject, chosen, rivals))
        self.foci.append(question.focus)

    def _best(
        self, moment: Moment, offer: Offer, question: Question, besides: int = -1
    ) -> list[Candidate]:
        return [
            self._candidate(moment, offer, question, column)
            for column in np.argsort(-offer.scores, kind="stable")[: self.n_candidates].tolist()
            if column != besides and offer.scores[column] > -np.inf
        ]

    def _candidate(
        self, moment: Moment, offer: Offer, question: Question, column: int
    ) -> Candidate:
        action, score = question.actions[column], float(offer.scores[column])
        contributions = moment.contributions(column)
        if contributions is None:
            return Candidate(action, score, None)
        features: dict[str, float] = defaultdict(float)
        for head, feature, amount in contributions:
            features[self.name(head, feature)] += amount
        return Candidate(action, score, by_size(features))

    def _name(self, head: int, feature: int | Key) -> str:
        if isinstance(feature, int):
            return self.narrator.name_input(feature)
        return self.narrator.name_key(head, feature)


def _manner(estimator: Any) -> str:
    if not isinstance(estimator._policy, LinearPolicy):
        return ", scored by Searn's classifiers"
    if estimator._beam_size > 1:
        return f", on the winning path of a beam of {estimator._beam_size}"
    return ""
