"""The weights and decisions of selecting, in words."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from crsklearn._documents.source import TEXT
from crsklearn._documents.xpaths import XPaths
from crsklearn._engine.decoding.decisions import Key, ScoredGroup
from crsklearn._estimator.explainer import DecisionText, Line, as_text
from crsklearn.trees._explainer import TreeExplainer, list_source
from crsklearn.trees.select import _task
from crsklearn.trees.select._candidate_features import BAGS
from crsklearn.trees.select._encoder import TEMPLATES
from crsklearn.trees.select._fields import Field
from crsklearn.trees.select._hints import HINTS
from crsklearn.trees.select._method import Selecting
from crsklearn.trees.select._row_sets import RowHints

_CAPTION = 30  # characters
_COLUMNS = {
    _task.TAKE: "{}",
    _task.ANCHOR: "{}: as the anchor",
    _task.IN_ANCHOR: "{}: in the anchor",
    _task.BESIDE_ANCHOR: "{}: beside the anchor",
    _task.AWAY: "{}: away from the anchor",
}
_KEYS = {
    _task.VOTES: ["rule", "equal_results"],
    _task.RESULT_LENGTH: ["rule", "result_length"],
    _task.LIKENESS: ["likeness", "place"],
    _task.DISTANCE: ["likeness", "place", "levels_above_anchor"],
    _task.NESTING: ["nesting"],
    _task.GAP: ["gap", "place"],
    _task.GAP_LIKENESS: ["gap", "likeness"],
    _task.REPEAT: ["repeats", "likeness"],
    _task.FILLED: ["rows_with_column", "per_row"],
    _task.VARIETY: ["distinct_in_column", "spread_of_lengths"],
    _task.PLACE: ["place_in_row", "nth_in_row"],
    _task.SHARE_OF_ROW: ["share_of_row"],
}
_IN_QUARTERS = {
    "rows_with_column",
    "distinct_in_column",
    "spread_of_lengths",
    "place_in_row",
    "share_of_row",
}
_COUNTS = {"levels_above_anchor", "per_row", "nth_in_row"}
_NAMED: dict[int, Sequence[str]] = {
    _task.NOTHING: ["<none>", "<skip>"],
    _task.COPIES: ["<other copies>"],
    _task.HANDICAP: ["<handicap of none>"],
    _task.HINT: HINTS,
    _task.ROW_HINT: RowHints._fields,
}
_WORDS = {
    "likeness": ["none", "same tags", "same name", "same tags and name", "member of the anchor"],
    "place": ["before the anchor", "among the anchor", "after the anchor"],
    "nesting": ["apart", "holds a member", "within a member"],
    "repeats": ["no", "yes"],
}


class SelectingExplainer(TreeExplainer):
    templates, bags = TEMPLATES, BAGS
    method: Selecting

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.fields, self.first_columns = self.method.fields, self.method.shape().first_columns

    def name_key(self, head: int, key: Key) -> str:
        kind, *values = key
        if kind in _NAMED:
            return _NAMED[kind][values[0]]
        return " ".join(map(self._name_part, _KEYS[kind], values))

    def name_column(self, head: int, band: int, column: int) -> str:
        if head == _task.CONTEXT:
            return self.fields[column].name
        firsts = self.first_columns
        if column >= firsts[-1]:
            field, operation, _ = self.method.rules[column - firsts[-1]]
            return f"{self.fields[field].name}: {operation}"
        field = int(firsts.searchsorted(column, "right")) - 1
        return _COLUMNS[int(column - firsts[field])].format(self.fields[field].name)

    def make_task(self, X: Any, stages: list[Any], **constraints: Any) -> _task.SelectionTask:
        self.source = self.read(X)
        self.page = self.method.encode(self.source)
        self.task = self.method.task([self.page])
        self.lines, self.line_of = list_source(self.page.source)
        self.xpaths = XPaths(self.page.source)
        return self.task

    def describe(self, scored: ScoredGroup) -> DecisionText:
        field, anchor, row, options, *_ = self.task.snapshot(scored.subject)
        name, texts = self.fields[field].name, self.page.source.texts
        candidates = self.page.options["candidate"][options].tolist()
        actions = list(map(self._name_option, options))
        if row >= 0:
            name = f"{name} in row {row + 1}"
        elif anchor >= 0:
            subject = f'{name}: "{as_text(texts[candidates[0]])}"'
            return DecisionText(subject, ["skip", *actions], self.line_of[candidates[0]])
        elif rows := self.fields[field].rows:
            name = f"the rows of {Field(rows, False, None, ()).name}"
            actions, candidates = self._name_row_sets()
        elif self.fields[field].is_list:
            name, groups = f"the anchor of {name}", self.page.candidates["group"]
            _, candidates, sizes = np.unique(groups, return_index=True, return_counts=True)
            pairs = zip(sizes, candidates, strict=True)
            actions = [f'{size} like "{as_text(texts[first])}"' for size, first in pairs]
        best = int(scored.scores.argmax())
        focus = self.line_of[candidates[best - 1]] if best else None
        return DecisionText(name, ["none", *actions], focus, partial(self._name_place, candidates))

    def take(self, step: int, scored: ScoredGroup, column: int) -> None:
        pass  # the task's output says which decision took each value

    def finish(self) -> Any:
        values = self.method.list_values(self.source, self.page, self.task.output(0))
        target = []
        for field, text, (step, *_), _ in sorted(values, key=lambda each: each.row):
            target.append(Line(self.fields[field].name, is_markup=True, step=step))
            target.append(Line(as_text(text), depth=1, step=step))
        return self.conclude(self.lines, target, self.method.assemble(values))

    def _name_place(self, candidates: Sequence[int], column: int) -> str | None:
        """The first column takes nothing, and the first candidate is the page."""
        if not column or not (candidate := int(candidates[column - 1])):
            return None
        source, rows = self.page.source, self.page.candidates
        is_before = (rows["end"] == rows["start"][candidate]) & (rows["start"] < rows["end"])
        before = np.flatnonzero(is_before & (rows["is_extra"] == 0))
        has_caption = len(before) and source.kinds[candidate] == TEXT
        parts = [
            f'after "{source.texts[before[-1]][-_CAPTION:]}"' if has_caption else "",
            f"at {xpath}" if (xpath := self.xpaths.of([candidate])) else "",
            f"under the key {key}" if (key := self.xpaths.key_of([candidate])) else "",
        ]
        return " ".join(filter(None, parts))

    def _name_row_sets(self) -> tuple[list[str], list[int]]:
        """Also give the first candidate of each."""
        sets, source = self.page.row_sets, self.page.source
        nodes, is_text = self.page.candidates["outer"], np.array(source.kinds) == TEXT
        starts = sets.rows[sets.first_rows[:-1], 0].tolist()
        firsts = [int(np.argmax(is_text & (nodes >= start))) for start in starts]
        return [
            f'{size} <{source.tags[start]}> like "{as_text(source.texts[first])}"'
            for size, start, first in zip(np.diff(sets.first_rows), starts, firsts, strict=True)
        ], firsts

    def _name_option(self, option: int) -> str:
        operation = self.method.rules[self.page.options["rule"][option]].operation
        return f'{operation}: "{as_text(" | ".join(self.page.pieces_of(option)))}"'

    def _name_part(self, part: str, value: int) -> str:
        if part == "rule":
            return f'rule="{self.method.rules[value].operation}"'
        if part in _WORDS:
            return f'{part}="{_WORDS[part][value]}"'
        if part == "gap":  # to the last candidate that was taken
            return f"gap<{2 ** (value - 1)}" if value else "gap=<none>"
        if part in _IN_QUARTERS:
            return f"{part}={25 * value}%"
        return f"{part}={value}" if part in _COUNTS else f"{part}<{2**value}"
