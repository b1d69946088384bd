"""The public estimator for relations."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Self

from sklearn.base import clone
from sklearn.utils import Tags, check_random_state

from crsklearn import metrics
from crsklearn._estimator.base import EngineEstimator
from crsklearn._estimator.docstrings import docs_from, inherit_docs
from crsklearn._estimator.learner import Learner
from crsklearn._estimator.params import check_real, refuse, store_params
from crsklearn._estimator.pipelines import fork
from crsklearn._input.ragged import Predictions, is_sequence, to_list
from crsklearn._input.relations import read_related
from crsklearn._input.spans import SomeSpans, as_span, read_targets, read_texts, texts_in_batches
from crsklearn._input.weights import relative_weights, sequence_weights
from crsklearn._parallel.prediction import in_threads
from crsklearn.relations._explainer import RelationExplainer
from crsklearn.relations._model import ExtractedRelation, Extraction, Known, RelationModel
from crsklearn.relations._training import RelationSet, spans_of
from crsklearn.spans._extractor import SpanExtractor


@inherit_docs
class RelationExtractor(EngineEstimator[RelationModel]):
    """Learn to find entities in raw text, and the relations between them.

    A target is ``{"spans": [(start, end, label)], "relations": [(head, tail, label)]}``, where
    `head` and `tail` index the spans.

    Parameters
    ----------
    spans : SpanExtractor, default=None
        Finds the entities. None is one with its defaults, whose parameters can still be set, as
        in ``spans__min_confidence``.
    min_confidence : float, default=0.0
        Leave out the relations whose confidence is lower. It can be changed after `fit`.
    max_iter : int, default=5
        The number of epochs for the relations.
    warm_start : bool, default=False
        Let `fit` go on from the fitted weights of the relations. The examples must be the same.

    Attributes
    ----------
    classes_ : ndarray
        The labels of the relations, sorted.
    spans_ : SpanExtractor
        The fitted extractor of the entities.

    Examples
    --------
    >>> from crsklearn import RelationExtractor
    >>> texts = ["Ada joined Acme.", "Bo joined Initech.", "Cy sued Globex."]
    >>> targets = [
    ...     {"spans": [(0, 3, "PER"), (11, 15, "ORG")], "relations": [(0, 1, "works_at")]},
    ...     {"spans": [(0, 2, "PER"), (10, 17, "ORG")], "relations": [(0, 1, "works_at")]},
    ...     {"spans": [(0, 2, "PER"), (8, 14, "ORG")], "relations": []},
    ... ]
    >>> RelationExtractor(random_state=0).fit(texts, targets).predict(["Eve joined Hooli."])
    [{'spans': [(0, 3, 'PER'), (11, 16, 'ORG')], 'relations': [(0, 1, 'works_at')]}]
    """

    _explainer = RelationExplainer
    _model_type = RelationModel

    def __init__(
        self,
        spans: SpanExtractor | None = None,
        *,
        min_confidence: float = 0.0,
        learner: Learner | None = None,
        max_iter: int = 5,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        warm_start: bool = False,
        n_shards: int = 1,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        store_params(locals())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags

    def fit(self, X: Iterable[str], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Learn to find spans and their relations.

        Parameters
        ----------
        X : iterable of str
            The texts, of any length.
        y : iterable of dict
            The "spans" and "relations" of each text. A text with None is left out.
        sample_weight : iterable of float, default=None
            A weight for each text.

        Returns
        -------
        self
        """
        self._fit(X, y, sample_weight)
        return self

    def predict(self, X: Iterable[str], known: Any = None) -> Predictions[dict[str, list[Any]]]:
        """Find spans and their relations.

        Parameters
        ----------
        X : iterable of str
            The texts.
        known : iterable of lists of (start, end, label), default=None
            The spans of each text, which are kept in their order, or None to find them.

        Returns
        -------
        list of dict
            The "spans" and "relations" of each text.
        """
        return Predictions(each.target() for each in self._extract(X, known))

    @docs_from(predict)
    def extract(self, X: Iterable[str], known: Any = None) -> Predictions[list[ExtractedRelation]]:
        """List the relations that `predict` gives, with their spans and how sure each is.

        Returns
        -------
        list of lists
            An `ExtractedRelation` for each relation of each text.
        """
        return Predictions(each.relations for each in self._extract(X, known))

    def score(self, X: Iterable[str], y: Iterable[Any], sample_weight: Any = None) -> float:
        """Return the F1 over relations, as `metrics.relation_f1` gives it."""
        texts = read_texts(X)
        found = read_related(y, "y", texts)
        truth = [each and {"spans": spans_of(each), "relations": each.relations} for each in found]
        return metrics.relation_f1(truth, self.predict(texts), sample_weight=sample_weight)

    def compact(self) -> Self:
        """Shrink the fitted model for deployment, in place, as `crsklearn.compact` does.

        Returns
        -------
        self
        """
        model = self._current_model()
        pruned = model.linear_policy("compact").prune(model.negligible)
        self._fitted_model = replace(model, policy=pruned, spans_=fork(model.spans_).compact())
        return self

    def _default_components(self) -> dict[str, Any]:
        return super()._default_components() | {"spans": SpanExtractor()}

    def _extract(self, X: Any, known: Any) -> Predictions[Extraction]:
        model, found = self._current_model(), Predictions[Extraction]()
        check_real(self, "min_confidence", 0, 1, "[]")
        extract = partial(model.extract, least=self.min_confidence)
        for texts in texts_in_batches(X) if known is None else [read_texts(X)]:
            found += in_threads(self, extract, texts, self._read_known(texts, known))
        return found

    def _read_known(self, texts: list[str], known: Any) -> Known:
        if known is None:
            return [None] * len(texts)
        if is_sequence(known):
            known = [to_list(each) if is_sequence(each) else each for each in known]
        checked = read_targets(known, "known", texts)
        for at, spans in enumerate(checked):
            if isinstance(spans, SomeSpans):
                raise ValueError(
                    f"Text {at} in known has `...`. Give all its spans, or None for them."
                )
        return [
            None if spans is None else [span for span in map(as_span, given) if span]
            for spans, given in zip(checked, known, strict=True)
        ]

    def _check_params(self, y: Any) -> None:
        super()._check_params(y)
        check_real(self, "min_confidence", 0, 1, "[]")
        if not isinstance(self.spans, SpanExtractor | None):
            refuse(self, "spans", "None or a SpanExtractor")

    def _training_set(
        self, X: Any, y: Any, sample_weight: Any, earlier: RelationModel | None
    ) -> RelationSet:
        texts = read_texts(X)
        weights = sequence_weights(sample_weight, len(texts))
        found = read_related(y, "y", texts)
        targets = {at: each for at, each in enumerate(found) if each and weights[at]}
        if not any(each.relations for each in targets.values()):
            raise ValueError("There is no relation to learn from: no example has one.")
        extractor = clone(self.spans or SpanExtractor())
        extractor.n_jobs = extractor.n_jobs or self.n_jobs
        extractor.verbose = extractor.verbose or self.verbose
        if extractor.random_state is None:
            extractor.random_state = int(check_random_state(self.random_state).randint(2**31 - 1))
        extractor.fit(texts, [each and spans_of(each) for each in found], weights)
        shares = relative_weights(weights[[*targets]]).tolist()
        own = [texts[at] for at in targets]
        return RelationSet(own, [*targets.values()], shares, extractor, earlier)
