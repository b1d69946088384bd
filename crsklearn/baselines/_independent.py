"""Tagging with an ordinary classifier, one token at a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils.metaestimators import available_if

from crsklearn._estimator.fitted import Model, ModelEstimator
from crsklearn._estimator.params import DefaultComponent
from crsklearn._input.constraints import read_constraints
from crsklearn._input.labels import Label
from crsklearn._input.ragged import Predictions, split_at
from crsklearn._labelling.docs import fit_docs, predict_docs, predict_proba_docs
from crsklearn._labelling.targets import TaggerMixin, Targets
from crsklearn.baselines._examples import find_scales
from crsklearn.features._encoder import Encoder
from crsklearn.features._tokens import Tokens

#: Scores first, since small probabilities round to ties.
_SCORING_METHODS = ("decision_function", "predict_proba")


@dataclass(frozen=True, eq=False, kw_only=True)
class IndependentModel(Model):
    classes_: NDArray[Any]
    estimator_: Any
    encoder: Encoder
    scales: NDArray[np.float32]
    dense: bool

    def encode(self, X: Iterable[Any]) -> tuple[Any, NDArray[np.int64]]:
        """Return the classifier's input, and the row at which each sequence starts."""
        tokens = self.encoder.encode(X, grow=False)
        matrix = _prepare(tokens.to_csr(self.encoder.n_features), self.scales, self.dense)
        return matrix, tokens.offsets

    def best_allowed(self, matrix: Any, mask: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Return the column of the classifier's favourite among each row's allowed labels."""
        scores = np.zeros(mask.shape)
        # With two labels, one of which was refused, there is never a choice.
        if (mask.sum(axis=1) > 1).any():
            methods = [m for m in _SCORING_METHODS if hasattr(self.estimator_, m)]
            scores = getattr(self.estimator_, methods[0])(matrix) if methods else scores[:0]
            if scores.shape != mask.shape:
                raise ValueError(
                    f"{type(self.estimator_).__name__} cannot choose among allowed labels: it has "
                    "no decision_function or predict_proba that gives one score for each label."
                )
        columns: NDArray[np.intp] = np.where(mask, np.nan_to_num(scores), -np.inf).argmax(axis=1)
        return columns


class IndependentTagger(TaggerMixin, DefaultComponent, ModelEstimator[IndependentModel]):
    """Tag each token from its own features, with any scikit-learn classifier.

    It sees no other token's label, so it shows how much the other taggers gain from them.

    Parameters
    ----------
    estimator : classifier, default=None
        None means a maximum entropy model, ``LogisticRegression(max_iter=1000)``, whose
        parameters can still be set, as in ``estimator__tol``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    estimator_ : classifier
        The fitted classifier. Given a single label or no feature, it is a `DummyClassifier`.

    Notes
    -----
    The classifier gets a row for each token: in an array if the training input is dense, and
    otherwise in a sparse matrix. Values are passed on as they are, except that a feature over
    100 times larger than the typical one is scaled down to it.

    Examples
    --------
    >>> from crsklearn.baselines import IndependentTagger
    >>> X = [[{"word": "dogs"}, {"word": "bark"}], [{"word": "cats"}, {"word": "purr"}]]
    >>> y = [["NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> IndependentTagger().fit(X, y).predict([[{"word": "cats"}, {"word": "bark"}]])
    [['NOUN', 'VERB']]
    """

    _component = "estimator"
    _model_type = IndependentModel
    _most_labels = None

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator

    def _default_component(self) -> LogisticRegression:
        return LogisticRegression(max_iter=1000)

    @fit_docs
    def fit(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Fit the classifier on every labelled token.

        Weights need a classifier that takes them.
        """
        encoder = Encoder()
        tokens = encoder.encode(X, grow=True)
        targets = Targets.read(y, sample_weight, tokens.offsets)
        classes, truth = targets.by_class()
        rows = np.flatnonzero(truth >= 0)

        matrix = tokens.to_csr(encoder.n_features)[rows]
        scales = find_scales(tokens, encoder.n_features)
        dense = _is_dense(tokens, encoder.n_features)
        trivial = len(classes) == 1 or encoder.n_features == 0
        classifier = DummyClassifier() if trivial else clone(self._resolve_component())
        options = {} if sample_weight is None else {"sample_weight": targets.weights[rows]}
        classifier.fit(_prepare(matrix, scales, dense), classes[truth[rows]], **options)

        self._fitted_model = IndependentModel(
            classes_=classes, estimator_=classifier, encoder=encoder, scales=scales, dense=dense
        )
        return self

    @predict_docs
    def predict(
        self, X: Iterable[Any], *, known: Any = None, allowed: Any = None
    ) -> Predictions[list[Label]]:
        """Tag sequences.

        To choose among `allowed` labels, the classifier needs `decision_function` or
        `predict_proba`.
        """
        model = self._current_model()
        matrix, offsets = model.encode(X)
        mask = read_constraints(known, allowed, model.classes_.tolist(), offsets)
        labels = model.estimator_.predict(matrix) if matrix.shape[0] else model.classes_[:0]
        if mask is not None:
            columns = np.searchsorted(model.classes_, labels)
            refused = np.flatnonzero(~mask[np.arange(len(mask)), columns])
            columns[refused] = model.best_allowed(matrix[refused], mask[refused])
            labels = model.classes_[columns]
        return split_at(labels.tolist(), offsets)

    @available_if(lambda self: hasattr(self._resolve_component(), "predict_proba"))  # type: ignore[untyped-decorator]
    @predict_proba_docs
    def predict_proba(
        self, X: Iterable[Any], *, known: Any = None, allowed: Any = None
    ) -> Predictions[NDArray[np.floating[Any]]]:
        """Give each label's probability at each token, if the classifier can."""
        model = self._current_model()
        matrix, offsets = model.encode(X)
        no_rows = np.empty((0, len(model.classes_)))
        probabilities = model.estimator_.predict_proba(matrix) if matrix.shape[0] else no_rows
        mask = read_constraints(known, allowed, model.classes_.tolist(), offsets)
        if mask is not None:  # the classifier may give 0 to all that is left
            probabilities = np.maximum(probabilities, np.finfo(np.float32).tiny) * mask
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return split_at(probabilities, offsets)


def _is_dense(tokens: Tokens, n_features: int) -> bool:
    """Tell whether the input gives a value for at least half of the matrix."""
    return 2 * (tokens.indices.size + tokens.dense.size) >= len(tokens.dense) * n_features


def _prepare(matrix: sparse.csr_array, scales: NDArray[np.float32], dense: bool) -> Any:
    """Scale `matrix` in place, and return it in the form that the classifier is fitted on."""
    matrix.data *= scales[matrix.indices]
    return matrix.toarray() if dense else matrix
