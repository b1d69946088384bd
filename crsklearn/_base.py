"""The fit loop, with its stopping and progress: once, for every estimator on the engine."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from crsklearn._callbacks import CallbackSupport
from crsklearn._engine.episodes import Outcomes
from crsklearn._engine.excerpts import Excerpt
from crsklearn._engine.learner import Examples, Learner, LinearPolicy, Policy, Training
from crsklearn._engine.pruning import NEGLIGIBLE, prune
from crsklearn._engine.task import Task
from crsklearn._params import DefaultComponent, check_flag, check_integer, check_real
from crsklearn._parts import count_jobs
from crsklearn._persistence import Versioned
from crsklearn._shards import Shard, ShardedTraining, Shards, Workers
from crsklearn.learners import CRank
from crsklearn.learners._lockstep import ClassifierPolicy

#: A few hundred examples are enough to see how a policy does on new ones.
MOST_PROBES = 200
#: How many epochs `history_` keeps under `partial_fit`, whose stream may never end.
LONGEST_HISTORY = 1000
WIDEST_BEAM = 10**6


class Probe(NamedTuple):
    """A policy, and examples that it has not learned from in this fit, if any could be spared."""

    policy: Policy
    examples: Examples


Assess = Callable[[Policy, Probe], dict[str, Any]]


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
    _negligible = NEGLIGIBLE  # for `compact`
    _stored_as: ClassVar[dict[str, Any]] = {"_policy": StoredPolicy}
    _stored_within: ClassVar[dict[str, range]] = {"_beam_size": range(1, WIDEST_BEAM + 1)}

    learner: Any
    max_iter: int
    early_stopping: bool
    validation_fraction: float
    n_iter_no_change: int
    warm_start: bool
    n_shards: int
    n_jobs: int | None
    random_state: Any
    verbose: int
    _policy: Policy
    _beam_size: int
    history_: list[dict[str, float]]
    n_iter_: int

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
        self._check_beam_size()
        check_integer(self, "max_iter", 1)
        check_flag(self, "early_stopping")
        check_real(self, "validation_fraction", 0, 1, "()")
        check_integer(self, "n_iter_no_change", 1)
        check_flag(self, "warm_start")
        check_integer(self, "n_shards", 1)
        count_jobs(self)

    def _check_beam_size(self) -> int:
        """Check and return `beam_size`, or 1 where that is no parameter."""
        if hasattr(self, "beam_size"):
            check_integer(self, "beam_size", 1, WIDEST_BEAM)
        return int(getattr(self, "beam_size", 1))

    def _resumes(self, partial: bool = False) -> bool:
        """Tell whether training is to go on from the fitted model, and check that it can."""
        if not ((partial or self.warm_start) and self.__sklearn_is_fitted__()):
            return False
        for weights in self._linear_policy("partial_fit" if partial else "warm_start").heads:
            weights.progress()
        return True

    def _linear_policy(self, user: str) -> LinearPolicy:
        check_is_fitted(self)
        if not isinstance(self._policy, LinearPolicy):
            raise TypeError(
                f"{user} needs linear weights, but this {type(self).__name__} was trained by "
                "Searn, which leaves classifiers. Any other learner will do."
            )
        return self._policy

    def _train(
        self,
        task: Task | Shards,
        cut: Callable[[Examples], Shard] | None = None,
        *,
        groups: NDArray[np.int64] | None = None,
        partial: bool = False,
        excerpt: Excerpt | None = None,
        assess: Assess | None = None,
        held_out: Examples | None = None,
        **fitted: Any,
    ) -> Self:
        """Train on `task`, and only then take on the `fitted` attributes and the policy.

        `partial` takes one epoch. It and `warm_start` go on from the fitted weights, so `task`
        must number features and choices as before, with any new ones last, unless it has only the
        features of an `excerpt`. `assess` gives further attributes, from the task's policy and a
        `Probe`. `held_out` names the examples for `early_stopping`, where a random few would not
        do. `cut` makes a shard of some examples, and those with the same number in `groups` had
        better share one.
        """
        learner, beam_size = self._learner(), self._check_beam_size()
        resumes = self._resumes(partial)
        history, n_earlier = (self.history_[:], self.n_iter_) if resumes else ([], 0)
        random = check_random_state(self.random_state)
        if resumes:  # or else an integer seed would repeat the same shuffles and dropout
            random = np.random.RandomState([random.randint(2**31 - 1), n_earlier])
        seed = int(random.randint(2**31 - 1))
        if isinstance(task, Task) and cut and self.n_shards > 1:
            task = Shards.deal(task, cut, groups, int(self.n_shards), seed)
        earlier = self._linear_policy("fit") if resumes else None
        training, play = self._set_up(task, excerpt.take() if excerpt else earlier, seed)
        n_epochs = learner._n_epochs(self.max_iter, partial)
        stops_early = self.early_stopping and not partial
        examples = np.arange(task.n_examples, dtype=np.int64)
        if not stops_early:
            held_out = None
        elif held_out is None:
            examples, held_out = self._split(examples, random)
        else:
            examples = np.setdiff1d(examples, held_out)
        best_rewards = task.best_rewards()
        best, best_score, best_epoch = None, -np.inf, 0
        probe, probed_epoch = None, 1 if training.accumulates else n_epochs

        def attributes() -> dict[str, Any]:
            policy = training.policy() if best is None else best
            unseen = probe or Probe(policy, examples if held_out is None else held_out)
            return {
                **fitted,
                **(assess(policy, unseen) if assess else {}),
                "_policy": excerpt.put_back(policy) if excerpt else policy,
                "_beam_size": beam_size,
                "history_": history[-LONGEST_HISTORY if partial else 0 :],
                "n_iter_": int(history[-1]["epoch"]) if history else 0,
            }

        name = type(self).__name__
        with (
            self._watch_fit(n_epochs, attributes) as watch,
            tqdm(desc=name, total=n_epochs, unit="epoch", disable=not self.verbose) as bar,
        ):
            for epoch in range(1, n_epochs + 1):
                watch.begin_epoch()
                order = random.permutation(examples)
                n_late = len(order) if resumes else min(len(order) // 5, MOST_PROBES)
                if epoch == probed_epoch and assess and n_late and not stops_early:
                    outcomes, policy = training.probed_epoch(order[:-n_late], order[-n_late:])
                    probe = Probe(policy, order[-n_late:])
                else:
                    outcomes = training.epoch(order)
                figures = {
                    "loss": float(outcomes.losses.sum() / max(outcomes.n_decisions.sum(), 1)),
                    "train_score": mean_score(outcomes, best_rewards, examples),
                }
                if held_out is not None:
                    policy = training.policy()
                    outcomes = play(policy, held_out)
                    score = mean_score(outcomes, best_rewards, held_out)
                    figures["validation_score"] = score
                    if score > best_score:
                        best, best_score, best_epoch = policy, score, epoch
                history.append({"epoch": n_earlier + epoch, **figures})
                bar.set_postfix(figures, refresh=False)
                bar.update()
                stalled = stops_early and epoch - best_epoch >= self.n_iter_no_change
                if watch.end_epoch() or stalled:
                    break
            self.__dict__.update(attributes())
        return self

    def _set_up(
        self, task: Task | Shards, earlier: LinearPolicy | None, seed: int
    ) -> tuple[Training, Callable[[Policy, Examples], Outcomes]]:
        """Return the learner at work, and a way to try a policy on some examples."""
        learner, beam_size = self._learner(), self._check_beam_size()
        if isinstance(task, Shards):
            workers = self._workers(task.calls_python)
            sharded = ShardedTraining(learner, task, workers, earlier, beam_size, seed)
            return sharded, sharded.play
        if earlier is None:
            training = learner._start(task, beam_size, seed)
        else:
            training = learner._continue(task, earlier, beam_size, seed)
        return training, lambda policy, examples: policy.play(task, examples, beam_size)

    def _workers(self, needs_processes: bool) -> Workers:
        return Workers(int(self.n_shards), self.n_jobs, needs_processes)

    def _split(
        self, examples: Examples, random: np.random.RandomState
    ) -> tuple[Examples, Examples]:
        """Return the examples to train on and those to hold out."""
        if len(examples) < 2:
            raise ValueError(
                "early_stopping needs at least two labelled examples: one to hold out."
            )
        size = np.clip(round(self.validation_fraction * len(examples)), 1, len(examples) - 1)
        random.shuffle(examples)
        return examples[size:], examples[:size]

    def compact(self) -> Self:
        """Shrink the fitted model for deployment, in place.

        This drops what only further training needs, and the weights that hardly move a score.
        Afterwards the model refuses to go on learning.

        Returns
        -------
        self
        """
        policy = self._linear_policy("compact")
        heads = [prune(weights, self._negligible) for weights in policy.heads]
        self._adopt_pruned(policy._replace(heads=heads))
        return self

    def _adopt_pruned(self, policy: LinearPolicy) -> None:
        """Take on a pruned policy. A subclass also drops what it no longer needs."""
        self._policy = policy

    def _play(self, task: Task, first: int = 0) -> Outcomes:
        """Take the fitted policy through the examples of `task`, from `first` on."""
        examples = np.arange(first, task.n_examples, dtype=np.int64)
        return self._policy.play(task, examples, self._beam_size)


def mean_score(
    outcomes: Outcomes, best_rewards: NDArray[np.float64] | None, examples: Examples
) -> float:
    """Return the share of the best possible reward, or the mean reward if that is not known."""
    best = len(examples) if best_rewards is None else float(best_rewards[examples].sum())
    return float(outcomes.rewards.sum()) / best if best else 1.0
