"""Finding the dates in a text."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import cache, lru_cache

from crsklearn._documents.values import locales
from crsklearn._documents.values.clock import Match, read_time, time_form
from crsklearn._documents.values.digits import normalise

#: How the numbers of a date like 03/04/05 are meant. OPEN reads only the likes of 03/03/05.
OPEN, DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "", "dmy", "mdy", "ymd"
ORDERS = {
    DAY_FIRST: ("day", "month", "year"),
    MONTH_FIRST: ("month", "day", "year"),
    YEAR_FIRST: ("year", "month", "day"),
}

#: A year of two digits is in the century that starts here, unless the examples say otherwise.
FIRST_YEAR = 1969

_YEAR, _DAY = r"(?P<year>[12]\d{3})", r"(?P<day>\d\d?) (?P<ordinal>st|nd|rd|th|er|[º°])?"
_NAME = r"(?P<name>[^\W\d_][^\s\d.,/-]{1,19}+) \.?"
_COMMON_FORMS = (
    rf"{_YEAR} [-/.年년]\ ? (?P<month>\d\d?) [-/.月월]\ ? (?P<day>\d\d?)(?!\d) [日일]?",
    r"(?<!\d[-/.]) (?P<a>\d\d?) (?P<sign>[-/.])\ ? (?P<b>\d\d?) (?P=sign)\ ?"
    r"(?P<c>[12]\d{3}|\d\d) (?![-/.]?\d)",
    rf"{_DAY} \.?[-/\ ]? (?:of\ |de\ |d')? {_NAME} ,?[-/\ ] (?:del?\ |of\ )?"
    r"(?P<year>[12]\d{3}|(?<=[-/])\d\d) (?!\d)",
    rf"\b {_NAME} \  {_DAY} (?:,\ ?|\ ) {_YEAR} (?!\d)",
    rf"{_YEAR} \.?\ (?:m\.\ )? {_NAME} \  (?P<day>\d\d?) (?!\d)",
    rf"\A {_YEAR} (?P<month>\d\d) (?P<day>\d\d) \Z",
)
_BEFORE_TIME = r"(?: [T:] | \.?[,\u060c]?\ (?:[^\s\d]{1,5}\ ){0,2} | \ ?[^\W\d_a-zA-Z]{2,4} )"
_PATTERN_PARTS = re.compile(r"'[^']*'|([a-zA-Z])\1*|[^a-zA-Z']")
# The first day of a range such as "3-5 May 2021", whose second would pass for the date.
_FIRST_OF_RANGE = re.compile(r"(?<![\w/.:-])\d\d?(?:st|nd|rd|th|\.)? ?(?:[-\u2013&]|and|to) ?\Z")
_HAS_YEAR = re.compile(r"\d{4}|[-/.] ?\d\d|\d\d[/.] ?\d\d?[/.]")
#: The years that the Islamic and Persian calendars have now, and those of the Thai one.
_HIJRI_YEARS, _BUDDHIST_YEARS, _BUDDHIST_ERA = range(1300, 1500), range(2400, 2700), 543


@lru_cache(16)  # several operations read one leaf in a row
def find_dates(text: str, language: str) -> list[Match]:
    """List the dates in the normalised text. Of two that overlap, the earlier form counts."""
    found, taken = [], set[int]()
    for form in _forms(locales.known_locale(language)) if _HAS_YEAR.search(text) else ():
        for match in form.finditer(text := normalise(text)):
            places = range(*match.span())
            if match.groupdict().get("name") and _FIRST_OF_RANGE.search(
                text, max(places[0] - 9, 0), places[0]
            ):
                continue
            if taken.isdisjoint(places) and any(_read_day(match, o, language) for o in ORDERS):
                found.append(match)
                taken.update(places)
    return sorted(found, key=re.Match.start)


def is_ambiguous(match: Match) -> bool:
    """Tell whether the form of a date leaves the order of its numbers open."""
    return "sign" in match.re.groupindex


def possible_orders(match: Match) -> list[str]:
    return [order for order in ORDERS if is_ambiguous(match) and _read_day(match, order, "")]


def order_in(language: str) -> str:
    """Give the order in which a language writes a date's numbers. That of English varies."""
    if (locale := locales.known_locale(language)) in ("", "en"):
        return OPEN
    order = "".join(dict.fromkeys(re.findall("[dMy]", locales.date_patterns(locale)[0]))).lower()
    return order if order in ORDERS else OPEN


def is_usual_in(language: str, match: Match) -> bool:
    """Tell whether a language writes dates with this sign. Many sites claim en-US by mistake."""
    locale = locales.known_locale(language)
    return locale != "en_US" and match["sign"] in "".join(locales.date_patterns(locale)[:2])


def has_short_year(match: Match, order: str) -> bool:
    return len(_parts(match, order)["year"]) <= 2


def read_date(match: Match, order: str, language: str, first_year: int = FIRST_YEAR) -> date | None:
    """Return a `datetime` if the date has a time."""
    day = _read_day(match, order, language, first_year)
    clock = read_time(match, language) if day and match["hour"] else None
    return datetime.combine(day, clock) if day and clock else day


def _parts(match: Match, order: str) -> dict[str, str]:
    parts = match.groupdict()
    if is_ambiguous(match):
        parts |= zip(ORDERS[order or DAY_FIRST], match.group("a", "b", "c"), strict=True)
    return parts


def _read_day(match: Match, order: str, language: str, first_year: int = FIRST_YEAR) -> date | None:
    if is_ambiguous(match) and order == OPEN and int(match["a"]) != int(match["b"]):
        return None
    parts = _parts(match, order)
    year, name = int(parts["year"]), parts.get("name")
    if year < 100:
        year = first_year + (year - first_year) % 100
    elif year in _BUDDHIST_YEARS:
        year = year - _BUDDHIST_ERA if re.match(r"(?i)th\b", language) or _is_thai(name) else 0
    elif year in _HIJRI_YEARS and not name:
        is_iso = match[0][4] == "-" and not locales.is_right_to_left(language)
        year *= is_iso
    month = locales.month_number(name, language) if name else int(parts["month"])
    with suppress(ValueError):
        return date(year, month or 0, int(parts["day"]))
    return None


def _is_thai(name: str | None) -> bool:
    return name is not None and "\N{THAI CHARACTER KO KAI}" <= name[0] <= "\N{THAI DIGIT NINE}"


@cache
def _forms(locale: str) -> list[re.Pattern[str]]:
    own = [_form_of(pattern, locale) for pattern in locales.date_patterns(locale)] if locale else []
    clock = rf"(?P<clock> {_BEFORE_TIME} {time_form(locale)} )?"
    # Its own names come first, since one may have several words.
    forms = dict.fromkeys([*(each for each in own[::-1] if "<name>" in each), *_COMMON_FORMS, *own])
    return [re.compile(rf"(?<!\d) {form} {clock}", re.VERBOSE) for form in forms]


def _form_of(pattern: str, locale: str) -> str:
    """Turn a pattern of CLDR into an expression for all from its first part to its last."""
    names = sorted(
        {each.rstrip(".") for each in locales.month_names(locale)}, key=lambda n: (-len(n), n)
    )
    year = r"(?P<year>\d\d)" if pattern.count("y") == 2 else _YEAR
    numbers = {"d": r"(?P<day>\d\d?)(?!\d)", "M": r"(?P<month>\d\d?)", "y": rf"{year}(?!\d)"}
    form = between = ""
    for part in _PATTERN_PARTS.finditer(pattern):
        if part[1] in ("M", "L") and len(part[0]) > 2:
            field = rf"(?P<name>(?i:{'|'.join(map(re.escape, names))})) \.?"
        elif not (field := numbers.get(part[1], "")):
            literal = re.escape(re.sub(r"\s", " ", normalise(part[0].strip("'"))))
            between += r"\D{1,24}?" if part[1] else literal  # a weekday or an era
            continue
        form, between = (form + between if form else "(?<![a-zA-Z])") + field, ""
    return form
