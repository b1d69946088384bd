"""How each language writes numbers, dates and units, from Unicode's CLDR by way of Babel.

Loading a language takes time, so English and the page's own come first, and others only for a word
that those do not know.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product
from typing import Any, Literal, NamedTuple

import regex

from crsklearn._documents.values.digits import normalise

#: The units of each dimension, by their names in CLDR, and their exact sizes.
UNITS = {
    "duration": {"second": "1", "minute": "60", "hour": "3600", "day": "86400", "week": "604800"},
    "mass": {
        **{"milligram": "0.001", "gram": "1", "kilogram": "1000"},
        **{"ounce": "28.349523125", "pound": "453.59237"},
    },
    "length": {
        **{"millimeter": "0.001", "centimeter": "0.01", "meter": "1", "kilometer": "1000"},
        **{"inch": "0.0254", "foot": "0.3048", "yard": "0.9144", "mile": "1609.344"},
    },
    "volume": {"milliliter": "0.001", "centiliter": "0.01", "deciliter": "0.1", "liter": "1"},
    "digital": {"byte": "1", "kilobyte": "1e3", "megabyte": "1e6", "gigabyte": "1e9"},
}
_ENGLISH = ("en", "en_GB", "en_AU")  # the last two add "Sept", "hrs" and "mins"
_LENGTHS: tuple[Literal["long", "short", "narrow"], ...] = ("long", "short", "narrow")
#: Tried for the words beside numbers and times, if a page does not say what language it is in.
_WIDESPREAD = (
    *("ar", "de", "es", "fr", "hi", "id", "it", "ja"),
    *("ko", "nl", "pl", "pt", "ru", "tr", "zh", "zh_Hant"),
)
_SIGN_OR_CAPITALS = regex.compile(r"\p{Sc}|[A-Z]{3}")
_HOURS_OF_HALF = {"am": (0, 12), "pm": (12, 24)}


class ScaleWord(NamedTuple):
    size: int
    #: An abbreviation, or a word of a language that the page may not be in, can mean other things.
    is_abbreviation: bool
    is_foreign: bool


@lru_cache(256)
def known_locale(tag: str) -> str:
    """Turn a tag such as "de-at" into the nearest locale that CLDR has, or else into ""."""
    parts = re.split("[-_]", tag.strip()[:35]) if tag else []
    for size in range(min(len(parts), 3), 0, -1):
        from babel import UnknownLocaleError

        with suppress(UnknownLocaleError, ValueError):
            return str(_parse("_".join(parts[:size])))
    return ""


def month_number(word: str, language: str) -> int | None:
    number: int | None = _look_up(_bare_month(word), _months, "", language, anywhere=True)
    return number


def month_name(number: int, width: str, language: str) -> str:
    return str(_locale(language).months["format"][width][number])


def month_names(locale: str) -> list[str]:
    return [name for name, _ in _spelled_months(locale)]


@lru_cache(4096)
def unit_size(word: str, dimension: str, language: str, anywhere: bool) -> str | None:
    size: str | None = _look_up(word, _units, dimension, language, anywhere)
    return size


@lru_cache(256)
def decimal_mark(language: str) -> str:
    locale = known_locale(language)
    return str(_locale(locale).number_symbols["latn"]["decimal"]) if locale else ""


@lru_cache(256)
def groups_in_twos(language: str) -> bool:
    locale = known_locale(language)
    return bool(locale) and _locale(locale).decimal_formats[None].grouping[0] == 2


def is_currency(word: str, language: str) -> bool:
    """Tell whether it is a code such as "CHF", or a symbol in letters that the language uses."""
    is_code = len(word) == 3 and word.isupper() and word in _currency_codes()
    return is_code or word in _currency_symbols(known_locale(language))


def may_name_currency(text: str, language: str) -> bool:
    """It is false only if the text has no sign of a currency, and no word that `is_currency`."""
    words = _SIGN_OR_CAPITALS.findall(text, overlapped=True)
    return any(len(word) == 1 or word in _currency_codes() for word in words) or any(
        each in text for each in _lettered_symbols(known_locale(language))
    )


@lru_cache(4096)
def scale_word(word: str, language: str, side: Literal["before", "after"]) -> ScaleWord | None:
    """Look up a word such as "million", "Mio." or "万" that stands on one side of a number."""
    for languages in _likely_languages(language):
        if meanings := _table(_scales, side, languages).get(word.rstrip(".").casefold()):
            is_cased, spellings = word.lower() != word.upper(), {name for _, name in meanings}
            # "Mio." is sure, and "Bio" without its point is not.
            is_sure = len(word) > 2 and (word in spellings or word.lower() in spellings)
            size, *others = {size for size, _ in meanings}
            is_foreign = is_cased and languages == _WIDESPREAD
            return ScaleWord(size * (not others), is_cased and not is_sure, is_foreign)
    return None


def day_periods(language: str) -> Iterator[dict[str, set[tuple[int, int]]]]:
    """Map words such as "nachm." to the hours from and to which they hold, the likeliest first."""
    return (_table(_day_periods, "", languages) for languages in _likely_languages(language))


def date_patterns(locale: str) -> list[str]:
    """List its patterns for a date, from the shortest to the longest."""
    formats = _locale(locale).date_formats
    return [formats[width].pattern for width in ("short", "medium", "long", "full")]


def time_patterns(locale: str) -> list[str]:
    return [_locale(locale).time_formats[width].pattern for width in ("short", "medium", "long")]


def is_right_to_left(language: str) -> bool:
    return bool(locale := known_locale(language)) and _locale(locale).text_direction == "rtl"


def _likely_languages(language: str) -> list[tuple[str, ...]]:
    return [(own,), _ENGLISH] if (own := known_locale(language)) else [_ENGLISH, _WIDESPREAD]


_Names = Callable[[str, str], Iterable[tuple[str, Any]]]


def _look_up(word: str, names: _Names, topic: str, language: str, anywhere: bool) -> Any:
    """Return what a word means in the first group of languages to have it, if they agree."""
    for languages in ((known_locale(language) or "en",), _ENGLISH, None)[: 2 + anywhere]:
        if meanings := _table(names, topic, languages or _languages()).get(word.casefold()):
            return next(iter(meanings)) if len(meanings) == 1 else None
    return None


@cache
def _table(names: _Names, topic: str, languages: tuple[str, ...]) -> dict[str, set[Any]]:
    table = defaultdict(set)
    for language in languages:
        for name, meaning in names(language, topic):
            table[_plain(name).rstrip(".").casefold()].add(meaning)
    return dict(table)


def _plain(name: str) -> str:
    return " ".join(normalise(name).split())


def _spelled_months(language: str) -> Iterator[tuple[str, int]]:
    for widths in _locale(language).months.values():
        for number, name in [*widths["wide"].items(), *widths["abbreviated"].items()]:
            yield _plain(name), number


def _months(language: str, _: str) -> Iterator[tuple[str, int]]:
    return ((_bare_month(name), number) for name, number in _spelled_months(language))


def _bare_month(name: str) -> str:
    return re.sub(r"^d[e\u2019] ?(?<=\W)", "", name).rstrip(".")  # as Catalan has "de maig"


def _scales(language: str, side: str) -> Iterator[tuple[str, tuple[int, str]]]:
    for by_plural in _locale(language).compact_decimal_formats.values():
        for size, pattern in (each for forms in by_plural.values() for each in forms.items()):
            before, zeros, after = re.split("(0+|$)", pattern.pattern.partition(";")[0], maxsplit=1)
            word = _plain((before if side == "before" else after).replace("'", ""))
            if zeros and word:
                yield word, (int(size) // 10 ** (len(zeros) - 1), word)


def _day_periods(language: str, _: str) -> Iterator[tuple[str, tuple[int, int]]]:
    locale, hours = _locale(language), dict(_HOURS_OF_HALF)
    for period, (rule, *_others) in locale.day_period_rules.get(None, {}).items():
        start = rule.get("from", rule.get("at")) // 3600
        hours[period] = start, rule.get("before", 3600 * (start + 1)) // 3600
    for widths, width in product(locale.day_periods.values(), ("abbreviated", "wide")):
        yield from ((name, hours[each]) for each, name in widths[width].items() if each in hours)


def _units(language: str, dimension: str) -> Iterator[tuple[str, str]]:
    from babel.units import format_unit

    locale = _locale(language)
    for (unit, size), length, amount in product(UNITS[dimension].items(), _LENGTHS, (1, 2, 5)):
        phrase = format_unit(amount, f"{dimension}-{unit}", length, locale=locale)
        yield re.sub(r"\d", "", phrase), size


@cache
def _languages() -> tuple[str, ...]:
    """List the languages that are official somewhere."""
    from babel import localedata
    from babel.core import get_global

    official = {
        language
        for spoken in get_global("territory_languages").values()
        for language, facts in spoken.items()
        if facts["official_status"] in ("official", "de_facto_official")
    }
    return tuple(sorted(filter(localedata.exists, official)))


@cache
def _currency_codes() -> frozenset[str]:
    from babel.core import get_global

    return frozenset(get_global("all_currencies"))


@cache
def _currency_symbols(locale: str) -> frozenset[str]:
    return frozenset(map(_plain, _locale(locale).currency_symbols.values()) if locale else ())


@cache
def _lettered_symbols(locale: str) -> list[str]:
    others = _currency_symbols(locale) - _currency_codes()
    return [each for each in others if not regex.search(r"\p{Sc}", each)]


def _parse(identifier: str) -> Any:
    from babel import Locale

    return Locale.parse(identifier)


_locale = cache(_parse)
