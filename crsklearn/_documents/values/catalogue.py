"""Every kind of operation. Stored models name them by their classes."""

from typing import Any

from crsklearn._compat.format1 import Numeral
from crsklearn._documents.values.conversion import Conversion
from crsklearn._documents.values.dates import Date, Time
from crsklearn._documents.values.joins import Join
from crsklearn._documents.values.numbers import Decimals, Number
from crsklearn._documents.values.operations import (
    Constant,
    Copy,
    Cut,
    EveryPart,
    Operation,
    Part,
    Slice,
    Trim,
)
from crsklearn._documents.values.quantities import Clock, ForeignQuantity, IsoDuration, Quantity
from crsklearn._documents.values.texts import Affix, Case, Code, Embedded, Link, Unescape, Untypeset

CONVERSIONS: list[type[Conversion]] = [
    *(Number, Decimals, Date, Time, Quantity, ForeignQuantity, Clock, IsoDuration),
    *(Link, Case, Unescape, Untypeset, Affix, Code, Embedded),
]
_KINDS = {
    kind.__name__: kind
    for kind in (Copy, Constant, Trim, Cut, Part, EveryPart, Slice, Join, Numeral, *CONVERSIONS)
}


def load_operation(state: list[Any]) -> Operation:
    """Undo `Operation.to_state`."""
    name, *arguments = state
    arguments = [load_operation(each) if isinstance(each, list) else each for each in arguments]
    operation: Operation = _KINDS[name](*arguments)
    return operation
