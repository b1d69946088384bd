"""Writing elements as dicts and lists that have the shape of the examples."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from crsklearn._documents.targets.element import (
    Element,
    TargetValue,
    Unlabelled,
    canonical_number,
    read_number,
)

ROOT, ITEM = "$root", "$item"
Scalar = Callable[[Element, set[str]], Any]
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


def _scalar(element: Element, kinds: set[str]) -> Any:
    """Return the element's text as one of the `kinds`, or None if it is none of them."""
    text = element.text()
    if "bool" in kinds and text.strip().lower() in ("true", "false"):
        return text.strip().lower() == "true"
    for kind in (date, datetime, time):
        if kind.__name__ in kinds and (":" in text) == (kind is not date):
            with suppress(ValueError):
                return kind.fromisoformat(text)
    number = read_number(text) if kinds & {"int", "float", "Decimal", "timedelta"} else None
    # Where the examples mix numbers with texts, "007" is a text.
    if number is None or ("str" in kinds and canonical_number(text) != text):
        return str(text) if "str" in kinds else None
    if "Decimal" in kinds:
        return number
    if "timedelta" in kinds:
        return timedelta(seconds=float(number)) if abs(number) < 10**13 else None
    if "int" in kinds and number == number.to_integral_value():
        return int(number)
    return float(number) if math.isfinite(number) else None


class JsonFormat:
    """The shape of the examples, path by path."""

    def __init__(self, root: Field) -> None:
        self._root = root
        # For records that contain their like, and do so more deeply than any example.
        self._fields_under: dict[str, dict[str, Field]] = {}
        for _, tag, shape in self._walk():
            self._fields_under[tag] = shape.fields | self._fields_under.get(tag, {})

    def write(self, root: Element, scalar: Scalar = _scalar) -> dict[str, Any] | list[Any]:
        is_list = "list" in self._root.kinds and (
            "dict" not in self._root.kinds or ITEM in _children_by_tag(root)
        )
        return (self._list if is_list else self._record)(root, self._root, scalar)

    def values(self, root: Element) -> Iterator[TargetValue]:
        """List the scalars of what `write` gives, in its order."""

        def with_element(element: Element, kinds: set[str]) -> tuple[Any, Element] | None:
            return None if (value := _scalar(element, kinds)) is None else (value, element)

        return _flatten(self.write(root, with_element), (), ())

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

    def _value(self, element: Element, shape: Field, scalar: Scalar) -> Any:
        """Return what an element stands for, or None if it is nothing that its field can hold."""
        tags = _children_by_tag(element).keys()
        if "list" in shape.kinds and ITEM in tags:
            return self._list(element, shape, scalar)
        if "dict" in shape.kinds and tags:
            return self._record(element, shape, scalar)
        if element.text():
            return scalar(element, shape.kinds)
        if "dict" in shape.kinds:
            return self._record(element, shape, scalar)
        return [] if "list" in shape.kinds else None

    def _values(self, elements: list[Element], shape: Field, scalar: Scalar) -> list[Any]:
        return [
            value for each in elements if (value := self._value(each, shape, scalar)) is not None
        ]

    def _list(self, element: Element, shape: Field, scalar: Scalar) -> list[Any]:
        return self._values(_children_by_tag(element).get(ITEM, []), shape.fields[ITEM], scalar)

    def _record(self, element: Element, shape: Field, scalar: Scalar) -> dict[str, Any]:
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
            if values := self._values(children.get(tag, []), child, scalar):
                record[key] = values if child.repeats else values[0]
            elif child.absence in _ABSENCES:
                record[key] = _ABSENCES[child.absence]()
        return record


def _children_by_tag(element: Element) -> dict[str, list[Element]]:
    groups: dict[str, list[Element]] = {}
    for child in element.children:
        if not isinstance(child, str | Unlabelled):
            groups.setdefault(child.tag, []).append(child)
    return groups


def _flatten(part: Any, path: tuple[str, ...], keys: tuple[str, ...]) -> Iterator[TargetValue]:
    if isinstance(part, dict):
        for key, each in part.items():
            yield from _flatten(each, (*path, key), (*keys, key))
    elif isinstance(part, list):
        for index, each in enumerate(part):
            yield from _flatten(each, (*path, str(index)), keys)
    elif isinstance(part, tuple):
        yield TargetValue("/".join(path), "/".join(keys), *part)
