"""Writing elements as dicts and lists that have the shape of the examples."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from crsklearn._documents.targets.element import Element, TargetFormat, TargetValue, Unlabelled
from crsklearn._documents.values.scalars import canonical_number, read_number

ROOT, ITEM = "$root", "$item"
Scalar = Callable[[Element, frozenset[str]], Any]
_ABSENCES: dict[str, Callable[[], Any]] = {"none": lambda: None, "text": str, "list": list}


class Shape(NamedTuple):
    """What the examples hold at one path."""

    parent: int
    tag: str
    #: The types of its values, or of its items if it repeats.
    kinds: frozenset[str]
    repeats: bool
    #: How a record without it shows that: a key of `_ABSENCES`, or by having no such key.
    absence: str


def _scalar(element: Element, kinds: frozenset[str]) -> Any:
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


@dataclass(frozen=True)
class JsonFormat(TargetFormat):
    kind, is_record = "json", True
    #: Breadth first. They are not nested, since pickle recurses several times for each level.
    shapes: list[Shape]

    def write(self, root: Element, scalar: Scalar = _scalar) -> dict[str, Any] | list[Any]:
        kinds = self.shapes[0].kinds
        is_list = "list" in kinds and ("dict" not in kinds or ITEM in _children_by_tag(root))
        return (self._list if is_list else self._record)(root, 0, scalar)

    def values(self, root: Element) -> Iterator[TargetValue]:
        def with_element(element: Element, kinds: frozenset[str]) -> tuple[Any, Element] | None:
            return None if (value := _scalar(element, kinds)) is None else (value, element)

        return _flatten(self.write(root, with_element), (), ())

    @cached_property
    def _fields(self) -> list[dict[str, int]]:
        """For each shape those within it, by tag, in the order of the examples."""
        fields: list[dict[str, int]] = [{} for _ in self.shapes]
        for index, shape in enumerate(self.shapes[1:], 1):
            fields[shape.parent][shape.tag] = index
        return fields

    @cached_property
    def _fields_under(self) -> dict[str, dict[str, int]]:
        """The same by tag, for records that contain their like more deeply than any example."""
        found: dict[str, dict[str, int]] = {}
        for shape, fields in zip(self.shapes, self._fields, strict=True):
            found[shape.tag] = fields | found.get(shape.tag, {})
        return found

    def _value(self, element: Element, shape: int, scalar: Scalar) -> Any:
        """Return what an element stands for, or None if it is nothing that its field can hold."""
        tags, kinds = _children_by_tag(element).keys(), self.shapes[shape].kinds
        if "list" in kinds and ITEM in tags:
            return self._list(element, shape, scalar)
        if "dict" in kinds and tags:
            return self._record(element, shape, scalar)
        if element.text():
            return scalar(element, kinds)
        if "dict" in kinds:
            return self._record(element, shape, scalar)
        return [] if "list" in kinds else None

    def _values(self, elements: list[Element], shape: int, scalar: Scalar) -> list[Any]:
        return [
            value for each in elements if (value := self._value(each, shape, scalar)) is not None
        ]

    def _list(self, element: Element, shape: int, scalar: Scalar) -> list[Any]:
        return self._values(
            _children_by_tag(element).get(ITEM, []), self._fields[shape][ITEM], scalar
        )

    def _record(self, element: Element, shape: int, scalar: Scalar) -> dict[str, Any]:
        children = _children_by_tag(element)
        elsewhere = self._fields_under.get(element.tag, {})
        fields = dict(self._fields[shape])
        for tag in children:
            if tag in elsewhere and not (tag in fields and self.shapes[fields[tag]].kinds):
                fields[tag] = elsewhere[tag]
        fields.pop(ITEM, None)
        record = {}
        for tag, child in fields.items():
            key, (*_, repeats, absence) = tag.removeprefix("$"), self.shapes[child]
            if values := self._values(children.get(tag, []), child, scalar):
                record[key] = values if repeats else values[0]
            elif absence in _ABSENCES:
                record[key] = _ABSENCES[absence]()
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
