"""What the taggers on the engine share: from users' sequences to a task, and back."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.decisions import Paths
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import LinearPolicy
from crsklearn._estimator.base import EngineEstimator
from crsklearn._estimator.params import check_integer
from crsklearn._estimator.trainer import EngineTrainer
from crsklearn._input.labels import are_pseudo
from crsklearn._input.ragged import Predictions, split_at
from crsklearn._labelling.docs import fit_docs, predict_docs, predict_proba_docs
from crsklearn._labelling.problem import LabellingProblem
from crsklearn._labelling.targets import TaggerMixin, label_array
from crsklearn._labelling.task import MAX_CONTEXT, LabellingTask
from crsklearn._parallel.prediction import in_threads
from crsklearn.features._encoder import Encoder
from crsklearn.taggers._explainer import TaggingExplainer
from crsklearn.taggers._files import FileTrainingSet, list_files
from crsklearn.taggers._model import TaggerModel
from crsklearn.taggers._options import class_weights, read_labelled, warn_of_stray_weights
from crsklearn.taggers._training import SequenceTrainingSet


class BaseTagger(TaggerMixin, EngineEstimator[TaggerModel]):
    """What the taggers share.

    Parameters
    ----------
    transitions : "auto", None or list of (label, label), default="auto"
        Which label may follow which. "auto" allows what the IOB-style scheme of `y` allows, if it
        has one, and the pairs that `y` often shows. None allows anything.
    joined_features : list of str, default=None
        Keys of input features, such as "word", that also get weights together with each
        neighbouring label.
    class_weight : dict or "balanced", default=None
        Multiplies the weight of each label's tokens. "balanced" gives all labels the same total.
    max_iter : int or "auto", default="auto"
        The number of epochs. "auto" is 10. On fewer than 50,000 tokens it goes on for up to 50,
        until they are nearly all tagged right.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    temperature_ : float
        What `predict_proba` divides the scores by. If most tokens have one label, such as "O", it
        is for the tokens that get that one, and the others have a temperature of their own.
    scheme_ : str
        The scheme that `transitions="auto"` has found, such as "IOB2" or "BILOU", or else "none".
    history_ : list of dict
        For each epoch its number ("epoch"), the mean "loss" of a decision, the accuracy while
        training ("train_score") and, under `early_stopping`, the "validation_score".
    """

    _model_type = TaggerModel
    _explainer = TaggingExplainer
    _has_auto_epochs = True
    _labels_in_order = False
    _task_type: ClassVar[Callable[..., LabellingTask]]

    @fit_docs
    def fit(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Learn to tag. Only the proportions of the weights matter."""
        return self._fit_sequences(X, y, sample_weight, is_batch=False)

    @fit_docs
    def partial_fit(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Learn from a batch, going on from what was learned before.

        It takes one epoch. After `fit` it takes up to `max_iter`, until it does as well on the
        batch as `fit` did on its own data, so that corrections are not drowned out.

        A batch may bring new features and new labels. A call also takes time in proportion to the
        model, so batches of some hundred sequences are the most efficient. `history_` keeps the
        last 1,000 calls. A batch with nothing to learn from leaves a fitted model as it is.
        The mean weight of the first batch is the unit for all later ones.
        """
        self._refuse_balanced("partial_fit")
        return self._fit_sequences(X, y, sample_weight, is_batch=True)

    def fit_files(self, paths: Iterable[Any], read: Callable[[Any], tuple[Any, ...]]) -> Self:
        """Learn from files that the workers read for themselves, `n_shards` at a time.

        No process holds more than one file for each shard that it runs, so the corpus may be
        larger than memory. Every epoch reads the files again.

        Parameters
        ----------
        paths : iterable
            Whatever tells `read` where a part of the corpus is.
        read : callable
            Turns a path into ``(X, y)`` or ``(X, y, sample_weight)``, as `fit` takes them, and
            gives the same every time. It is pickled for the workers.

        Returns
        -------
        self

        Examples
        --------
        >>> from crsklearn import LeftToRightTagger
        >>> files = {"a.txt": "dogs/noun bark/verb", "b.txt": "cats/noun purr/verb"}
        >>> def read(path):
        ...     words, labels = zip(*(pair.split("/") for pair in files[path].split()))
        ...     return [[{"word": word} for word in words]] * 5, [labels] * 5
        >>> tagger = LeftToRightTagger(n_shards=2, random_state=0).fit_files(list(files), read)
        >>> tagger.predict([[{"word": "cats"}, {"word": "bark"}]])
        [['noun', 'verb']]
        """
        self._check_params(())
        earlier = self._model_to_resume()
        self._refuse_balanced("fit_files")
        class_weights(self)
        self._learner()._stages(Task())  # which refuses Searn, before any file is read
        data = FileTrainingSet(self, earlier, list_files(paths, read, self.class_weight))
        warn_of_stray_weights(self, data.labels, stacklevel=3)
        self._run_epochs(EngineTrainer(self, data, earlier, partial=False), None, None, earlier)
        return self

    @predict_docs
    def predict(
        self, X: Iterable[Any], *, known: Any = None, allowed: Any = None
    ) -> Predictions[list[Any]]:
        """Tag sequences."""
        model = self._current_model()
        X = model.with_word_scores(X)
        if self.n_jobs is None:  # `in_threads` would slow down a call on one sentence
            return model.tag(X, known, allowed, type(self)._task_type)
        tag = partial(model.tag, task_type=type(self)._task_type)
        return in_threads(self, tag, X, known, allowed)

    @predict_proba_docs
    def predict_proba(
        self, X: Iterable[Any], *, known: Any = None, allowed: Any = None
    ) -> Predictions[NDArray[np.float64]]:
        """Give each label's probability at each token. The top one is what `predict` gives."""
        model = self._current_model()
        X = model.with_word_scores(X)
        return in_threads(self, partial(self._predict_proba, model), X, known, allowed)

    def _predict_proba(
        self, model: TaggerModel, X: Any, known: Any, allowed: Any
    ) -> Predictions[NDArray[np.float64]]:
        problem = model.problem(X, known, allowed)
        task, examples = self._make_task(model, problem), np.arange(len(problem.pieces))
        decisions = model.policy.record(task, examples, model.beam_size)
        decided, scores = decisions.last_scores(problem.n_labels)
        table = np.zeros((len(task.labels()), problem.n_labels))
        chosen = np.arange(len(table)), task.labels()
        table[chosen] = 1  # for tokens that needed no decision
        table[decided] = model.probabilities(scores)
        table[chosen] = np.nextafter(table[chosen], 1)  # so that it wins a tie in any column
        return split_at(table[:, np.argsort(label_array(model.labels))], problem.tokens.offsets)

    def _make_task(self, model: TaggerModel, problem: LabellingProblem) -> LabellingTask:
        return type(self)._task_type(problem, **model.task_params)

    def _fit_sequences(self, X: Any, y: Any, sample_weight: Any, *, is_batch: bool) -> Self:
        self._check_params(y)
        X, y, earlier = self._rereadable(X), self._rereadable(y), self._model_to_resume(is_batch)
        if is_batch and earlier and earlier.fit_score:
            # A few steps would hardly move the average of many epochs.
            earlier = replace(earlier, policy=earlier.linear_policy("fit").with_new_average())
        encoder, labels = (earlier.encoder.copy(), earlier.labels) if earlier else (Encoder(), [])
        tokens, targets = read_labelled(self, encoder, labels, X, y, sample_weight)
        if is_batch and earlier and not targets.weights.any():
            return self
        targets.classes(has_earlier=bool(earlier))  # which refuses labels that cannot be learned
        if not is_batch:
            warn_of_stray_weights(self, targets.labels, stacklevel=4)
        data = SequenceTrainingSet(self, earlier, encoder, tokens, targets, is_batch=is_batch)
        data.mark_pseudo_labels(are_pseudo(y, len(tokens.offsets) - 1)[data.sequences])
        self._run_epochs(EngineTrainer(self, data, earlier, is_batch), X, y, earlier)
        return self

    def _task_params(self) -> dict[str, Any]:
        """Check and return the arguments of `_task_type`, which stay with the model."""
        check_integer(self, "context", 0, MAX_CONTEXT)
        return {"context": int(self.context)}

    def _check_params(self, y: Any) -> None:
        self._task_params()
        super()._check_params(y)

    def _model_to_resume(self, partial: bool = False) -> TaggerModel | None:
        model = super()._model_to_resume(partial)
        if model and model.task_params != self._task_params():
            raise ValueError(
                f"This {type(self).__name__} was fitted with {model.task_params}, so it cannot go "
                f"on with {self._task_params()}. Fit a clone instead."
            )
        return model

    def _refuse_balanced(self, method: str) -> None:
        if isinstance(self.class_weight, str):
            raise ValueError(
                f"class_weight={self.class_weight!r} needs all labels at once, so {method} "
                "cannot use it. Pass a dict of weights."
            )


def mark_converged(tagger: Any) -> None:
    """Say that calls of `partial_fit` have done the work of `fit`. Other estimators do not care."""
    if isinstance(tagger, BaseTagger):
        model = tagger._fitted_model
        tagger._fitted_model = replace(model, fit_score=model.history_[-1]["train_score"])


def best_labellings(tagger: Any, X: Any, n: int) -> tuple[Paths, list[Any]] | None:
    """Give up to `n` paths of each sequence, and the labels that their columns stand for.

    Only a beam that labels from left to right, once, has such paths.
    """
    if not (isinstance(tagger, BaseTagger) and tagger._labels_in_order):
        return None
    model = tagger._current_model()
    if model.beam_size == 1 or not isinstance(model.policy, LinearPolicy):
        return None
    task = tagger._make_task(model, model.problem(model.with_word_scores(X), None, None))
    return model.policy.best_paths(task, model.beam_size, n), model.labels


def at_temperature(tagger: Any, temperature: float) -> Any:
    """Return a copy whose probabilities have this temperature. Other estimators have none."""
    if isinstance(tagger, BaseTagger):
        tagger = copy(tagger)
        tagger._fitted_model = replace(
            tagger._fitted_model, temperature_=temperature, background=-1
        )
    return tagger
