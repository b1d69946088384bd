"""Targets as flat records: for each field a value, or a list of values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from crsklearn._documents.targets.element import DateText, Element, NumberText, Unlabelled
from crsklearn._documents.targets.reading import name_tag

#: The tags from a target's root down to an element.
Path = tuple[str, ...]
_LINE_BREAK = re.compile(r"\s*\n\s*")


class Field(NamedTuple):
    path: Path
    #: Whether it takes any number of runs.
    is_list: bool
    #: What joins those into one value, such as the paragraphs of a text. None leaves them a list.
    separator: str | None

    @property
    def name(self) -> str:
        return "/".join(name_tag(tag) for tag in self.path[1:])


class Labels(NamedTuple):
    """What one example has for one field."""

    texts: list[str]  # with white space collapsed. Numbers and dates keep their classes.
    elements: list[Element]  # by text: the one that holds it
    is_partial: bool  # whether there may be more


class NotFlat(Exception):
    pass


def find_fields(targets: Sequence[Element], is_json: bool) -> list[Field] | None:
    """List the fields in order, or return None unless only elements of plain text ever repeat."""
    try:
        found = [list(_elements(target, (target.tag,))) for target in targets]
        paths = _in_order(found, is_json)
    except (NotFlat, CycleError):
        return None
    inner = {path[:size] for path in paths for size in range(1, len(path))}
    if len({path[0] for path in paths}) != 1 or inner.intersection(paths):
        return None
    texts, lists = defaultdict[Path, list[str]](list), set[Path]()
    for elements in found:
        lists.update(path for path, n in Counter(path for path, _ in elements).items() if n > 1)
        for path, element in elements:
            if not isinstance(element, Unlabelled):
                texts[path] += _texts(element)
    # An element that is only ever empty says something by being there, and so do several.
    if not inner.difference(lists).union(paths).issuperset(texts):
        return None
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


def build_target(fields: Sequence[Field], values: Iterable[tuple[int, str]]) -> Element:
    """Take (field, text) pairs in order. The `item` of each one's element is its number."""
    root = Element(fields[0].path[0], {}, [])
    elements: dict[Path, Element] = {(root.tag,): root}
    for number, (field, text) in enumerate(values):
        path = fields[field].path
        for size in range(2, len(path)):
            if path[:size] not in elements:
                elements[path[:size]] = Element(path[size - 1], {}, [])
                elements[path[: size - 1]].children.append(elements[path[:size]])
        elements[path[:-1]].children.append(Element(path[-1], {}, [text], number))
    return root


def _elements(element: Element, path: Path) -> Iterator[tuple[Path, Element]]:
    """Yield the elements that hold a text or nothing, or stand for `...`."""
    children = [child for child in element.children if not isinstance(child, str)]
    if element.attributes or (element.text().strip() and (children or len(path) == 1)):
        raise NotFlat
    counts = Counter(child.tag for child in children)
    for child in children:
        if all(isinstance(each, str) for each in child.children):
            if child.attributes:
                raise NotFlat
            yield (*path, child.tag), child
        elif counts[child.tag] > 1:
            raise NotFlat
        else:
            yield from _elements(child, (*path, child.tag))


def _texts(element: Element) -> list[str]:
    """Unlike `Element.text`, this keeps the class of a number or date."""
    return [child for child in element.children if isinstance(child, str)]


def _in_order(found: list[list[tuple[Path, Element]]], is_json: bool) -> list[Path]:
    """List the paths that have values. Those of XML must come in the same order everywhere."""
    paths = [[path for path, element in elements if element.children] for elements in found]
    sorter = TopologicalSorter[Path]({path: () for some in paths for path in some})
    for one, other in (pair for some in paths if not is_json for pair in pairwise(some)):
        if one != other:
            sorter.add(other, one)
    return list(sorter.static_order())


def _separator(texts: list[str]) -> str | None:
    """Return the usual line break, if many of a field's values have several lines."""
    breaks = [found for text in texts if (found := _LINE_BREAK.findall(text.strip()))]
    if 3 * len(breaks) < len(texts):
        return None
    return Counter[str](each for found in breaks for each in found).most_common(1)[0][0]
