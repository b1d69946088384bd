"""The taggers' weights and decisions, in words."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np

from crsklearn._engine.decoding.decisions import Key, ScoredGroup
from crsklearn._engine.decoding.task import Task
from crsklearn._estimator.explainer import BIAS, DecisionText
from crsklearn._labelling.explainer import LabellingExplainer
from crsklearn._labelling.task import CONSTANT, EDGE, JOINED, MAX_CONTEXT
from crsklearn.taggers._passes import BY_CHANGES, BY_PASS, GO_ON, N_GRADES, STOP, WIDEST_LEAD

_STOPPING = {STOP: "<stop>", GO_ON: "<another pass>"}


class TaggingExplainer(LabellingExplainer):
    constraints = "known", "allowed"
    reads_tokens = True

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        params = self.model.task_params
        self.n_passes = params.get("n_passes", 1)
        self.stopping_head = self.n_passes if "pass_cost" in params else None

    def name_key(self, head: int, key: Key) -> str:
        if head == self.stopping_head:
            return _name_stopping(*key)
        kind, first = key[0], key[1] - MAX_CONTEXT
        if kind == CONSTANT:
            return BIAS
        if kind == JOINED:
            return f"{self.name_input(self._joined[key[2]])} {self._name_label(first, key[3])}"
        offsets = [offset for offset in range(first, first + kind + 1) if offset][:kind]
        labels = key[2] << 32 | key[3]
        return " ".join(
            self._name_label(offset, labels >> 16 * (kind - 1 - place) & 0xFFFF)
            for place, offset in enumerate(offsets)
        )

    def name_head(self, head: int) -> str:
        if head == self.stopping_head:
            return ""
        if self.n_passes > 1:
            return f"pass {head + 1}: "
        return f"{head - 1} around labelled: " if head else ""

    def name_column(self, head: int, band: int, column: int) -> Hashable:
        if head == self.stopping_head:
            return _STOPPING[column]
        return super().name_column(head, band, column)

    def make_task(self, X: Any, stages: list[Any], **constraints: Any) -> Task:
        known, allowed = constraints.get("known"), constraints.get("allowed")
        task: Task = self.estimator._make_task(self.model, self.model.problem(X, known, allowed))
        self.set_scene(task, stages)
        return task

    def describe(self, scored: ScoredGroup) -> DecisionText:
        if scored.subject < 0:
            return DecisionText(f"after pass {self.n_visits[0]}", list(_STOPPING.values()))
        return super().describe(scored)

    def take(self, step: int, scored: ScoredGroup, column: int) -> None:
        if scored.subject >= 0:
            super().take(step, scored, column)

    @cached_property
    def _joined(self) -> dict[int, int]:
        features = np.flatnonzero(self.model.joined)
        return dict(zip(self.model.joined[features].tolist(), features.tolist(), strict=True))

    def _name_label(self, offset: int, label: int) -> str:
        edge = "<start>" if offset < 0 else "<end>"
        return f"label[{offset:+}]={edge if label == EDGE else self.labels[label]}"


def _name_stopping(kind: int, a: int, share: int, grade: int) -> str:
    """Name a key of `PassesTask.describe_stopping`."""
    if kind == BY_PASS:
        return f"after pass {a}"
    tokens = f"over 1/{2**share} of the tokens" if share else "no token"
    event = (
        "changed" if kind == BY_CHANGES else f"led by under {(grade + 1) * WIDEST_LEAD / N_GRADES}"
    )
    return f"{tokens} {event} in {'a later' if a else 'the first'} pass"
