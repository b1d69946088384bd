"""The conversions of text: letter case, escapes, additions and codes."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import product
from string import capwords
from typing import Any
from unicodedata import normalize

from crsklearn._documents.escapes import plain_lines
from crsklearn._documents.source import Source
from crsklearn._documents.values.conversion import COPY, Conversion, Stage
from crsklearn._documents.values.proposals import cuts, propose

_WORD = re.compile(r"[^\W_]+")
_CASES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "words": capwords,
    "title": str.title,
    "sentence": str.capitalize,
}
_LONGEST_AFFIX = 100
_FRACTION = re.compile(r"(\d?)([¼-¾⅐-⅞])")
_KEYBOARD = str.maketrans(
    "\u2018\u2019\u2032\u201c\u201d\u2033\u2013\u00d7\u2044", "'''\"\"\"-x/", "\N{SOFT HYPHEN}"
)


class Case(Conversion):
    def __init__(self, inner: Any, style: str) -> None:
        self.least_values = 1 if inner == COPY else 2  # a word turns up anywhere in some case

    def convert(self, text: str, source: Source, style: str) -> str | None:
        return _CASES[style](text)

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterable[tuple[Any, ...]]:
        if value.casefold() == text.casefold():
            return product([COPY], _CASES if value != text else ())
        found = value not in text and re.search(re.escape(value), text, re.IGNORECASE)
        return product(propose(found[0], text, text, is_fixed=False), _CASES) if found else []

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return _longest_word(value) if value.lower() != value.upper() else []

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        return _WORD.findall(text.casefold())


class _Rewriting(Conversion):
    """A conversion of a whole text that has no arguments."""

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterable[tuple[Any, ...]]:
        return [(COPY,)] if value != text else []

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return [value]

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        return [cls(COPY).convert(text, source)]


class Unescape(_Rewriting):
    """A text that holds HTML, as feeds and scripts do, without its tags and entities."""

    stage = Stage.ALWAYS

    def convert(self, text: str, source: Source) -> str | None:
        return " ".join(plain_lines(text)) if "&" in text or "<" in text else text


class AsciiPunctuation(_Rewriting):
    """A text with the keyboard's quotes, dashes and fractions in place of typographic ones."""

    stage = Stage.LAST
    least_values = 2

    def convert(self, text: str, source: Source) -> str | None:
        return text if text.isascii() else _FRACTION.sub(_spell_fraction, text).translate(_KEYBOARD)


def _spell_fraction(match: re.Match[str]) -> str:
    return (match[1] and f"{match[1]} ") + normalize("NFKC", match[2])


class Affix(Conversion):
    """A text with another before it, after it or both."""

    stage = Stage.LAST
    least_values = 2  # one value would fit any text that it happens to contain

    def convert(self, text: str, source: Source, prefix: str, suffix: str) -> str | None:
        return prefix + text + suffix

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterator[tuple[Any, ...]]:
        if text and text in value and 0 < len(value) - len(text) <= _LONGEST_AFFIX:
            prefix, suffix = value.rsplit(text, 1)
            # Digits that run on from the text are data, and a short text is among them by chance.
            is_data = re.search(r"\d\W?\Z", prefix) or re.match(r"\W?\d", suffix)
            if not (
                re.search(r"\d", prefix + suffix)
                and (len(text) < 3 or (is_data and text.isdigit()))
            ):
                yield COPY, prefix, suffix

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return re.findall(r"\d+|[^\W\d_]+", value[: 2 * _LONGEST_AFFIX])

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        return re.findall(r"\d+|[^\W\d_]+", text[:_LONGEST_AFFIX])[:1]


class Code(Conversion):
    """The first run of digits and letters that has the examples' shape, whatever surrounds it."""

    stage = Stage.ALWAYS

    def convert(self, text: str, source: Source, shape: str) -> str | None:
        classes = {"9": r"\d++", "X": "[A-Z]++", "x": "[a-z]++"}
        pattern = "".join(classes.get(each) or re.escape(each) for each in shape)
        found = re.search(rf"(?<![\w])(?<!\w[-./]){pattern}(?![-./]?\w)", text, re.ASCII)
        return found and found[0]

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterator[tuple[Any, ...]]:
        if value != text:
            yield COPY, re.sub("[a-z]+", "x", re.sub("[A-Z]+", "X", re.sub("[0-9]+", "9", value)))

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return [value] if re.fullmatch(r"(?=.*[0-9])(?=.*[A-Z/-])[!-~]{4,40}", value) else []

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        return []  # a code stands in its text as it is, so the alignment has found that already


class Embedded(Conversion):
    """A code that is cut out of a longer word, such as the name of a file."""

    stage = Stage.LAST
    least_values = 2

    def convert(self, text: str, source: Source) -> str | None:
        return text

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterable[tuple[Any, ...]]:
        start = text.find(value)
        return product(cuts(text, start, start + len(value))) if start >= 0 else []

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return cls.text_keys(value, None) if len(value) < _LONGEST_AFFIX else []

    @classmethod
    def text_keys(cls, text: str, source: Source | None) -> Iterable[Hashable]:
        return re.findall(r"\d{4,}", text)


def _longest_word(text: str) -> list[str]:
    return sorted(_WORD.findall(text.casefold()), key=len)[-1:]
