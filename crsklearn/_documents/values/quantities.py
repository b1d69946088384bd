"""The conversions of durations and other quantities with units."""

import re
from collections.abc import Hashable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any
from unicodedata import numeric

from crsklearn._documents.source import Source
from crsklearn._documents.values.conversion import COPY, Conversion, Stage
from crsklearn._documents.values.digits import normalise
from crsklearn._documents.values.locales import UNITS, unit_size
from crsklearn._documents.values.numerals import UNKNOWN, numerals
from crsklearn._documents.values.scalars import NumberText, canonical_number

_LONGEST = 80
_AMOUNT = r"(\d+(?:\.\d+)?)"
_ISO_DURATION = re.compile(
    rf"P(?=.*\d)(?:0+Y)?(?:0+M)?(?:{_AMOUNT}W)?(?:{_AMOUNT}D)?"
    rf"(?:T(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?)?"
)
_ISO_SIZES = (604800, 86400, 3600, 60, 1)
_CLOCK = re.compile(r"\D*(\d{1,4}):([0-5]\d)(?::([0-5]\d))?\D*")
# After a number: its unit, and perhaps a word such as "and".
_UNIT = re.compile(r"[ -]?([^\s\d.,;:()/]+)[.,]*(?: [^\s\d]{1,3}(?= ))? ?")
_FIRST_UNIT = re.compile(rf"[^\d¼½¾]*+[\d¼½¾](?:[.,' ]?[\d¼½¾])*+{_UNIT.pattern}")
_QUARTERS = re.compile(r"(?<![\d.,])(?:(\d+) ?)?([¼½¾])")


def measure(text: str, dimension: str, mark: str, language: str, anywhere: bool) -> Fraction | None:
    """Add up a text like "1 hr 20 min". All of its numbers must belong to the one quantity."""
    if not _dimensions(text, language, anywhere, [dimension]):
        return None
    if dimension == "duration" and (iso := _ISO_DURATION.fullmatch(text)):
        terms = zip(iso.groups("0"), _ISO_SIZES, strict=True)
        return sum((Fraction(amount) * size for amount, size in terms), Fraction())
    text = _QUARTERS.sub(partial(_in_decimals, mark=mark), normalise(text))
    total, previous, at, rest = Fraction(), None, 0, ""
    for numeral in numerals(text):
        amount, unit = numeral.read(mark), _UNIT.match(text, numeral.end)
        size = unit and unit_size(unit[1], dimension, language, anywhere)
        if not size and previous == 3600 and re.fullmatch(r"h ?\d\d", text[at - 1 :].strip()):
            size = "60"  # 1h30
        is_next = previous is None or numeral.start == at
        if not (amount and size and is_next and numeral.context[0] == "#" and not numeral.sign):
            return None
        if previous is not None and Fraction(size) >= previous:
            return None
        previous, at = Fraction(size), unit.end() if unit else len(text)
        total, rest = total + Fraction(amount) * previous, text[unit.end(1) :] if unit else ""
    if previous is None or re.search(r"[¼-¾⅐-⅞]|^P[T\d]", text):
        return None
    # Words may add to it, as in "an hour 20 min" and "1 hour and a half".
    before = text[: numerals(text)[0].start].split()
    is_whole = not any(unit_size(word, dimension, language, False) for word in before)
    # So may they make it a rate, as in "60 km/h".
    is_whole &= len(rest.lstrip(".,").split()) < 2 and not rest.lstrip(". ").startswith("/")
    return total if is_whole else None


def _dimensions(
    text: str, language: str, anywhere: bool, among: Iterable[str] = UNITS
) -> list[str]:
    """List those that its first unit may be of. Most texts have none, and need no closer look."""
    if len(text) > _LONGEST:
        return []
    if _ISO_DURATION.fullmatch(text):
        return ["duration"]
    first = _FIRST_UNIT.match(normalise(text))
    return (
        [each for each in among if unit_size(first[1], each, language, anywhere)] if first else []
    )


def _in_decimals(match: re.Match[str], mark: str) -> str:
    return f"{match[1] or 0}{',' if mark == ',' else '.'}{round(100 * numeric(match[2]))}"


def _spell(number: Fraction) -> str:
    return canonical_number(Decimal(f"{round(number * 10**6)}e-6"))


class Quantity(Conversion):
    """A duration, mass, length, volume or size of data, as a number of the examples' unit."""

    makes = "quantity"
    convention_at, needs_numeral = 3, True
    stage = Stage.ALWAYS
    #: Whether to try every language. That takes a second, so it waits until a value is missing.
    anywhere = False

    def convert(
        self, text: str, source: Source, dimension: str, unit: str, mark: str
    ) -> str | None:
        size = measure(text, dimension, mark, source.language, anywhere=True)
        return None if size is None else _spell(size / Fraction(UNITS[dimension][unit]))

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterator[tuple[Any, ...]]:
        return ((COPY, *way) for number, *way in cls._readings(text, source) if number == value)

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return [value] if isinstance(value, NumberText) and value != "0" else []

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        return [number for number, *_ in cls._readings(text, source)]

    @classmethod
    def _readings(cls, text: str, source: Source) -> Iterator[tuple[str, str, str, str]]:
        dimensions = _dimensions(text, source.language, cls.anywhere)
        found = numerals(text) if dimensions else []
        marks = {mark for numeral in found for mark in numeral.possible_marks()}
        for dimension, mark in product(dimensions, sorted(marks) or [UNKNOWN] * bool(found)):
            if size := measure(text, dimension, mark, source.language, cls.anywhere):
                for unit, each in UNITS[dimension].items():
                    yield _spell(size / Fraction(each)), dimension, unit, mark


class ForeignQuantity(Quantity):
    """The same, found where a page does not declare the language of its units."""

    stage = Stage.LAST
    anywhere = True


class Clock(Conversion):
    """A duration like 3:45, whose last part counts seconds or minutes, as a number of a unit."""

    makes, needs_numeral = "quantity", True
    stage = Stage.ALWAYS

    def convert(self, text: str, source: Source, last: str, unit: str) -> str | None:
        if not (match := _CLOCK.fullmatch(text)):
            return None
        parts = [int(part) for part in match.groups() if part]
        total = sum(part * 60**place for place, part in enumerate(reversed(parts)))
        size = 1 if len(parts) == 3 else int(UNITS["duration"][last])
        return _spell(Fraction(total * size, int(UNITS["duration"][unit])))

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterable[tuple[Any, ...]]:
        # 3:45 is 225 seconds or 225 minutes, and only a longer one would show which.
        return [(COPY, "second", "second"), (COPY, "minute", "second"), (COPY, "minute", "minute")]

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return Quantity.value_keys(value)

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        ways = cls.guess("", text, source) if ":" in text else []
        return [cls(*way).convert(text, source, *way[1:]) for way in ways]


class IsoDuration(Conversion):
    """A number of seconds as in ISO 8601: in hours, minutes and seconds, or without hours."""

    needs_numeral = True

    def convert(self, text: str, source: Source, has_hours: bool) -> str | None:
        if not text.isdigit():
            return None
        minutes, seconds = divmod(int(text), 60)
        hours, minutes = divmod(minutes, 60) if has_hours else (0, minutes)
        parts = zip((hours, minutes, seconds), "HMS", strict=True)
        return "PT" + ("".join(f"{amount}{unit}" for amount, unit in parts if amount) or "0S")

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterator[tuple[Any, ...]]:
        for seconds in cls.value_keys(value):
            for way in ForeignQuantity.guess(str(seconds), text, source):
                yield from product([Quantity(*way)], (True, False))

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        size = _ISO_DURATION.fullmatch(value) and measure(value, "duration", ".", "", False)
        return [_spell(size)] if size else []

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        return ForeignQuantity.text_keys(text, source)
