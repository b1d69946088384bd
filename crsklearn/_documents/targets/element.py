"""The tree that a target is read into and a prediction is written from, be it XML or JSON."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any, NamedTuple

# Shallow enough for code that walks a target to recurse.
MAX_TARGET_DEPTH = 200

# Longer than any float. Making an int takes time that grows with the square of its length.
_LONGEST_NUMBER = 1000

_PLAIN_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,3})?")
# Tried in this order, so that "1,299" has thousands while "0,299" and "12,99" have decimals.
_WITH_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:[,'\s]\d{3})+(?:\.\d+)?")
_WITH_DECIMAL_COMMA = re.compile(r"[+-]?(?:\d+|[1-9]\d{0,2}(?:[.'\s]\d{3})+),\d+")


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
        return " ".join((self.element.attributes[name] if name else self.element.text()).split())


class NumberText(str):
    """The canonical text of a JSON number, which a source may spell in another way."""

    __slots__ = ()


class DateText(str):
    """The ISO text of a `date` or `datetime`, likewise."""

    __slots__ = ()


class IntegerText(NumberText):
    __slots__ = ()


def read_number(text: str) -> Decimal | None:
    """Return the number that the whole of `text` spells, if it spells one."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if len(text) > _LONGEST_NUMBER:
        return None
    if _PLAIN_NUMBER.fullmatch(text):
        return Decimal(text)
    if _WITH_THOUSANDS.fullmatch(text):
        return Decimal(re.sub(r"[,'\s]", "", text))
    if _WITH_DECIMAL_COMMA.fullmatch(text):
        return Decimal(re.sub(r"[.'\s]", "", text).replace(",", "."))
    return None


def canonical_number(value: str | float | Decimal) -> str:
    """Spell a number in the one way that equal numbers share. Other text comes back as it is.

    >>> [canonical_number(value) for value in (12.0, "12.50", "1,299.00", "12,5", "n/a")]
    ['12', '12.5', '1299', '12.5', 'n/a']
    """
    if isinstance(value, str):
        number = read_number(value)
        if number is None:
            return value
    else:
        number = Decimal(value if isinstance(value, int) else str(value))
    whole, _, fraction = f"{number:f}".partition(".")
    return f"{whole}.{fraction}".rstrip("0").rstrip(".") if number else "0"
