"""XML targets: their elements, and how they spell and declare their namespaces."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lxml import etree

from crsklearn._documents.input import decode, read_content, too_deep
from crsklearn._documents.readers.xml import parse_xml
from crsklearn._documents.source import local_name
from crsklearn._documents.targets.element import (
    MAX_TARGET_DEPTH,
    Element,
    TargetFormat,
    TargetValue,
)
from crsklearn._documents.targets.xml_writer import write_xml

# Maps a prefix to its namespace. The default namespace has the prefix "".
Bindings = dict[str, str]


@dataclass(frozen=True)
class XmlFormat(TargetFormat):
    """The namespace habits of the examples."""

    kind, is_record = "xml", False
    prefixes: dict[str, str]
    """The prefix that each tag or attribute name in a namespace was first seen with."""
    declarations: dict[str, Bindings]
    """The bindings that a tag declares in some example and has in scope in all of them."""

    def write(self, root: Element) -> str:
        return write_xml(root, self.prefixes, self.declarations)

    def values(self, root: Element) -> Iterator[TargetValue]:
        return _values(root, local_name(root.tag), local_name(root.tag))


def read_xml(targets: list[Any], places: list[str]) -> tuple[list[Element], XmlFormat]:
    """Read XML targets, which errors name by their `places`."""
    reader = _NamespaceReader()
    roots = [
        reader.read(_parse(target, place), {}, place, depth=1)
        for target, place in zip(targets, places, strict=True)
    ]
    return roots, reader.format()


def _values(element: Element, path: str, field: str) -> Iterator[TargetValue]:
    for name, value in element.attributes.items():
        step = f"/@{local_name(name)}"
        yield TargetValue(path + step, field + step, value, element, name)
    if (text := element.text()).strip():
        yield TargetValue(path, field, text, element)
    children = [(local_name(c.tag), c) for c in element.children if not isinstance(c, str)]
    counts, seen = Counter(name for name, _ in children), Counter[str]()
    for name, child in children:
        seen[name] += 1
        position = f"[{seen[name]}]" if counts[name] > 1 else ""
        yield from _values(child, f"{path}/{name}{position}", f"{field}/{name}")


def _parse(target: Any, place: str) -> etree._Element:
    if isinstance(target, etree._Element | etree._ElementTree):
        # Parsing it again proves that it can be written: lxml's HTML trees hold any name.
        target = etree.tostring(target, encoding="unicode", with_tail=False)
    markup = read_content(target, place)
    try:
        return parse_xml(markup, place, MAX_TARGET_DEPTH)
    except ValueError as error:
        if decode(markup).lstrip().startswith(("{", "[")):
            raise ValueError(f"{error} If it is JSON, pass what json.loads makes of it.") from None
        raise


class _NamespaceReader:
    def __init__(self) -> None:
        self._prefixes: dict[str, str] = {}
        self._ever_declared: dict[str, Bindings] = {}
        self._always_in_scope: dict[str, Bindings] = {}

    def read(self, node: Any, outer_scope: dict[Any, str], place: str, depth: int) -> Element:
        if depth > MAX_TARGET_DEPTH:
            raise too_deep(place, MAX_TARGET_DEPTH)
        element = Element(node.tag, dict(node.items()), [text] if (text := node.text) else [])
        if scope := node.nsmap:
            self._note_namespaces(node, scope, outer_scope)
        else:
            self._always_in_scope[element.tag] = {}
        for child in node:
            element.children.append(self.read(child, scope, place, depth + 1))
            if tail := child.tail:
                element.children.append(tail)
        return element

    def format(self) -> XmlFormat:
        declarations = {
            tag: common
            for tag, declared in self._ever_declared.items()
            if (common := _common(declared, self._always_in_scope[tag]))
        }
        return XmlFormat(self._prefixes, declarations)

    def _note_namespaces(self, node: Any, scope: dict[Any, str], outer: dict[Any, str]) -> None:
        tag = node.tag
        bindings = {prefix or "": uri for prefix, uri in scope.items()}
        self._always_in_scope[tag] = _common(self._always_in_scope.get(tag, bindings), bindings)
        if scope != outer:
            declared = {key or "": uri for key, uri in scope.items() if outer.get(key) != uri}
            self._ever_declared.setdefault(tag, {}).update(declared)
        if tag.startswith("{"):
            self._prefixes.setdefault(tag, node.prefix or "")
        for name in node.attrib:
            for prefix, uri in bindings.items():
                if prefix and name.startswith(f"{{{uri}}}"):
                    self._prefixes.setdefault(name, prefix)


def _common(first: Bindings, second: Bindings) -> Bindings:
    return {prefix: uri for prefix, uri in first.items() if second.get(prefix) == uri}
