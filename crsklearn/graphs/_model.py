"""A fitted graph labeler, and what it learns from."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from crsklearn._engine.policy import ExampleIds, LinearPolicy
from crsklearn._estimator.fitted import check_range
from crsklearn._estimator.trainer import hold_out
from crsklearn._estimator.training import EngineModel, Holdout, TrainingSet
from crsklearn._input.constraints import read_constraints
from crsklearn._input.ragged import Predictions
from crsklearn._labelling.model import LabellingModel
from crsklearn._labelling.targets import Targets
from crsklearn._parallel.shards import Shard
from crsklearn.features._encoder import Encoder
from crsklearn.graphs._input import read_graphs
from crsklearn.graphs._problem import GraphProblem
from crsklearn.graphs._smoothing import N_VIEWS, with_surroundings
from crsklearn.graphs._task import GraphTask


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphModel(LabellingModel):
    n_hops: int
    n_passes: int  # 0 for any order

    def check_stored(self) -> None:
        super().check_stored()
        check_range("n_hops", self.n_hops, range(101))
        check_range("n_passes", self.n_passes, range(101))

    def make_task(self, X: Any, known: Any) -> GraphTask:
        nodes, edges = read_graphs(X, self.encoder, grow=False)
        offsets, n_features = nodes.offsets, self.encoder.n_features
        given = np.full(offsets[-1], -1, np.int32)
        if (mask := read_constraints(known, None, self.labels, offsets)) is not None:
            given = np.where(mask.sum(axis=1) == 1, mask.argmax(axis=1), -1).astype(np.int32)
        nodes = with_surroundings(nodes, n_features, edges, self.n_hops)
        problem = GraphProblem.for_prediction(
            nodes, N_VIEWS * n_features, edges, len(self.labels), given
        )
        return GraphTask(problem, self.n_passes)

    def predict(self, X: Any, known: Any) -> Predictions[list[Any]]:
        task = self.make_task(X, known)
        self.play(task)
        return Predictions(task.named_labels(self.labels))

    def restricted_to(self, policy: LinearPolicy) -> Self:
        if not self.encoder.is_named:
            return replace(self, policy=policy)
        keep = np.logical_or.reduce(policy.used_inputs().reshape(-1, N_VIEWS), axis=1)
        policy = policy.take(np.flatnonzero(keep.repeat(N_VIEWS)))
        return replace(self, policy=policy, encoder=self.encoder.select(keep))


class GraphTrainingSet(TrainingSet[GraphModel]):
    def __init__(
        self, labeler: Any, X: Any, y: Any, sample_weight: Any, earlier: GraphModel | None
    ) -> None:
        encoder, labels = (earlier.encoder.copy(), earlier.labels) if earlier else (Encoder(), [])
        nodes, edges = read_graphs(X, encoder, grow=True)
        targets = Targets.read(y, sample_weight, nodes.offsets, labels)
        n_hops = int(labeler.n_hops)
        self._n_passes = n_passes = int(labeler.n_passes) if labeler.order == "passes" else 0
        self._model = partial(
            GraphModel,
            classes_=targets.classes(has_earlier=bool(earlier)),
            labels=targets.labels,
            encoder=encoder,
            n_hops=n_hops,
            n_passes=n_passes,
        )

        random = check_random_state(labeler.random_state)
        held_out = np.zeros(len(targets.truth), bool)
        if labeler.early_stopping:
            labelled = np.flatnonzero(targets.weights)
            held_out[hold_out(labelled, labeler.validation_fraction, random)[1]] = True
        self._problem = problem = GraphProblem.for_training(
            with_surroundings(nodes, encoder.n_features, edges, n_hops),
            N_VIEWS * encoder.n_features,
            edges,
            targets,
            held_out,
            shares=labeler.hidden_fractions,
            seed=random.randint(2**31 - 1),
        )
        self.task = task = GraphTask(problem, n_passes)
        self.best_rewards, self.groups = task.best_rewards(), problem.nodes.pieces[:, -1]
        self.validation = np.flatnonzero(problem.episodes[:, -1])

    def make_model(self, trained: EngineModel, holdout: Holdout) -> GraphModel:
        return self._model(**vars(trained))

    def shard(self, examples: ExampleIds) -> Shard:
        return Shard(examples, partial(GraphTask, self._problem.part(examples), self._n_passes))
