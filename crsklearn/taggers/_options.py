"""The taggers' parameters that have a meaning only beside the training data."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._estimator.params import refuse
from crsklearn._labelling.counts import CorpusCounts
from crsklearn._labelling.targets import Targets
from crsklearn._labelling.transitions import Transitions
from crsklearn.features._encoder import Encoder
from crsklearn.features._tokens import Tokens
from crsklearn.taggers._transitions import listed_transitions, scheme_transitions


def read_labelled(
    tagger: Any, encoder: Encoder, earlier: Sequence[Any], X: Any, y: Any, sample_weight: Any = None
) -> tuple[Tokens, Targets]:
    """Encode the arguments of `fit`. New labels come after the `earlier` ones."""
    tokens = encoder.encode(X, grow=True)
    labels, truth, weights = Targets.read(y, sample_weight, tokens.offsets, earlier)
    if weights.any():
        weights *= label_weights(tagger, labels, truth, weights)[truth]
    return tokens, Targets(labels, truth, weights)


def allowed_transitions(
    tagger: Any, labels: Sequence[Any], counts: CorpusCounts
) -> tuple[Transitions | None, str | None]:
    """Return what `transitions` allows, and the name of the scheme that "auto" has found."""
    transitions = tagger.transitions
    if transitions is None:
        return None, None
    if isinstance(transitions, str) and transitions == "auto":
        return scheme_transitions(labels, *counts.transitions(len(labels)))
    # An iterator would be empty in the next fit.
    if isinstance(transitions, str) or not isinstance(transitions, Collection):
        refuse(tagger, "transitions", "'auto', None or a list of (label, next label) pairs")
    return listed_transitions(transitions, labels), None


def label_weights(
    tagger: Any, labels: Sequence[Any], truth: NDArray[np.int32], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return the weight that `class_weight` gives each label."""
    option = tagger.class_weight
    if isinstance(option, str) and option == "balanced":
        totals = np.bincount(truth[truth >= 0], weights[truth >= 0], len(labels))
        balanced: NDArray[np.float64] = totals.mean() / np.where(totals > 0, totals, np.inf)
        return balanced
    option = class_weights(tagger)
    return np.array([option.get(label, 1) for label in labels], np.float64)


def class_weights(tagger: Any) -> Mapping[Any, float]:
    """Check a `class_weight` that is not "balanced"."""
    option = {} if tagger.class_weight is None else tagger.class_weight
    if not isinstance(option, Mapping) or not all(
        isinstance(weight, Real) and isfinite(weight) and float(weight) >= 0
        for weight in option.values()
    ):
        refuse(tagger, "class_weight", "None, 'balanced' or a dict of weights of at least 0")
    return option


def warn_of_stray_weights(tagger: Any, labels: Sequence[Any], stacklevel: int) -> None:
    """Point out a key of `class_weight` that may be meant for a label which has none.

    It is no error, since a fold of cross-validation may lack a rare label.
    """
    option = tagger.class_weight if isinstance(tagger.class_weight, Mapping) else {}
    stray = [key for key in option if key not in labels]
    if stray and (unweighted := [label for label in labels if label not in option]):
        warnings.warn(
            f"class_weight has {stray!r:.80}, but y has no such label. The labels "
            f"{unweighted!r:.200} have the weight 1.",
            stacklevel=stacklevel,
        )


def number_joined(
    tagger: Any, encoder: Encoder, earlier: NDArray[np.uint32] | None, *, strict: bool
) -> NDArray[np.uint32] | None:
    """Number the features of `joined_features` from 1, in a way that later features keep.

    With `strict`, a key that no feature has is an error.
    """
    keys = tagger.joined_features
    if keys is None:
        return None
    if not isinstance(keys, list | tuple) or not all(isinstance(key, str) for key in keys):
        refuse(tagger, "joined_features", "None or a list of feature keys, such as ['word']")
    is_joined = np.zeros(encoder.n_features, bool)
    for key in keys:
        found = encoder.features_of([key])
        if strict and not found.any():
            raise ValueError(
                f"joined_features names {key!r}, but no feature has that key. The first features "
                f"are {encoder.feature_names()[:8]}."
            )
        is_joined |= found
    numbers = np.zeros(len(is_joined), np.uint32)
    if earlier is not None:
        numbers[: len(earlier)] = earlier
    is_new = is_joined & (numbers == 0)
    numbers[is_new] = numbers.max(initial=0) + 1 + np.arange(is_new.sum())
    return numbers
