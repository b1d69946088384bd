"""What every sequence tagger shares, whether it runs on the engine or is a baseline."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags

from crsklearn._engine.model.matrix import MAX_WIDTH
from crsklearn._input.labels import read_labels
from crsklearn._input.ragged import check_lengths
from crsklearn._input.schemes import parse_label
from crsklearn._input.weights import token_weights
from crsklearn.metrics import token_accuracy


class TaggerMixin:
    """The scikit-learn tags and the score of an estimator whose targets are label sequences."""

    #: None if only memory bounds them.
    _most_labels: ClassVar[int | None] = MAX_WIDTH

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


class Targets(NamedTuple):
    """What `y` and `sample_weight` say of each token."""

    #: By first appearance.
    labels: list[Any]
    #: Each token's index in `labels`, or -1.
    truth: NDArray[np.int32]
    #: Zero wherever the truth is not known.
    weights: NDArray[np.float64]

    @classmethod
    def read(
        cls, y: Any, sample_weight: Any, offsets: NDArray[np.int64], earlier: Sequence[Any] = ()
    ) -> Targets:
        """Read them for the sequences that `offsets` bounds. New labels follow `earlier` ones."""
        lengths, y = np.diff(offsets).tolist(), read_labels(y)
        check_lengths(lengths, y)
        ids = defaultdict(count(len(earlier)).__next__, zip([None, *earlier], count(-1)))
        truth = np.fromiter(map(ids.__getitem__, chain.from_iterable(y)), np.int32, sum(lengths))
        labels = list(ids)[1:]
        if labels and (truth < 0).any() and all(map(_names_entity, labels)):
            warnings.warn(
                "y marks entities, but no token as outside them, so every token will be tagged as "
                "a part of one. None means not known: label the other tokens 'O'. To learn from "
                "some of the entities alone, give SpanExtractor lists of spans that end in `...`.",
                UserWarning,
                stacklevel=5,
            )
        return cls(labels, truth, token_weights(sample_weight, lengths) * (truth >= 0))

    def classes(self, *, has_earlier: bool) -> NDArray[Any]:
        """Return the labels in order, or refuse if there is nothing to learn from."""
        check_label_count(len(self.labels), has_earlier=has_earlier)
        return np.sort(label_array(self.labels if self.weights.any() else []))

    def by_class(self) -> tuple[NDArray[Any], NDArray[np.int32]]:
        """Return the labels that have weight, in order, and each token's index there, or -1."""
        counts = self.weights > 0
        used = np.unique(self.truth[counts])
        labels = label_array([self.labels[label] for label in used])
        classes, places = np.unique(labels, return_inverse=True)
        columns = np.zeros(len(self.labels), np.int32)
        columns[used] = places
        return classes, np.where(counts, columns[self.truth], np.int32(-1))


def _names_entity(label: Any) -> bool:
    tag = parse_label(label) if isinstance(label, str) else None
    return bool(tag and tag.kind)


def check_label_count(n_labels: int, limit: int = MAX_WIDTH, *, has_earlier: bool = False) -> None:
    """`has_earlier` tells that the count includes the labels of earlier batches or files."""
    if n_labels > limit:
        raise ValueError(
            f"{name_targets(has_earlier)} has {n_labels:,} distinct labels, and the limit is "
            f"{limit:,}. Check that it holds labels, not words or ids."
        )


def name_targets(has_earlier: bool) -> str:
    """Begin a message about a count, which a small batch may have taken past its limit."""
    return "Together with the earlier data, y" if has_earlier else "y"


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
