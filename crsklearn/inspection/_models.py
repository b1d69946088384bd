"""Finding the estimator inside whatever the user has fitted."""

from numbers import Integral
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from crsklearn._estimator.explainer import Explainer
from crsklearn._estimator.pipelines import list_steps


def unwrap(model: Any) -> tuple[list[Any], Any]:
    """Return the transformers that the input goes through, and the final estimator."""
    *transformers, last = list_steps(model) or [model]
    if (wrapped := getattr(last, "best_estimator_", getattr(last, "student_", None))) is not None:
        inner, last = unwrap(wrapped)
        return transformers + inner, last
    if isinstance(last, BaseEstimator):
        check_is_fitted(last)
    return transformers, last


def explainer_of(estimator: Any, user: str) -> Explainer:
    if hasattr(estimator, "tagger_"):
        raise TypeError(f"{user} takes a SpanExtractor's tagger. Pass model.tagger_.")
    if not isinstance(estimator, BaseEstimator) or not hasattr(estimator, "_explainer"):
        raise TypeError(
            f"{user} cannot look into {estimator!r:.60}. It takes a fitted crsklearn estimator "
            "other than IndependentTagger, a Pipeline that ends in one, or a refitted search over "
            "either."
        )
    explainer: Explainer = estimator._explainer(estimator)
    return explainer


def check_count(name: str, value: Any) -> None:
    is_integer = isinstance(value, Integral) and not isinstance(value, bool)
    if value is not None and not (is_integer and value >= 1):
        raise ValueError(f"{name} must be an integer of at least 1, or None. Got {value!r}.")
