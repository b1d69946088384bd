"""A search's weights and decisions, in words."""

from typing import Any, cast

from crsklearn._engine.decoding.decisions import Key, ScoredGroup
from crsklearn._engine.decoding.task import Task
from crsklearn._estimator.explainer import DecisionText, Explainer, Line, Scene, as_text, outline
from crsklearn._user_code.examples import read_examples
from crsklearn._user_code.symbols import SymbolTable
from crsklearn.search._frontiers import BestFirstTask, DepthFirstTask
from crsklearn.search._results import SearchResult


class SearchExplainer(Explainer):
    groups_compete = True

    def name_key(self, head: int, key: Key) -> str:
        symbols: SymbolTable = self.model.symbols
        return symbols.name_feature(key)

    def name_column(self, head: int, band: int, column: int) -> str:
        return "<any node>"

    def make_task(self, X: Any, stages: list[Any], **constraints: Any) -> Task:
        space = self.estimator._space(self.model, read_examples(X, "X"))
        self.task = cast(BestFirstTask | DepthFirstTask, self.estimator._task_maker()(space))
        self.opened: list[Line] = []
        self.parents: list[int] = []
        self.steps = {-1: -1}  # by node
        return self.task

    def describe(self, scored: ScoredGroup) -> DecisionText:
        return DecisionText(
            "node to open", [value for _, _, value in self.task.on_offer(scored.group)]
        )

    def take(self, step: int, scored: ScoredGroup, column: int) -> None:
        node, parent, value = self.task.on_offer(scored.group)[column]
        self.steps[node] = step
        self.opened.append(Line(as_text(value), step=step))
        self.parents.append(self.steps[parent])

    def finish(self) -> SearchResult:
        self.scene = Scene(target=outline(self.opened, self.parents), titles=("", "Opened nodes"))
        return self.task.results[0]
