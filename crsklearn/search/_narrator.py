"""A search's weights and decisions, in words."""

from __future__ import annotations

from typing import Any, cast

from crsklearn._engine.decisions import Key, Offer
from crsklearn._engine.task import Task
from crsklearn._narration import Line, Narrator, Question, Scene, as_text, outline
from crsklearn._user_code.examples import read_examples
from crsklearn._user_code.lexicon import Lexicon
from crsklearn.search._frontiers import BestFirstTask, DepthFirstTask
from crsklearn.search._results import SearchResult


class SearchNarrator(Narrator):
    groups_compete = True

    def name_key(self, head: int, key: Key) -> str:
        lexicon: Lexicon = self.model._lexicon
        return lexicon.name_feature(key)

    def name_column(self, head: int, band: int, column: int) -> str:
        return "<any node>"

    def pose(self, X: Any, stages: list[Any], **constraints: Any) -> Task:
        space = self.model._fitted_space(read_examples(X, "X"))
        self.task = cast(BestFirstTask | DepthFirstTask, self.model._task(space))
        self.opened: list[Line] = []
        self.parents: list[int] = []
        self.steps = {-1: -1}  # by node
        return self.task

    def ask(self, offer: Offer) -> Question:
        return Question("node to open", [value for _, _, value in self.task.on_offer(offer.group)])

    def take(self, step: int, offer: Offer, column: int) -> None:
        node, parent, value = self.task.on_offer(offer.group)[column]
        self.steps[node] = step
        self.opened.append(Line(as_text(value), step=step))
        self.parents.append(self.steps[parent])

    def finish(self) -> SearchResult:
        self.scene = Scene(target=outline(self.opened, self.parents), titles=("", "Opened nodes"))
        return self.task.results[0]
