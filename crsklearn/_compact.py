"""Shrinking a whole model for deployment."""

from copy import copy
from typing import Any, TypeVar

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from crsklearn._estimator.fitted import ModelEstimator
from crsklearn._estimator.pipelines import list_steps
from crsklearn.features._encoder import Encoder
from crsklearn.features._pretrained import PretrainedVectors
from crsklearn.features._token_features import TokenFeatures
from crsklearn.taggers._model import TaggerModel

T = TypeVar("T")


def compact(model: T) -> T:
    """Shrink a fitted model for deployment, in place, through all that wraps it.

    The estimator drops what only further training needs, and the weights that hardly move a
    score. A `TokenFeatures` before it is replaced by a copy with only the features that are left,
    so other pipelines that share it do not change. A `PretrainedVectors` is replaced by one without
    `memory`. Afterwards the model cannot go on learning.

    Parameters
    ----------
    model : fitted estimator
        One of crsklearn's, a `Pipeline` that ends in one, or a refitted search over either.

    Returns
    -------
    model

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from crsklearn import LeftToRightTagger, compact
    >>> from crsklearn.features import TokenFeatures
    >>> model = make_pipeline(TokenFeatures(), LeftToRightTagger(random_state=0))
    >>> model = compact(model.fit([["Ada", "sleeps"]] * 5, [["B-PER", "O"]] * 5))
    >>> model.predict([["Ada", "sleeps"]])
    [['B-PER', 'O']]
    """
    last = (_all_steps(model) or [None])[-1]
    if hasattr(last, "compact") or isinstance(last, ModelEstimator):
        compact_steps(model)
    else:
        if hasattr(last, "fit"):
            check_is_fitted(last)
        raise TypeError(
            f"compact cannot shrink {last!r:.60}. It takes a fitted crsklearn estimator, a "
            "Pipeline that ends in one, or a refitted search over either."
        )
    return model


def compact_steps(model: Any) -> None:
    """Shrink what can be, and leave other estimators as they are."""
    _own_transformers(model)
    *transformers, last = _all_steps(model)
    if hasattr(last, "compact"):
        last.compact()
    for step in transformers:
        if isinstance(step, PretrainedVectors):
            step.memory = None  # which would grow with every new sentence
    _share_names(transformers, last)


def trim_steps(model: Any, *, is_whole_fit: bool) -> None:
    """Drop from a tagger's pipeline, which nobody shares, what `partial_fit` does not need."""
    *transformers, last = list_steps(model)
    if isinstance(fitted := getattr(last, "_fitted_model", None), TaggerModel):
        last._fitted_model = fitted.trimmed(is_whole_fit=is_whole_fit)
    _share_names(transformers, last)


def _share_names(transformers: list[Any], last: Any) -> None:
    if isinstance(last, ModelEstimator) and transformers:
        encoder = getattr(last._current_model(), "encoder", None)
        if isinstance(transformers[-1], TokenFeatures) and isinstance(encoder, Encoder):
            transformers[-1]._keep_only(encoder.shared_names())


def _all_steps(model: Any) -> list[Any]:
    steps = list_steps(model)
    if steps and hasattr(steps[-1], "best_estimator_"):
        return steps[:-1] + _all_steps(steps[-1].best_estimator_)
    return steps


def _own_transformers(model: Any) -> Any:
    """Put copies in place of the transformers that will change, since others may share them."""
    if isinstance(model, TokenFeatures | PretrainedVectors):
        return copy(model)
    if isinstance(model, Pipeline):
        *earlier, last = model.steps
        earlier = [
            (name, copy(step) if isinstance(step, Pipeline) else step) for name, step in earlier
        ]
        model.steps = [(name, _own_transformers(step)) for name, step in [*earlier, last]]
    elif hasattr(model, "best_estimator_"):
        _own_transformers(model.best_estimator_)
    return model
