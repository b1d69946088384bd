"""Finding the dates and times in a text, and writing them like an example."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from itertools import product

from crsklearn._documents.values.locales import month_name, month_number

#: How the numbers of a date like 03/04/05 are meant. OPEN reads only the likes of 03/03/05.
OPEN, DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "", "dmy", "mdy", "ymd"
ORDERS = {
    DAY_FIRST: ("day", "month", "year"),
    MONTH_FIRST: ("month", "day", "year"),
    YEAR_FIRST: ("year", "month", "day"),
}

_TIME = r"""
    (?P<hour>\d\d?) (?: [:h時] (?P<minute>\d\d) 分? | (?=\ ?[aApP]\.?\ ?[mM]\b) )
    (?: : (?P<second>\d\d) (?: \. (?P<fraction>\d{1,9}) )? )?
    (?: \ ? (?P<half>[aApP]\.?\ ?[mM]\b\.?) )?
    (?: \ ? (?P<zone> Z\b | (?:GMT|UTC)? [+-]\d\d:?\d\d | (?:GMT|UTC)\b(?![+-]) ) )? (?!:?\d)
"""
_YEAR, _DAY = r"(?P<year>[12]\d{3})", r"(?P<day>\d\d?) (?P<ordinal>st|nd|rd|th|er|[º°])?"
_NAME = r"(?P<name>[^\W\d_][^\s\d.,/-]{1,19}+) \.?"
_FORMS = [
    re.compile(rf"(?<!\d) {form} (?: (?:T|,?\ (?:[^\s\d]{{1,5}}\ ){{0,2}}) {_TIME} )?", re.VERBOSE)
    for form in (
        rf"{_YEAR} [-/.年년]\ ? (?P<month>\d\d?) [-/.月월]\ ? (?P<day>\d\d?)(?!\d) [日일]?",
        r"(?<!\d[-/.]) (?P<a>\d\d?) (?P<sign>[-/.])\ ? (?P<b>\d\d?) (?P=sign)\ ?"
        r"(?P<c>[12]\d{3}|\d\d) (?![-/.]?\d)",
        rf"{_DAY} \.?[-/\ ]? (?:of\ |de\ |d['\u2019])? {_NAME} ,?[-/\ ] (?:del?\ |of\ )?"
        r"(?P<year>[12]\d{3}|(?<=[-/])\d\d) (?!\d)",
        rf"\b {_NAME} \  {_DAY} (?:,\ ?|\ ) {_YEAR} (?!\d)",
        rf"{_YEAR} \.?\ (?:m\.\ )? {_NAME} \  (?P<day>\d\d?) (?!\d)",
        rf"\A {_YEAR} (?P<month>\d\d) (?P<day>\d\d) \Z",
    )
]
_TIMES = re.compile(rf"(?<![\d:.+]) {_TIME}", re.VERBOSE)
# Signs of a 12-hour clock that `_TIME` does not read, as in "2:30 - 4:00 pm".
_HALF_NEARBY = re.compile(r"\d ?[ap]\.? ?m\b|\d[ap]\b|[上下]午|午[前後]|오[전후]", re.IGNORECASE)
# The first day of a range such as "3-5 May 2021", whose second would pass for the date.
_FIRST_OF_RANGE = re.compile(r"(?<![\w/.:-])\d\d?(?:st|nd|rd|th|\.)? ?(?:[-\u2013&]|and|to) ?\Z")
_HAS_YEAR = re.compile(r"\d{4}|[-/.] ?\d\d")

Match = re.Match[str]


@lru_cache(16)  # several operations read one leaf in a row
def find_dates(text: str, language: str) -> list[Match]:
    """List the dates in a text. Of two that overlap, the earlier of the forms counts."""
    found, taken = [], set[int]()
    for form in _FORMS if _HAS_YEAR.search(text) else ():
        for match in form.finditer(text):
            places = range(*match.span())
            if match.groupdict().get("name") and _FIRST_OF_RANGE.search(
                text, max(places[0] - 9, 0), places[0]
            ):
                continue
            if taken.isdisjoint(places) and any(read_date(match, o, language) for o in ORDERS):
                found.append(match)
                taken.update(places)
    return sorted(found, key=re.Match.start)


def find_times(text: str) -> list[Match]:
    return [match for match in _TIMES.finditer(text) if read_time(match) is not None]


def is_ambiguous(match: Match) -> bool:
    """Tell whether the form of a date leaves the order of its numbers open."""
    return "sign" in match.re.groupindex


def read_date(match: Match, order: str, language: str) -> date | None:
    """Return a `datetime` if the date has a time."""
    parts = match.groupdict()
    if is_ambiguous(match):
        if order == OPEN and int(parts["a"]) != int(parts["b"]):
            return None
        parts |= zip(ORDERS[order or DAY_FIRST], match.group("a", "b", "c"), strict=True)
    year = int(parts["year"])
    year += 0 if year >= 100 else 1900 if year >= 69 else 2000  # as POSIX has it
    month = month_number(parts["name"], language) if "name" in parts else int(parts["month"])
    with suppress(ValueError):
        day = date(year, month or 0, int(parts["day"]))
        clock = read_time(match) if parts["hour"] else None
        return day if clock is None else datetime.combine(day, clock)
    return None


def read_time(match: Match) -> time | None:
    hour, zone = int(match["hour"]), None
    if match["half"] and hour <= 12:
        hour = hour % 12 + 12 * (match["half"][0] in "pP")
    elif hour <= 12 and _HALF_NEARBY.search(
        match.string, max(match.start("hour") - 3, 0), match.end() + 14
    ):
        return None
    with suppress(ValueError):
        if match["zone"]:
            digits = re.sub(r"\D", "", match["zone"]) or "0000"
            offset = timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
            zone = timezone(-offset if "-" in match["zone"] else offset)
        microsecond = int((match["fraction"] or "").ljust(6, "0")[:6])
        return time(hour, int(match["minute"] or 0), int(match["second"] or 0), microsecond, zone)
    return None


def templates(match: Match, order: str = OPEN) -> Iterator[str]:
    """Yield the templates for `write` that could have given a date or time."""
    names = dict(zip("abc", ORDERS[order or DAY_FIRST], strict=True))
    groups = sorted((match.span(group), group) for group, text in match.groupdict().items() if text)
    choices, at = [], match.start()
    for (start, end), group in groups:
        fields = _fields(names.get(group, group), match[group], match)
        choices += [[match.string[at:start].replace("{", "{{").replace("}", "}}")], fields]
        at = end
    return map("".join, product(*choices, [match.string[at : match.end()]]))


def _fields(part: str, text: str, match: Match) -> list[str]:
    """List the fields that could have given one part. None does where its rule is not known."""
    if part == "hour" and match["half"]:
        part = "hour12"
    if part in ("day", "month", "hour", "hour12"):
        # 12 does not show whether 2 has a zero. The other numbers may, and else the form tells.
        numbers = [match.groupdict().get(group) or "" for group in ("day", "month", "a", "b")]
        is_bare = part == "hour12" or "name" in match.re.groupindex or 1 in map(len, numbers)
        is_bare = len(text) == 1 or (is_bare and text[0] != "0" and part != "hour")
        return [f"{{{part}}}" if is_bare else f"{{{part}:02}}"]
    return {
        "year": ["{year}" if len(text) == 4 else "{year2:02}"],
        "name": ["{wide}", "{abbreviated}"],
        "minute": ["{minute:02}"],
        "second": ["{second:02}"],
        "fraction": [f"{{fraction:.{len(text)}}}"],
        "half": ["{half}", "{HALF}"],
        "zone": ["{offset}", "{offset4}"] if text[-1].isdigit() else [text],
        "sign": [text],
    }.get(part, [])


def write(moment: date | time, template: str, language: str, in_utc: bool) -> str | None:
    """Return None if the moment lacks a part, such as the time or its zone."""
    fields: dict[str, int | str] = {}
    if in_utc:
        if not isinstance(moment, datetime) or moment.tzinfo is None:
            return None
        moment = moment.astimezone(UTC)
    if isinstance(moment, date):
        fields |= {"year": moment.year, "year2": moment.year % 100}
        fields |= {"month": moment.month, "day": moment.day}
        for width in ("wide", "abbreviated"):
            if width in template:
                fields[width] = month_name(moment.month, width, language).rstrip(".")
    if isinstance(moment, datetime | time):
        half = "pm" if moment.hour >= 12 else "am"
        fields |= {"hour": moment.hour, "hour12": moment.hour % 12 or 12, "minute": moment.minute}
        fields |= {"second": moment.second, "fraction": f"{moment.microsecond:06}000"}
        fields |= {"half": half, "HALF": half.upper()}
        if offset := moment.strftime("%z"):
            fields |= {"offset": f"{offset[:3]}:{offset[3:]}", "offset4": offset}
    try:
        return template.format_map(fields)
    except KeyError:
        return None
