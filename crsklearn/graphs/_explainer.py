"""The graph labeler's weights and decisions, in words."""

from typing import Any

from crsklearn._engine.decoding.decisions import Key
from crsklearn._engine.decoding.task import Task
from crsklearn._estimator.explainer import BIAS
from crsklearn._labelling.explainer import LabellingExplainer
from crsklearn.graphs._smoothing import N_VIEWS
from crsklearn.graphs._task import FARTHER, GIVEN, GUESSED

_TALLIES = {
    GIVEN: "neighbours known as",
    FARTHER: "neighbours' neighbours known as",
    GUESSED: "neighbours guessed as",
}


class GraphExplainer(LabellingExplainer):
    noun = "node"
    constraints = ("known",)

    def name_input(self, feature: int) -> str:
        feature, view = divmod(feature, N_VIEWS)
        return ("nearby " if view else "") + super().name_input(feature)

    def name_key(self, head: int, key: Key) -> str:
        return f"{_TALLIES[key[0] - 1]} {self.labels[key[1]]}" if key[0] else BIAS

    def make_task(self, X: Any, stages: list[Any], **constraints: Any) -> Task:
        task: Task = self.model.make_task(X, constraints.get("known"))
        self.set_scene(task)  # by number, since a node's first feature is seldom its name
        return task
