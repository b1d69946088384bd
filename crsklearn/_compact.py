"""Shrinking a whole model for deployment."""

from typing import Any, TypeVar

from sklearn.utils.validation import check_is_fitted

from crsklearn._estimator.fitted import ModelEstimator
from crsklearn._estimator.pipelines import list_steps
from crsklearn.features._encoder import Encoder
from crsklearn.features._pretrained import PretrainedVectors
from crsklearn.features._token_features import TokenFeatures

T = TypeVar("T")


def compact(model: T) -> T:
    """Shrink a fitted model for deployment, in place, through all that wraps it.

    The estimator drops what only further training needs, and the weights that hardly move a
    score. A `TokenFeatures` before it keeps only the features that are left, and the two share
    their names. A `PretrainedVectors` stops using its `memory`. Afterwards the model cannot go on
    learning.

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
    *earlier, last = list_steps(model) or [None]
    while hasattr(last, "best_estimator_"):
        *earlier, last = *earlier, *list_steps(last.best_estimator_)
    if hasattr(last, "compact") or isinstance(last, ModelEstimator):
        compact_steps(earlier, last)
    else:
        if hasattr(last, "fit"):
            check_is_fitted(last)
        raise TypeError(
            f"compact cannot shrink {last!r:.60}. It takes a fitted crsklearn estimator, a "
            "Pipeline that ends in one, or a refitted search over either."
        )
    return model


def compact_steps(transformers: list[Any], last: Any) -> None:
    """Shrink what can be, and leave other estimators as they are."""
    if hasattr(last, "compact"):
        last.compact()
    for step in transformers:
        if isinstance(step, PretrainedVectors):
            step.memory = None  # which would grow with every new sentence
    if isinstance(last, ModelEstimator) and transformers:
        encoder = getattr(last._current_model(), "encoder", None)
        if isinstance(transformers[-1], TokenFeatures) and isinstance(encoder, Encoder):
            transformers[-1]._keep_only(encoder.shared_names())
