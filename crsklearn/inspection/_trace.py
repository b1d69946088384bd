"""Following one prediction, decision by decision, for any task."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from heapq import nlargest
from itertools import islice
from typing import Any

import numpy as np

from crsklearn._engine.decoding.decisions import DecisionPoint, Key, ScoredGroup
from crsklearn._engine.policy import LinearPolicy
from crsklearn._estimator.explainer import DecisionText, Explainer, Scene
from crsklearn.inspection._models import check_count, explainer_of, unwrap
from crsklearn.inspection._page import HtmlPageMixin, write_page
from crsklearn.inspection._records import Candidate, Decision, by_size
from crsklearn.inspection._text import write_text

_MOST_IN_REPR = 40


class Trace(HtmlPageMixin):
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

    _iframe_attributes = (
        'title="Trace" sandbox="allow-scripts" style="width:100%;height:720px;border:0"'
    )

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

    Notes
    -----
    A tagger's decision is about a token, which is shown as the word that the pipeline was given.
    For a feature dict that is the value of "word", "form", "token" or "text", or else the first
    string. A tree's steps that have no alternative are not decisions. Its leaf is read again after
    each value that it gives, until the choice is "next leaf".

    The page loads nothing else, and ``trace.html#7`` opens it at a decision. It shows control
    characters as escapes, and cuts a name or text at 200 characters.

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
    explainer = explainer_of(estimator, "trace")
    given = {"known": known, "allowed": allowed}
    constraints = {name: [value] for name, value in given.items() if value is not None}
    if refused := constraints.keys() - explainer.constraints:
        raise TypeError(f"A trace of a {type(estimator).__name__} takes no `{min(refused)}`.")

    X = [list(x) if isinstance(x, Iterator) and explainer.reads_tokens else x]
    stages = X[:]
    try:
        for transformer in transformers:
            X = transformer.transform(X)
            X = list(X) if isinstance(X, Iterator) else X
            stages += islice(X, 1)
        explainer = explainer.for_example(X)
        task = explainer.make_task(X, stages, **constraints)
    except (TypeError, ValueError) as error:
        if hasattr(explainer.model, "policy"):
            error.add_note("trace(model, x) takes one example, and reads it as predict([x]) does.")
        raise

    writer = _DecisionWriter(explainer, n_candidates)
    explainer.model.policy.trace(task, explainer.model.beam_size, writer.write)
    followed = Trace(writer.decisions, explainer.finish())
    followed._title = (
        f"{type(estimator).__name__}: {followed._title}{_describe_decoding(explainer.model)}"
    )
    followed._scene = replace(explainer.scene, foci=writer.foci)
    return followed


class _DecisionWriter:
    """Writes down the decisions that a policy shows it, in the explainer's words."""

    def __init__(self, explainer: Explainer, n_candidates: int | None) -> None:
        self.explainer, self.n_candidates = explainer, n_candidates
        self.decisions: list[Decision] = []
        self.foci: list[int | None] = []
        self.name = cache(self._name)

    def write(self, point: DecisionPoint, group: int, column: int) -> None:
        scored = point.offer(group)
        text = self.explainer.describe(scored)
        chosen = self._candidate(point, scored, text, column)
        rivals = self._best(point, scored, text, column)
        if self.explainer.groups_compete:
            scores = point.open_groups()
            for other in nlargest(self.n_candidates or len(scores), scores, scores.__getitem__):
                if other != group:
                    rival = point.offer(other)
                    rivals += self._best(point, rival, self.explainer.describe(rival))
        rivals.sort(key=lambda rival: -rival.score)
        if self.n_candidates is not None:
            del rivals[self.n_candidates - 1 :]
        self.explainer.take(len(self.decisions), scored, column)
        self.decisions.append(Decision(text.subject, chosen, rivals))
        self.foci.append(text.focus)

    def _best(
        self, point: DecisionPoint, scored: ScoredGroup, text: DecisionText, besides: int = -1
    ) -> list[Candidate]:
        return [
            self._candidate(point, scored, text, column)
            for column in np.argsort(-scored.scores, kind="stable")[: self.n_candidates].tolist()
            if column != besides and scored.scores[column] > -np.inf
        ]

    def _candidate(
        self, point: DecisionPoint, scored: ScoredGroup, text: DecisionText, column: int
    ) -> Candidate:
        action, score = text.actions[column], float(scored.scores[column])
        contributions, place = point.contributions(column), text.place_of(column)
        if contributions is None:
            return Candidate(action, score, None, place)
        features: dict[str, float] = defaultdict(float)
        for head, feature, amount in contributions:
            features[self.name(head, feature)] += amount
        return Candidate(action, score, by_size(features), place)

    def _name(self, head: int, feature: int | Key) -> str:
        if isinstance(feature, int):
            return self.explainer.name_input(feature)
        return self.explainer.name_key(head, feature)


def _describe_decoding(model: Any) -> str:
    if not isinstance(model.policy, LinearPolicy):
        return ", scored by Searn's classifiers"
    if model.beam_size > 1:
        return f", on the winning path of a beam of {model.beam_size}"
    return ""
