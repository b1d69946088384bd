"""The grammar of numbers: finding them in a text, with all that belongs to each."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal, localcontext
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from crsklearn._documents.values.digits import normalise, with_cents
from crsklearn._documents.values.locales import ScaleWord, groups_in_twos, is_currency, scale_word

#: In place of a decimal mark, where the examples show none: they hold whole numbers, or any.
WHOLE, UNKNOWN = "", "?"
#: The unit of any currency. The others are "%" and "¢".
MONEY = "¤"
LONGEST = 400

# A run of digits is taken whole, so that no part of it can pass for a number.
_DIGITS = re.compile(
    r"""\d{1,3}+ (?:\ \d{3}(?!\d))++ (?:[.,]\d++)*+
      | (?:(?<![\w.,])[.,])? \d++ (?:[.,']\d++)*+""",
    re.VERBOSE,
)
_DIGIT = re.compile("[0-9]")  # which is found many times as fast
_WELL_FORMED = {
    mark: re.compile(
        rf"""(?: \d* | [1-9]\d?\d? (?:[{grouping}'\ ]\d{{3}})+
               | [1-9]\d? (?:[{grouping}]\d\d)+ [{grouping}]\d{{3}} )  # in lakhs
             (?: [{mark}]\d+ )?""",
        re.VERBOSE,
    )
    for mark, grouping in (".,", ",.")
}
_WORD = r"[\p{L}\p{Sc}][\p{L}\p{M}\p{Sc}\p{Cf}./\u0970\u0f0b]"
_MINUS = r"(?<![\w.,])(?<!\d\ )[-\u2013]"
# What leads up to the digits, matched backwards: "-", "-R$ ", "CHF-", "elfu ".
_LEAD = regex.compile(
    rf"(?r) (?P<first>{_MINUS})? (?P<word>{_WORD}{{0,19}})? (?P<gap>\ ?) (?P<last>[-\u2013]\ ?)?",
    regex.VERBOSE,
)
_BARE_MINUS = re.compile(_MINUS)
_NEXT_WORDS = regex.compile(rf" ?{_WORD}{{0,20}}(?: {_WORD}{{0,20}}){{0,3}}")
_END_OF_WORD = regex.compile(r"\S(?=[ /\p{Sc}]|\Z)|[\p{Han}\p{Hangul}]|\p{Thai}\p{M}*")
_NEXT_UNIT = regex.compile(r" ?(?:([%¢])|\p{Sc}(?!\d)|(?<![\p{L}])(\p{L}{1,4})\b(?! ?\p{Sc}))?")
_SYMBOL = regex.compile(r"\p{Sc}")
_SYMBOL_AS_MARK = regex.compile(r"(?<![\p{Sc}\d.,])(\d[\d.,]{0,20}+)([€£])(\d\d)(?![.,]?\d|\p{Sc})")
_CENTS = re.compile(r"[.,]\d\d\Z")
# What changes the meaning of the digits beside it: 1.2k, 1/2, 1 ½, 10-20, 3:30, (5.00).
_BEFORE = re.compile(
    r"(?<=\d)[/:]\Z | (?:\A|(?<=\d)|(?<=\d\ )) [-\u2013] (?=\W{0,3}\Z) | \((?=\W{0,2}\Z)",
    re.VERBOSE,
)
_AFTER = re.compile(
    r"""[a-zA-Z]{1,12} | [^\W\d_] | [/:_](?=\d) | \ ?[¼-¾⅐-⅞] | \ (?=\d+/\d) | \) | -\Z
      | \ ?[$€£¥₹]?\ ?[-\u2013](?=\W{0,3}\d) | ,(?=\ \d{3}(?!\d))""",
    re.VERBOSE,
)


class Numeral(NamedTuple):
    text: str  # all of it, normalised
    start: int
    end: int
    sign: str
    digits: str  # with their separators
    #: "#", with what stands so close that it may change the meaning.
    context: str
    unit: str
    word_before: str
    place: int  # among those of its text

    @property
    def has_cents(self) -> bool:
        return bool(_CENTS.search(self.digits))

    def read(self, mark: str) -> str | None:
        """Spell it with a point and no grouping, unless it is malformed or ambiguous."""
        if len(self.digits) > LONGEST:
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

    def possible_marks(self) -> list[str]:
        """List the decimal marks under which it is well formed, if it has either."""
        has_mark = "." in self.digits or "," in self.digits
        return [mark for mark in ".," if has_mark and self.read(mark)]

    def scale(self, language: str) -> tuple[ScaleWord, int] | None:
        """Find a word that multiplies it, and where the two end."""
        words = _NEXT_WORDS.match(self.text, self.end)
        for end in _possible_ends(words) if words else ():
            if word := scale_word(self.text[self.end : end].lstrip(), language, "after"):
                return word, end
        word = scale_word(self.word_before, language, "before") if self.word_before else None
        return (word, self.end) if word else None


class Numerals(Sequence[Numeral]):
    """Those of a text. Each is read only once it is asked for, since most rules want the first."""

    def __init__(self, text: str, language: str = "") -> None:
        text = normalise(text)
        if "€" in text or "£" in text:
            text = _SYMBOL_AS_MARK.sub(
                lambda each: with_cents(each[1], each[3], "," if each[2] == "€" else ".") + each[2],
                text,
            )
        if groups_in_twos(language):
            text = re.sub(r"(?<=\d) (?=\d\d(?!\d))", "", text)
        self.text, self._language = text, language
        self.spans = list(_find_digits(text))
        self._read: dict[int, Numeral] = {}

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, index: Any) -> Any:
        place = range(len(self.spans))[index]
        if place not in self._read:
            start, end = self.spans[place]
            self._read[place] = _numeral(self.text, start, end, self._language, place)
        return self._read[place]


numerals = lru_cache(16)(Numerals)  # several operations read one leaf in a row


def multiply(number: str, size: int, plus: str = "0") -> str:
    with localcontext(prec=3 * LONGEST):
        return f"{(Decimal(number) * size + Decimal(plus)).normalize():f}"


def _find_digits(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while digit := _DIGIT.search(text, end):
        match = _DIGITS.search(text, max(digit.start() - 1, end))
        assert match is not None
        yield match.span()
        end = match.end()


def _numeral(text: str, start: int, end: int, language: str, place: int) -> Numeral:
    digits, lead = text[start:end], _LEAD.match(text, max(start - 24, 0), start)
    assert lead is not None
    word = lead["word"] or ""
    is_money = bool(word) and (bool(_SYMBOL.search(word)) or is_currency(word, language))
    minus = _find_minus(lead, is_money, has_cents=bool(_CENTS.search(digits)))
    start = start if minus is None else minus
    before, after = _BEFORE.search(text, max(start - 6, 0), start), _AFTER.match(text, end)
    touching = after[0] if after and not is_currency(after[0], "") else ""
    context = f"{before[0] if before else ''}#{touching}"
    context = context if context == "(#)" else context.strip("()")
    unit = MONEY if is_money else unit_at(text, end, language)
    return Numeral(
        text, start, end, "" if minus is None else "-", digits, context, unit, word, place
    )


def _find_minus(lead: regex.Match[str], is_money: bool, has_cents: bool) -> int | None:
    """Tell where the sign of a negative number starts, given what leads up to its digits."""
    text, word, gap, last = lead.string, lead["word"] or "", lead["gap"], lead["last"]
    if not last:
        # Letters may be a currency that CLDR lacks for the page, or an option as in "-n 5".
        is_symbol = len(word) <= 4 and (has_cents or not (gap or word.islower()))
        return lead.start() if lead["first"] and word and (is_money or is_symbol) else None
    at = lead.start("last")
    if last in "-\u2013" and _BARE_MINUS.match(text, at):
        return at
    # "$ - 5" and "5 € -7" may have a dash, and "TOP-10" has a hyphen.
    is_dash = gap and (last.endswith(" ") or text[: lead.start()][-2:].strip().isdigit())
    return at if is_money and not is_dash and (has_cents or not word.isalpha()) else None


def unit_at(text: str, at: int, language: str) -> str:
    match = _NEXT_UNIT.match(text, at)
    assert match is not None
    is_money = is_currency(match[2], language) if match[2] else match[0].strip()
    return match[1] or (MONEY if is_money else "")


def _possible_ends(words: regex.Match[str]) -> list[int]:
    """List where a scale word could end, longest first. Some scripts put no space after it."""
    start, end = words.span()
    ends = [each.end() for each in _END_OF_WORD.finditer(words.string, start, end)]
    return ends[::-1]
