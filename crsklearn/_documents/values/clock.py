"""Finding the times of day in a text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import time, timedelta, timezone
from functools import cache, lru_cache
from itertools import product

from crsklearn._documents.values.digits import normalise
from crsklearn._documents.values.locales import day_periods, known_locale, time_patterns

Match = re.Match[str]

_HALF = r"[aApP]\.?\ ?[mM]\b"
#: The zones that RFC 822 names, and Central Europe's, by their hours from UTC.
_ZONES = {
    **{"UT": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5},
    **{"MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_OFFSET = re.compile(r"([+-])(\d\d?):?(\d\d)?\Z")
_SEPARATORS = re.compile(r"[Hh]((?:'[^']*'|[^'Hhm])+)m+(?:((?:'[^']*'|[^'s])+)s)?")
# Signs of a 12-hour clock that are not the time's own, as in "2:30 - 4:00 pm".
_HALF_NEARBY = re.compile(r"\d ?[ap]\.? ?m\b|\d[ap]\b|[上下]午|午[前後]|오[전후]", re.IGNORECASE)
#: A day period is at most so many characters long, and so many more from its time.
_LONGEST_PERIOD, _FARTHEST_PERIOD = 28, 5


@cache
def time_form(locale: str = "") -> str:
    """Give the expression for a time, with the separators of a locale beside the usual ones."""
    minutes, seconds = {"[:h時]", rf"\.(?=\d\d\ ?{_HALF})"}, {":"}
    for pattern in time_patterns(locale) if locale else ():
        found = _SEPARATORS.search(pattern)
        for own, text in zip((minutes, seconds), found.groups() if found else (), strict=False):
            if text and text != ":":
                own.add(re.escape(re.sub(r"\s", " ", text.replace("'", ""))))
    digits = r"\d\d?" if locale and "H:m" in time_patterns(locale) else r"\d\d"
    to_minute, to_second = ("|".join(sorted(each)) for each in (minutes, seconds))
    return rf"""
        (?P<hour>\d\d?) (?: (?:{to_minute}) (?P<minute>{digits}) 分? | (?=\ ?{_HALF}) )
        (?: (?:{to_second}) (?P<second>{digits}) (?: \. (?P<fraction>\d{{1,9}}) )? )?
        (?: \ ? (?P<half>{_HALF}\.?) )?
        (?: \ ? (?P<zone> Z\b | (?:GMT|UTC) \ ?[+-]\d\d?(?::?\d\d)? | [+-]\d\d:?\d\d
                        | (?:GMT|UTC|{"|".join(_ZONES)})\b(?![+-]) ) )?
        (?!{"[:.]" if re.escape(".") in minutes else ":"}?\d)
    """


@lru_cache(16)  # several operations read one leaf in a row
def find_times(text: str, language: str) -> list[Match]:
    """List the times, also those that may be in either half of the day.

    A locale's own separators come second, since 12.50 is more often a price.
    """
    for locale in dict.fromkeys(["", known_locale(language)]):
        matches = re.finditer(rf"(?<![\d:.+]) {time_form(locale)}", normalise(text), re.VERBOSE)
        if found := [match for match in matches if _at_hour(match, int(match["hour"]))]:
            return found
    return []


def read_time(match: Match, language: str) -> time | None:
    hour = int(match["hour"])
    if hour > 12:
        return _at_hour(match, hour)
    if periods := _periods_beside(match, language):
        hours = {
            each
            for start, end in periods
            for each in (hour % 12, hour % 12 + 12)
            if (each - start) % 24 < (end - start) % 24
        }
        if hours:
            return _at_hour(match, hours.pop()) if len(hours) == 1 else None
    if match["half"]:
        return _at_hour(match, hour % 12 + 12 * (match["half"][0] in "pP"))
    nearby = _HALF_NEARBY.search(match.string, max(match.start("hour") - 3, 0), match.end() + 14)
    return None if nearby else _at_hour(match, hour)


def _at_hour(match: Match, hour: int) -> time | None:
    with suppress(ValueError):
        microsecond = int((match["fraction"] or "").ljust(6, "0")[:6])
        minute, second = int(match["minute"] or 0), int(match["second"] or 0)
        return time(hour, minute, second, microsecond, _zone(match["zone"]))
    return None


def _zone(text: str | None) -> timezone | None:
    if text and (offset := _OFFSET.search(text)):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    return timezone(timedelta(hours=_ZONES.get(text, 0))) if text else None


def _periods_beside(match: Match, language: str) -> set[tuple[int, int]]:
    """Find the hours that a word such as "nachm." or "下午" beside the time allows."""
    reach, start = _LONGEST_PERIOD + _FARTHEST_PERIOD, match.start("hour")
    end = max(match.end(group) for group in ("hour", "minute", "second", "fraction"))
    after = re.split(r"\d", match.string[end : end + reach])[0]
    before = re.split(r"\d", match.string[max(start - reach, 0) : start])
    # A word between two times may be the first one's.
    is_own = len(before) == 1 or not re.search(r"[-\u2013~]", before[-1])
    found = _period_after(after, language) or _period_before(before[-1] * is_own, language)
    # Few write 08:00 on a 12-hour clock, and then only with their words for am and pm.
    return found & {(0, 12), (12, 24)} if match["hour"].startswith("0") else found


@lru_cache(1024)
def _period_after(text: str, language: str) -> set[tuple[int, int]]:
    """More words may make it part of a name, as in "Night at the Museum" or "Uhr am Dom"."""
    for start, end, periods in _find_periods(text, language) if text.strip(" .,") else ():
        is_last = not re.match(r"\.? ?[^\W\d_]", text[end:])
        if start <= _FARTHEST_PERIOD and (
            is_last or (start <= 2 and not text[start:end].istitle())
        ):
            return periods
    return set()


@lru_cache(1024)
def _period_before(text: str, language: str) -> set[tuple[int, int]]:
    """Where it is not the custom, such a word rather means a day, as "morgen" and "mañana" do."""
    locale = known_locale(language)
    if text.lower() != text.upper() and not (locale and time_patterns(locale)[0][0] in "aB"):
        return set()
    found = _find_periods(text, language) if any(map(str.isalpha, text)) else ()
    return next((each for _, end, each in found if len(text) - end <= _FARTHEST_PERIOD), set())


def _find_periods(text: str, language: str) -> Iterator[tuple[int, int, set[tuple[int, int]]]]:
    """Yield each name of a day period with where it starts and ends, the longest first."""
    cuts = [at for at in range(len(text) + 1) if not _is_in_word(text, at)]
    for table in day_periods(language):
        for start, end in product(cuts, reversed(cuts)):
            if periods := table.get(text[start:end].casefold()):
                yield start, end, periods


def _is_in_word(text: str, at: int) -> bool:
    """Only the scripts that have case are sure to put spaces between words."""
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and all(each.lower() != each.upper() for each in pair)
