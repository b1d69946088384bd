"""SEARN's parameters."""

from typing import Any

from sklearn.base import BaseEstimator, is_classifier
from sklearn.svm import LinearSVC

from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import LinearPolicy
from crsklearn._estimator.learner import Learner
from crsklearn._estimator.params import (
    DefaultComponent,
    check_integer,
    check_option,
    check_real,
    store_params,
)
from crsklearn.learners._searn_training import SearnTraining


class Searn(DefaultComponent, Learner):
    """Train any scikit-learn classifier to take the decisions.

    Each epoch plays the examples by a mixture of the oracle and the classifiers so far, finds the
    cost of each candidate on the way, and fits a new classifier to pick the cheapest. The method
    is from Hal Daumé III, John Langford and Daniel Marcu, "Search-based Structured Prediction".

    Parameters
    ----------
    estimator : classifier, default=None
        None means a linear SVM, ``LinearSVC(C=0.1, dual=False, tol=0.01)``, whose parameters can
        still be set, as in ``estimator__C``. If the classifier's `random_state` is None, it is
        drawn from that of the estimator being trained.
    beta : float, default=0.3
        The share of decisions that a new classifier takes over. After i epochs, the oracle has
        ``(1 - beta)**i`` of them left. Where there is no oracle, those are taken at random.
    supervision : {"auto", "oracle", "rollout"}, default="auto"
        Where costs come from. "oracle" takes the task's. "rollout" needs only rewards: it tries
        each candidate and plays on by the mixture. "auto" is "oracle" at each decision that has
        one, and "rollout" at the others.
    horizon : int, default=20
        How many further decisions a rollout takes.
    max_candidates : int, default=16
        How many candidates get a rollout: the mixture's choice, the oracle's, and others at random.
    predictor : {"latest", "mixture"}, default="latest"
        What predicts: the latest classifier, or the mixture of all epochs' without the oracle. That
        takes the candidate to which they give the most probability, each by its share.

    Notes
    -----
    A classifier is fitted on its own epoch's decisions. Training takes one decision at a time. With
    the estimator's `beam_size` above 1, prediction searches for the most probable run of them.
    The `loss` and `train_score` in `history_` are the mixture's, so they start at the oracle's.

    A tagger's decision is one example, whose class is the cheapest label, and each pass has a
    classifier to itself. Where the candidates vary, as in trees and programs, each is an example
    of a binary problem. Examples are weighted by what a mistake costs, or resampled if the
    classifier takes no `sample_weight`. Candidates are ranked by `decision_function`, or else by
    `predict_proba`, or else by `predict`. The classifier gets a sparse matrix, unless it takes
    none or a quarter of the values are set.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.learners import Searn
    >>> X, y = [[{"word": "dogs"}, {"word": "bark"}]] * 5, [["noun", "verb"]] * 5
    >>> tagger = LeftToRightTagger(learner=Searn(DecisionTreeClassifier()), random_state=0)
    >>> tagger.fit(X, y).predict(X[:1])
    [['noun', 'verb']]
    """

    _component = "estimator"

    def __init__(
        self,
        estimator: Any = None,
        *,
        beta: float = 0.3,
        supervision: str = "auto",
        horizon: int = 20,
        max_candidates: int = 16,
        predictor: str = "latest",
    ) -> None:
        store_params(locals())

    def _default_component(self) -> LinearSVC:
        # The dual solver draws from a generator that all threads share. The primal one crawls
        # to its default tolerance on separable decisions, such as those of trees.
        return LinearSVC(C=0.1, dual=False, tol=0.01)

    def _start(
        self, task: Task, beam_size: int, seed: int, earlier: LinearPolicy | None = None
    ) -> SearnTraining:
        if earlier is not None:
            raise TypeError("Searn cannot go on from a fitted model, since it learns no weights.")
        estimator = self._resolve_component()
        if not (isinstance(estimator, BaseEstimator) and is_classifier(estimator)):
            raise TypeError(
                "The 'estimator' parameter of Searn must be None or a scikit-learn classifier. "
                f"Got {estimator!r} instead."
            )
        check_real(self, "beta", 0, 1, "(]")
        check_option(self, "supervision", ["auto", "oracle", "rollout"])
        check_integer(self, "horizon", 0)
        check_integer(self, "max_candidates", 2)
        check_option(self, "predictor", ["latest", "mixture"])
        return SearnTraining(self, task, estimator, seed)
