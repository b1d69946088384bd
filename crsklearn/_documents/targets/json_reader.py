"""JSON-like targets: their elements, and their shape.

A key is a child with that tag, and a list under a key is that child repeated. The items of a
list that has no key of its own, at the top or in another list, are tagged `ITEM`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from crsklearn._documents.input import too_deep
from crsklearn._documents.targets.element import MAX_TARGET_DEPTH, Element, Unlabelled
from crsklearn._documents.targets.json_writer import ITEM, ROOT, JsonFormat, Shape
from crsklearn._documents.values.scalars import DateText, IntegerText, NumberText, canonical_number
from crsklearn._input.ragged import describe_value

# A key that could pass for ROOT, ITEM, an attribute, a text or a namespace gets a leading "$".
_RESERVED = ("$", "@", "#", "{")


def read_json(targets: list[Any], places: list[str]) -> tuple[list[Element], JsonFormat]:
    """Read JSON-like targets, which errors name by their `places`."""
    tally = _FieldCounts()
    roots = [
        _read(ROOT, _plain(target), tally, (place,), depth=1)
        for target, place in zip(targets, places, strict=True)
    ]
    return roots, JsonFormat(list(tally.shapes(len(roots))))


class _FieldCounts:
    """What the examples have held so far at one path."""

    def __init__(self) -> None:
        self.kinds: Counter[str] = Counter()
        self.absences: Counter[str] = Counter()
        self.n_mentions = 0
        self.repeats = False
        self.fields: dict[str, _FieldCounts] = defaultdict(_FieldCounts)
        #: For each tag, the one that follows it in the examples' order. None starts and ends that.
        self.next: dict[str | None, str | None] = {None: None}
        self.previous = dict(self.next)

    def note_order(self, tags: list[str]) -> None:
        """Put each new tag before the known one that follows it in this record."""
        following = None
        for tag in reversed(tags):
            if tag not in self.next:
                before = self.previous[following]
                self.next[before], self.next[tag] = tag, following
                self.previous[following], self.previous[tag] = tag, before
            following = tag

    def shapes(self, n_targets: int) -> Iterator[Shape]:
        """Describe this path and all below it, breadth first."""
        waiting = [(-1, ROOT, self, n_targets)]
        for index, (parent, tag, tally, n_records) in enumerate(waiting):
            absences = tally.absences + Counter(omitted=n_records - tally.n_mentions)
            unseen = "list" if tally.repeats else "omitted"
            absence = max(absences, key=absences.__getitem__, default=unseen)
            yield Shape(parent, tag, frozenset(tally.kinds), tally.repeats, absence)
            child = None
            while (child := tally.next[child]) is not None:
                waiting.append((index, child, tally.fields[child], tally.kinds["dict"]))


def _read(tag: str, value: Any, tally: _FieldCounts, path: tuple[Any, ...], depth: int) -> Element:
    """Read a value that is present. `path` is the document's place, then keys and positions."""
    if depth > MAX_TARGET_DEPTH:
        raise too_deep(path[0], MAX_TARGET_DEPTH)
    if value is ...:
        return Unlabelled(tag, {}, [])
    if isinstance(value, Mapping):
        kind = "dict"
        entries = {_tag(key, path): ((*path, key), _plain(each)) for key, each in value.items()}
    elif isinstance(value, list):
        kind, entries = "list", {ITEM: (path, value)}
    else:
        kind, text = _scalar(value, path)
        tally.kinds[kind] += 1
        return Element(tag, {}, [text])
    tally.kinds[kind] += 1
    tally.note_order(list(entries))
    element = Element(tag, {}, [])
    for child_tag, (child_path, content) in entries.items():
        child_tally = tally.fields[child_tag]
        for item_path, item in _items(content, child_tally, child_path):
            element.children.append(_read(child_tag, item, child_tally, item_path, depth + 1))
    if depth > 1 and {type(child) for child in element.children} == {Unlabelled}:
        return Unlabelled(tag, {}, [])
    return element


def _items(
    content: Any, tally: _FieldCounts, path: tuple[Any, ...]
) -> list[tuple[tuple[Any, ...], Any]]:
    """Return the path and value of each element that a field gives rise to."""
    tally.n_mentions += 1
    if isinstance(content, list):
        tally.repeats = True
        absence, items = "list", [((*path, i), _plain(item)) for i, item in enumerate(content)]
    else:
        absence, items = "none" if content is None else "text", [(path, content)]
    present = [(at, item) for at, item in items if not _is_absent(item)]
    if not present:
        tally.absences[absence] += 1
    return present


def _is_absent(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value)


def _plain(value: Any) -> Any:
    if isinstance(value, np.floating):
        return float(str(value))  # Widening a float32 would add digits that no source has.
    if isinstance(value, np.ndarray) and value.ndim:
        return list(value)
    if isinstance(value, np.datetime64) and np.datetime_data(value.dtype)[0] == "ns":
        return value.astype("datetime64[us]").item()  # or else it would be an int
    if isinstance(value, np.ndarray | np.generic):
        return value.item()
    return list(value) if isinstance(value, tuple) else value


def _tag(key: object, path: tuple[Any, ...]) -> str:
    if not isinstance(key, str):
        raise TypeError(f"{_name(path)} has the key {describe_value(key)}. Keys must be strings.")
    return f"${key}" if not key or key.startswith(_RESERVED) else str(key)


def _scalar(value: object, path: tuple[Any, ...]) -> tuple[str, str]:
    """Return the kind of a value and its text."""
    if isinstance(value, str):
        return "str", str(value)
    if isinstance(value, bool):
        return "bool", "true" if value else "false"
    if isinstance(value, int):
        return "int", IntegerText(canonical_number(value))
    if isinstance(value, timedelta):
        return "timedelta", NumberText(canonical_number(value.total_seconds()))
    if not isinstance(value, float | Decimal | date | time):
        raise TypeError(
            f"{_name(path)} is {describe_value(value)}. A value is a str, an int, a float, a bool, "
            "a Decimal, a date, datetime, time or timedelta, None, a list, a dict or `...`."
        )
    # Like NaN, pandas' NaT is not equal to itself.
    if value != value or (isinstance(value, float | Decimal) and Decimal(value).is_infinite()):
        raise ValueError(f"{_name(path)} is {value}. Use None for a value that is missing.")
    if isinstance(value, date | time):
        kind = next(each for each in (datetime, date, time) if isinstance(value, each))
        return kind.__name__, DateText(value.isoformat())
    return "float" if isinstance(value, float) else "Decimal", NumberText(canonical_number(value))


def _name(path: tuple[Any, ...]) -> str:
    place, *steps = path
    return f"{place}, field {''.join(f'[{step!r}]' for step in steps)}," if steps else str(place)
