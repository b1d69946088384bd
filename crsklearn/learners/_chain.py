"""One learner after another, on the same weights."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, repeat
from numbers import Integral
from typing import Any

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.model.optimizer import Optimizer
from crsklearn._engine.policy import ExampleIds, Policy
from crsklearn._estimator.learner import Learner, Training
from crsklearn.learners._gradient import LinearLearner

#: A ranking loss stops at a margin of 1, at which a softmax would still sample almost at random. So
#: the weights are scaled up first, but less if the oracle may be suboptimal, to keep exploring.
_EXACT_ORACLE, _ANY_ORACLE = 10.0, 3.0


class Chain(LinearLearner):
    """Run learners in turn, each from the weights that the one before has left.

    The usual chain imitates an oracle first, and then reinforces what the rewards favour.

    Parameters
    ----------
    steps : list of (learner, int)
        Each learner with its number of epochs. These take the place of the estimator's
        `max_iter`. Any learner will do but `Searn`, which has no weights, and `Chain`.

    Examples
    --------
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.learners import OLPOMDP, Chain, CRank
    >>> X, y = [[{"word": "dogs"}, {"word": "bark"}]] * 5, [["noun", "verb"]] * 5
    >>> chain = Chain([(CRank(), 3), (OLPOMDP(), 2)])
    >>> LeftToRightTagger(learner=chain, random_state=0).fit(X, y).n_iter_
    5
    """

    def __init__(self, steps: Sequence[tuple[Learner, int]] = ()) -> None:
        self.steps = steps

    def _train(
        self, task: Task, optimizers: Sequence[Optimizer], beam_size: int, seed: int
    ) -> ChainTraining:
        steps = self._checked_steps()
        for learner, _ in steps:  # so that a bad parameter shows now, not after some epochs
            learner._start(task, beam_size, seed)

        def trainings() -> Iterator[Training]:
            seeds = count(seed)
            for learner, factor in self._stages(task):
                if factor:
                    for optimizer in optimizers:
                        optimizer.restart(factor)
                    training = learner._train(task, optimizers, beam_size, next(seeds))
                yield training

        return ChainTraining(trainings())

    def _stages(self, task: Task) -> Iterator[tuple[LinearLearner, float]]:
        drew, sharpening = True, _EXACT_ORACLE if task.traits.always_has_costs else _ANY_ORACLE
        for learner, n_epochs in self._checked_steps():
            yield learner, sharpening if learner._draws_by_softmax and not drew else 1
            yield from repeat((learner, 0), n_epochs - 1)
            drew = learner._draws_by_softmax

    def _n_supervised_epochs(self) -> int | None:
        n_before = 0
        for learner, n_epochs in self._checked_steps():
            if learner._n_supervised_epochs() is not None:
                return n_before
            n_before += n_epochs
        return None

    def _n_epochs(self, max_iter: int, partial: bool) -> int:
        if partial:
            raise TypeError(
                "partial_fit takes one epoch, so it cannot follow a Chain. Call it with each of "
                "the chain's learners in turn."
            )
        return sum(n_epochs for _, n_epochs in self._checked_steps())

    def _checked_steps(self) -> list[tuple[LinearLearner, int]]:
        steps = []
        step: Any
        for step in self.steps if isinstance(self.steps, Sequence) and self.steps else [self.steps]:
            is_pair = isinstance(step, tuple | list) and len(step) == 2
            learner, n_epochs = step if is_pair else (0, 0)
            is_count = isinstance(n_epochs, Integral) and int(n_epochs) > 0
            if isinstance(learner, Chain) or not (isinstance(learner, LinearLearner) and is_count):
                raise ValueError(
                    "The 'steps' parameter of Chain must list (learner, number of epochs) "
                    f"pairs, of any learners but Searn and Chain. Got {step!r} instead."
                )
            steps.append((learner, int(n_epochs)))
        return steps


class ChainTraining:
    accumulates = True

    def __init__(self, by_epoch: Iterator[Training]) -> None:
        self._by_epoch = by_epoch

    def epoch(self, examples: ExampleIds) -> Outcomes:
        self._current = next(self._by_epoch)
        return self._current.epoch(examples)

    def split_epoch(self, early: ExampleIds, late: ExampleIds) -> tuple[Outcomes, Policy]:
        self._current = next(self._by_epoch)
        return self._current.split_epoch(early, late)

    def policy(self) -> Policy:
        return self._current.policy()
