"""What every sequence tagger shares, whether it runs on the engine or is a baseline."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags

from crsklearn.metrics import token_accuracy


class TaggerMixin:
    """The scikit-learn tags and the score of an estimator whose targets are label sequences."""

    def __sklearn_tags__(self) -> Tags:
        # Not a classifier: scikit-learn would try to stratify the ragged targets.
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.target_tags.required = True
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        tags.input_tags.dict = True
        return tags

    def score(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> float:
        """Return the share of labelled tokens that are tagged correctly.

        Parameters
        ----------
        X : iterable of sequences
            The tokens' features, of the same kind as in `fit`.
        y : iterable of label sequences
            The true labels. A token whose label is None is not scored.
        sample_weight : iterable, default=None
            A weight for each sequence, or a sequence of weights for its tokens.
        """
        predicted = self.predict(X)  # type: ignore[attr-defined]
        return token_accuracy(y, predicted, sample_weight=sample_weight)


def label_array(labels: list[Any]) -> NDArray[Any]:
    """Return the labels of the tokens to learn from as an array, which gives them back as is."""
    if not labels:
        raise ValueError("There is no token to learn from: none has a label and a positive weight.")
    n_strings = sum(isinstance(label, str) for label in labels)
    if 0 < n_strings < len(labels):
        raise TypeError("y mixes strings and integers. Use one type for all labels.")
    # NumPy's own types would drop a trailing NUL, and make floats of integers beyond int64.
    array = np.array(labels, dtype=object if n_strings else None)
    return np.array(labels, dtype=object) if array.dtype.kind == "f" else array
