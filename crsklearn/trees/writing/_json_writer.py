"""Writing elements as dicts and lists that have the shape of the examples."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from crsklearn.trees.values._element import Element, canonical_number, read_number

ROOT, ITEM = "$root", "$item"
_ABSENCES: dict[str, Callable[[], Any]] = {"none": lambda: None, "text": str, "list": list}


@dataclass
class Field:
    """What the examples hold at one path."""

    kinds: set[str] = field(default_factory=set)
    """The types of its values, or of its items if it repeats."""
    repeats: bool = False
    absence: str = "omitted"
    """How a record without it shows that: a key of `_ABSENCES`, or by having no such key."""
    fields: dict[str, Field] = field(default_factory=dict)
    """By tag, in the order of the examples."""


class JsonFormat:
    """The shape of the examples, path by path."""

    def __init__(self, root: Field) -> None:
        self._root = root
        # For records that contain their like, and do so more deeply than any example.
        self._fields_under: dict[str, dict[str, Field]] = {}
        for _, tag, shape in self._walk():
            self._fields_under[tag] = shape.fields | self._fields_under.get(tag, {})

    def write(self, root: Element) -> dict[str, Any] | list[Any]:
        is_list = "list" in self._root.kinds and (
            "dict" not in self._root.kinds or ITEM in _children_by_tag(root)
        )
        return self._list(root, self._root) if is_list else self._record(root, self._root)

    def to_state(self) -> list[list[Any]]:
        # Flat, since pickle recurses several times for each level of nesting.
        return [
            [parent, tag, sorted(shape.kinds), shape.repeats, shape.absence]
            for parent, tag, shape in self._walk()
        ]

    @classmethod
    def from_state(cls, state: list[list[Any]]) -> JsonFormat:
        shapes = [Field(set(kinds), repeats, absence) for _, _, kinds, repeats, absence in state]
        for (parent, tag, *_), shape in zip(state[1:], shapes[1:], strict=True):
            shapes[parent].fields[tag] = shape
        return cls(shapes[0])

    def _walk(self) -> list[tuple[int, str, Field]]:
        """List every field, breadth first, with the position of its parent and its tag."""
        rows = [(-1, ROOT, self._root)]
        for position, (_, _, shape) in enumerate(rows):
            rows.extend((position, tag, child) for tag, child in shape.fields.items())
        return rows

    def _value(self, element: Element, shape: Field) -> Any:
        """Return what an element stands for, or None if it is nothing that its field can hold."""
        tags = _children_by_tag(element).keys()
        if "list" in shape.kinds and ITEM in tags:
            return self._list(element, shape)
        if "dict" in shape.kinds and tags:
            return self._record(element, shape)
        if text := "".join(child for child in element.children if isinstance(child, str)):
            return _scalar(text, shape.kinds)
        if "dict" in shape.kinds:
            return self._record(element, shape)
        return [] if "list" in shape.kinds else None

    def _values(self, elements: list[Element], shape: Field) -> list[Any]:
        return [value for each in elements if (value := self._value(each, shape)) is not None]

    def _list(self, element: Element, shape: Field) -> list[Any]:
        return self._values(_children_by_tag(element).get(ITEM, []), shape.fields[ITEM])

    def _record(self, element: Element, shape: Field) -> dict[str, Any]:
        children = _children_by_tag(element)
        elsewhere = self._fields_under.get(element.tag, {})
        fields = dict(shape.fields)
        for tag in children:
            if tag in elsewhere and not (tag in fields and fields[tag].kinds):
                fields[tag] = elsewhere[tag]
        fields.pop(ITEM, None)
        record = {}
        for tag, child in fields.items():
            key = tag.removeprefix("$")
            if values := self._values(children.get(tag, []), child):
                record[key] = values if child.repeats else values[0]
            elif child.absence in _ABSENCES:
                record[key] = _ABSENCES[child.absence]()
        return record


def _children_by_tag(element: Element) -> dict[str, list[Element]]:
    groups: dict[str, list[Element]] = {}
    for child in element.children:
        if not isinstance(child, str):
            groups.setdefault(child.tag, []).append(child)
    return groups


def _scalar(text: str, kinds: set[str]) -> str | float | None:
    if "bool" in kinds and text.strip().lower() in ("true", "false"):
        return text.strip().lower() == "true"
    number = read_number(text) if kinds & {"int", "float"} else None
    # Where the examples mix numbers with texts, "007" is a text.
    if number is None or ("str" in kinds and canonical_number(text) != text):
        return str(text) if "str" in kinds else None
    if "int" in kinds and number == number.to_integral_value():
        return int(number)
    return float(number) if math.isfinite(number) else None
