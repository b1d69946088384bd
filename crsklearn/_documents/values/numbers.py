"""Reading numbers, such that each is right or absent."""

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import decimal

from crsklearn._documents.source import Source
from crsklearn._documents.values.conversion import COPY, Conversion, Stage, indices_of, nth
from crsklearn._documents.values.operations import name_index
from crsklearn._documents.values.scalars import IntegerText, NumberText, canonical_number

#: In place of a decimal mark, where the examples show none: they hold whole numbers, or any.
WHOLE, UNKNOWN = "", "?"
ASCII_SIGNS = str.maketrans(
    {
        "\N{MINUS SIGN}": "-",
        "\N{RIGHT SINGLE QUOTATION MARK}": "'",
        "\N{ARABIC DECIMAL SEPARATOR}": ".",
        "\N{ARABIC THOUSANDS SEPARATOR}": ",",
        "\N{FULLWIDTH FULL STOP}": ".",
    }
)
_LONGEST = 400
_PLAIN = re.compile(r"-?[0-9]+(?:\.([0-9]+))?")
# A run of digits is taken whole, so that no part of it can pass for a number.
_NUMERAL = re.compile(
    r"""(?P<sign> (?<![\w.,]) (?<!\d\ ) [-\u2013] (?:[A-Z]{0,2}[$€£¥₹]\ ?)? )?
        (?P<digits> \d{1,3}+ (?:\ \d{3}(?!\d))++ (?:[.,]\d++)*+
                  | (?:(?<![\w.,])[.,])? \d++ (?:[.,']\d++)*+ )""",
    re.VERBOSE,
)
_WELL_FORMED = {
    mark: re.compile(
        rf"""(?: \d* | [1-9]\d?\d? (?:[{grouping}'\ ]\d{{3}})+
               | [1-9]\d? (?:[{grouping}]\d\d)+ [{grouping}]\d{{3}} )  # in lakhs
             (?: [{mark}]\d+ )?""",
        re.VERBOSE,
    )
    for mark, grouping in (".,", ",.")
}
# What changes the meaning of the digits beside it: 1.2k, 3万, 1/2, 1 ½, 10-20, 3:30, (5.00).
_BEFORE = re.compile(
    r"(?<=\d)[/:]\Z | (?:\A|(?<=\d)|(?<=\d\ )) [-\u2013] (?=\W{0,3}\Z) | \((?=\W{0,2}\Z)",
    re.VERBOSE,
)
_AFTER = re.compile(
    r"""[a-zA-Z]{1,12} | [^\W\d_] | [/:_](?=\d) | \ ?[¼-¾⅐-⅞] | \ (?=\d+/\d) | \) | -\Z
      | \ ?[$€£¥₹]?\ ?[-\u2013](?=\W{0,3}\d) | ,(?=\ \d{3}(?!\d))""",
    re.VERBOSE,
)


class NumberMatch(NamedTuple):
    start: int
    end: int
    sign: str
    digits: str  # in ASCII, with their separators
    #: "#", with what stands so close that it may change the meaning.
    context: str

    def read(self, mark: str) -> str | None:
        """Spell it with a point and no grouping, unless it is malformed or ambiguous."""
        if len(self.digits) > _LONGEST:
            return None
        if self.digits.isdigit():
            return self.sign + self.digits
        readings = {
            re.sub(rf"[^\d{each}]", "", self.digits).replace(each, ".")
            for each, pattern in _WELL_FORMED.items()
            if mark in (each, WHOLE, UNKNOWN) and pattern.fullmatch(self.digits)
        }
        if mark == WHOLE and len(readings) > 1:
            readings = set(filter(str.isdigit, readings))
        return self.sign + re.sub(r"^\.", "0.", readings.pop()) if len(readings) == 1 else None

    def marks(self, value: str) -> str | list[str]:
        """List the decimal marks for which it could be evidence."""
        if "." in self.digits or "," in self.digits:
            return ".,"
        return [WHOLE if isinstance(value, IntegerText) else UNKNOWN]


@lru_cache(16)  # several operations read one leaf in a row
def numerals(text: str) -> list[NumberMatch]:
    text = text if text.isascii() else text.translate(ASCII_SIGNS)
    found = []
    for match in _NUMERAL.finditer(text):
        (start, end), digits = match.span(), match["digits"]
        if not digits.isascii():
            digits = "".join(str(decimal(character, character)) for character in digits)
        before, after = _BEFORE.search(text, max(start - 6, 0), start), _AFTER.match(text, end)
        context = f"{before[0] if before else ''}#{after[0] if after else ''}"
        context = context if context == "(#)" else context.strip("()")
        found.append(NumberMatch(start, end, "-" if match["sign"] else "", digits, context))
    return found


class Number(Conversion):
    """One of the numbers in a text. It must stand alone, or in the context of the examples."""

    makes = "number"
    stage = Stage.ALWAYS
    convention_at = 1

    def convert(
        self, text: str, source: Source, mark: str, canonical: bool, index: int, context: str
    ) -> str | None:
        numeral = nth(numerals(text), index)
        number = numeral.read(mark) if numeral and numeral.context in ("#", context) else None
        return canonical_number(number) if number and canonical else number

    def describe(self) -> str:
        _, mark, canonical, index, context = self.arguments
        notes = {",": " with a decimal comma", WHOLE: " as a whole one", UNKNOWN: " if it is plain"}
        around = "" if context == "#" else f", also in {context!r}"
        zeros = "" if canonical else " and keep its zeros"
        return f"read {name_index('number', index)}{notes.get(mark, '')}{zeros}{around}"

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterator[tuple[Any, ...]]:
        canonical = isinstance(value, NumberText)
        found = numerals(text) if canonical or value not in text else []
        for index in indices_of(found):
            for mark in found[index].marks(value):
                yield COPY, mark, canonical, index, found[index].context

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return [canonical_number(value)] if _PLAIN.fullmatch(value) else []

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        found = numerals(text)
        readings = {found[index].read(mark) for index in indices_of(found) for mark in ".,"}
        return map(canonical_number, filter(None, readings))


class Decimals(Conversion):
    """A number with zeros added, up to so many decimal places."""

    stage = Stage.ALWAYS
    least_values = 2

    def convert(self, text: str, source: Source, places: int) -> str | None:
        whole, _, fraction = text.partition(".")
        return f"{whole}.{fraction.ljust(min(places, _LONGEST), '0')}"

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterator[tuple[Any, ...]]:
        for arguments in Number.guess(NumberText(canonical_number(value)), text, source):
            yield Number(*arguments), len(value.partition(".")[2])

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return Number.value_keys(value) if "." in value and value.endswith("0") else []

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        return Number.text_keys(text, source)
