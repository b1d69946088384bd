"""Targets as records: each field has a value, a list of values, or a value in each row."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from crsklearn._documents.targets.element import Element, Unlabelled
from crsklearn._documents.targets.json_writer import ITEM
from crsklearn._documents.targets.reading import name_tag
from crsklearn._documents.values.scalars import DateText, NumberText
from crsklearn.trees._pairs import Pairs
from crsklearn.trees.select import _settings as settings
from crsklearn.trees.select._steps import SelectedValue
from crsklearn.trees.select._task import ANCHOR, AWAY, FIRST_IN_ROW, IN_ROW, LIST, SINGLE

#: The tags from a target's root down to an element.
Path = tuple[str, ...]
#: An element with its path, and the row that it is in.
Placed = tuple[Path, Element, Element | None]
#: By kind of field, its columns of the task's weights.
N_COLUMNS = {SINGLE: 1, LIST: AWAY + 1, FIRST_IN_ROW: ANCHOR + 1, IN_ROW: 1}
_LINE_BREAK = re.compile(r"\s*\n\s*")


class Field(NamedTuple):
    path: Path
    #: Whether it takes any number of candidates.
    is_list: bool
    #: What joins those into one value, such as the paragraphs of a text. None leaves them a list.
    separator: str | None
    #: The path of the list of records that it is a field of, if any.
    rows: Path

    @property
    def name(self) -> str:
        return _name(self.path)

    @property
    def repeats(self) -> bool:
        """Tell whether a page may have several of its values."""
        return self.is_list or bool(self.rows)


class Labels(NamedTuple):
    """What one example has for one field."""

    texts: list[str]  # with white space collapsed. Numbers and dates keep their classes.
    elements: list[Element]  # by text: the one that holds it
    rows: list[int]  # by text: the number of its record in a list of records
    is_partial: bool  # whether there may be more


class NotFlatError(ValueError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"Selecting needs values, lists of values or lists of flat records, but {cause}."
        )


def list_kinds(fields: Sequence[Field]) -> list[int]:
    """Give the kind of each, as the task knows it."""
    kinds, rows = [], None
    for field in fields:
        in_row = IN_ROW if field.rows == rows else FIRST_IN_ROW
        kinds.append(in_row if (rows := field.rows) else LIST if field.is_list else SINGLE)
    return kinds


def find_fields(pairs: Pairs) -> list[Field]:
    """List the fields in order, with those of one list of records together."""
    is_record, found = pairs.target_format.is_record, []
    row_paths = {path for target in pairs.targets for path in _row_paths(target, (target.tag,))}
    for path in sorted(row_paths):
        if not is_record:
            raise NotFlatError(f"{_name(path)!r} repeats in XML, and holds other elements")
        if _rows_of(path, row_paths):
            raise NotFlatError(f"{_name(path)!r} is a list in a list")
    for document, target in zip(pairs.documents, pairs.targets, strict=True):
        found.append(list(_elements(target, (target.tag,), row_paths, f"in target {document},")))
    paths = _in_order(found, is_record)
    inner = {path[:size] for path in paths for size in range(1, len(path))}
    if len({path[0] for path in paths}) != 1:
        raise NotFlatError("the targets have different roots" if paths else "no target has a value")
    for path in sorted(inner.intersection(paths)):
        raise NotFlatError(f"{_name(path)!r} holds a value in one place, and fields in another")
    texts, lists = defaultdict[Path, list[str]](list), set[Path]()
    for elements in found:
        lists.update(
            path for (path, _), n in Counter(each[::2] for each in elements).items() if n > 1
        )
        for path, element, _ in elements:
            if not isinstance(element, Unlabelled):
                texts[path] += _texts(element)
    # An element that is only ever empty says something by being there, and so do several.
    for path in sorted(texts.keys() - (inner - lists) - {*paths}):
        raise NotFlatError(f"{_name(path)!r} is empty in every target that has it")
    by_rows = defaultdict(list)
    for path in paths:
        rows = _rows_of(path, row_paths)
        if rows and (path in lists or path[-1] == ITEM):
            raise NotFlatError(f"{_name(path)!r} is a list in a list")
        separator = None if rows or path in lists else _separator(texts[path])
        by_rows[rows or path].append(Field(path, path in lists or bool(separator), separator, rows))
    return [field for fields in by_rows.values() for field in fields]


def read_labels(target: Element, fields: Sequence[Field]) -> list[Labels]:
    by_path, numbers = defaultdict(list), dict[Element | None, int]()
    for path, element, row in _elements(target, (target.tag,), {field.rows for field in fields}):
        by_path[path].append((element, numbers.setdefault(row, len(numbers))))
    found = []
    for path, _, separator, _ in fields:
        values = [
            (text if isinstance(text, NumberText | DateText) else " ".join(text.split()), *place)
            for place in by_path[path]
            for whole in _texts(place[0])
            for text in (_LINE_BREAK.split(whole) if separator else [whole])
            if text.strip()
        ]
        above = (each for size in range(len(path)) for each, _ in by_path[path[: size + 1]])
        is_partial = any(isinstance(each, Unlabelled) for each in above)
        texts, elements, rows = map(list, zip(*values, strict=True)) if values else ([], [], [])
        found.append(Labels(texts, elements, rows, is_partial))
    return found


def build_target(fields: Sequence[Field], values: Mapping[int, SelectedValue]) -> Element:
    """Take the values by their `item`."""
    root = Element(fields[0].path[0], {}, [])
    elements: dict[tuple[Path, int], Element] = {}
    for item, (field, text, _, row) in sorted(values.items(), key=lambda pair: pair[1].row):
        parent, (path, _, _, rows) = root, fields[field]
        for size in range(2, len(path)):
            key = path[:size], row if size >= len(rows) else -1
            if key not in elements:
                elements[key] = Element(path[size - 1], {}, [])
                parent.children.append(elements[key])
            parent = elements[key]
        parent.children.append(Element(path[-1], {}, [text], item))
    return root


def _name(path: Path) -> str:
    return "/".join(map(name_tag, path[1:] or path))


def _row_paths(element: Element, path: Path) -> Iterator[Path]:
    """Yield the paths of elements that repeat, and hold others."""
    children = [child for child in element.children if not isinstance(child, str)]
    counts = Counter(child.tag for child in children)
    for child in children:
        if not all(isinstance(each, str) for each in child.children):
            yield from [(*path, child.tag)] * (counts[child.tag] > 1)
            yield from _row_paths(child, (*path, child.tag))


def _rows_of(path: Path, row_paths: set[Path]) -> Path:
    return next((path[:size] for size in range(len(path)) if path[:size] in row_paths), ())


def _elements(
    element: Element, path: Path, row_paths: set[Path], place: str = "", row: Element | None = None
) -> Iterator[Placed]:
    """Yield the elements that hold a text or nothing, or stand for `...`."""
    row = element if path in row_paths else row
    children = [child for child in element.children if not isinstance(child, str)]
    if element.attributes:
        raise NotFlatError(f"{place} {_name(path)!r} has attributes")
    if element.text().strip() and (children or len(path) == 1):
        raise NotFlatError(f"{place} {_name(path)!r} has text that is in no field of its own")
    if not children and len(path) > 1:
        yield path, element, row
    for child in children:
        yield from _elements(child, (*path, child.tag), row_paths, place, row)


def _texts(element: Element) -> list[str]:
    """Unlike `Element.text`, this keeps the class of a number or date."""
    return [child for child in element.children if isinstance(child, str)]


def _in_order(found: list[list[Placed]], is_record: bool) -> list[Path]:
    """List the paths that have values. Those of XML must come in the same order everywhere."""
    paths = [[path for path, element, _ in elements if element.children] for elements in found]
    sorter = TopologicalSorter[Path]({path: () for some in paths for path in some})
    for one, other in (pair for some in paths if not is_record for pair in pairwise(some)):
        if one != other:
            sorter.add(other, one)
    try:
        return list(sorter.static_order())
    except CycleError as error:
        names = " and ".join(repr(_name(path)) for path in error.args[1][:2])
        raise NotFlatError(f"{names} come in varying order") from None


def _separator(texts: list[str]) -> str | None:
    """Return the usual line break, if many of a field's values have several lines."""
    breaks = [found for text in texts if (found := _LINE_BREAK.findall(text.strip()))]
    if len(breaks) < settings.SEVERAL_LINES * len(texts):
        return None
    return Counter[str](each for found in breaks for each in found).most_common(1)[0][0]
