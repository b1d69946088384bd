"""The fit loop, with its stopping and progress: once, for every estimator on the engine."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from tqdm.auto import tqdm

from crsklearn._callbacks import CallbackSupport
from crsklearn._engine.episodes import Outcomes
from crsklearn._engine.learner import Examples, Learner, LinearPolicy, Policy
from crsklearn._engine.task import Task
from crsklearn._params import DefaultComponent, check_flag, check_integer, check_real
from crsklearn._persistence import Versioned
from crsklearn.learners import CRank
from crsklearn.learners._lockstep import ClassifierPolicy


class StoredPolicy:
    """Reads a policy of any kind."""

    @staticmethod
    def from_state(state: dict[str, Any]) -> Policy:
        if state["kind"] == "linear":
            return LinearPolicy.from_state(state)
        if state["kind"] == "classifier":
            return ClassifierPolicy.from_state(state)
        raise ValueError(f"no policy is of the kind {state['kind']!r}")


class EngineEstimator(CallbackSupport, DefaultComponent, Versioned, BaseEstimator):
    """An estimator that turns its input into a task, for a learner to train on."""

    _component = "learner"
    _stored_as: ClassVar[dict[str, Any]] = {"_policy": StoredPolicy}

    learner: Any
    beam_size: int = 1  # where it is not a parameter
    max_iter: int
    early_stopping: bool
    validation_fraction: float
    n_iter_no_change: int
    random_state: Any
    verbose: int
    _policy: Policy
    _beam_size: int

    def _default_component(self) -> Learner:
        return CRank()

    def _learner(self) -> Learner:
        learner: Learner = self._resolve_component()
        return learner

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_policy")

    def _check_engine_params(self, y: Any) -> None:
        if y is None and self.__sklearn_tags__().target_tags.required:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        if not isinstance(self._learner(), Learner):
            raise TypeError(
                f"The 'learner' parameter of {type(self).__name__} must be None or an instance "
                f"of a class in crsklearn.learners. Got {self.learner!r} instead."
            )
        check_integer(self, "beam_size", 1, 10**6)
        check_integer(self, "max_iter", 1)
        check_flag(self, "early_stopping")
        check_real(self, "validation_fraction", 0, 1, "()")
        check_integer(self, "n_iter_no_change", 1)

    def _train(self, task: Task, **fitted: Any) -> Self:
        """Train on `task`, and only then take on the `fitted` attributes and the policy."""
        random = check_random_state(self.random_state)
        learner, beam_size = self._learner(), int(self.beam_size)
        training = learner._start(task, beam_size, int(random.randint(2**31 - 1)))
        n_epochs = learner._n_epochs(self.max_iter)
        fitted["_beam_size"] = beam_size
        examples, held_out = self._split(task, random)
        best_rewards = task.best_rewards()
        history: list[dict[str, float]] = []
        best, best_score, best_epoch = None, -np.inf, 0

        def attributes() -> dict[str, Any]:
            policy = training.policy() if best is None else best
            return fitted | {"_policy": policy, "history_": history[:], "n_iter_": len(history)}

        name = type(self).__name__
        with (
            self._watch_fit(n_epochs, attributes) as watch,
            tqdm(desc=name, total=n_epochs, unit="epoch", disable=not self.verbose) as bar,
        ):
            for epoch in range(1, n_epochs + 1):
                watch.begin_epoch()
                outcomes = training.epoch(random.permutation(examples))
                figures = {
                    "loss": float(outcomes.losses.sum() / max(outcomes.n_decisions.sum(), 1)),
                    "train_score": mean_score(outcomes, best_rewards, examples),
                }
                if self.early_stopping:
                    policy = training.policy()
                    score = mean_score(
                        policy.play(task, held_out, beam_size), best_rewards, held_out
                    )
                    figures["validation_score"] = score
                    if score > best_score:
                        best, best_score, best_epoch = policy, score, epoch
                history.append({"epoch": epoch, **figures})
                bar.set_postfix(figures, refresh=False)
                bar.update()
                stalled = self.early_stopping and epoch - best_epoch >= self.n_iter_no_change
                if watch.end_epoch() or stalled:
                    break
            self.__dict__.update(attributes())
        return self

    def _split(self, task: Task, random: np.random.RandomState) -> tuple[Examples, Examples]:
        """Return the examples to train on and those to hold out."""
        examples = np.arange(task.n_examples, dtype=np.int64)
        if not self.early_stopping:
            return examples, examples[:0]
        if task.n_examples < 2:
            raise ValueError(
                "early_stopping needs at least two labelled examples: one to hold out."
            )
        size = np.clip(round(self.validation_fraction * task.n_examples), 1, task.n_examples - 1)
        random.shuffle(examples)
        return examples[size:], examples[:size]

    def _play(self, task: Task) -> Outcomes:
        """Take the fitted policy through every example of `task`."""
        examples = np.arange(task.n_examples, dtype=np.int64)
        return self._policy.play(task, examples, self._beam_size)


def mean_score(
    outcomes: Outcomes, best_rewards: NDArray[np.float64] | None, examples: Examples
) -> float:
    """Return the share of the best possible reward, or the mean reward if that is not known."""
    best = len(examples) if best_rewards is None else float(best_rewards[examples].sum())
    return float(outcomes.rewards.sum()) / best if best else 1.0
