"""The graph labeler's weights and decisions, in words."""

from __future__ import annotations

from typing import Any

from crsklearn._engine.decisions import Key
from crsklearn._engine.task import Task
from crsklearn._narration import BIAS
from crsklearn.graphs._smoothing import N_VIEWS
from crsklearn.taggers._narrator import LabellingNarrator

# In the order of the tallies in `_task.pyx`
_TALLIES = "neighbours known as", "neighbours' neighbours known as", "neighbours guessed as"


class GraphNarrator(LabellingNarrator):
    noun = "node"
    constraints = ("known",)

    def name_input(self, feature: int) -> str:
        feature, view = divmod(feature, N_VIEWS)
        return ("nearby " if view else "") + super().name_input(feature)

    def name_key(self, head: int, key: Key) -> str:
        return f"{_TALLIES[key[0] - 1]} {self.labels[key[1]]}" if key[0] else BIAS

    def pose(self, X: Any, stages: list[Any], **constraints: Any) -> Task:
        task: Task = self.model._pose(X, constraints.get("known"))
        self.set_scene(task)  # by number, since a node's first feature is seldom its name
        return task
