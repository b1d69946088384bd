"""The public estimator for trees."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, ClassVar, Self

from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from crsklearn import metrics
from crsklearn._base import EngineEstimator
from crsklearn._engine.learner import Learner, LinearPolicy
from crsklearn._engine.pruning import select_inputs, used_inputs
from crsklearn._params import check_flag, check_option
from crsklearn._parts import in_threads
from crsklearn._persistence import Storable
from crsklearn._ragged import Predictions, relative_weights, sequence_weights
from crsklearn.trees._collector import collector_paused
from crsklearn.trees._conversion import Conversion, Lesson
from crsklearn.trees._narrator import TreeNarrator
from crsklearn.trees._parsing import detect_format, parse_source, read_documents

#: Prediction holds about this many leaves in memory at once.
_BATCH_LEAVES = 5000


class TreeTransformer(TransformerMixin, EngineEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Learn from examples to convert HTML, XML or text segments into XML or records.

    It reads a source's leaves in order. For each it decides which values to take out of it, if
    any, and where each goes in the target.

    Parameters
    ----------
    source_format : {"auto", "html", "xml"}, default="auto"
        How to parse markup. "auto" is settled from the documents given to `fit`.
    schema : str, bytes, Path or lxml DTD, default=None
        A DTD for the targets, which says what may nest, repeat and come first. A str is its text.
        None learns all that from the examples.
    collapsed : bool, default=False
        Place a value in one decision among whole paths, rather than one element at a time.
    beam_size : int, default=1
        How many partial targets are kept at each decision. 1 is greedy.
    learner : learner, default=None
        How to learn: an object from `crsklearn.learners`. None means ``CRank()``.
    max_iter : int, default=10
        The number of epochs.
    early_stopping : bool, default=False
        Hold some documents out, stop when their score stalls, and keep the best epoch.
    validation_fraction : float, default=0.1
        The share of documents that `early_stopping` holds out.
    n_iter_no_change : int, default=5
        How many epochs without a gain `early_stopping` waits.
    warm_start : bool, default=False
        Let `fit` go on from the fitted weights. The examples must be the same as before.
    n_shards : int, default=1
        Into how many parts `fit` divides the documents, to learn from at once and mix each epoch.
    n_jobs : int, default=None
        How many threads `predict` uses, and how many shards run at once. -1 is every processor.
        It never changes a result.
    random_state : int, RandomState or None, default=None
        Seeds the shuffling, dropout and exploration. The same integer gives the same model.
    verbose : int, default=0
        Show a progress bar if not 0.

    Attributes
    ----------
    source_format_ : {"html", "xml", "segments"}
        How sources are read.
    explained_ : float
        The share of the targets' values that could be traced to their sources. `fit` warns of
        the rest, which cannot be learned.
    history_ : list of dict
        For each epoch its number ("epoch"), the mean "loss" of a decision, the F1 over subtrees
        while training ("train_score") and, under `early_stopping`, the "validation_score".
    n_iter_ : int
        The number of epochs that were run.

    Examples
    --------
    >>> from crsklearn import TreeTransformer
    >>> page = "<html><h1>{}</h1><p>Free delivery</p><p>Price: ${}</p></html>".format
    >>> items = [("Desk lamp", 12.99), ("Stool", 30.5), ("Wool rug", 89.95)]
    >>> pages = [page(name, price) for name, price in items]
    >>> records = [{"name": name, "price": price} for name, price in items]
    >>> TreeTransformer(random_state=0).fit(pages, records).predict([page("Sofa", "1,250.00")])
    [{'name': 'Sofa', 'price': 1250.0}]
    """

    _narrator = TreeNarrator
    _stored_as: ClassVar[dict[str, type[Storable]]] = {
        **EngineEstimator._stored_as,
        "_conversion": Conversion,
    }
    _conversion: Conversion
    source_format_: str

    def __init__(
        self,
        *,
        source_format: str = "auto",
        schema: Any = None,
        collapsed: bool = False,
        beam_size: int = 1,
        learner: Learner | None = None,
        max_iter: int = 10,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        warm_start: bool = False,
        n_shards: int = 1,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.source_format = source_format
        self.schema = schema
        self.collapsed = collapsed
        self.beam_size = beam_size
        self.learner = learner
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.warm_start = warm_start
        self.n_shards = n_shards
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags

    def fit(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Learn a conversion.

        Parameters
        ----------
        X : iterable of documents
            Each is markup (str, bytes, Path or lxml element) or a list of text segments. A str
            is never taken for a path or a URL.
        y : iterable of targets
            All XML (str, bytes, Path or lxml element), or all JSON-like dicts and lists.
        sample_weight : iterable of float, default=None
            A weight for each document. Only their proportions matter.

        Returns
        -------
        self
        """
        source_format, lesson = self._study(X, y, sample_weight)
        if self._resumes() and not lesson.conversion.equals(self._conversion):
            raise ValueError(
                "warm_start needs the same examples and parameters as before: these give other "
                "labels, operations or features than the fitted weights are for."
            )
        values = [value for example in lesson.examples for value in example.values]
        explained = (
            sum(value.origin is not None for value in values) / len(values) if values else 1.0
        )
        if explained < 1:
            warnings.warn(_describe_unexplained(lesson), UserWarning, stacklevel=2)
        return self._train(
            lesson.task,
            lesson.cut,
            _conversion=lesson.conversion,
            source_format_=source_format,
            explained_=explained,
        )

    def predict(self, X: Iterable[Any]) -> Predictions[Any]:
        """Convert documents.

        Parameters
        ----------
        X : iterable of documents
            Sources like those given to `fit`.

        Returns
        -------
        list
            An XML string for each document, or a dict or list if the targets were such.
        """
        check_is_fitted(self)
        with collector_paused():
            return in_threads(self, self._predict, read_documents(X), by_tokens=False)

    def transform(self, X: Iterable[Any]) -> Predictions[Any]:
        """Convert documents, as `predict` does, in the middle of a pipeline."""
        return self.predict(X)

    def fit_transform(self, X: Iterable[Any], y: Any = None, **params: Any) -> Predictions[Any]:
        """Learn a conversion and apply it to the same documents."""
        documents = read_documents(X)
        return self.fit(documents, y, **params).predict(documents)

    def set_output(self, *, transform: Any = None) -> Self:
        """Do nothing: documents are not a table."""
        return self

    def score(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> float:
        """Return the mean F1 over whole subtrees, as `metrics.structure_f1` gives it."""
        return metrics.structure_f1(y, self.predict(X), sample_weight=sample_weight)

    def _adopt_pruned(self, policy: LinearPolicy) -> None:
        keep = used_inputs(policy.heads)
        keys = [weights.to_rows()["keys"] for weights in policy.heads]
        encoder = self._conversion.encoder.select(keep, keys)
        heads = [select_inputs(weights, keep) for weights in policy.heads]
        self._conversion = replace(self._conversion, encoder=encoder)
        self._policy = policy._replace(heads=heads)

    @collector_paused()
    def _study(self, X: Any, y: Any, sample_weight: Any) -> tuple[str, Lesson]:
        check_option(self, "source_format", ["auto", "html", "xml"])
        check_flag(self, "collapsed")
        self._check_engine_params(y)
        documents = read_documents(X)
        weights = sequence_weights(sample_weight, len(documents))
        if not weights.any():
            raise ValueError("There is no document to learn from: none has a positive weight.")
        source_format = self.source_format
        if source_format == "auto":
            source_format = detect_format(documents)
        parsed = (parse_source(document, source_format, i) for i, document in enumerate(documents))
        return source_format, Lesson(
            parsed,
            source_format == "html",
            y,
            relative_weights(weights),
            self.schema,
            self.collapsed,
        )

    def _predict(self, documents: list[Any]) -> Predictions[Any]:
        predictions: Predictions[Any] = Predictions()
        for sources in self._read_batches(documents):
            problem, task = self._conversion.task_for(sources)
            self._play(task)
            predictions += self._conversion.write(sources, problem, task)
        return predictions

    def _read_batches(self, documents: list[Any]) -> Iterator[list[Any]]:
        batch, n_leaves = [], 0
        for index, document in enumerate(documents):
            parsed = parse_source(document, self.source_format_, index)
            batch.append(self._conversion.read(parsed, self.source_format_ == "html"))
            n_leaves += len(batch[-1].texts)
            if n_leaves >= _BATCH_LEAVES:
                yield batch
                batch, n_leaves = [], 0
        if batch:
            yield batch

    def _rebuild(self, X: Any, y: Any) -> list[Any]:
        """Return what the oracle alone builds, which no model can beat on these examples."""
        return self._study(X, y, None)[1].rebuild()


def _describe_unexplained(lesson: Lesson) -> str:
    missing = defaultdict(list)
    for document, example in zip(lesson.documents, lesson.examples, strict=True):
        for value in example.values:
            if value.origin is None:
                missing[value.path()].append((document, value.text))
    n_values = sum(len(example.values) for example in lesson.examples)
    lines = [
        f"{sum(map(len, missing.values()))} of the targets' {n_values} values could not be traced "
        "to their sources, so they are not learned:"
    ]
    for path, found in sorted(missing.items(), key=lambda item: -len(item[1]))[:8]:
        documents = list(dict.fromkeys(str(document) for document, _ in found))
        listed = ", ".join(documents[:5]) + (", ..." if len(documents) > 5 else "")
        lines.append(f"  {path} in document {listed}: {found[0][1]!r:.60}")
    if len(missing) > 8:
        lines.append(f"  and {len(missing) - 8} more fields")
    return "\n".join(lines)
