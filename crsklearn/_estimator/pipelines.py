"""Working on the steps of a Pipeline, or on an estimator that is none."""

from copy import copy, deepcopy
from typing import Any

from sklearn.pipeline import Pipeline

from crsklearn._estimator.fitted import ModelEstimator


def list_steps(model: Any) -> list[Any]:
    """List the estimators that the input goes through, also within inner pipelines."""
    if not isinstance(model, Pipeline):
        return [] if model is None or isinstance(model, str) else [model]  # "passthrough"
    return [each for _, step in model.steps for each in list_steps(step)]


def transform_for_last(model: Any, X: Any) -> tuple[Any, Any]:
    """Return the last step, and `X` as it reaches that."""
    *transformers, last = list_steps(model)
    for step in transformers:
        X = step.transform(X)
    return last, X


def fit_transformers(model: Any, X: Any, y: Any) -> tuple[Any, Any]:
    """Fit all steps but the last. Return that, and `X` as it reaches it."""
    *transformers, last = list_steps(model)
    for step in transformers:
        fits_at_once = hasattr(step, "fit_transform")
        X = step.fit_transform(X, y) if fits_at_once else step.fit(X, y).transform(X)
    return last, X


def fit_steps(model: Any, X: Any, y: Any, sample_weight: Any = None) -> Any:
    """Fit with weights for the last step, which `Pipeline.fit` wants under that step's name."""
    last, X = fit_transformers(model, X, y)
    last.fit(X, y, **({} if sample_weight is None else {"sample_weight": sample_weight}))
    return model


def fork(model: Any) -> Any:
    """Return a copy that can go on learning alone. Fitted models that never change are shared."""
    if isinstance(model, Pipeline):
        twin = copy(model)
        twin.steps = [(name, fork(step)) for name, step in model.steps]
        return twin
    return copy(model) if isinstance(model, ModelEstimator) else deepcopy(model)
