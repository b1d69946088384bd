"""Format values with Babel in each language of CLDR, and see whether a model reads them back."""

import argparse
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from html import escape
from random import Random
from typing import Any, NamedTuple
from unicodedata import lookup

from babel import Locale, dates, localedata, numbers

from crsklearn import TreeTransformer

N_EXAMPLES, N_NEW = 6, 6
#: The zero of each numbering system that is a language's own, where its name is not the script's.
ZEROS = {
    **{"arab": "ARABIC-INDIC", "arabext": "EXTENDED ARABIC-INDIC", "beng": "BENGALI"},
    **{"deva": "DEVANAGARI", "mymr": "MYANMAR", "tibt": "TIBETAN", "olck": "OL CHIKI"},
    **{"adlm": "ADLAM", "cakm": "CHAKMA", "nkoo": "NKO", "mtei": "MEETEI MAYEK"},
}


class Kind(NamedTuple):
    draw: Callable[[Random], Any]
    show: Callable[[Any, Locale], str]


def _amount(rng: Random) -> float:
    return rng.choice([1, 1, -1]) * rng.randrange(10 ** rng.randint(3, 9)) / 100


def _day(rng: Random) -> date:
    return date(2010, 1, 1) + timedelta(rng.randrange(7000))


def _time(rng: Random) -> time:
    return time(rng.randrange(24), rng.randrange(60))


def _round(rng: Random) -> float:
    return float(rng.randrange(11, 99) * 10 ** rng.randint(5, 9))


def _price(amount: float, locale: Locale, currency: str) -> str:
    return numbers.format_currency(amount, currency, locale=locale, numbering_system="default")


def _date(width: str) -> Kind:
    return Kind(_day, lambda day, locale: dates.format_date(day, width, locale))


def _compact(width: Any) -> Kind:
    def show(amount: float, locale: Locale) -> str:
        options = {"format_type": width, "fraction_digits": 3, "numbering_system": "default"}
        return numbers.format_compact_decimal(amount, locale=locale, **options)

    return Kind(_round, show)


KINDS = {
    "number": Kind(
        _amount, lambda n, at: numbers.format_decimal(n, None, at, numbering_system="default")
    ),
    "euros": Kind(_amount, lambda amount, locale: _price(amount, locale, "EUR")),
    "francs": Kind(_amount, lambda amount, locale: _price(amount, locale, "CHF")),
    **{f"{width} millions": _compact(width) for width in ("short", "long")},
    **{f"{width} date": _date(width) for width in ("short", "medium", "long", "full")},
    "short time": Kind(
        _time, lambda clock, locale: dates.format_time(clock, "short", None, locale)
    ),
    "medium time": Kind(_time, lambda clock, locale: dates.format_time(clock, locale=locale)),
    "date and time": Kind(
        lambda rng: datetime.combine(_day(rng), _time(rng)),
        lambda moment, locale: dates.format_datetime(moment, locale=locale),
    ),
}


def page(value: Any, kind: Kind, locale: Locale) -> str:
    text = kind.show(value, locale)
    if script := ZEROS.get(locale.default_numbering_system):  # Babel writes only ASCII digits
        zero = ord(lookup(f"{script} DIGIT ZERO"))
        text = text.translate({ord("0") + digit: zero + digit for digit in range(10)})
    return f"<html lang={str(locale).replace('_', '-')}><h1>Item</h1><p>{escape(text)}</p></html>"


def read_back(identifier: str, taught_in: str | None = None) -> Iterator[tuple[str, str, str]]:
    """Yield the kind, the outcome and the page of each new value."""
    locale, rng = Locale.parse(identifier), Random(identifier)
    for name, kind in KINDS.items():
        if "millions" in name and locale.language == "sw":
            continue  # Babel writes its 28 billion as "2800B"
        known, new = ([kind.draw(rng) for _ in range(size)] for size in (N_EXAMPLES, N_NEW))
        examples = [page(each, kind, Locale.parse(taught_in or locale)) for each in known]
        pages = [page(each, kind, locale) for each in new]
        with warnings.catch_warnings(action="ignore"):
            try:
                model = TreeTransformer(random_state=0).fit(examples, [{"v": v} for v in known])
                found = [record.get("v") for record in model.predict(pages)]
            except ValueError:  # no example could be read
                found = [None] * N_NEW
        for value, guess, text in zip(new, found, pages, strict=True):
            yield name, "right" if guess == value else "absent" if guess is None else "wrong", text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--taught-in", help="the examples' locale; by default each page's own")
    parser.add_argument("--regions", action="store_true", help="also each language's regions")
    parser.add_argument("--show", choices=["absent", "wrong"], nargs="*", default=["wrong"])
    arguments = parser.parse_args()
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for identifier in sorted(set(localedata.locale_identifiers()) - {"root"}):
        if arguments.regions or "_" not in identifier:
            for name, outcome, text in read_back(identifier, arguments.taught_in):
                for each in (name, "all"):
                    counts[each][outcome] += 1
                if outcome in arguments.show:
                    print(outcome, name, text)
    for name in (*KINDS, "all"):
        share = counts[name]["right"] / counts[name].total()
        print(f"{name:15} {share:7.1%} read, {counts[name]['wrong']} wrong")


if __name__ == "__main__":
    main()
