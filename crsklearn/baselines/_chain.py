"""What the global models share: they differ only in how they find their weights."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._estimator.fit_loop import IterativeEstimator, IterativeModel
from crsklearn._input.constraints import read_constraints
from crsklearn._input.labels import Label
from crsklearn._input.ragged import Predictions, split_at
from crsklearn._labelling.docs import fit_docs, predict_docs, predict_proba_docs
from crsklearn._labelling.targets import TaggerMixin, check_label_count
from crsklearn.baselines._examples import LabelledTokens, count_features, encode, read_examples
from crsklearn.baselines._explainer import ChainExplainer
from crsklearn.baselines._lattice import Lattice
from crsklearn.baselines._weights import ChainWeights
from crsklearn.features._encoder import Encoder

#: Every pair of labels has a weight, and the pairs are counted in 31 bits.
MOST_LABELS = 46_340


@dataclass(frozen=True, eq=False, kw_only=True)
class ChainModel(IterativeModel):
    classes_: NDArray[Any]
    encoder: Encoder
    weights: ChainWeights

    def check_stored(self) -> None:
        shape = self.classes_.shape, count_features(self.encoder)
        if shape != ((self.weights.n_labels,), self.weights.n_features):
            raise ValueError("its weights do not match its features and labels")

    def lattice(self, X: Any, known: Any, allowed: Any) -> tuple[Lattice, Any, NDArray[np.int64]]:
        """Read the arguments of `predict` into a lattice, a mask and the sequences' offsets."""
        tokens = encode(self.encoder, X, grow=False)
        mask = read_constraints(known, allowed, self.classes_.tolist(), tokens.offsets)
        return Lattice(tokens, self.weights), mask, tokens.offsets


class Solver(Protocol):
    #: Whether another iteration would be in vain.
    has_converged: bool

    def iterate(self) -> float:
        """Improve the weights once, and return the loss."""

    def weights(self) -> ChainWeights:
        """Return the weights so far, in the unit that makes their scores log-probabilities."""


class ChainTrainer:
    def __init__(self, tagger: ChainTagger, X: Any, y: Any, sample_weight: Any) -> None:
        self._encoder, self.n_epochs, self.has_converged = Encoder(), tagger.max_iter, False
        self._examples = read_examples(self._encoder, X, y, sample_weight, tagger._keeps_zeros)
        check_label_count(len(self._examples.classes), MOST_LABELS)
        self._solver = tagger._start(self._examples)

    def run_epoch(self) -> dict[str, float]:
        loss = self._solver.iterate()
        self.has_converged = self._solver.has_converged
        return {"loss": loss}

    def make_model(self, so_far: IterativeModel) -> ChainModel:
        encoder, weights = self._encoder, self._solver.weights().finish(self._examples.scales)
        if encoder.is_named:  # under L1, the names of features without a weight are most of a model
            encoder = encoder.select(np.diff(weights.starts) > 0)
            weights = weights.without_empty_rows()
        classes = self._examples.classes
        return ChainModel(**vars(so_far), classes_=classes, encoder=encoder, weights=weights)


class ChainTagger(TaggerMixin, IterativeEstimator[ChainModel]):
    """Scores a labelling by its tokens' features with their labels, and by adjacent labels.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    """

    _model_type = ChainModel
    _explainer = ChainExplainer
    _most_labels = MOST_LABELS
    #: Whether a feature that is 0 or False gets a weight for its token's label, as in CRFsuite.
    _keeps_zeros = False

    def _start(self, examples: LabelledTokens) -> Solver:
        raise NotImplementedError

    @fit_docs
    def fit(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Learn to tag. A label of weight 0 counts as not known."""
        self._check_params(y)
        X, y = self._rereadable(X), self._rereadable(y)
        self._run_epochs(ChainTrainer(self, X, y, sample_weight), X, y)
        return self

    @predict_docs
    def predict(
        self, X: Iterable[Any], *, known: Any = None, allowed: Any = None
    ) -> Predictions[list[Label]]:
        """Find the best labelling of each sequence, exactly."""
        model = self._current_model()
        lattice, mask, offsets = model.lattice(X, known, allowed)
        return split_at(model.classes_[lattice.decode(mask)].tolist(), offsets)

    @predict_proba_docs
    def predict_proba(
        self, X: Iterable[Any], *, known: Any = None, allowed: Any = None
    ) -> Predictions[NDArray[np.float64]]:
        """Give each label's probability at each token, summed over all labellings.

        The likeliest label of a token need not be the one in the best labelling.
        """
        lattice, mask, offsets = self._current_model().lattice(X, known, allowed)
        return split_at(lattice.marginals(mask), offsets)
