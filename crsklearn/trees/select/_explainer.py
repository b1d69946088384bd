"""The weights and decisions of selecting, in words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.readers.choice import read_documents
from crsklearn._documents.values.names import name_operation
from crsklearn._engine.decoding.decisions import Key, ScoredGroup
from crsklearn._estimator.explainer import DecisionText, Explainer, Line, Scene, as_text
from crsklearn.trees._feature_table import first_copies
from crsklearn.trees.build._explainer import list_source
from crsklearn.trees.select import _task
from crsklearn.trees.select._encoder import TEMPLATES, name_run_feature
from crsklearn.trees.select._fields import Field
from crsklearn.trees.select._page import GROUP, RULE, RUN, pieces_of
from crsklearn.trees.select._selection import Selection

_COLUMNS = {
    _task.TAKE: "{}",
    _task.CORE: "{}: as the core",
    _task.IN_CORE: "{}: in the core",
    _task.BESIDE_CORE: "{}: beside the core",
    _task.AWAY: "{}: away from the core",
}
_KEYS = {
    _task.NOTHING: ["is_item"],
    _task.VOTES: ["rule", "equal_results"],
    _task.RESULT_LENGTH: ["rule", "result_length"],
    _task.LIKENESS: ["likeness", "place"],
    _task.DISTANCE: ["likeness", "place", "levels_above_core"],
    _task.NESTING: ["nesting"],
    _task.GAP: ["gap", "place"],
    _task.GAP_LIKENESS: ["gap", "likeness"],
    _task.REPEAT: ["repeats", "likeness"],
}
_WORDS = {
    "likeness": ["none", "same tags", "same name", "same tags and name", "member of the core"],
    "place": ["before the core", "among the core", "after the core"],
    "nesting": ["apart", "holds a member", "within a member"],
    "repeats": ["no", "yes"],
}


class SelectingExplainer(Explainer):
    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.selection: Selection = self.model.conversion
        self.fields: list[Field] = self.selection.fields
        self.feature_keys = self.selection.table.keys(TEMPLATES)

    def name_input(self, feature: int) -> str:
        return name_run_feature(self.selection.table, self.feature_keys[feature].tolist())

    def name_key(self, head: int, key: Key) -> str:
        kind, *values = key
        if kind == _task.NOTHING:
            return "<skip>" if values[0] else "<none>"
        return " ".join(map(self._name_part, _KEYS[kind], values))

    def name_column(self, head: int, band: int, column: int) -> str:
        if head == _task.CONTEXT:
            return self.fields[column].name
        firsts = self.selection.first_columns
        if column >= firsts[-1]:
            field, operation, _ = self.selection.rules[column - firsts[-1]]
            return f"{self.fields[field].name}: {name_operation(operation)}"
        field = int(firsts.searchsorted(column, "right")) - 1
        return _COLUMNS[int(column - firsts[field])].format(self.fields[field].name)

    def first_copies(self) -> NDArray[np.int64]:
        return first_copies(self.feature_keys)

    def make_task(self, X: Any, stages: list[Any], **constraints: Any) -> _task.SelectionTask:
        ((self.source,),) = self.model.read_batches(list(enumerate(read_documents(X))), "raise")
        self.runs, self.page = self.selection.encode(self.source)
        self.task = self.selection.task([self.page])
        self.lines, self.run_lines = list_source(self.runs)
        return self.task

    def describe(self, scored: ScoredGroup) -> DecisionText:
        field, core, options = self.task.snapshot(scored.subject)
        name, page = self.fields[field].name, self.page
        if self.fields[field].is_list and core < 0:
            _, firsts, sizes = np.unique(page.runs[:, GROUP], return_index=True, return_counts=True)
            groups = (
                f'{size} like "{as_text(self.runs.texts[run])}"'
                for run, size in zip(firsts, sizes, strict=True)
            )
            best = int(scored.scores.argmax())
            focus = self.run_lines[firsts[best - 1]] if best else None
            return DecisionText(f"the core of {name}", ["none", *groups], focus)
        actions = list(map(self._name_option, options))
        if core >= 0:
            run = page.options[options[0], RUN]
            subject = f'{name}: "{as_text(self.runs.texts[run])}"'
            return DecisionText(subject, ["skip", *actions], self.run_lines[run])
        best = int(scored.scores.argmax())
        focus = self.run_lines[page.options[options[best - 1], RUN]] if best else None
        return DecisionText(name, ["none", *actions], focus)

    def take(self, step: int, scored: ScoredGroup, column: int) -> None:
        pass  # the task's output says which decision took each value

    def finish(self) -> Any:
        values = self.model.list_values(self.source, self.runs, self.page, self.task.output(0))
        target = []
        for field, text, (step, *_) in values:
            target.append(Line(self.fields[field].name, is_markup=True, step=step))
            target.append(Line(as_text(text), depth=1, step=step))
        self.scene = Scene(self.lines, target=target, titles=("Source", "Target"))
        return self.selection.write(values)

    def _name_option(self, option: int) -> str:
        operation = self.selection.rules[self.page.options[option, RULE]].operation
        return f'{name_operation(operation)}: "{as_text(" | ".join(pieces_of(self.page, option)))}"'

    def _name_part(self, part: str, value: int) -> str:
        if part == "rule":
            return f'rule="{name_operation(self.selection.rules[value].operation)}"'
        if part in _WORDS:
            return f'{part}="{_WORDS[part][value]}"'
        if part == "gap":  # to the last run that was taken
            return f"gap<{2 ** (value - 1)}" if value else "gap=<none>"
        return f"{part}={value}" if part == "levels_above_core" else f"{part}<{2**value}"
