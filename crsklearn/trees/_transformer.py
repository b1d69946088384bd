"""The public estimator for trees."""

import gc
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import Any, Self

from lxml import etree
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from crsklearn import metrics
from crsklearn._documents.input import iterate_documents, read_documents
from crsklearn._documents.readers import READERS
from crsklearn._documents.targets.dtd import write_dtd
from crsklearn._estimator.base import EngineEstimator
from crsklearn._estimator.docstrings import inherit_docs
from crsklearn._estimator.explainer import Explainer
from crsklearn._estimator.learner import Learner
from crsklearn._estimator.params import check_flag, check_option, check_real, store_params
from crsklearn._estimator.stored import State
from crsklearn._estimator.trainer import EngineTrainer
from crsklearn._estimator.training import TrainingSet
from crsklearn._input.ragged import Predictions, in_batches
from crsklearn._parallel.prediction import count_jobs, in_threads
from crsklearn.trees._choice import prepare
from crsklearn.trees._model import Converted, ExtractedValue, TreeModel
from crsklearn.trees._pairs import read_pairs
from crsklearn.trees.build._explainer import BuildingExplainer
from crsklearn.trees.select._explainer import SelectingExplainer

_EXPLAINERS = {"building": BuildingExplainer, "selecting": SelectingExplainer}
_LIKELIER_RIGHT = 0.5
#: `predict` takes so many bytes of documents from `X` at a time, for each job.
_BATCH_SIZE, _USUAL_SIZE = 8 * 2**20, 2**16


@inherit_docs
class TreeTransformer(TransformerMixin, EngineEstimator[TreeModel], auto_wrap_output_keys=None):
    """Learn from examples to convert pages and other documents into records or XML.

    It has two methods. Building reads a source's leaves in order, and decides which values to take
    and where each goes. Selecting picks each field's value among all that a page offers, and so
    also converts pages of other sites.

    Parameters
    ----------
    method : {"auto", "building", "selecting"}, default="auto"
        Selecting needs two or more documents, and records whose fields are values, lists of values
        or lists of flat records. It takes neither `schema` nor `collapsed`. Where it can, "auto"
        selects on pages of other layouts than the examples', and on all if those have many.
    source_format : str, default="auto"
        How to read the sources: "html", "xml", "json", "pdf", "boxes", "text" or "segments".
        "auto" is settled from the documents given to `fit`.
    schema : str, bytes, Path or lxml DTD, default=None
        A DTD for the targets, which says what may nest, repeat and come first. A str is its text.
        None learns all that from the examples.
    collapsed : bool, default=False
        Place a value in one decision among whole paths, rather than one element at a time.
    beam_size : int, default=1
        How many partial targets are kept at each decision. 1 is greedy.
    min_confidence : float or "auto", default="auto"
        Leave out the values whose confidence is lower. It can be changed after `fit`. "auto" is 0.5
        for records, and 0 for XML with nested or repeated elements, which should lose no text.
    on_error : {"raise", "empty"}, default="raise"
        What `predict` and `extract` do with a document that cannot be read. "empty" warns, naming
        it, and gives it an empty result. `fit` always raises.
    warm_start : bool, default=False
        Let `fit` go on from the fitted weights. The examples must be the same as before.

    Attributes
    ----------
    method_ : {"building", "selecting"}
        How it converts documents like the examples.
    source_format_ : str
        How sources are read.
    explained_ : float
        The share of the targets' values that could be traced to their sources. `fit` warns of
        the rest, which cannot be learned.
    untraced_ : list of named tuples
        Those other values, each with its `document` (an index), its `path` and its `value`.
        `compact` empties the list.
    history_ : list of dict
        For each epoch its number ("epoch"), the mean "loss" of a decision, the score while
        training ("train_score") and, under `early_stopping`, the "validation_score". A score is the
        F1 over subtrees in building, and the share of right less wrong picks in selecting.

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

    _model_type = TreeModel

    def __init__(
        self,
        *,
        method: str = "auto",
        source_format: str = "auto",
        schema: Any = None,
        collapsed: bool = False,
        beam_size: int = 1,
        min_confidence: float | str = "auto",
        on_error: str = "raise",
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
        store_params(locals())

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
            Each is a file's content (str or bytes) or its Path, an lxml element, a dict or a list
            of dicts, a list of texts, or a list of ``(text, (left, top, right, bottom))``. A str
            is never taken for a path or a URL.
        y : iterable of targets
            All XML (str, bytes, Path or lxml element), or all JSON-like dicts and lists. In
            those, ``...`` stands for a value or for items that are not labelled.
        sample_weight : iterable of float, default=None
            A weight for each document. Only their proportions matter.

        Returns
        -------
        self
        """
        trainee, earlier = self, self._model_to_resume()
        if earlier and not earlier.origin:  # its features can no longer be made
            trainee = copy(self).set_params(
                warm_start=False, max_iter=self.max_iter + earlier.n_iter_
            )
        trainee._fit(X, y, sample_weight)
        self._fitted_model = trainee._fitted_model
        return self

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
        return Predictions(each.target for each in self._convert(X, extracts=False))

    def extract(self, X: Iterable[Any]) -> Predictions[list[ExtractedValue]]:
        """List the values that `predict` gives, with how sure each is and where it was found.

        Parameters
        ----------
        X : iterable of documents
            Sources like those given to `fit`.

        Returns
        -------
        list of lists
            An `ExtractedValue` for each value of each document.
        """
        return Predictions(list(each.values) for each in self._convert(X, extracts=True))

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

    def __sklearn_clone__(self) -> Self:
        twin = copy(self)
        twin.schema = _plain(self.schema)
        clone: Self = super(TreeTransformer, twin).__sklearn_clone__()
        return clone

    @property
    def _explainer(self) -> type[Explainer]:  # type: ignore[override]
        return _EXPLAINERS[self._current_model().method_]

    def _flatten(self, state: State) -> State:
        if "schema" in state:
            state["schema"] = _plain(state["schema"])
        return super()._flatten(state)

    def _convert(self, X: Any, *, extracts: bool) -> Predictions[Converted]:
        model = self._current_model()
        self._check_output_params()
        auto = _LIKELIER_RIGHT if model.method.makes_records else 0.0
        least = auto if self.min_confidence == "auto" else float(self.min_confidence)
        convert = partial(model.predict, least=least, on_error=self.on_error, extracts=extracts)
        converted, size = Predictions[Converted](), _BATCH_SIZE * count_jobs(self)
        for batch in in_batches(enumerate(iterate_documents(X)), size, _size):
            converted += in_threads(self, convert, batch, by_tokens=False)
        if least and (unlike := [at for at, each in enumerate(converted) if not each.is_familiar]):
            message = (
                f"{len(unlike)} of the {len(converted)} documents are unlike all the examples, "
                f"starting with document {unlike[0]}. Their values are left out where they are in "
                "doubt. If a site has changed, fit again with some of its new pages."
            )
            warnings.warn(message, UserWarning, stacklevel=3)
        return converted

    def _check_output_params(self) -> None:
        if self.min_confidence != "auto":
            check_real(self, "min_confidence", 0, 1, "[]")
        check_option(self, "on_error", ["raise", "empty"])

    def _check_params(self, y: Any) -> None:
        self._check_output_params()
        check_option(self, "source_format", ["auto", *READERS])
        check_option(self, "method", ["auto", *_EXPLAINERS])
        check_flag(self, "collapsed")
        if self.method == "selecting" and (self.collapsed or self.schema is not None):
            raise ValueError(
                "`schema` and `collapsed` say how to build a target, so method='selecting' cannot "
                "use them. Leave them out, or pass method='building'."
            )
        super()._check_params(y)

    def _training_set(
        self, X: Any, y: Any, sample_weight: Any, earlier: TreeModel | None
    ) -> TrainingSet[TreeModel]:
        with _collector_paused():
            pairs = read_pairs(X, y, sample_weight, self.source_format, self.schema)
            data, for_other_sites = prepare(pairs, self.method, collapsed=self.collapsed)
        data.earlier = earlier
        if earlier and earlier.origin != data.origin:
            raise ValueError(
                "warm_start needs the same examples and parameters as before: these give other "
                "labels, operations or features than the fitted weights are for."
            )
        for message in data.audit.warnings():
            warnings.warn(message, UserWarning, stacklevel=4)
        if for_other_sites:  # its first weights are meant for the default learner
            trainer = TreeTransformer(random_state=self.random_state)
            data.for_other_sites = EngineTrainer(trainer, for_other_sites, None, False).train()
        return data


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Aligning makes millions of objects, which each collection would walk and find alive."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _size(numbered: tuple[int, Any]) -> int:
    return len(numbered[1]) + 1 if isinstance(numbered[1], str | bytes) else _USUAL_SIZE


def _plain(schema: Any) -> Any:
    """An lxml DTD can be neither copied nor pickled, but its text can."""
    return write_dtd(schema) if isinstance(schema, etree.DTD) else schema
