"""What the global models share: they differ only in how they find their weights."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from crsklearn._callbacks import CallbackSupport
from crsklearn._constraints import read_constraints
from crsklearn._params import check_integer
from crsklearn._persistence import Storable, Versioned
from crsklearn._ragged import Label, Predictions, split_at
from crsklearn._tagging import TaggerMixin
from crsklearn.baselines._examples import (
    Examples,
    count_features,
    encode,
    read_examples,
)
from crsklearn.baselines._lattice import Lattice
from crsklearn.baselines._narrator import ChainNarrator
from crsklearn.baselines._weights import ChainWeights
from crsklearn.features._encoder import Encoder


class Training(Protocol):
    #: Whether another iteration would be in vain.
    has_converged: bool

    def iterate(self) -> float:
        """Improve the weights once, and return the loss."""

    def weights(self) -> ChainWeights:
        """Return the weights so far, in the unit that makes their scores log-probabilities."""


class ChainTagger(TaggerMixin, CallbackSupport, Versioned, BaseEstimator):
    """Scores a labelling by its tokens' features with their labels, and by adjacent labels."""

    _narrator = ChainNarrator
    _stored_as: ClassVar[dict[str, type[Storable]]] = {
        "_encoder": Encoder,
        "_weights": ChainWeights,
    }

    max_iter: int
    verbose: int
    classes_: NDArray[Any]
    _encoder: Encoder
    _weights: ChainWeights

    def _check_params(self) -> None:
        check_integer(self, "max_iter", 1)

    def _start(self, examples: Examples) -> Training:
        raise NotImplementedError

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_weights")

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if not {"_weights", "_encoder", "classes_"} & state.keys():
            return
        if not (
            {"_weights", "_encoder"} <= state.keys()
            and isinstance(state.get("classes_"), np.ndarray)
            and self.classes_.shape == (self._weights.n_labels,)
            and count_features(self._encoder) == self._weights.n_features
        ):
            self.__dict__.pop("_weights", None)
            raise ValueError(
                f"This stored {type(self).__name__} is damaged: its weights do not match its "
                "features and labels."
            )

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
            A weight for each sequence, or a sequence of weights for its tokens. A label of
            weight 0 counts as not known.

        Returns
        -------
        self
        """
        name = type(self).__name__
        if y is None:
            raise ValueError(f"{name} requires y to be passed, but the target y is None.")
        self._check_params()
        encoder = Encoder()
        examples = read_examples(encoder, X, y, sample_weight)
        training = self._start(examples)
        history: list[dict[str, float]] = []

        def attributes() -> dict[str, Any]:
            kept, weights = _drop_unused(encoder, training.weights().finish(examples.scales))
            progress = {"history_": history[:], "n_iter_": len(history)}
            return {"_encoder": kept, "_weights": weights, "classes_": examples.classes} | progress

        with (
            self._watch_fit(self.max_iter, attributes) as watch,
            tqdm(desc=name, total=self.max_iter, unit="epoch", disable=not self.verbose) as bar,
        ):
            for epoch in range(1, self.max_iter + 1):
                watch.begin_epoch()
                history.append({"epoch": epoch, "loss": training.iterate()})
                bar.set_postfix(loss=history[-1]["loss"], refresh=False)
                bar.update()
                if watch.end_epoch() or training.has_converged:
                    break
            self.__dict__.update(attributes())
        return self

    def predict(
        self, X: Iterable[Any], *, known: Any = None, allowed: Any = None
    ) -> Predictions[list[Label]]:
        """Find the best labelling of each sequence, exactly.

        Parameters
        ----------
        X : iterable of sequences
            The tokens' features, of the same kind as in `fit`. Unseen features are ignored.
        known : iterable of label sequences, default=None
            For each token, the label that it must get, or None.
        allowed : iterable of sequences, default=None
            For each token, the set of labels that it may get, or None for any.

        Returns
        -------
        list of lists
            The labels of each sequence.
        """
        check_is_fitted(self)
        tokens = encode(self._encoder, X, grow=False)
        mask = read_constraints(known, allowed, self.classes_.tolist(), tokens.offsets)
        columns = Lattice(tokens, self._weights).decode(mask)
        return split_at(self.classes_[columns].tolist(), tokens.offsets)

    def predict_proba(
        self, X: Iterable[Any], *, known: Any = None, allowed: Any = None
    ) -> Predictions[NDArray[np.float64]]:
        """Give each label's probability at each token, summed over all labellings.

        The likeliest label of a token need not be the one in the best labelling.

        Parameters
        ----------
        X : iterable of sequences
            The tokens' features, of the same kind as in `fit`.
        known, allowed : iterable of sequences, default=None
            As in `predict`. A label that they rule out has the probability 0.

        Returns
        -------
        list of ndarray of shape (n_tokens, n_classes)
            An array for each sequence, with columns in the order of `classes_`.
        """
        check_is_fitted(self)
        tokens = encode(self._encoder, X, grow=False)
        mask = read_constraints(known, allowed, self.classes_.tolist(), tokens.offsets)
        return split_at(Lattice(tokens, self._weights).marginals(mask), tokens.offsets)


def _drop_unused(encoder: Encoder, weights: ChainWeights) -> tuple[Encoder, ChainWeights]:
    """Forget the features that have no weight: under L1, their names are most of a model."""
    if not encoder.is_named:
        return encoder, weights
    return encoder.select(np.diff(weights.starts) > 0), weights.without_empty_rows()
