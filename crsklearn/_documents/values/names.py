"""Operations in words."""

from crsklearn._documents.values.conversion import COPY, Conversion, name_index
from crsklearn._documents.values.operations import Operation


def name_operation(operation: Operation) -> str:
    """Say what an operation takes from a leaf. No two operations get the same name."""
    if isinstance(operation, Conversion):
        inner = operation.arguments[0]
        return ("" if inner == COPY else f"{name_operation(inner)}, then ") + operation.describe()
    match operation.to_state():
        case ["Copy"]:
            return "copy"
        case ["Constant", text]:
            return f"write {text!r}"
        case ["Trim", characters]:
            return f"copy without trailing {characters!r}"
        case ["Cut", *cut]:
            return f"copy {_name_cut(*cut)}"
        case ["Part", separator, index]:
            return f"split at {separator!r} and take {name_index('part', index)}"
        case ["EveryPart", separator, *cut]:
            return f"split at {separator!r}" + (f" {_name_cut(*cut)}" if cut else "")
        case ["Slice", width, start, end]:
            return f"copy columns {start + 1} to {end} of {width}"
        case ["Join", separator, before_last, ending]:
            end = f", and add {ending!r}" if ending else ""
            return f"join the texts by {separator!r}, the last by {before_last!r}{end}"
        case ["Numeral", mark, is_canonical, index]:
            comma = " with a decimal comma" if mark == "," else ""
            zeros = "" if is_canonical else " and keep its zeros"
            return f"read {name_index('number', index)}{comma}{zeros}"
    raise AssertionError(operation)


def _name_cut(left: str, right: str, last_left: bool, last_right: bool) -> str:
    start = f"{'the last ' * last_left}{left!r}" if left or last_left else "the start"
    end = f"{'the last ' * last_right}{right!r}" if right or last_right else "the end"
    return f"between {start} and {end}"
