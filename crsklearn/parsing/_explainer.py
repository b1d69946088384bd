"""The parser's weights and decisions, in words."""

from typing import Any, cast

from crsklearn._engine.decoding.decisions import Key, ScoredGroup
from crsklearn._estimator.explainer import Annotation, DecisionText, Explainer, Line, as_text
from crsklearn.parsing._task import MOVES, ParsingTask
from crsklearn.parsing._templates import templates_for
from crsklearn.parsing._words import BLANK, read_words


class ParsingExplainer(Explainer):
    reads_tokens = True

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.encoder, self.relations = self.model.encoder, self.model.relations
        self.relation_names = list(map(self.relations.name, range(len(self.relations))))
        self.stack: list[int] = []
        self.front = 0

    def name_key(self, head: int, key: Key) -> str:
        return templates_for(self.encoder.columns).name(key, self.encoder, self.relations)

    def name_head(self, head: int) -> str:
        return "" if MOVES[head] == "shift" else f"{MOVES[head]}: "

    def name_column(self, head: int, band: int, column: int) -> str:
        return MOVES[column] if MOVES[head] == "shift" else str(self.relation_names[column])

    def make_task(self, X: Any, stages: list[Any], **constraints: Any) -> ParsingTask:
        self.task, self.offsets = cast(tuple[ParsingTask, Any], self.model.make_task(X))
        columns = read_words(X).columns
        forms = columns.get("form") or next(iter(columns.values()), [])
        self.scene.source = [Line(as_text(form)) for form in forms]
        self.words = [*(line.text for line in self.scene.source), "<root>"]
        return self.task

    def describe(self, scored: ScoredGroup) -> DecisionText:
        if MOVES[scored.head] == "shift":
            stack = " ".join(self.words[word] for word in self.stack[-2:]) or BLANK
            subject = f"{stack} | {self.words[self.front]}"
            return DecisionText(subject, [*MOVES.values()], scored.subject)
        subject = f"{self.words[scored.subject]} under {self._governor(scored.head)}"
        return DecisionText(subject, self.relation_names, scored.subject)

    def take(self, step: int, scored: ScoredGroup, column: int) -> None:
        if MOVES[scored.head] != "shift":
            arc = f"{self.relation_names[column]} of {self._governor(scored.head)}"
            self.scene.marks.append(Annotation(self.stack.pop(), arc, step))
        elif MOVES[column] == "shift":
            self.scene.marks.append(Annotation(self.front, "on the stack", step))
            self.stack.append(self.front)
            self.front += 1

    def finish(self) -> Any:
        return self.relations.decode(self.task.arcs(), self.offsets)[0]

    def _governor(self, move: int) -> str:
        return self.words[self.front if MOVES[move] == "left arc" else self.stack[-2]]
