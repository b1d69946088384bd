"""What the taggers on the engine share: from users' sequences to a task, and back."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from crsklearn._base import EngineEstimator
from crsklearn._params import check_integer
from crsklearn._persistence import Storable
from crsklearn._ragged import (
    Predictions,
    check_lengths,
    read_labels,
    relative_weights,
    token_weights,
)
from crsklearn._tagging import TaggerMixin, label_array
from crsklearn.features._encoder import Encoder
from crsklearn.taggers._problem import (
    TaggingProblem,
    number_labels,
    training_pieces,
    whole_sequences,
)
from crsklearn.taggers._task import LARGEST_CONTEXT, TaggingTask
from crsklearn.taggers._transitions import Table, listed_transitions, scheme_transitions


class BaseTagger(TaggerMixin, EngineEstimator):
    _stored_as: ClassVar[dict[str, type[Storable]]] = {
        **EngineEstimator._stored_as,
        "_encoder": Encoder,
    }

    context: int
    transitions: Any
    _encoder: Encoder
    _labels: list[Any]  # by first appearance, which is the order of the weights' columns
    _allowed: Table | None
    _insists: bool
    _task_params: dict[str, Any]

    def _check_task_params(self) -> dict[str, Any]:
        """Return the parameters of `_make_task`, which stay with the model that they shaped."""
        check_integer(self, "context", 0, LARGEST_CONTEXT)
        return {"context": int(self.context)}

    def _make_task(self, problem: TaggingProblem, **params: Any) -> TaggingTask:
        raise NotImplementedError

    def fit(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Learn to tag.

        Parameters
        ----------
        X : iterable of sequences
            Each is a list of feature dicts, a list of lists of feature names, a 2-D array, a
            sparse matrix or a DataFrame, with an entry or row for each token.
        y : iterable of label sequences
            A string or an integer for each token, or None where it is not known.
        sample_weight : iterable, default=None
            A weight for each sequence, or a sequence of weights for its tokens. Only their
            proportions matter.

        Returns
        -------
        self
        """
        task_params = self._check_task_params()
        self._check_engine_params(y)
        encoder = Encoder()
        tokens = encoder.encode(X, grow=True)
        lengths = np.diff(tokens.offsets).tolist()
        y = read_labels(y)
        check_lengths(lengths, y)
        labels, truth = number_labels(y)
        given_weights = token_weights(sample_weight, lengths) * (truth >= 0)
        classes = np.sort(label_array(labels if given_weights.any() else []))
        weights = relative_weights(given_weights)

        insists = not isinstance(self.transitions, str | None)
        if insists and isinstance(self.transitions, Iterable):
            allowed: Table | None = listed_transitions(self.transitions, labels)
        elif self.transitions == "auto":
            allowed = scheme_transitions(labels, truth, tokens.offsets)
        elif self.transitions is None:
            allowed = None
        else:
            raise ValueError(
                f"The 'transitions' parameter of {type(self).__name__} must be 'auto', None or "
                f"a list of (label, next label) pairs. Got {self.transitions!r} instead."
            )

        pieces = training_pieces(tokens.offsets, weights)
        problem = TaggingProblem(
            tokens, encoder.n_features, len(labels), pieces, allowed, insists, truth, weights
        )
        return self._train(
            self._make_task(problem, **task_params),
            classes_=classes,
            _encoder=encoder,
            _labels=labels,
            _allowed=allowed,
            _insists=insists,
            _task_params=task_params,
        )

    def predict(self, X: Iterable[Any]) -> Predictions[list[Any]]:
        """Tag sequences.

        Parameters
        ----------
        X : iterable of sequences
            The tokens' features, of the same kind as in `fit`. Unseen features are ignored.

        Returns
        -------
        list of lists
            The labels of each sequence.
        """
        check_is_fitted(self)
        tokens = self._encoder.encode(X, grow=False)
        problem = TaggingProblem(
            tokens,
            self._encoder.n_features,
            len(self._labels),
            whole_sequences(tokens.offsets),
            self._allowed,
            self._insists,
        )
        task = self._make_task(problem, **self._task_params)
        self._play(task)
        labels = list(map(self._labels.__getitem__, task.labels().tolist()))
        return Predictions(labels[start:end] for start, end in pairwise(tokens.offsets.tolist()))
