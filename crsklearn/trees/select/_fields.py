"""Targets as flat records: for each field a value, or a list of values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from crsklearn._documents.targets.element import Element, Unlabelled
from crsklearn._documents.targets.reading import name_tag
from crsklearn._documents.values.scalars import DateText, NumberText
from crsklearn.trees._pairs import Pairs
from crsklearn.trees.select import _settings as settings

#: The tags from a target's root down to an element.
Path = tuple[str, ...]
_LINE_BREAK = re.compile(r"\s*\n\s*")


class Field(NamedTuple):
    path: Path
    #: Whether it takes any number of candidates.
    is_list: bool
    #: What joins those into one value, such as the paragraphs of a text. None leaves them a list.
    separator: str | None

    @property
    def name(self) -> str:
        return _name(self.path)


class Labels(NamedTuple):
    """What one example has for one field."""

    texts: list[str]  # with white space collapsed. Numbers and dates keep their classes.
    elements: list[Element]  # by text: the one that holds it
    is_partial: bool  # whether there may be more


class NotFlatError(ValueError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"Selecting needs a value or a list of values in each field, but {cause}.")


def find_fields(pairs: Pairs) -> list[Field]:
    """List the fields in order. Only elements of plain text may ever repeat."""
    found = []
    for document, target in zip(pairs.documents, pairs.targets, strict=True):
        found.append(list(_elements(target, (target.tag,), f"in target {document},")))
    paths = _in_order(found, pairs.target_format.is_record)
    inner = {path[:size] for path in paths for size in range(1, len(path))}
    if len({path[0] for path in paths}) != 1:
        raise NotFlatError("the targets have different roots" if paths else "no target has a value")
    for path in sorted(inner.intersection(paths)):
        raise NotFlatError(f"{_name(path)!r} holds a value in one place, and fields in another")
    texts, lists = defaultdict[Path, list[str]](list), set[Path]()
    for elements in found:
        lists.update(path for path, n in Counter(path for path, _ in elements).items() if n > 1)
        for path, element in elements:
            if not isinstance(element, Unlabelled):
                texts[path] += _texts(element)
    # An element that is only ever empty says something by being there, and so do several.
    for path in sorted(texts.keys() - (inner - lists) - {*paths}):
        raise NotFlatError(f"{_name(path)!r} is empty in every target that has it")
    separators = {path: None if path in lists else _separator(texts[path]) for path in paths}
    return [
        Field(path, path in lists or bool(separators[path]), separators[path]) for path in paths
    ]


def read_labels(target: Element, fields: Sequence[Field]) -> list[Labels]:
    by_path = defaultdict(list)
    for path, element in _elements(target, (target.tag,)):
        by_path[path].append(element)
    found = []
    for path, _, separator in fields:
        pairs = [
            (text if isinstance(text, NumberText | DateText) else " ".join(text.split()), element)
            for element in by_path[path]
            for whole in _texts(element)
            for text in (_LINE_BREAK.split(whole) if separator else [whole])
            if text.strip()
        ]
        above = (each for size in range(len(path)) for each in by_path[path[: size + 1]])
        is_partial = any(isinstance(each, Unlabelled) for each in above)
        found.append(Labels([text for text, _ in pairs], [each for _, each in pairs], is_partial))
    return found


def build_target(fields: Sequence[Field], values: Iterable[tuple[int, int, str]]) -> Element:
    """Take the `item`, the field and the text of each value, in order."""
    root = Element(fields[0].path[0], {}, [])
    elements: dict[Path, Element] = {(root.tag,): root}
    for item, field, text in values:
        path = fields[field].path
        for size in range(2, len(path)):
            if path[:size] not in elements:
                elements[path[:size]] = Element(path[size - 1], {}, [])
                elements[path[: size - 1]].children.append(elements[path[:size]])
        elements[path[:-1]].children.append(Element(path[-1], {}, [text], item))
    return root


def _name(path: Path) -> str:
    return "/".join(map(name_tag, path[1:] or path))


def _elements(element: Element, path: Path, place: str = "") -> Iterator[tuple[Path, Element]]:
    """Yield the elements that hold a text or nothing, or stand for `...`."""
    children = [child for child in element.children if not isinstance(child, str)]
    if element.attributes:
        raise NotFlatError(f"{place} {_name(path)!r} has attributes")
    if element.text().strip() and (children or len(path) == 1):
        raise NotFlatError(f"{place} {_name(path)!r} has text that is in no field of its own")
    if not children and len(path) > 1:
        yield path, element
    counts = Counter(child.tag for child in children)
    for child in children:
        if counts[child.tag] > 1 and not all(isinstance(each, str) for each in child.children):
            raise NotFlatError(
                f"{place} {_name((*path, child.tag))!r} is a list of records or lists"
            )
        yield from _elements(child, (*path, child.tag), place)


def _texts(element: Element) -> list[str]:
    """Unlike `Element.text`, this keeps the class of a number or date."""
    return [child for child in element.children if isinstance(child, str)]


def _in_order(found: list[list[tuple[Path, Element]]], is_record: bool) -> list[Path]:
    """List the paths that have values. Those of XML must come in the same order everywhere."""
    paths = [[path for path, element in elements if element.children] for elements in found]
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
