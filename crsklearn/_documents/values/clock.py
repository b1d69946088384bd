"""Finding the times of day in a text."""

import re
from contextlib import suppress
from datetime import time, timedelta, timezone
from functools import cache, lru_cache

from crsklearn._documents.values.digits import normalise
from crsklearn._documents.values.locales import day_periods, known_locale, time_patterns

Match = re.Match[str]

_HALF = r"[aApP]\.?\ ?[mM]\b"
#: The zones that RFC 822 names, by their hours from UTC.
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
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
    is_own = len(before) == 1 or not re.search(r"[-\u2013~]|[^\W\d_] [^\W\d_]+ \Z", before[-1])
    return _periods(before[-1] * is_own, after, language)


@lru_cache(1024)
def _periods(before: str, after: str, language: str) -> set[tuple[int, int]]:
    sides = [
        (side, step)
        for side, step in ((after.casefold(), 1), (before.casefold()[::-1], -1))
        if any(map(str.isalpha, side))
    ]
    for table in day_periods(language) if sides else ():
        for side, step in sides:
            cuts = [at for at in range(len(side) + 1) if not _is_in_word(side, at)]
            for start in (at for at in cuts if at <= _FARTHEST_PERIOD):
                for end in reversed(cuts):
                    if found := table.get(side[start:end][::step]):
                        return found
    return set()


def _is_in_word(text: str, at: int) -> bool:
    """Only the scripts that have case are sure to put spaces between words."""
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and all(each != each.upper() for each in pair)
