"""The texts that stand for a record's numbers and dates."""

import re
from decimal import Decimal

# Longer than any float. Making an int takes time that grows with the square of its length.
_LONGEST_NUMBER = 1000

_PLAIN_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,3})?")
# Tried in this order, so that "1,299" has thousands while "0,299" and "12,99" have decimals.
_WITH_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:[,'\s]\d{3})+(?:\.\d+)?")
_WITH_DECIMAL_COMMA = re.compile(r"[+-]?(?:\d+|[1-9]\d{0,2}(?:[.'\s]\d{3})+),\d+")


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
