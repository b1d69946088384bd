"""The reduction of decisions with costs to classification, and back to scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from crsklearn._engine.decoding.stepper import BY_CANDIDATE, DecisionFeatures

Floats = NDArray[np.float64]

#: The score of a class that training never saw. It still beats an invalid one.
UNSEEN = -1e300
#: A support vector machine's margins of 1 and -1 stand for near certainty.
_LOG_ODDS_PER_MARGIN = 3.0
_LEAST_PROBABILITY = 1e-6


class ClassifierExamples(NamedTuple):
    """Weighted examples for a classifier, made of some `rows` of a decision's features."""

    decision: DecisionFeatures
    rows: NDArray[np.intp]
    targets: NDArray[np.intp]
    weights: Floats

    @classmethod
    def from_costs(cls, decision: DecisionFeatures, costs: Floats) -> Self | None:
        """Return None if no candidate is known to be dearer than another."""
        regrets = costs - np.fmin.reduce(costs)
        cheapest, dearer = np.flatnonzero(regrets == 0), np.flatnonzero(regrets > 0)
        if not len(dearer):
            return None
        # The cheapest share what a mistake costs on average.
        shares = np.full(len(cheapest), regrets[dearer].mean() / len(cheapest))
        if decision.kind != BY_CANDIDATE:
            return cls(decision, np.zeros_like(cheapest), cheapest, shares)
        rows = np.concatenate([cheapest, dearer])
        targets = (regrets[rows] == 0).astype(np.intp)
        return cls(decision, rows, targets, np.concatenate([shares, regrets[dearer]]))


@dataclass(frozen=True)
class FittedClassifier:
    """A classifier fitted on decisions of one kind."""

    classifier: Any
    #: The sorted numbers of the features that are its columns.
    features: NDArray[np.int32]
    is_dense: bool

    @classmethod
    def fit(
        cls, estimator: Any, batches: Sequence[ClassifierExamples], random: np.random.Generator
    ) -> Self:
        decisions, rows, targets, weights = zip(*batches, strict=True)
        firsts = np.cumsum([0] + [len(decision.sizes) for decision in decisions[:-1]])
        X = _stack(decisions)[np.concatenate(rows) + np.repeat(firsts, list(map(len, rows)))]
        y, weight = np.concatenate(targets), np.concatenate(weights)
        weight /= weight.mean()

        options = {}
        if np.allclose(weight, 1):
            pass
        elif has_fit_parameter(estimator, "sample_weight"):
            options["sample_weight"] = weight
        else:  # an example is repeated as often as its weight says, on average
            counts = np.diff((np.cumsum(weight) + random.random()).astype(np.intp), prepend=0)
            X, y = X[np.repeat(np.arange(len(y)), counts)], np.repeat(y, counts)

        features = np.flatnonzero(np.bincount(X.indices)).astype(np.int32)
        is_trivial = not len(features) or (y == y[0]).all()
        classifier = DummyClassifier() if is_trivial else _prepare(estimator, random)
        is_dense = 4 * X.nnz >= len(y) * len(features) or not get_tags(classifier).input_tags.sparse
        scorer = cls(classifier, features, bool(is_dense))
        classifier.fit(scorer._select(X), y, **options)
        return scorer

    def score(self, decisions: Sequence[DecisionFeatures]) -> list[Floats]:
        """Score the candidates of all `decisions` in one call of the classifier."""
        by_class = self._score_classes(self._select(_stack(decisions)))
        is_binary = decisions[0].kind == BY_CANDIDATE
        scores = np.full((len(by_class), 2 if is_binary else len(decisions[0].valid)), UNSEEN)
        scores[:, self.classifier.classes_] = np.fmax(by_class, UNSEEN)
        if not is_binary:
            return list(scores)
        return np.split(scores[:, 1], np.cumsum([len(each.valid) for each in decisions[:-1]]))

    def log_probabilities(self, scores: Floats) -> Floats:
        """Turn the scores that it gave to a decision's candidates into a distribution."""
        if not hasattr(self.classifier, "decision_function"):
            logs = np.log(np.maximum(scores, _LEAST_PROBABILITY))
            scores = np.where(scores > UNSEEN, logs, scores)
        elif not hasattr(self.classifier, "predict_proba"):
            scores = _LOG_ODDS_PER_MARGIN * scores
        return _normalised(scores)

    def _score_classes(self, X: Any) -> Any:
        if hasattr(self.classifier, "decision_function"):
            margins = self.classifier.decision_function(X)
            return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        if hasattr(self.classifier, "predict_proba"):
            return self.classifier.predict_proba(X)
        return 1.0 * (self.classifier.predict(X)[:, None] == self.classifier.classes_)

    def _select(self, X: sparse.csr_array) -> Any:
        """Return the classifier's columns of `X`, in the form that it takes."""
        X.resize(X.shape[0], self.features.max(initial=0) + 1)
        X = X[:, self.features]
        if self.is_dense:
            return X.toarray()
        X.sum_duplicates()
        # Many classifiers refuse wider indices.
        X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
        return X


@dataclass(frozen=True)
class MixedClassifiers:
    """Scores a candidate by the probability that a classifier drawn by `shares` would take it."""

    members: list[FittedClassifier]
    shares: list[float]

    def score(self, decisions: Sequence[DecisionFeatures]) -> list[Floats]:
        totals = [np.zeros(len(decision.valid)) for decision in decisions]
        for member, share in zip(self.members, self.shares, strict=True):
            for total, each, scores in zip(totals, decisions, member.score(decisions), strict=True):
                scores[~each.valid] = -np.inf
                total += share * np.exp(member.log_probabilities(scores))
        return [np.where(total > 0, np.log(np.maximum(total, 1e-300)), UNSEEN) for total in totals]

    def log_probabilities(self, scores: Floats) -> Floats:
        return _normalised(scores)


def _normalised(scores: Floats) -> Floats:
    """A log-softmax. SciPy's takes ten times as long on so few numbers."""
    shifted: Floats = scores - scores.max()
    return shifted - log(np.exp(shifted).sum())


def _stack(decisions: Sequence[DecisionFeatures]) -> sparse.csr_array:
    indices = np.concatenate([decision.indices for decision in decisions])
    values = np.concatenate([decision.values for decision in decisions], dtype=np.float64)
    indptr = np.concatenate([[0], *(decision.sizes for decision in decisions)]).cumsum()
    shape = len(indptr) - 1, indices.max(initial=0) + 1
    return sparse.csr_array((values, indices, indptr), shape=shape)


def _prepare(estimator: Any, random: np.random.Generator) -> Any:
    """Return a clone that is repeatable, and has a score for each class rather than each pair."""
    classifier = clone(estimator)
    for path, value in classifier.get_params().items():
        name = path.rpartition("__")[2]
        if name == "random_state" and value is None:
            classifier.set_params(**{path: int(random.integers(2**31 - 1))})
        elif name == "decision_function_shape":
            classifier.set_params(**{path: "ovr"})
    return classifier
