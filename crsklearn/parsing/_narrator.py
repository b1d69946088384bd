"""The parser's weights and decisions, in words."""

from __future__ import annotations

from typing import Any, cast

from crsklearn._engine.decisions import Key, Offer
from crsklearn._narration import Line, Mark, Narrator, Question, as_text
from crsklearn.parsing._task import ParsingTask
from crsklearn.parsing._templates import templates_for
from crsklearn.parsing._words import BLANK, read_words

# A move is also the head that then scores the relation of its arc.
_SHIFT, _LEFT, _RIGHT = range(3)
_MOVES = "shift", "left arc", "right arc"


class ParsingNarrator(Narrator):
    reads_tokens = True

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.lexicon, self.relations = model._lexicon, model._relations
        self.relation_names = list(map(self.relations.name, range(len(self.relations))))
        self.stack: list[int] = []
        self.front = 0

    def name_key(self, head: int, key: Key) -> str:
        return templates_for(self.lexicon.columns).name(key, self.lexicon, self.relations)

    def name_head(self, head: int) -> str:
        return "" if head == _SHIFT else f"{_MOVES[head]}: "

    def name_column(self, head: int, band: int, column: int) -> str:
        return _MOVES[column] if head == _SHIFT else str(self.relation_names[column])

    def pose(self, X: Any, stages: list[Any], **constraints: Any) -> ParsingTask:
        self.task, self.offsets = cast(tuple[ParsingTask, Any], self.model._pose(X))
        columns = read_words(X).columns
        forms = columns.get("form") or next(iter(columns.values()), [])
        self.scene.source = [Line(as_text(form)) for form in forms]
        self.words = [*(line.text for line in self.scene.source), "<root>"]
        return self.task

    def ask(self, offer: Offer) -> Question:
        if offer.head == _SHIFT:
            stack = " ".join(self.words[word] for word in self.stack[-2:]) or BLANK
            return Question(f"{stack} | {self.words[self.front]}", _MOVES, offer.subject)
        subject = f"{self.words[offer.subject]} under {self._governor(offer.head)}"
        return Question(subject, self.relation_names, offer.subject)

    def take(self, step: int, offer: Offer, column: int) -> None:
        if offer.head != _SHIFT:
            arc = f"{self.relation_names[column]} of {self._governor(offer.head)}"
            self.scene.marks.append(Mark(self.stack.pop(), arc, step))
        elif column == _SHIFT:
            self.scene.marks.append(Mark(self.front, "on the stack", step))
            self.stack.append(self.front)
            self.front += 1

    def finish(self) -> Any:
        return self.relations.decode(self.task.arcs(), self.offsets)[0]

    def _governor(self, move: int) -> str:
        return self.words[self.front if move == _LEFT else self.stack[-2]]
