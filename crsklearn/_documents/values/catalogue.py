"""The conversions that are tried, and which of all operations are preferred."""

from crsklearn._documents.values import texts
from crsklearn._documents.values.calendar import FIRST_YEAR, OPEN
from crsklearn._documents.values.conversion import Conversion
from crsklearn._documents.values.dates import Date, DateAsWritten, Time, UnixTime
from crsklearn._documents.values.links import Link
from crsklearn._documents.values.numbers import WORDS, Decimals, Number
from crsklearn._documents.values.numerals import UNKNOWN, WHOLE
from crsklearn._documents.values.operations import Copy, Cut, EveryPart, Operation, Slice, Trim
from crsklearn._documents.values.quantities import Clock, ForeignQuantity, IsoDuration, Quantity

CONVERSIONS: list[type[Conversion]] = [
    *(Number, Decimals, Date, DateAsWritten, UnixTime, Time),
    *(Quantity, ForeignQuantity, Clock, IsoDuration),
    *(Link, texts.Case, texts.Unescape, texts.AsciiPunctuation),
    *(texts.Affix, texts.Code, texts.Embedded),
]

#: From the likeliest to hold on new text to the least likely. Other classes rank as their base.
_RANKING: dict[type, float] = {
    Quantity: 0.2,  # above `Number`, which would read "1 hr 20 min" as 1
    Clock: 0.2,
    Number: 0.1,
    Date: 0.06,
    Copy: 0,
    Trim: -0.01,
    DateAsWritten: -0.015,
    EveryPart: -0.02,
    Conversion: -0.05,
    Decimals: -0.15,  # with that of its `Number`, just below a copy
    texts.Case: -0.3,
    Cut: -0.7,
    Operation: -0.77,
    Slice: -0.8,
    texts.Code: -0.8,
    texts.Affix: -1.0,
}


def preference(operation: Operation) -> float:
    """Decide between operations that explain as much. Within a class, plainer arguments win."""
    own = next(_RANKING[cls] for cls in type(operation).__mro__ if cls in _RANKING)
    match operation, operation.arguments:
        case Number(), (_, mark, canonical, index, context, unit, scales, follows_page):
            # A text that only looks like a number is rather cut out as it stands.
            own = (own if canonical else -0.75) - 0.01 * (index < 0)
            own -= 0.02 * (mark in (WHOLE, UNKNOWN)) + 0.03 * (context != "#")
            own += 0.015 * bool(unit) - 0.005 * (scales != WORDS) - 0.005 * (not follows_page)
        case Date(), (_, order, index, *_, in_utc, first_year, follows_page):
            own = own - 0.01 * (index < 0) - 0.02 * (order == OPEN) - 0.01 * in_utc
            own += 0.002 * (first_year != FIRST_YEAR) - 0.005 * (not follows_page)
        case DateAsWritten(), (_, index, _):
            own -= 0.002 * (index < 0)
        case Link(), (*_, encodes):
            own -= 0.005 * (not encodes)
        case Cut(), (left, right, *_):
            own -= sum(0.03 if each.isspace() else len(each) / 1e4 for each in (left, right))
        case EveryPart(cut=Cut() as cut), _:
            own = preference(cut) - 0.01
    return own + preference(operation.arguments[0]) if isinstance(operation, Conversion) else own
