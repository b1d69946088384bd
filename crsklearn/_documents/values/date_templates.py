"""Writing a date or time like an example."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from itertools import product

from crsklearn._documents.values.calendar import DAY_FIRST, OPEN, ORDERS
from crsklearn._documents.values.clock import Match
from crsklearn._documents.values.locales import month_name


def templates(match: Match, order: str = OPEN) -> Iterator[str]:
    """Yield the templates for `write` that could have given a date or time."""
    names = dict(zip("abc", ORDERS[order or DAY_FIRST], strict=True))
    parts = [group for group, text in match.groupdict().items() if text and group != "clock"]
    groups = sorted((match.span(group), group) for group in parts)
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
