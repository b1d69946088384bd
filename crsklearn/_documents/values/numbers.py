"""Reading numbers, such that each is right or absent."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import inf
from typing import Any, cast

from crsklearn._documents.source import Source
from crsklearn._documents.values.conversion import (
    COPY,
    Conversion,
    Stage,
    convention_of_page,
    indices_of,
    nth,
    short_texts,
)
from crsklearn._documents.values.digits import significant_digits
from crsklearn._documents.values.locales import decimal_mark, may_name_currency
from crsklearn._documents.values.numerals import (
    LONGEST,
    MONEY,
    UNKNOWN,
    WHOLE,
    Numeral,
    Numerals,
    multiply,
    numerals,
    unit_at,
)
from crsklearn._documents.values.operations import Part, name_index
from crsklearn._documents.values.scalars import IntegerText, NumberText, canonical_number

#: Which scale words multiply a number. Beside any other it is absent, unless all are ignored.
IGNORED, WORDS, ABBREVIATIONS = range(3)

_PLAIN = re.compile(r"-?[0-9]+(?:\.([0-9]+))?")
_EXPONENT = re.compile(r"-?[0-9.]+[eE][+-]?[0-9]{1,3}")
_TOUCHES_MORE = re.compile(r"[^\W\d_]\d")
_PARTED = re.compile(r"(?<!\d)(\d++)\n(\d++)")
_MAY_HAVE_CENTS = re.compile(r"[^\w\s]\d\d(?!\d)")
_THREE_PLACES = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


class Number(Conversion):
    """One of the numbers in a text. It must stand alone, or in the context of the examples.

    If they have a `unit`, only the numbers with that count. With `follows_page`, a page that writes
    numbers otherwise than the examples is read in its own way.
    """

    makes = "number"
    stage = Stage.ALWAYS
    convention_at, can_follow_page, needs_numeral = 1, True, True

    @property
    def has_unit(self) -> bool:
        return bool(self.arguments[5])

    def apply(self, source: Source, leaf: int) -> tuple[str, ...]:
        _, _, canonical, index, *_, follows_page = self.arguments
        if index in (0, -1) and source.nodes[leaf] in source.json_numbers:
            text = source.texts[leaf]
            return (canonical_number(text) if canonical else text,)
        # Digits that only markup parts, as in $5<sup>2</sup>, may or may not be one number.
        raw = source.raws[leaf]
        parted = _PARTED.findall(raw) if follows_page and "\n" in raw else []
        if parted and any(left + right in source.texts[leaf] for left, right in parted[:8]):
            return ()
        return super().apply(source, leaf)

    def convert(self, text: str, source: Source, *arguments: Any) -> str | None:
        _, canonical, index, _, unit, *_ = arguments
        found = numerals(text, source.language)
        numeral = nth(_with_unit(found, unit, source.language), index)
        number = numeral and self._read_whole(numeral, found, source)
        return canonical_number(number) if number and canonical else number

    def describe(self) -> str:
        _, mark, canonical, index, context, unit, scales, _ = self.arguments
        noun = {"": "number", MONEY: "amount of money"}.get(unit, f"number of {unit}")
        notes = {",": " with a decimal comma", WHOLE: " as a whole one", UNKNOWN: " if it is plain"}
        around = "" if context == "#" else f", also in {context!r}"
        around += {IGNORED: ", without scale words", ABBREVIATIONS: ", also as 5k"}.get(scales, "")
        zeros = "" if canonical else " and keep its zeros"
        always = "" if self.arguments[-1] else ", on any page"
        return f"read {name_index(noun, index)}{notes.get(mark, '')}{zeros}{around}{always}"

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterator[tuple[Any, ...]]:
        canonical, language = isinstance(value, NumberText), source.language
        found = numerals(text if canonical or value not in text else "", language)
        for unit in dict.fromkeys(["", *(each.unit for each in found)]):
            alike = _with_unit(found, unit, language)
            for index in (each for each in indices_of(alike) if unit in ("", alike[each].unit)):
                numeral, contexts = alike[index], {WORDS: alike[index].context}
                if scale := numeral.scale(language):
                    is_sure = _is_sure(numeral, language)
                    contexts = {WORDS if is_sure else ABBREVIATIONS: _lead(numeral)}
                    contexts[IGNORED] = numeral.context
                is_whole = isinstance(value, IntegerText) and not scale
                for mark, scales in product(_marks(numeral, is_whole), contexts):
                    follows_page = mark in (WHOLE, UNKNOWN) or decimal_mark(language) in ("", mark)
                    yield COPY, mark, canonical, index, contexts[scales], unit, scales, follows_page
        # The space in "200 512" may part two columns of a line.
        if any(" " in each.digits for each in found) and value in (words := text.split(" ")):
            for index in (words.index(value), words.index(value) - len(words)):
                yield Part(" ", index), UNKNOWN, canonical, 0, "#", "", WORDS, True

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return [canonical_number(value)] if _PLAIN.fullmatch(value) else []

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        found = numerals(text, source.language)
        readings: set[str | None] = {text} if _EXPONENT.fullmatch(text) else set()
        for numeral in {found[index] for index in indices_of(found)}:
            marks = numeral.possible_marks() or [UNKNOWN]
            readings.update(map(numeral.read, marks))
            if numeral.scale(source.language):
                readings.update(_scaled(numeral, found, mark, source.language) for mark in marks)
        return map(canonical_number, filter(None, readings))

    @classmethod
    def clue(cls, value: str) -> str:
        return significant_digits(value)

    def _read_whole(self, numeral: Numeral, found: Numerals, source: Source) -> str | None:
        _, mark, _, _, context, _, scales, follows_page = self.arguments
        language = source.language
        scale = scales != IGNORED and numeral.scale(language)
        if (_lead(numeral) if scale else numeral.context) not in ("#", context):
            return None
        if (
            scales != IGNORED
            and numeral.place
            and _next_term(found[numeral.place - 1], found, language)
        ):
            return None
        if follows_page and mark != WHOLE and numeral.possible_marks() not in ([], [mark]):
            mark = convention_of_page(mark, decimal_mark(language), _shown_marks(source))
            if mark is None:
                return None
        if scale:
            is_meant = scales == ABBREVIATIONS or _is_sure(numeral, language)
            return _scaled(numeral, found, mark, language) if is_meant else None
        number = numeral.read(mark)
        # Few prices have three decimals, so "1.299 €" is likelier from a page with another mark.
        is_odd = follows_page and numeral.unit == MONEY and _THREE_PLACES.fullmatch(number or "")
        return None if is_odd and self.arguments[1] != decimal_mark(language) else number


@lru_cache(16)  # like `numerals`
def _with_unit(found: Numerals, unit: str, language: str) -> Sequence[Numeral]:
    """Where none has the unit, it may be left out of a text that is little but a number."""
    if not unit:
        return found
    if unit == MONEY and not _may_have_money(found, language):
        return []
    return [each for each in found if _unit_of(each, language) == unit] or [
        each
        for each in found
        if not each.unit and (each.has_cents or len(each.text) - (each.end - each.start) <= 5)
    ]


def _may_have_money(found: Numerals, language: str) -> bool:
    """Rule most texts out before their numerals are read. A sign may add a few characters."""
    is_short = any(len(found.text) - (end - start) <= 12 for start, end in found.spans)
    return (
        is_short
        or bool(_MAY_HAVE_CENTS.search(found.text))
        or may_name_currency(found.text, language)
    )


def _marks(numeral: Numeral, is_whole: bool) -> list[str]:
    """List the decimal marks for which a numeral could be evidence."""
    if is_whole and "." not in (numeral.read(WHOLE) or "."):
        return [WHOLE]
    return numeral.possible_marks() or [UNKNOWN]


def _shown_marks(source: Source) -> set[str]:
    """Find the decimal marks that the page's prices leave no doubt about."""
    if "marks" not in source.memo:
        texts = filter(_MAY_HAVE_CENTS.search, short_texts(source))
        found = [each for text in texts for each in numerals(text, source.language)]
        prices = (each for each in found if each.unit == MONEY and each.has_cents)
        source.memo["marks"] = {each.digits[-3] for each in prices}
    return source.memo["marks"]


def _lead(numeral: Numeral) -> str:
    """Give the context of a numeral whose scale word accounts for what follows it."""
    return numeral.context.partition("#")[0] + "#"


def _is_sure(numeral: Numeral, language: str) -> bool:
    word, _ = numeral.scale(language) or (None, 0)
    is_money = _unit_of(numeral, language) == MONEY
    return word is not None and not word.is_abbreviation and (is_money or not word.is_foreign)


def _unit_of(numeral: Numeral, language: str) -> str:
    """Its unit may come after a scale word, as in "2 Mio. €"."""
    scale = not numeral.unit and numeral.scale(language)
    return unit_at(numeral.text, scale[1], language) if scale else numeral.unit


def _next_term(numeral: Numeral, found: Numerals, language: str) -> Numeral | None:
    """Find the numeral that goes on from its scale word, as in 3万5000 or 2 mil 500."""
    other, scale = nth(found, numeral.place + 1), numeral.scale(language)
    return other if other and scale and numeral.text[scale[1] : other.start] in ("", " ") else None


def _scaled(numeral: Numeral, found: Numerals, mark: str, language: str) -> str | None:
    """Add up a numeral and its further terms, each of which must be below the last scale word."""
    total, larger, term = "0", inf, cast(Numeral | None, numeral)
    while term:
        number, scale = term.read(mark), term.scale(language)
        size = scale[0].size if scale else 1
        # A last term may end at an unknown scale word, or leave one out as in 1万2.
        is_cut = not scale and (len(term.digits) < 3 or _TOUCHES_MORE.match(term.text, term.end))
        if not number or not size or is_cut or abs(float(number)) * size >= larger:
            return None
        total, larger = multiply(number.lstrip("-"), size, total), size
        term = _next_term(term, found, language)
    return numeral.sign + total


class Decimals(Conversion):
    """A number with zeros added, up to so many decimal places."""

    stage = Stage.ALWAYS
    least_values, needs_numeral = 2, True

    def convert(self, text: str, source: Source, places: int) -> str | None:
        whole, _, fraction = text.partition(".")
        return f"{whole}.{fraction.ljust(min(places, LONGEST), '0')}"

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

    @classmethod
    def clue(cls, value: str) -> str:
        return Number.clue(value)
