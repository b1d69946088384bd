"""The conversions of dates and times."""

from collections.abc import Hashable, Iterable, Iterator
from datetime import UTC, date, datetime
from itertools import product
from typing import Any

from crsklearn._documents.source import Source
from crsklearn._documents.values import calendar
from crsklearn._documents.values.calendar import OPEN, ORDERS, find_dates, find_times, is_ambiguous
from crsklearn._documents.values.conversion import COPY, Conversion, Stage, indices_of, nth
from crsklearn._documents.values.locales import known_language
from crsklearn._documents.values.operations import name_index
from crsklearn._documents.values.scalars import DateText

_LONGEST_DATE = 60


class Date(Conversion):
    """One of the dates in a text, written by a template."""

    makes = "date"
    stage = Stage.ALWAYS
    convention_at = 1

    def convert(self, text: str, source: Source, order: str, index: int, *form: Any) -> str | None:
        match = nth(find_dates(text, source.language), index)
        moment = match and calendar.read_date(match, order, source.language)
        return calendar.write(moment, *form) if moment else None

    def describe(self) -> str:
        _, order, index, template, language, in_utc = self.arguments
        notes = f" as {order}" * (order != OPEN) + f" and write {template!r}"
        notes += f" in {language}" * (language != "en") + " in UTC" * in_utc
        return f"read {name_index('date', index)}{notes}"

    def leaves_order_open(self, source: Source, leaf: int) -> bool:
        _, order, index, *_ = self.arguments
        match = nth(find_dates(source.texts[leaf], source.language), index)
        return order == OPEN and is_ambiguous(match)

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterator[tuple[Any, ...]]:
        found = (
            find_dates(text, source.language)
            if text != value or isinstance(value, DateText)
            else []
        )
        forms = _forms(value, source.language) if found else []
        for index, form in product(indices_of(found), forms):
            for order in _orders(found[index]):
                yield COPY, order, index, *form

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        return [day for match in _whole(value, "") for day in _days(match, "")]

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        language = source.language
        return [day for match in find_dates(text, language) for day in _days(match, language)]


class Time(Conversion):
    """One of the times of day in a text, written by a template."""

    makes = "time"

    def convert(self, text: str, source: Source, index: int, template: str) -> str | None:
        match = nth(find_times(text), index)
        clock = match and calendar.read_time(match)
        return calendar.write(clock, template, "en", in_utc=False) if clock else None

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterable[tuple[Any, ...]]:
        return product(
            [COPY], indices_of(find_times(text)), calendar.templates(find_times(value)[0])
        )

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        found = find_times(value) if len(value) <= _LONGEST_DATE else []
        return [calendar.read_time(match) for match in found if match[0] == value]

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        times = filter(None, map(calendar.read_time, find_times(text)))
        return [each for clock in times for each in (clock, clock.replace(tzinfo=None))]


def _whole(value: str, language: str) -> list[calendar.Match]:
    """List the one date that is all of a value, if there is one."""
    found = find_dates(value, language) if len(value) <= _LONGEST_DATE else []
    return [match for match in found if match[0] == value]


def _orders(match: calendar.Match) -> list[str]:
    """List the orders for which a date could be evidence."""
    return list(ORDERS) if is_ambiguous(match) and int(match["a"]) != int(match["b"]) else [OPEN]


def _days(match: calendar.Match, language: str) -> Iterator[date]:
    for order in _orders(match):
        if moment := calendar.read_date(match, order, language):
            yield date(moment.year, moment.month, moment.day)
            if isinstance(moment, datetime) and moment.tzinfo:
                yield moment.astimezone(UTC).date()


def _forms(value: str, language: str) -> list[tuple[str, str, bool]]:
    """List the arguments of `write` that could give a value."""
    match = next(iter(_whole(value, language)), None)
    if match is None or (is_ambiguous(match) and _orders(match) == [OPEN]):
        return []
    templates = [each for order in _orders(match) for each in calendar.templates(match, order)]
    languages = ["en", known_language(language)] if "name" in match.re.groupindex else ["en"]
    zone = match["zone"] or ""
    in_utc = [True] if zone.isalpha() else [False, True] if zone.endswith("00:00") else [False]
    return list(product(templates, dict.fromkeys(languages), in_utc))
