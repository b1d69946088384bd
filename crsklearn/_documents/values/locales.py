"""The names of months and units in many languages, from Unicode's CLDR by way of Babel.

Loading a language takes time, so English and the page's own come first, and the rest only for a
word that those do not know.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import product
from typing import Any, Literal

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


def month_number(word: str, language: str) -> int | None:
    number: int | None = _look_up(word, _months, "", language, anywhere=True)
    return number


def unit_size(word: str, dimension: str, language: str, anywhere: bool) -> str | None:
    size: str | None = _look_up(word, _units, dimension, language, anywhere)
    return size


def month_name(number: int, width: str, language: str) -> str:
    return str(_locale(language).months["format"][width][number])


@lru_cache(256)
def known_language(tag: str) -> str:
    """Reduce a tag such as "de-AT" to a language that CLDR has, or else to English."""
    language = re.split("[-_]", tag.strip().lower())[0]
    return language if language in _languages() else "en"


_Names = Callable[[str, str], Iterable[tuple[str, Any]]]


def _look_up(word: str, names: _Names, topic: str, language: str, anywhere: bool) -> Any:
    """Return what a word means in the first group of languages to have it, if they agree."""
    for languages in ((known_language(language),), _ENGLISH, _languages())[: 2 + anywhere]:
        if meanings := _table(names, topic, languages).get(word.casefold()):
            return next(iter(meanings)) if len(meanings) == 1 else None
    return None


@cache
def _table(names: _Names, topic: str, languages: tuple[str, ...]) -> dict[str, set[Any]]:
    table = defaultdict(set)
    for language in languages:
        for name, meaning in names(language, topic):
            table[name.strip().rstrip(".").casefold()].add(meaning)
    return dict(table)


def _months(language: str, _: str) -> Iterator[tuple[str, int]]:
    for widths in _locale(language).months.values():
        for number, name in [*widths["wide"].items(), *widths["abbreviated"].items()]:
            yield re.sub(r"^d[e\u2019] ?(?<=\W)", "", name), number  # as Catalan has "de maig"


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
def _locale(language: str) -> Any:
    from babel import Locale

    return Locale.parse(language)
