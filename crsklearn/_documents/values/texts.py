"""The conversions of text: links, letter case, escapes, additions and codes."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import product
from string import capwords
from typing import Any
from unicodedata import normalize
from urllib.parse import urljoin

from crsklearn._documents.escapes import plain_lines
from crsklearn._documents.source import Source
from crsklearn._documents.values.conversion import COPY, Conversion, Stage
from crsklearn._documents.values.proposals import cuts, propose

_ABSOLUTE = re.compile(r"([a-z][a-z\d+.-]*:)//[^/?#]+", re.IGNORECASE)
_QUOTED_LINK = re.compile(r"""[(=] ?['"](/[^'"]+)['"]""")  # as in onclick="open('/a.pdf')"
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


class Link(Conversion):
    """A link made absolute, by the page's <base> and as much of its address as the examples show.

    That may be only "https:" or "https://shop.example". Links that need more are left out.
    """

    makes = "link"

    def convert(self, text: str, source: Source, address: str) -> str | None:
        if text.startswith(("#", "javascript:")):
            return None
        base = _resolve(address, source.base) if source.base else address
        return _resolve(base or "", text)

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterator[tuple[Any, ...]]:
        root = _ABSOLUTE.match(value)
        assert root is not None
        quoted = _QUOTED_LINK.search(text)
        link = quoted[1] if quoted else text
        tail = re.sub(r"^(?:\.\.?/)+", "", link)
        folder = value.removesuffix(tail) + "_/" * link[: len(link) - len(tail)].count("..")
        address = root[1] if link.startswith("//") else root[0] if link[:1] == "/" else folder
        inners = propose(link, text, text, is_fixed=False) if quoted else [COPY]
        if source.base:
            return product(inners, ["" if _ABSOLUTE.match(source.base) else root[0]])
        return product(inners, [address] if address != value else [])

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        words = _WORD.findall(value[-100:]) if _ABSOLUTE.match(value) else []
        return [tuple(words[-size:]) for size in (1, 2, 3) if words]

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        quoted = _QUOTED_LINK.search(text)
        return [tuple(_WORD.findall((quoted[1] if quoted else text)[-100:])[-3:])]


def _resolve(base: str, link: str) -> str | None:
    if re.match(r"[a-z][a-z\d+.-]*:", link, re.IGNORECASE):
        return link
    root = _ABSOLUTE.match(base)
    if link.startswith("//"):
        return base.partition(":")[0] + ":" + link if base else None
    if not root or not (link.startswith("/") or base != root[0]):
        return None
    try:
        return urljoin(base, link)
    except ValueError:  # such as a bracket in the host
        return None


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
            yield COPY, *value.rsplit(text, 1)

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
