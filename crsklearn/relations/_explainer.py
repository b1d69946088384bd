"""The weights and decisions of relating, in words."""

from typing import Any

import numpy as np

from crsklearn._engine.decoding.decisions import Key, ScoredGroup
from crsklearn._estimator.explainer import BIAS, DecisionText, Explainer, Line, Scene, as_text
from crsklearn._input.spans import read_texts
from crsklearn.relations._model import ExtractedRelation, Extraction, RelationModel
from crsklearn.relations._task import EDGE, TEMPLATES, RelationTask
from crsklearn.relations._texts import SpannedText, Words


class RelationExplainer(Explainer):
    constraints = ("known",)
    model: RelationModel

    def name_key(self, head: int, key: Key) -> str:
        template, *values = np.array(key, np.uint32).view(np.int32).tolist()
        return " ".join(map(self._name_part, TEMPLATES[template].split(), values)) or BIAS

    def name_column(self, head: int, band: int, column: int) -> str:
        ties = self.model.schema.ties[column]
        return ", ".join(f"{label} {'->' if ahead else '<-'}" for label, ahead in ties) or "none"

    def make_task(self, X: Any, stages: list[Any], **constraints: Any) -> RelationTask:
        (text,), schema = read_texts(X), self.model.schema
        known = self.estimator._read_known([text], constraints.get("known"))
        self.found = Extraction(self.model.find_spans([text], known)[0], [])
        read = SpannedText.read(Words.read(text, 0), self.found.spans)
        problem, self.spans = schema.encode([read]), read.spans
        self.pairs = problem.pairs[["a", "b"]].tolist()
        self.actions = [self.name_column(0, 0, column) for column in range(len(schema.ties))]
        lines = [Line(as_text(f"{span.text} [{span.label}]")) for span in self.spans]
        self.scene = Scene(lines, target=[], titles=("Spans", "Relations"))
        # A trace follows one episode, so that has all stretches.
        whole = np.array([[0, len(self.pairs)]], np.int64)
        return schema.task(problem._replace(stretches=whole, weights=np.ones(1)))

    def describe(self, scored: ScoredGroup) -> DecisionText:
        a, b = self.pairs[scored.subject]
        subject = f'"{as_text(self.spans[a].text)}" and "{as_text(self.spans[b].text)}"'
        return DecisionText(subject, self.actions, a)

    def take(self, step: int, scored: ScoredGroup, column: int) -> None:
        ends = [self.spans[at] for at in self.pairs[scored.subject]]
        assert self.scene.target is not None
        for label, goes_forward in self.model.schema.ties[column]:
            head, tail = ends if goes_forward else ends[::-1]
            self.found.relations.append(ExtractedRelation(head, tail, label, 1.0))
            self.scene.target.append(
                Line(as_text(f"{head.text} -{label}-> {tail.text}"), step=step)
            )

    def finish(self) -> Any:
        return self.found.target()

    def _name_part(self, part: str, value: int) -> str:
        if part == "handicap":
            return "<handicap of none>"
        if part.startswith("#role"):
            column, is_later = divmod(value, 2)
            side = "later" if is_later else "earlier"
            return f'{part[1:]}="the {side} of {self.name_column(0, 0, column)}"'
        if part.startswith("#"):
            return f"{part[1:]}={value}"
        if value < 0:
            return f"{part}={'<none>' if value == EDGE else '<rare>'}"
        return f'{part}="{self.model.schema.vocabulary[value]}"'
