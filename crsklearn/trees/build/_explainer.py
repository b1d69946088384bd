"""The weights and decisions of building, in words."""

from bisect import bisect_right
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import local_name
from crsklearn._documents.targets.reading import name_tag
from crsklearn._engine.decoding.decisions import Key, ScoredGroup
from crsklearn._estimator.explainer import DecisionText, Line, as_text, outline
from crsklearn.trees._explainer import TreeExplainer, list_source
from crsklearn.trees.build._encoder import TEMPLATES
from crsklearn.trees.build._leaf_features import BAGS
from crsklearn.trees.build._method import Building, templates_of
from crsklearn.trees.build.schema._schema import Move
from crsklearn.trees.build.task import _task, _templates, _tree
from crsklearn.trees.build.task._builder import CHOOSE_OPERATION, CHOOSE_ROOT, STOP
from crsklearn.trees.build.task._grammar import PUT_NOTHING, PUT_TEXT


class BuildingExplainer(TreeExplainer):
    templates, bags = TEMPLATES, BAGS
    method: Building

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.schema = self.method.schema
        self.tags = list(self.schema.moves)
        self.moves = [(tag, move) for tag, moves in self.schema.moves.items() for move in moves]

    def name_key(self, head: int, key: Key) -> str:
        kind, *values = np.array(key, np.uint32).view(np.int32).tolist()
        parts = _templates.parse(templates_of(head)[kind])
        return " ".join(
            f"{part.removesuffix('_tag')}={self._name_part(part, value)}"
            for (part, _), value in zip(parts, values, strict=False)
        )

    def name_head(self, head: int) -> str:
        return "deeper: " if head == _task.LATER_MOVES else ""

    def name_column(self, head: int, band: int, column: int) -> str:
        if head == _task.ROOTS:
            return self._name_root(column)
        if head == _task.OPERATIONS:
            return self._name_operation(column - 1)
        if head == _task.STAYING:
            return "<any open element>"
        if head == _task.LOCAL_MOVES:
            tag = self.tags[band]
            return self._name_move(name_tag(tag), self.schema.moves[tag][column])
        if column < len(self.moves):
            tag, move = self.moves[column]
            return self._name_move(name_tag(tag), move)
        is_last, index = divmod(column - len(self.moves), len(self.tags) + 1)
        if index == len(self.tags):
            return "anywhere: no new element"
        return f"anywhere: {'down to' if is_last else 'go to'} {name_tag(self.tags[index])}"

    def bands(self, head: int, keys: NDArray[np.uint32]) -> NDArray[np.int64]:
        if head != _task.LOCAL_MOVES:
            return super().bands(head, keys)
        tag_of_label = np.array([self.tags.index(label.tag) for label in self.schema.labels])
        tags = np.zeros(len(keys), np.int64)
        for kind, template in templates_of(head).items():
            rows = keys[:, 0] == kind
            for column, (part, _) in enumerate(_templates.parse(template), 1):
                if part in ("in_tag", "in_label"):
                    values = keys[rows, column]
                    tags[rows] = values if part == "in_tag" else tag_of_label[values]
        return tags

    def make_task(self, X: Any, stages: list[Any], **constraints: Any) -> _task.TreeTask:
        self.source = self.read(X)
        self.problem, self.task = self.method.task_for([self.source])
        self.model.play(self.task)
        self.method.look_again(self.model, self.task)
        self.lines, self.leaf_lines = list_source(self.source)
        self.sizes: list[int] = []  # of the tree, before each decision
        return self.task

    def describe(self, scored: ScoredGroup) -> DecisionText:
        at, options, labels, _ = self.task.snapshot()
        focus = self.leaf_lines[at["leaf"]]
        if at["phase"] == CHOOSE_ROOT:
            return DecisionText("the root", [self._name_root(each["move"]) for each in options])
        if at["phase"] == CHOOSE_OPERATION:
            actions = [self._name_operation(each["move"]) for each in options]
            return DecisionText(f'read "{self.lines[focus].text}"', actions, focus)
        path = list(map(self._name_label, labels))
        actions = [
            self._name_move("/".join(path[: each["depth"] + 1]), self.moves[each["move"]][1])
            for each in options
        ]
        return DecisionText(f'place "{as_text(self.problem.pieces[at["piece"]])}"', actions, focus)

    def take(self, step: int, scored: ScoredGroup, column: int) -> None:
        self.sizes.append(self.task.snapshot()[3])

    def finish(self) -> Any:
        items = self.task.output(0).tolist()
        lines = [
            Line(
                as_text(self.problem.pieces[piece])
                if label == _tree.TEXT
                else self._name_label(label),
                is_markup=label != _tree.TEXT,
                step=bisect_right(self.sizes, index) - 1,
            )
            for index, (_, label, _, _, piece) in enumerate(items)
        ]
        target = outline(lines, [parent for parent, *_ in items])
        (root,) = self.method.assemble([self.source], self.problem, self.task)
        return self.conclude(self.lines, target, root)

    def _name_part(self, part: str, value: int) -> str:
        if part == "in_tag":
            return name_tag(self.tags[value])
        if part == "operation":
            return "<none>" if value == STOP else self._name_operation(value)
        if part in _task.PARTS["labels"]:
            return self._name_label(value)
        return str(value) if part in _task.PARTS["numbers"] else self.name_value(value)

    def _name_label(self, index: int) -> str:
        if index < 0:
            return "<text>" if index == _tree.TEXT else "<none>"
        tag, attributes = self.schema.labels[index]
        return name_tag(tag) + "".join(f"[{local_name(k)}={v}]" for k, v in attributes)

    def _name_root(self, index: int) -> str:
        return f"begin {self._name_label(self.schema.roots[index])}"

    def _name_operation(self, index: int) -> str:
        if index == STOP:
            return "next leaf"
        return str(self.method.extraction.operations[index])

    def _name_move(self, place: str, move: Move) -> str:
        endings = {PUT_TEXT: "put the text", PUT_NOTHING: "leave empty"}
        steps = (
            endings.get(step) or f"{'enter' if step % 2 else 'new'} {self._name_label(step // 2)}"
            for step in move
        )
        return f"in {place}: {', '.join(steps)}"
