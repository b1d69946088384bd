"""The conversions of dates and times."""

import re
from collections.abc import Hashable, Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import product
from typing import Any

from crsklearn._documents.source import Source
from crsklearn._documents.values.calendar import (
    FIRST_YEAR,
    OPEN,
    ORDERS,
    find_dates,
    has_short_year,
    is_ambiguous,
    is_usual_in,
    order_in,
    possible_orders,
    read_date,
)
from crsklearn._documents.values.clock import Match, find_times, read_time
from crsklearn._documents.values.conversion import (
    COPY,
    Conversion,
    Stage,
    convention_of_page,
    indices_of,
    nth,
    short_texts,
)
from crsklearn._documents.values.date_templates import templates, write
from crsklearn._documents.values.locales import known_locale
from crsklearn._documents.values.operations import name_index
from crsklearn._documents.values.scalars import DateText

_LONGEST_DATE = 60
_UNIX_TIME = re.compile(r"([0-9]{9,10})(?:\.?([0-9]{3}))?")


class Date(Conversion):
    """One of the dates in a text, written by a template.

    With `follows_page`, a page that orders a date's numbers otherwise than the examples is read in
    its own way.
    """

    makes, needs_numeral = "date", True
    stage = Stage.ALWAYS
    convention_at, can_follow_page = 1, True

    def convert(self, text: str, source: Source, *arguments: Any) -> str | None:
        order, index, *form, first_year, follows_page = arguments
        if not (match := nth(find_dates(text, source.language), index)):
            return None
        if follows_page and possible_orders(match) not in ([], [order]):
            shown = _shown_orders(source)
            own = convention_of_page(order, order_in(source.language), shown) or OPEN
            is_sure = own in (order, OPEN, *shown) or is_usual_in(source.language, match)
            order = own if is_sure else OPEN
        moment = read_date(match, order, source.language, first_year)
        return write(moment, *form) if moment else None

    def describe(self) -> str:
        _, order, index, template, language, in_utc, first_year, follows_page = self.arguments
        notes = f" as {order}" * (order != OPEN) + " on any page" * (not follows_page)
        notes += f" from {first_year} on" * (first_year != FIRST_YEAR) + f" and write {template!r}"
        notes += f" in {language}" * (language != "en") + " in UTC" * in_utc
        return f"read {name_index('date', index)}{notes}"

    def leaves_order_open(self, source: Source, leaf: int) -> bool:
        _, order, index, *_ = self.arguments
        match = nth(find_dates(source.texts[leaf], source.language), index)
        return order == OPEN and match is not None and is_ambiguous(match)

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterator[tuple[Any, ...]]:
        language = source.language
        # A date that stands in the text as it is shows no rewriting.
        found = (
            find_dates(text, language) if value not in text or isinstance(value, DateText) else []
        )
        forms = _forms(value, language) if found else []
        for index, form in product(indices_of(found), forms):
            for order in _orders(found[index]):
                is_short = has_short_year(found[index], order)
                first_year = _first_year(value, language) if is_short else FIRST_YEAR
                follows_page = OPEN in (order, order_in(language)) or order == order_in(language)
                yield COPY, order, index, *form, first_year, follows_page

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return [day for match in _whole(value, "") for day in _days(match, "")]

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        language = source.language
        return [day for match in find_dates(text, language) for day in _days(match, language)]


class DateAsWritten(Conversion):
    """One of the dates in a text, with or without its time, whatever surrounds it."""

    stage = Stage.ALWAYS

    def convert(self, text: str, source: Source, index: int, has_time: bool) -> str | None:
        match = nth(find_dates(text, source.language), index)
        if not match or len(match.string) != len(text) or (has_time and not match["clock"]):
            return None
        end = match.start("clock") if match["clock"] and not has_time else match.end()
        return text[match.start() : end]

    def describe(self) -> str:
        _, index, has_time = self.arguments
        return f"copy {name_index('date', index)}{' with its time' * has_time}"

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterable[tuple[Any, ...]]:
        found = find_dates(text, source.language) if value in text and value != text else []
        return product([COPY], indices_of(found), (False, True))

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return [] if isinstance(value, DateText) else Date.value_keys(value)

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        return []  # it stands in its text as it is, so the alignment has found that already


class UnixTime(Conversion):
    """The seconds or milliseconds since 1970, written in UTC by a template."""

    makes, needs_numeral = "date", True

    def convert(self, text: str, source: Source, template: str, language: str) -> str | None:
        moment = _read_unix_time(text)
        return write(moment, template, language, in_utc=True) if moment else None

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterable[tuple[Any, ...]]:
        return [(COPY, *form[:2]) for form in _forms(value, source.language)]

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return Date.value_keys(value)

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        return [_key(moment)] if (moment := _read_unix_time(text)) else []


class Time(Conversion):
    """One of the times of day in a text, written by a template.

    `counts_doubtful` says whether the index counts the unread first time of "2:30 - 4:00 pm".
    """

    makes = "time"

    def convert(
        self, text: str, source: Source, index: int, template: str, counts_doubtful: bool
    ) -> str | None:
        times = [read_time(match, source.language) for match in find_times(text, source.language)]
        clock = nth(times if counts_doubtful else list(filter(None, times)), index)
        return write(clock, template, "en", in_utc=False) if clock else None

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterable[tuple[Any, ...]]:
        indices = indices_of(find_times(text, source.language))
        return product([COPY], indices, templates(find_times(value, "")[0]), [True])

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        found = find_times(value, "") if len(value) <= _LONGEST_DATE else []
        return [read_time(match, "") for match in found if match[0] == value]

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        times = [read_time(match, source.language) for match in find_times(text, source.language)]
        return [each for clock in times if clock for each in (clock, clock.replace(tzinfo=None))]


def _read_unix_time(text: str) -> datetime | None:
    if not (match := _UNIX_TIME.fullmatch(text)):
        return None
    elapsed = timedelta(seconds=int(match[1]), milliseconds=int(match[2] or 0))
    return datetime(1970, 1, 1, tzinfo=UTC) + elapsed


def _whole(value: str, language: str) -> list[Match]:
    """List the one date that is all of a value, if there is one."""
    found = find_dates(value, language) if len(value) <= _LONGEST_DATE else []
    return [match for match in found if match[0] == match.string]


def _orders(match: Match) -> list[str]:
    """List the orders for which a date could be evidence."""
    return list(ORDERS) if is_ambiguous(match) and int(match["a"]) != int(match["b"]) else [OPEN]


def _shown_orders(source: Source) -> set[str]:
    """Find the orders that the page's dates leave no doubt about."""
    if "orders" not in source.memo:
        found = [each for text in short_texts(source) for each in find_dates(text, source.language)]
        orders = map(possible_orders, found)
        source.memo["orders"] = {each[0] for each in orders if len(each) == 1}
    return source.memo["orders"]


def _first_year(value: str, language: str) -> int:
    """Centre the century on a value, roughly, so that other examples propose the same."""
    (match,) = _whole(value, language)
    year = match.groupdict().get("year") or match["c"]
    return round(int(year) / 25) * 25 - 50 if len(year) == 4 else FIRST_YEAR


def _key(day: date) -> tuple[int, int, int]:
    return day.year % 100, day.month, day.day


def _days(match: Match, language: str) -> Iterator[tuple[int, int, int]]:
    for order in _orders(match):
        if moment := read_date(match, order, language):
            yield _key(moment)
            if isinstance(moment, datetime) and moment.tzinfo:
                yield _key(moment.astimezone(UTC))


def _forms(value: str, language: str) -> list[tuple[str, str, bool]]:
    """List the arguments of `write` that could give a value."""
    match = next(iter(_whole(value, language)), None)
    if match is None or (is_ambiguous(match) and _orders(match) == [OPEN]):
        return []
    found = [each for order in _orders(match) for each in templates(match, order)]
    languages = ["en", known_locale(language) or "en"] if "name" in match.re.groupindex else ["en"]
    zone = match["zone"] or ""
    in_utc = [True] if zone.isalpha() else [False, True] if zone.endswith("00:00") else [False]
    return list(product(found, dict.fromkeys(languages), in_utc))
