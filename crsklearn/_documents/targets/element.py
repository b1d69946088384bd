"""The tree that a target is read into and a prediction is written from, be it XML or JSON."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple
from unicodedata import normalize

# Shallow enough for code that walks a target to recurse.
MAX_TARGET_DEPTH = 200


class Element:
    """An element of a target.

    A tag or attribute name in a namespace is ``{uri}name``. Texts are as written, blank ones
    included, and no two are adjacent.
    """

    __slots__ = ("attributes", "children", "item", "tag")

    def __init__(
        self, tag: str, attributes: dict[str, str], children: list[Element | str], item: int = -1
    ) -> None:
        self.tag = tag
        self.attributes = attributes
        self.children = children
        #: In a prediction, its number among the items that the task has built.
        self.item = item

    def text(self) -> str:
        """Return its own text, without that of its children."""
        return "".join(child for child in self.children if isinstance(child, str))

    def __repr__(self) -> str:
        return f"Element({self.tag!r}, {self.attributes!r}, {self.children!r})"


class Unlabelled(Element):
    """Stands for `...`: any number of elements of its tag, of which nothing is known."""

    __slots__ = ()


def list_elements(roots: list[Element]) -> list[Element]:
    """List the roots and all within them, breadth first."""
    elements = list(roots)
    for element in elements:
        elements += [child for child in element.children if not isinstance(child, str)]
    return elements


def as_read(text: str) -> str:
    """Give one spelling to the texts that look the same, for comparing them."""
    return normalize("NFC", " ".join(text.split()))


class TargetValue(NamedTuple):
    """A scalar of a record, or the text or an attribute of an XML element."""

    path: str  # as in "rows/3/date" or "book/by[2]/@role"
    field: str  # the same without positions
    value: Any
    element: Element
    attribute: str | None = None

    def text(self) -> str:
        """Spell it in the one way that equal values share."""
        name = self.attribute
        return as_read(self.element.attributes[name] if name else self.element.text())


@dataclass(frozen=True)
class TargetFormat:
    """What the examples show about the form of a target, and its elements do not hold."""

    kind: ClassVar[str]
    #: Whether it has typed fields in no order, rather than ordered elements and texts.
    is_record: ClassVar[bool]

    def write(self, root: Element) -> Any:
        raise NotImplementedError

    def values(self, root: Element) -> Iterator[TargetValue]:
        """List the values of what `write` gives, in its order."""
        raise NotImplementedError
