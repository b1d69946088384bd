"""The public estimator for spans."""

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Tags, check_random_state

from crsklearn._estimator.docstrings import docs_from
from crsklearn._estimator.fit_loop import History
from crsklearn._estimator.fitted import ModelEstimator
from crsklearn._estimator.params import (
    DefaultComponent,
    check_flag,
    check_integer,
    check_real,
    refuse,
    store_params,
)
from crsklearn._estimator.pipelines import list_steps
from crsklearn._input.labels import are_pseudo
from crsklearn._input.ragged import Predictions
from crsklearn._input.spans import (
    SomeSpans,
    Span,
    judged,
    read_targets,
    read_texts,
    texts_in_batches,
)
from crsklearn._input.tokens import TOKEN
from crsklearn._input.weights import sequence_weights
from crsklearn._labelling.targets import label_array
from crsklearn._parallel.prediction import call_in_threads, count_jobs, in_threads
from crsklearn.features import TokenFeatures
from crsklearn.features._vector_cache import temporary_memory
from crsklearn.learners import CRank
from crsklearn.spans._case import fold_case, have_both_cases
from crsklearn.spans._examples import (
    Examples,
    MisalignedSpans,
    align,
    make_examples,
)
from crsklearn.spans._finder import SpanFinder
from crsklearn.spans._incomplete import complete
from crsklearn.spans._limits import check_span_labels
from crsklearn.spans._lines import choose_line_ends
from crsklearn.spans._model import ExtractedSpan, SpanModel
from crsklearn.spans._sequences import Splitter, check_pattern
from crsklearn.spans._training import SpanTrainer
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
    n_jobs : int, default=None
        How many threads `fit` and `predict` use. -1 is every processor. It never changes a result.
    verbose : int, default=0
        Show a progress bar for each fit of a tagger if not 0.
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
    caseless_taggers_ : list of estimators
        The same again for text in one case, which they read in lower case. It is empty unless the
        examples have both cases.
    history_ : list of dict
        That of `tagger_`. Under `early_stopping`, each epoch's "validation_score" is a span F1.
    validation_scores_ : list of float
        Those scores alone.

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
        n_jobs: int | None = None,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        store_params(locals())

    @property
    def tagger_(self) -> Any:
        """The fitted tagger of the spans that hold no other."""
        return self._current_model().finder.taggers[0]

    @property
    def outer_taggers_(self) -> list[Any]:
        """A fitted tagger for each level of nesting."""
        return self._current_model().finder.taggers[1:]

    @property
    def caseless_taggers_(self) -> list[Any]:
        """The fitted taggers for text in one case."""
        caseless = self._current_model().caseless
        return caseless.taggers[:] if caseless else []

    @property
    def validation_scores_(self) -> list[float]:
        """Under `early_stopping`, the span F1 after each epoch."""
        history = self._current_model().history_
        return [each["validation_score"] for each in history if "validation_score" in each]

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
            The spans of each text. A label is a string or an integer. A list that ends in ``...``
            says that the text may have other spans. A text with None is left out.
        sample_weight : iterable of float, default=None
            A weight for each text.

        Returns
        -------
        self
        """
        examples, splitter, classes = self._read(X, y, sample_weight, None)
        trainer = self._trainer()
        fit: Callable[[Examples], tuple[SpanFinder, History]] = trainer.fit
        if self.early_stopping:
            share, patience = self.validation_fraction, self.n_iter_no_change
            fit = partial(trainer.fit_until_stalled, share=share, patience=patience)
        examples = complete(examples, trainer, None)
        fit_caseless = fit if have_both_cases([each.words for each in examples]) else None
        return self._train(examples, fit, fit_caseless, splitter, classes)

    @temporary_memory()
    @docs_from(fit)
    def partial_fit(self, X: Iterable[str], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Learn from a batch, such as corrections, going on from what was learned before.

        A batch may bring new labels. Each step of the tagger needs `partial_fit`. Confidences
        follow how well the model did on texts before it learned from them.
        """
        earlier = self._current_model() if self.__sklearn_is_fitted__() else None
        examples, splitter, classes = self._read(X, y, sample_weight, earlier)
        finder, caseless = (earlier.finder, earlier.caseless) if earlier else (None, None)
        trainer = self._trainer()
        examples = complete(examples, trainer, finder)
        needs_caseless = caseless if earlier else have_both_cases([each.words for each in examples])
        fit = partial(trainer.partial_fit, finder)
        fit_caseless = partial(trainer.partial_fit, caseless) if needs_caseless else None
        return self._train(examples, fit, fit_caseless, splitter, classes)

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
        found = self.extract(X)
        return Predictions([span[:3] for span in spans] for spans in found)

    @docs_from(predict)
    def extract(self, X: Iterable[str]) -> Predictions[list[ExtractedSpan]]:
        """List the spans that `predict` gives, with their texts and how sure each is.

        Returns
        -------
        list of lists
            An `ExtractedSpan` for each span of each text.
        """
        model = self._current_model()
        check_real(self, "min_confidence", 0, 1, "[]")
        least, found = self.min_confidence, Predictions[list[ExtractedSpan]]()
        for texts in texts_in_batches(X):
            found += in_threads(self, partial(model.extract, least=least, first=len(found)), texts)
        return found

    def score(self, X: Iterable[str], y: Iterable[Any], sample_weight: Any = None) -> float:
        """Return the F1 over exact spans, without blanks at their ends, with a weight a text."""
        texts, counts = read_texts(X), []
        for true, found in zip(read_targets(y, "y", texts), self.predict(texts), strict=True):
            true, found = true or [], judged(found, true)
            counts.append((2 * len({*true} & {*found}), len(true) + len(found)))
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

    def _trainer(self) -> SpanTrainer:
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        tagger = clone(self._resolve_component())
        unseeded = [
            name
            for name, value in tagger.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        if self.verbose and hasattr(last := list_steps(tagger)[-1], "verbose"):
            last.verbose = self.verbose
        return SpanTrainer(tagger.set_params(**dict.fromkeys(unseeded, seed)), seed)

    def _read(
        self, X: Any, y: Any, sample_weight: Any, earlier: SpanModel | None
    ) -> tuple[Examples, Splitter, NDArray[Any]]:
        """Return the examples, the splitter that has made them, and all labels so far."""
        self._check_params(y)
        texts = read_texts(X)
        targets, weights = read_targets(y, "y", texts), sequence_weights(sample_weight, len(texts))
        spans = {i: own for i, own in enumerate(targets) if own is not None and weights[i]}
        if earlier:
            splitter = earlier.splitter
        else:
            line_ends = choose_line_ends([texts[i] for i in spans], [*spans.values()])
            splitter = Splitter(self.tokenizer or TOKEN, line_ends=line_ends)
        documents, misaligned = {i: splitter.read(texts[i], i) for i in spans}, MisalignedSpans()
        aligned = {i: align(documents[i], own, i, misaligned) for i, own in spans.items()}
        labels = {label for own in aligned.values() for _, _, label in own}
        labels.update(earlier.classes_.tolist() if earlier else ())
        message = misaligned.message(sum(map(len, spans.values())))
        if not labels:
            cause = message or "No labelled text of positive weight has one."
            raise ValueError(f"There is no span to learn from. {cause}")
        if message:
            warnings.warn(message, UserWarning, stacklevel=4)
        if not earlier:
            splitter = splitter.without_breaks_in([*documents.values()], [*aligned.values()])
        is_pseudo = are_pseudo(y, len(texts))
        examples = [
            example._replace(is_pseudo=is_pseudo[i], is_partial=isinstance(spans[i], SomeSpans))
            for i, own in aligned.items()
            for example in make_examples(splitter, documents[i], own, i, float(weights[i]))
        ]
        finder = earlier.finder if earlier else None
        check_span_labels(len(labels), examples, self._resolve_component(), finder)
        return examples, splitter, np.sort(label_array(list(labels)))

    def _train(
        self,
        examples: Examples,
        fit: Callable[[Examples], tuple[SpanFinder, History]],
        fit_caseless: Callable[[Examples], tuple[SpanFinder, History]] | None,
        splitter: Splitter,
        classes: NDArray[Any],
    ) -> Self:
        jobs = [partial(fit, examples)]
        if fit_caseless:
            folded = [each._replace(words=fold_case(each.words)) for each in examples]
            jobs.append(partial(fit_caseless, folded))
        (finder, history), *others = call_in_threads(self, jobs)
        caseless = others[0][0] if others else None
        self._fitted_model = SpanModel(
            classes_=classes, history_=history, splitter=splitter, finder=finder, caseless=caseless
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
        count_jobs(self)
