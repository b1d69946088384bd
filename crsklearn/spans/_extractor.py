"""The public estimator for spans."""

import warnings
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Tags, check_random_state

from crsklearn._estimator.docstrings import docs_from
from crsklearn._estimator.fitted import ModelEstimator
from crsklearn._estimator.params import (
    DefaultComponent,
    check_flag,
    check_integer,
    check_real,
    refuse,
    store_params,
)
from crsklearn._input.labels import are_pseudo
from crsklearn._input.ragged import Predictions
from crsklearn._input.spans import Span, read_span_lists, read_texts
from crsklearn._input.tokens import TOKEN
from crsklearn._input.weights import sequence_weights
from crsklearn._labelling.targets import label_array
from crsklearn.features import TokenFeatures
from crsklearn.features._vector_cache import temporary_memory
from crsklearn.learners import CRank
from crsklearn.spans._confidence import SpanConfidence
from crsklearn.spans._examples import LabelledSequence, MisalignedSpans, align, make_examples
from crsklearn.spans._finder import SpanFinder
from crsklearn.spans._limits import check_span_labels
from crsklearn.spans._model import ExtractedSpan, SpanModel
from crsklearn.spans._sequences import Document, check_pattern, choose_breaks
from crsklearn.spans._training import SpanTrainer, calibrate, fingerprints, split
from crsklearn.taggers._estimators import LeftToRightTagger


class SpanExtractor(DefaultComponent, ModelEstimator[SpanModel]):
    """Learn to find entities in raw text, from spans that are marked by character offsets.

    A span is ``(start, end, label)``, and covers ``text[start:end]``. Spans may be nested.

    Parameters
    ----------
    tagger : estimator, default=None
        Labels lists of words, such as ``make_pipeline(TokenFeatures(), CRFTagger())``. None is
        `TokenFeatures` and a `LeftToRightTagger` with a beam, whose parameters can still be set,
        as in ``tagger__tokenfeatures__window``.
    tokenizer : str, compiled pattern or callable, default=None
        A regular expression that matches a token, or a function from a text to (start, end)
        pairs. None takes runs of letters and digits, and single characters otherwise, also in
        scripts without spaces.
    min_confidence : float, default=0.0
        Leave out the spans whose confidence is lower. It can be changed after `fit`.
    early_stopping : bool, default=False
        Hold some texts out, stop when their span F1 stalls, and keep the best epoch. The tagger
        needs `partial_fit`. Its `max_iter` is the limit, and "auto" is then 50.
    validation_fraction : float, default=0.1
        The share of the texts that `early_stopping` holds out.
    n_iter_no_change : int, default=5
        How many epochs without a gain `early_stopping` waits.
    random_state : int, RandomState or None, default=None
        Seeds the choice of texts to hold out, and each step of the tagger that has no seed.

    Attributes
    ----------
    classes_ : ndarray
        The labels of the spans, sorted.
    tagger_ : estimator
        The fitted tagger. It marks, in the BILOU scheme, the spans that hold no other.
    outer_taggers_ : list of estimators
        One more for each level of nesting.
    validation_scores_ : list of float
        Under `early_stopping`, the span F1 of `tagger_` after each epoch.

    Examples
    --------
    >>> from crsklearn import SpanExtractor
    >>> texts = ["Ada lives in Oslo.", "Bo flew to New York.", "Cy works in Rome."]
    >>> spans = [
    ...     [(0, 3, "PER"), (13, 17, "LOC")],
    ...     [(0, 2, "PER"), (11, 19, "LOC")],
    ...     [(0, 2, "PER"), (12, 16, "LOC")],
    ... ]
    >>> SpanExtractor(random_state=0).fit(texts, spans).predict(["Eve lives in Lima."])
    [[(0, 3, 'PER'), (13, 17, 'LOC')]]
    """

    _component = "tagger"
    _model_type = SpanModel

    def __init__(
        self,
        tagger: Any = None,
        *,
        tokenizer: Any = None,
        min_confidence: float = 0.0,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        random_state: Any = None,
    ) -> None:
        store_params(locals())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags

    @temporary_memory()
    def fit(self, X: Iterable[str], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Learn to find spans.

        Parameters
        ----------
        X : iterable of str
            The texts, of any length.
        y : iterable of lists of (start, end, label)
            All the spans of each text. A label is a string or an integer.
        sample_weight : iterable of float, default=None
            A weight for each text.

        Returns
        -------
        self
        """
        examples, settings = self._read(X, y, sample_weight, None)
        trainer, scores = self._trainer(), list[float]()
        if self.early_stopping:
            examples, validation = split(examples, self.validation_fraction, trainer.seed)
            if not all(any(each.layers for each in part) for part in (examples, validation)):
                raise ValueError(
                    "early_stopping needs spans both in the texts that it holds out and in the "
                    "others. Give more texts, or another validation_fraction."
                )
            finder, calibration, scores = trainer.fit_until_stalled(
                examples, validation, self.n_iter_no_change
            )
        else:
            finder, calibration = trainer.fit_with_trial(examples)
        calibration = calibration.after_learning(fingerprints(examples))
        return self._set_model(finder, calibration, validation_scores_=scores, **settings)

    @temporary_memory()
    @docs_from(fit)
    def partial_fit(self, X: Iterable[str], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Take one epoch over a batch, going on from what was learned before.

        A batch may bring new labels. Each step of the tagger needs `partial_fit`. Confidences
        follow how well the model did on texts before it learned from them.
        """
        earlier = self._current_model() if self.__sklearn_is_fitted__() else None
        examples, settings = self._read(X, y, sample_weight, earlier)
        finder = self._trainer().partial_fit(earlier.finder if earlier else None, examples)
        calibration = SpanConfidence()
        if earlier:
            calibration = calibrate(earlier.finder, earlier.calibration, examples)
        calibration = calibration.after_learning(fingerprints(examples))
        return self._set_model(finder, calibration, validation_scores_=[], **settings)

    def predict(self, X: Iterable[str]) -> Predictions[list[Span]]:
        """Find spans.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        list of lists of (start, end, label)
            The spans of each text, sorted.
        """
        found = self._extract(X, with_evidence=False)
        return Predictions([span[:3] for span in spans] for spans in found)

    @docs_from(predict)
    def extract(self, X: Iterable[str]) -> Predictions[list[ExtractedSpan]]:
        """List the spans that `predict` gives, with their texts and how sure each is.

        Returns
        -------
        list of lists
            An `ExtractedSpan` for each span of each text.
        """
        return self._extract(X, with_evidence=True)

    def score(self, X: Iterable[str], y: Iterable[Any], sample_weight: Any = None) -> float:
        """Return the F1 over exact spans, as `metrics.span_f1` gives it, with a weight a text."""
        texts = read_texts(X)
        pairs = zip(read_span_lists(y, "y", texts), self.predict(texts), strict=True)
        counts = [(2 * len({*true} & {*found}), len(true) + len(found)) for true, found in pairs]
        right, total = sequence_weights(sample_weight, len(texts)) @ np.reshape(counts, (-1, 2))
        return float(right / total) if total else 0.0

    def compact(self) -> Self:
        """Shrink the fitted model for deployment, in place, as `crsklearn.compact` does.

        Returns
        -------
        self
        """
        self._fitted_model = self._current_model().compacted()
        return self

    def _default_component(self) -> Pipeline:
        tagger = LeftToRightTagger(beam_size=12, learner=CRank(dropout=0.2))
        return make_pipeline(TokenFeatures(positions=False), tagger)

    def _extract(self, X: Any, *, with_evidence: bool) -> Predictions[list[ExtractedSpan]]:
        model = self._current_model()
        check_real(self, "min_confidence", 0, 1, "[]")
        least = self.min_confidence
        found = model.extract(read_texts(X), with_evidence=with_evidence or least > 0)
        return Predictions([span for span in spans if span.confidence >= least] for spans in found)

    def _trainer(self) -> SpanTrainer:
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        tagger = clone(self._resolve_component())
        unseeded = [
            name
            for name, value in tagger.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        return SpanTrainer(tagger.set_params(**dict.fromkeys(unseeded, seed)), seed)

    def _read(
        self, X: Any, y: Any, sample_weight: Any, earlier: SpanModel | None
    ) -> tuple[list[LabelledSequence], dict[str, Any]]:
        """Return the examples, and the fields of the model that reading them has settled."""
        self._check_params(y)
        texts = read_texts(X)
        spans, weights = read_span_lists(y, "y", texts), sequence_weights(sample_weight, len(texts))
        tokenizer = earlier.tokenizer if earlier else self.tokenizer or TOKEN
        kept, misaligned = np.flatnonzero(weights).tolist(), MisalignedSpans()
        documents = [Document.read(texts[index], tokenizer, index) for index in kept]
        aligned = [
            align(each, spans[i], i, misaligned) for each, i in zip(documents, kept, strict=True)
        ]
        labels = {label for own in aligned for _, _, label in own}
        labels.update(earlier.classes_.tolist() if earlier else ())
        message = misaligned.message(sum(len(spans[index]) for index in kept))
        if not labels:
            cause = message or "No text of positive weight has one."
            raise ValueError(f"There is no span to learn from. {cause}")
        if message:
            warnings.warn(message, UserWarning, stacklevel=4)
        breaks = earlier.breaks if earlier else choose_breaks(documents, aligned)
        is_pseudo = are_pseudo(y, len(texts))
        examples = [
            example._replace(is_pseudo=is_pseudo[index])
            for document, own, index in zip(documents, aligned, kept, strict=True)
            for example in make_examples(document, own, breaks, index, float(weights[index]))
        ]
        finder = earlier.finder if earlier else None
        check_span_labels(len(labels), examples, self._resolve_component(), finder)
        classes = np.sort(label_array(list(labels)))
        return examples, {"classes_": classes, "tokenizer": tokenizer, "breaks": breaks}

    def _set_model(self, finder: SpanFinder, calibration: SpanConfidence, **others: Any) -> Self:
        (tagger, *outer), classifier, override_ratio = finder
        self._fitted_model = SpanModel(
            tagger_=tagger,
            outer_taggers_=outer,
            classifier=classifier,
            override_ratio=override_ratio,
            calibration=calibration,
            **others,
        )
        return self

    def _check_params(self, y: Any) -> None:
        if y is None:
            raise ValueError("SpanExtractor requires y to be passed, but the target y is None.")
        if not all(hasattr(self._resolve_component(), name) for name in ("fit", "predict")):
            refuse(self, "tagger", "None or an estimator that labels lists of words")
        tokenizer = self.tokenizer
        if isinstance(tokenizer, str):
            check_pattern(tokenizer)
        elif not (tokenizer is None or callable(tokenizer) or hasattr(tokenizer, "finditer")):
            refuse(self, "tokenizer", "None, a regular expression or a function")
        check_real(self, "min_confidence", 0, 1, "[]")
        check_flag(self, "early_stopping")
        check_real(self, "validation_fraction", 0, 1, "()")
        check_integer(self, "n_iter_no_change", 1)
