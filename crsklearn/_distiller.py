"""Teaching a fast model what a slow one knows, on unlabelled examples."""

import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from inspect import isclass, isroutine
from io import BytesIO
from itertools import count
from operator import length_hint
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, _safe_indexing, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter
from tqdm.auto import tqdm

from crsklearn._compact import compact
from crsklearn._estimator.fitted import Model, ModelEstimator
from crsklearn._estimator.params import refuse, store_params
from crsklearn._estimator.pipelines import fit_steps, fork, list_steps, transform_for_last
from crsklearn._estimator.stored import State
from crsklearn._input.labels import PseudoLabels
from crsklearn._input.ragged import in_batches, is_missing, is_sequence, to_list
from crsklearn._input.weights import token_weights
from crsklearn._user_code.examples import read_examples
from crsklearn.features import SequenceBatch

#: The teacher labels about so many tokens, or characters of text, at once.
_BATCH_SIZE = 20_000
#: Objects of these packages load wherever crsklearn does.
_DEPENDENCIES = {"builtins", "crsklearn", "joblib", "numpy", "pathlib", "re", "sklearn"}


@dataclass(frozen=True, eq=False, kw_only=True)
class DistillerModel(Model):
    student_: Any
    classes_: Any

    @classmethod
    def of(cls, student: Any) -> Self:
        return cls(student_=student, classes_=getattr(student, "classes_", None))


def _student_has(method: str) -> Callable[[Any], bool]:
    return lambda distiller: hasattr(getattr(distiller, "student_", distiller.student), method)


class Distiller(ModelEstimator[DistillerModel]):
    """Let an accurate, slow model label more examples, and train a fast one on them all.

    Both are taggers, `SpanExtractor`s or `DependencyParser`s, alone or at the end of a `Pipeline`,
    and take the same `X`. Only the student predicts, and only it is stored.

    Parameters
    ----------
    teacher : estimator
        It is fitted on the labelled examples, unless it is a ``FrozenEstimator``. If it has
        `predict_proba`, a token counts for the square of the probability of its label.
    student : estimator
        It learns from all examples. Its confidences are calibrated on the labelled ones.
    verbose : int, default=0
        Show a progress bar while the teacher labels.

    Attributes
    ----------
    student_ : estimator
        The fitted student.
    classes_ : ndarray
        The labels that it knows.

    Notes
    -----
    `score` and the student's `early_stopping` use only labelled examples. In a grid search, shuffle
    so that each fold has some. For another `scoring`, such as `span_f1_scorer`, give an unlabelled
    sentence a None for each token.

    The teacher labels 20,000 tokens at a time, or as many characters of text. The student's fit
    holds the features of all examples. A pickle keeps the teacher's parameters, unless the teacher
    is frozen or refers to other code than crsklearn's and scikit-learn's.

    Examples
    --------
    >>> from crsklearn import Distiller, LeftToRightTagger
    >>> X = [[["dogs", "plural"]], [["bark", "verb"]], [["cats", "plural"]], [["purr", "verb"]]]
    >>> y = [["NOUN"], ["VERB"], None, None]
    >>> model = Distiller(LeftToRightTagger(random_state=0), LeftToRightTagger(random_state=0))
    >>> model.fit(X * 10, y * 10).predict([[["cats"]], [["purr"]]])
    [['NOUN'], ['VERB']]
    """

    _model_type = DistillerModel

    def __init__(self, teacher: Any, student: Any, *, verbose: int = 0) -> None:
        store_params(locals())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = not isinstance(self.teacher, FrozenEstimator)
        if hasattr(first := (list_steps(self.student) or [None])[0], "__sklearn_tags__"):
            tags.input_tags = get_tags(first).input_tags
        return tags

    def fit(self, X: Any, y: Iterable[Any] | None = None, sample_weight: Any = None) -> Self:
        """Fit the teacher, let it label the other examples, and fit the student.

        Parameters
        ----------
        X : iterable
            All examples, labelled or not.
        y : iterable, default=None
            Each example's labels, spans or arcs, or None where it has not been labelled. With a
            frozen teacher, `y` itself may be None.
        sample_weight : iterable, default=None
            A weight for each example, as the student takes it.

        Returns
        -------
        self
        """
        self._check_params()
        X, targets, weights = _read(X, y, sample_weight)
        unlabelled = [index for index, target in enumerate(targets) if target is None]
        student = clone(self.student)
        if not unlabelled:
            message = "An unlabelled example has None in y. None has, so the teacher is not used."
            warnings.warn(message, UserWarning, stacklevel=2)
        else:
            teacher = self._fit_teacher(X, targets, weights)
            is_weighed = has_fit_parameter(list_steps(student)[-1], "sample_weight")
            for index, labels, confidence in self._label(teacher, X, unlabelled):
                targets[index] = PseudoLabels(labels)
                if confidence is not None and is_weighed:
                    weights = weights or [1.0] * len(targets)
                    weights[index] = _weigh(weights[index], confidence, index)
            del teacher  # and its encoder, before the student needs the memory
        self._fitted_model = DistillerModel.of(fit_steps(student, X, targets, weights))
        return self

    def predict(self, X: Any, **params: Any) -> Any:
        """Call the student's `predict`."""
        return self._current_model().student_.predict(X, **params)

    @available_if(_student_has("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any, **params: Any) -> Any:
        """Call the student's `predict_proba`."""
        return self._current_model().student_.predict_proba(X, **params)

    @available_if(_student_has("extract"))  # type: ignore[untyped-decorator]
    def extract(self, X: Any) -> Any:
        """Call the student's `extract`."""
        return self._current_model().student_.extract(X)

    def score(self, X: Any, y: Iterable[Any], sample_weight: Any = None) -> float:
        """Return the student's score on the labelled examples. The others are left out."""
        student = self._current_model().student_
        X, y, weights = _labelled(*_read(X, y, sample_weight))
        if not y:
            raise ValueError("There is no labelled example to score. Shuffle before you split.")
        last, X = transform_for_last(student, X)
        return float(last.score(X, y, **({"sample_weight": weights} if weights else {})))

    def compact(self) -> Self:
        """Shrink the student for deployment, in place, as `crsklearn.compact` does.

        Returns
        -------
        self
        """
        self._fitted_model = DistillerModel.of(compact(fork(self._current_model().student_)))
        return self

    def _fit_teacher(self, X: Any, targets: list[Any], weights: list[Any] | None) -> Any:
        if isinstance(self.teacher, FrozenEstimator):
            return self.teacher.estimator
        X, y, weights = _labelled(X, targets, weights)
        if not y:
            raise ValueError(
                "No example is labelled, so the teacher cannot be fitted. If it is fitted already, "
                "wrap it in sklearn.frozen.FrozenEstimator."
            )
        with _noting("This came from the teacher, which counts only the labelled examples."):
            return fit_steps(clone(self.teacher), X, y, weights)

    def _label(
        self, teacher: Any, X: Any, indices: list[int]
    ) -> Iterator[tuple[int, Any, NDArray[np.float64] | None]]:
        """Give each example's index and labels, and their probabilities if the teacher has any."""
        with tqdm(desc="Labelling", total=len(indices), disable=not self.verbose) as progress:
            for batch in in_batches(indices, _BATCH_SIZE, lambda at: length_hint(X[at], 100)):
                place = f"the unlabelled examples from number {batch[0]} of X on"
                with _noting(f"This came from the teacher, which counts {place}."):
                    labels, confidence = _predict(*transform_for_last(teacher, _take(X, batch)))
                yield from zip(batch, labels, confidence, strict=True)
                progress.update(len(batch))

    def _check_params(self) -> None:
        if self.teacher is None:
            raise ValueError(
                "This Distiller has no teacher. A fitted one is stored without a teacher that is "
                "frozen or needs other packages: pass it to set_params(teacher=...) again."
            )
        for name in ("teacher", "student"):
            if not all(hasattr(getattr(self, name), method) for method in ("fit", "predict")):
                refuse(self, name, "an estimator with `fit` and `predict`")
        if isinstance(self.student, FrozenEstimator):
            refuse(self, "student", "an estimator that can still learn")

    def _flatten(self, state: State) -> State:
        if self.__sklearn_is_fitted__():
            state["teacher"] = _parameters_to_store(self.teacher)
        return super()._flatten(state)


def _read(X: Any, y: Any, sample_weight: Any) -> tuple[Any, list[Any], list[Any] | None]:
    X = X if isinstance(X, SequenceBatch) else read_examples(X, "X")
    targets = [None] * len(X) if y is None else read_examples(y, "y")
    weights = None if sample_weight is None else read_examples(sample_weight, "sample_weight")
    for name, given in [("y", targets), ("sample_weight", weights)]:
        if given is not None and len(given) != len(X):
            raise ValueError(
                f"X has {len(X)} examples, but {name} has {len(given)}. An unlabelled example "
                "has None in y."
            )
    return X, list(map(_target, targets, count())), weights


def _target(given: Any, index: int) -> Any:
    """Return None also for a sequence in which no token has a label."""
    if is_missing(given):
        return None
    if not is_sequence(given):
        raise TypeError(
            f"Example {index} has {given!r:.40} in y. Expected a list of its labels, spans or "
            "arcs, or None if it has not been labelled."
        )
    items = to_list(given)
    return None if items and all(map(is_missing, items)) else items


def _labelled(X: Any, y: list[Any], weights: list[Any] | None) -> tuple[Any, list[Any], Any]:
    indices = [index for index, target in enumerate(y) if target is not None]
    return _take(X, indices), _take(y, indices), weights and _take(weights, indices)


def _take(examples: Any, indices: list[int]) -> Any:
    return _safe_indexing(examples, np.array(indices, np.int64))


def _weigh(weight: Any, confidence: NDArray[np.float64], index: int) -> NDArray[np.float64]:
    with _noting(f"That is example {index} of X."):
        return token_weights([weight], [len(confidence)]) * confidence**2


def _predict(teacher: Any, X: Any) -> tuple[Any, list[Any]]:
    predicted = teacher.predict(X)
    if not hasattr(teacher, "predict_proba"):
        return predicted, [None] * len(predicted)
    columns = {label: column for column, label in enumerate(teacher.classes_)}
    pairs = zip(predicted, teacher.predict_proba(X), strict=True)
    return predicted, [
        table[range(len(labels)), [columns[label] for label in labels]] for labels, table in pairs
    ]


class _PortablePickler(pickle.Pickler):
    """Refuses a frozen estimator, and whatever would need a further package to load."""

    def reducer_override(self, value: Any) -> Any:
        if isclass(value) or isroutine(value):
            package = str(getattr(value, "__module__", None)).partition(".")[0]
            if value is FrozenEstimator or package not in _DEPENDENCIES:
                raise pickle.PicklingError
        return NotImplemented


def _parameters_to_store(teacher: Any) -> Any:
    """Return the unfitted teacher if it loads wherever its student does, and else None."""
    try:
        unfitted = clone(teacher)
        _PortablePickler(BytesIO()).dump(unfitted)
    except (TypeError, pickle.PicklingError):
        return None
    return unfitted


@contextmanager
def _noting(note: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        error.add_note(note)
        raise
