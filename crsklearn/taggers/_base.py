"""What the taggers on the engine share: from users' sequences to a task, and back."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial as bind
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from crsklearn._base import EngineEstimator, Probe
from crsklearn._calibration import probabilities
from crsklearn._constraints import read_constraints
from crsklearn._engine.excerpts import Excerpt
from crsklearn._engine.learner import Examples, LinearPolicy, Policy
from crsklearn._engine.pruning import select_inputs, used_inputs
from crsklearn._params import check_integer
from crsklearn._parts import in_threads
from crsklearn._persistence import Storable
from crsklearn._ragged import (
    Predictions,
    mean_weight,
    split_at,
)
from crsklearn._shards import Shard
from crsklearn._tagging import TaggerMixin, label_array
from crsklearn.features._encoder import Encoder
from crsklearn.taggers._census import Census
from crsklearn.taggers._confidence import Evidence, Trials
from crsklearn.taggers._files import Corpus, list_files
from crsklearn.taggers._narrator import TaggingNarrator
from crsklearn.taggers._options import (
    allowed_transitions,
    class_weights,
    number_joined,
    read_labelled,
    warn_of_stray_weights,
)
from crsklearn.taggers._problem import TaggingProblem, training_pieces
from crsklearn.taggers._task import LARGEST_CONTEXT, TaggingTask, whole_sequences
from crsklearn.taggers._transitions import Table


class BaseTagger(TaggerMixin, EngineEstimator):
    _narrator = TaggingNarrator
    _stored_as: ClassVar[dict[str, type[Storable]]] = {
        **EngineEstimator._stored_as,
        "_encoder": Encoder,
        "_census": Census,
        "_trials": Trials,
    }

    context: int
    transitions: Any
    joined_features: Any
    class_weight: Any
    temperature_: float
    _encoder: Encoder
    _labels: list[Any]  # by first appearance, which is the order of the weights' columns
    _allowed: Table | None
    _insists: bool
    _joined: NDArray[np.uint32] | None
    _task_params: dict[str, Any]
    # Only for further training:
    _census: Census
    _trials: Trials
    _weight_unit: float

    def _check_task_params(self) -> dict[str, Any]:
        """Return the parameters of `_make_task`, which stay with the model that they shaped."""
        check_integer(self, "context", 0, LARGEST_CONTEXT)
        return {"context": int(self.context)}

    @staticmethod
    def _make_task(problem: TaggingProblem, **params: Any) -> TaggingTask:
        raise NotImplementedError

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
            A weight for each sequence, or a sequence of weights for its tokens. Only their
            proportions matter.

        Returns
        -------
        self
        """
        return self._fit(X, y, sample_weight, partial=False)

    def partial_fit(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Take one epoch over a batch, going on from what was learned before.

        A batch may bring new features and new labels. A call also takes time in proportion to the
        model, so batches of some hundred sequences are the most efficient. `history_` keeps the
        last 1,000 calls. A batch with nothing to learn from leaves a fitted model as it is.

        Parameters
        ----------
        X : iterable of sequences
            The tokens' features, as in `fit`.
        y : iterable of label sequences
            A string or an integer for each token, or None where it is not known.
        sample_weight : iterable, default=None
            As in `fit`. The mean weight of the first batch is the unit for all.

        Returns
        -------
        self
        """
        self._refuse_balanced("partial_fit")
        return self._fit(X, y, sample_weight, partial=True)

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
        task_params, resumes = self._check_params((), partial=False)
        self._refuse_balanced("fit_files")
        class_weights(self)
        self._learner()._stages()  # which refuses Searn, before any file is read
        corpus = Corpus(
            list_files(paths, read, self.class_weight),
            self._workers(needs_processes=True),
            self._encoder.copy() if resumes else Encoder(),
            self._labels if resumes else (),
            self._census if resumes else None,
        )
        encoder, labels = corpus.encoder, corpus.labels
        classes = np.sort(label_array([] if corpus.is_empty() else labels))
        warn_of_stray_weights(self, labels)
        unit = self._weight_unit if resumes else corpus.mean_weight()
        outline = corpus.outline(
            *allowed_transitions(self, labels, corpus.census),
            number_joined(self, encoder, self._joined if resumes else None, insist=True),
        )
        return self._train(
            corpus.shards(outline, bind(self._make_task, **task_params), unit),
            assess=bind(self._calibrate, corpus.gather, resumes),
            **_fitted(outline, classes, encoder, labels, task_params, unit),
        )

    def predict(
        self, X: Iterable[Any], *, known: Any = None, allowed: Any = None
    ) -> Predictions[list[Any]]:
        """Tag sequences.

        Parameters
        ----------
        X : iterable of sequences
            The tokens' features, of the same kind as in `fit`. Unseen features are ignored.
        known : iterable of label sequences, default=None
            For each token the label that it must have, or None.
        allowed : iterable of sequences, default=None
            For each token the set of labels that it may have, or None for any.

        Returns
        -------
        list of lists
            The labels of each sequence.
        """
        if self.n_jobs is None:  # the detour would show in a call on one sentence
            return self._predict(X, known, allowed)
        return in_threads(self, self._predict, X, known, allowed)

    def predict_proba(
        self, X: Iterable[Any], *, known: Any = None, allowed: Any = None
    ) -> Predictions[NDArray[np.float64]]:
        """Give each label's probability at each token. The top one is what `predict` gives.

        Parameters
        ----------
        X : iterable of sequences
            The tokens' features, of the same kind as in `fit`.
        known, allowed : iterable of sequences, default=None
            As in `predict`. A label that they rule out has the probability 0.

        Returns
        -------
        list of ndarray of shape (n_tokens, n_classes)
            An array for each sequence, whose columns follow `classes_`.
        """
        return in_threads(self, self._predict_proba, X, known, allowed)

    def _predict(self, X: Any, known: Any, allowed: Any) -> Predictions[list[Any]]:
        _, task = self._pose(X, known, allowed)
        self._play(task)
        return Predictions(task.named_labels(self._labels))

    def _predict_proba(self, X: Any, known: Any, allowed: Any) -> Predictions[NDArray[np.float64]]:
        problem, task = self._pose(X, known, allowed)
        examples = np.arange(task.n_examples, dtype=np.int64)
        decisions = self._policy.record(task, examples, self._beam_size)
        decided, scores = decisions.last_scores(problem.n_labels)
        table = np.zeros((len(task.labels()), problem.n_labels))
        chosen = np.arange(len(table)), task.labels()
        table[chosen] = 1  # for tokens that needed no decision
        table[decided] = probabilities(scores, self.temperature_)
        table[chosen] = np.nextafter(table[chosen], 1)  # so that it wins a tie in any column
        return split_at(table[:, np.argsort(label_array(self._labels))], problem.tokens.offsets)

    def _pose(
        self, X: Iterable[Any], known: Any, allowed: Any
    ) -> tuple[TaggingProblem, TaggingTask]:
        if not self.__sklearn_is_fitted__():  # the full check would cost as much as a sentence
            check_is_fitted(self)
        tokens = self._encoder.encode(X, grow=False)
        problem = TaggingProblem(
            tokens,
            self._encoder.n_features,
            len(self._labels),
            whole_sequences(tokens.offsets),
            self._allowed,
            self._insists,
            self._joined,
            read_constraints(known, allowed, self._labels, tokens.offsets),
        )
        return problem, self._make_task(problem, **self._task_params)

    def _fit(self, X: Any, y: Any, sample_weight: Any, *, partial: bool) -> Self:
        task_params, resumes = self._check_params(y, partial)
        encoder = self._encoder.copy() if resumes else Encoder()
        tokens, labels, truth, weights = read_labelled(
            self, encoder, self._labels if resumes else (), X, y, sample_weight
        )
        if partial and resumes and not weights.any():
            return self
        classes = np.sort(label_array(labels if weights.any() else []))
        if not partial:
            warn_of_stray_weights(self, labels)
        unit = self._weight_unit if resumes else mean_weight(weights)
        scaled = (weights / unit).astype(np.float32)
        census = Census.take(tokens, encoder.n_features, truth)
        census = census.after(self._census) if resumes else census

        problem = TaggingProblem(
            tokens,
            encoder.n_features,
            len(labels),
            training_pieces(tokens.offsets, scaled),
            *allowed_transitions(self, labels, census),
            number_joined(self, encoder, self._joined if resumes else None, insist=not partial),
            truth=truth,
            weights=scaled,
            census=census,
        )
        posed, excerpt = problem, None
        if resumes and self._learns_on_excerpt(labels):
            posed, inputs = problem.on_own_features()
            excerpt = Excerpt(self._linear_policy("fit"), inputs, problem.n_features)
        task = self._make_task(posed, **task_params)

        def cut(examples: Examples) -> Shard:
            part, inputs = posed.part(examples)
            return Shard(examples, bind(self._make_task, part, **task_params), inputs)

        return self._train(
            task,
            cut,
            partial=partial,
            excerpt=excerpt,
            assess=bind(self._calibrate, bind(Evidence.gather, problem, task), resumes),
            **_fitted(problem, classes, encoder, labels, task_params, unit),
        )

    def _learns_on_excerpt(self, labels: list[Any]) -> bool:
        """Tell whether further training can leave the rows of other features where they are."""
        return len(labels) == len(self._labels) and self._learner()._spares_unused()

    def _check_params(self, y: Any, partial: bool) -> tuple[dict[str, Any], bool]:
        """Return the parameters of the task, and whether training goes on from the fitted model."""
        task_params = self._check_task_params()
        self._check_engine_params(y)
        resumes = self._resumes(partial)
        if resumes and task_params != self._task_params:
            raise ValueError(
                f"This {type(self).__name__} was fitted with {self._task_params}, so it cannot go "
                f"on with {task_params}. Fit a clone instead."
            )
        return task_params, resumes

    def _refuse_balanced(self, method: str) -> None:
        if isinstance(self.class_weight, str):
            raise ValueError(
                f"class_weight={self.class_weight!r} needs all labels at once, so {method} "
                "cannot use it. Pass a dict of weights."
            )

    def _calibrate(
        self, gather: Callable[..., Evidence], resumes: bool, policy: Policy, probe: Probe
    ) -> dict[str, Any]:
        trials = self._trials if resumes else Trials.none()
        found = gather(policy, probe, trials=trials, beam_size=self._check_beam_size())
        trials = trials.extended(found.first_scores, found.truth, found.fingerprints)
        temperature = trials.temperature(found.scores, self.temperature_ if resumes else None)
        return {"_trials": trials, "temperature_": temperature}

    def _adopt_pruned(self, policy: LinearPolicy) -> None:
        encoder, joined = self._encoder, self._joined
        if encoder.is_named:
            keep = used_inputs(policy.heads)
            if joined is not None:
                keep |= joined > 0
                joined = joined[keep]
            policy = policy._replace(heads=[select_inputs(each, keep) for each in policy.heads])
            encoder = encoder.select(keep)
        self.__dict__.update(_policy=policy, _encoder=encoder, _joined=joined)
        for name in ("_census", "_trials", "_weight_unit"):
            self.__dict__.pop(name, None)


def _fitted(
    problem: TaggingProblem,
    classes: NDArray[Any],
    encoder: Encoder,
    labels: list[Any],
    task_params: dict[str, Any],
    unit: float,
) -> dict[str, Any]:
    """Return the attributes that are known before training."""
    return {
        "classes_": classes,
        "_encoder": encoder,
        "_labels": labels,
        "_allowed": problem.allowed,
        "_insists": problem.insists,
        "_joined": problem.joined,
        "_task_params": task_params,
        "_census": problem.census,
        "_weight_unit": unit,
    }
