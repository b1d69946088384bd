"""SEARN's iterations: play by a mixture of policies, cost the decisions, fit a classifier."""

from collections import defaultdict
from collections.abc import Generator
from copy import copy
from random import Random
from typing import Any

import numpy as np

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.decoding.stepper import DecisionFeatures, FeatureIndex, Stepper
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import ExampleIds
from crsklearn.learners._classifier_policy import ClassifierPolicy
from crsklearn.learners._classifiers import (
    ClassifierExamples,
    FittedClassifier,
    Floats,
    MixedClassifiers,
)
from crsklearn.learners._lockstep import Episode, Request, Scorers, best_candidate, play_in_lockstep

#: Returns that differ by less than this share of a decision's reward differ only by rounding.
ROUNDING = 1e-6
#: Fewer examples than this do not repay a further fit of the classifier.
SMALLEST_HOLDOUT = 20


class Mixture:
    """The latest classifiers with probability `beta`, and otherwise the mixture before them."""

    def __init__(self, beta: float) -> None:
        self.beta = beta
        self.members: list[dict[int, FittedClassifier]] = []

    def draw(self, random: Random) -> Scorers | None:
        """Return None for the oracle."""
        return next((each for each in reversed(self.members) if random.random() < self.beta), None)

    def without_oracle(self) -> Scorers:
        """Return each kind's classifiers, with the chances that `draw` takes them."""
        mixed = {kind: MixedClassifiers([], []) for kind in self.members[-1]}
        for age, member in enumerate(reversed(self.members)):
            for kind, classifier in member.items() if (share := (1 - self.beta) ** age) else ():
                mixed[kind].members.append(classifier)
                mixed[kind].shares.append(float(share))
        return mixed

    def choose(
        self, decisions: list[DecisionFeatures], random: Random
    ) -> Generator[Request, None, tuple[DecisionFeatures, int]]:
        """Return a candidate, as its decision and column. Chance stands in for a missing oracle."""
        if (scorers := self.draw(random)) is not None:
            return (yield from best_candidate(scorers, decisions))
        decision = random.choice(decisions)
        columns = np.flatnonzero(decision.valid)
        if decision.costs is not None:
            costs = np.fmin(decision.costs[columns], np.inf)
            columns = columns[costs == costs.min()]
        return decision, int(columns[int(random.random() * len(columns))])


class SearnTraining:
    accumulates = False

    def __init__(self, searn: Any, task: Task, estimator: Any, seed: int) -> None:
        self.task, self.estimator, self.supervision = task, estimator, searn.supervision
        self.horizon, self.max_candidates = searn.horizon, searn.max_candidates
        self.mixture, self.predicts_by_mixture = Mixture(searn.beta), searn.predictor == "mixture"
        self.index = FeatureIndex()
        self.random = Random(seed)
        self.batches: dict[int, list[ClassifierExamples]] = defaultdict(list)

    def epoch(self, examples: ExampleIds) -> Outcomes:
        self.batches.clear()
        forks = self.supervision == "rollout" or not self.task.traits.always_has_costs
        outcomes = play_in_lockstep(
            self.task, examples, self.index, self._episode, is_training=True, forks=forks
        )
        random = np.random.default_rng(self.random.getrandbits(64))
        # A kind of decision that taught nothing this time keeps its classifier.
        scorers = dict(self.mixture.members[-1]) if self.mixture.members else {}
        for kind, batches in self.batches.items():
            scorers[kind] = FittedClassifier.fit(self.estimator, batches, random)
        self.mixture.members.append(scorers)
        return outcomes

    def split_epoch(self, early: ExampleIds, late: ExampleIds) -> tuple[Outcomes, ClassifierPolicy]:
        if len(late) < SMALLEST_HOLDOUT:
            return self.epoch(np.append(early, late)), self.policy()
        trial = copy(self)
        trial.mixture, trial.random = Mixture(self.mixture.beta), copy(self.random)
        trial.mixture.members += self.mixture.members
        trial.epoch(early)
        return self.epoch(np.append(early, late)), trial.policy()

    def policy(self) -> ClassifierPolicy:
        if self.predicts_by_mixture:
            return ClassifierPolicy(self.index, self.mixture.without_oracle())
        return ClassifierPolicy(self.index, self.mixture.members[-1])

    def _episode(self, stepper: Stepper, example: int) -> Episode:
        user = "Searn(supervision='oracle')" if self.supervision == "oracle" else None
        state, actions, loss = stepper.start(example), [], 0.0
        while not stepper.is_final(state):
            decisions = stepper.describe(state, user)
            decision, column = yield from self.mixture.choose(decisions, self.random)
            costs = yield from self._learn(stepper, state, decision, column)
            loss += np.fmax(costs[column] - np.fmin.reduce(costs), 0)
            # Prediction also scores the groups that are not chosen, so learn from one of them too.
            if (other := self.random.choice(decisions)) is not decision:
                yield from self._learn(stepper, state, other, int(other.valid.argmax()))
            state, _ = stepper.step(state, decision.group, column)
            actions.append((decision.group, column))
        return actions, loss

    def _learn(
        self, stepper: Stepper, state: int, decision: DecisionFeatures, column: int
    ) -> Generator[Request, None, Floats]:
        """Keep the examples that a decision gives, and return its costs."""
        costs = decision.costs
        if costs is None or self.supervision == "rollout":
            costs = yield from self._rollout_costs(stepper, state, decision, column)
        if batch := ClassifierExamples.from_costs(decision, costs):
            self.batches[decision.kind].append(batch)
        return costs

    def _rollout_costs(
        self, stepper: Stepper, state: int, decision: DecisionFeatures, column: int
    ) -> Generator[Request, None, Floats]:
        """Cost `column`, the oracle's choice and some others at random. The rest are NaN."""
        columns = np.flatnonzero(decision.valid).tolist()
        if len(columns) > self.max_candidates:
            self.random.shuffle(columns)
            if decision.costs is not None:
                advised = min(columns, key=np.fmin(decision.costs, np.inf).__getitem__)
                columns.insert(0, advised)
            columns = list(dict.fromkeys([column, *columns]))[: self.max_candidates]
        returns = np.full(len(decision.valid), np.nan)
        # All rollouts get the same draws, so that luck does not pass for a difference in cost.
        seed = self.random.getrandbits(64)
        for tried in columns if len(columns) > 1 else []:
            random = Random(seed)
            ahead, returns[tried] = stepper.step(state, decision.group, tried)
            for _ in range(self.horizon):
                if stepper.is_final(ahead):
                    break
                chosen, choice = yield from self.mixture.choose(stepper.describe(ahead), random)
                ahead, reward = stepper.step(ahead, chosen.group, choice)
                returns[tried] += reward
        costs = (np.fmax.reduce(returns) - returns) / stepper.reward_unit
        return np.where(costs < ROUNDING, 0, costs)
