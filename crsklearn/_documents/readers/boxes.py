"""Reading texts with their boxes, as OCR gives them, into rows."""

from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.input import PARSED
from crsklearn._documents.readers.base import Reader
from crsklearn._documents.semantics import COLUMN, HEADING, Semantics
from crsklearn._documents.source import Source
from crsklearn._input.ragged import describe_value, is_sequence, to_list

#: A text, and its left, top, right and bottom. The vertical axis points down.
Box = tuple[str, float, float, float, float]

#: The slopes that the rows of a scan may have, up to 3 degrees. The flattest come first.
_SLOPES = np.array(sorted(np.linspace(-0.05, 0.05, 41), key=abs))
_N_COLUMNS, _N_STRIPS = 3, 64
_LONGEST_HEADING = 48


class BoxesReader(Reader):
    kind = "boxes"
    semantics = Semantics(
        inline=frozenset({"box"}),
        blocks=frozenset({"page", "row"}),
        property_attributes=frozenset({COLUMN, HEADING}),
    )

    @staticmethod
    def recognises(document: Any) -> bool:
        return _is_list(document) and any(map(is_sequence, to_list(document)[:1]))

    def add(self, document: Any, place: str, source: Source) -> None:
        if not _is_list(document):
            raise TypeError(f"{place} is {describe_value(document)}, but a list of boxes is expected.")
        add_page(source, [_read_box(item, at, place) for at, item in enumerate(document)], -1)


def _is_list(document: Any) -> bool:
    return not isinstance(document, PARSED) and is_sequence(document)


def _read_box(item: Any, at: int, place: str) -> Box:
    try:
        text, *edges = item
        left, top, right, bottom = map(float, edges[0] if len(edges) == 1 else edges)
    except (TypeError, ValueError):
        text = None
    if not isinstance(text, str) or isinstance(item, str):
        raise TypeError(
            f"{place} has {describe_value(item)} as box {at}, "
            "not (text, (left, top, right, bottom))."
        )
    if not (left <= right and top <= bottom and isfinite(right - left + bottom - top)):
        raise ValueError(
            f"{place} has {left, top, right, bottom} as the left, top, right and bottom of box "
            f"{at}. They must be finite, with left <= right and top <= bottom."
        )
    return str(text), left, top, right, bottom


def add_page(source: Source, boxes: list[Box], parent: int) -> None:
    page = source.add_node("page", [], parent)
    # Sorted, so that not even a tie depends on the order of the input.
    if not (boxes := sorted(box for box in boxes if box[0].strip())):
        return
    left, top, right, bottom = np.array([box[1:] for box in boxes]).T
    heights = bottom - top
    usual = float(np.median(heights)) or 1.0
    start, width = left.min(), right.max() - left.min() or 1.0
    left, right = (left - start) / width, (right - start) / width
    levels = _levels((left + right) / 2 * width / usual, (top + bottom) / 2 / usual)
    above = np.full(_N_STRIPS + 1, "", object)
    for members in _rows(levels, heights / usual):
        row = source.add_node("row", [], page)
        members.sort(key=lambda at: left[at])
        for at in members:
            middle, size = (left[at] + right[at]) / 2, heights[at] / usual
            attributes = [
                (COLUMN, str(int(middle * _N_COLUMNS) + 1)),
                (HEADING, above[int(middle * _N_STRIPS)]),
                ("height", "tall" if size > 1.25 else "short" if size < 0.8 else "usual"),
            ]
            source.add_text(" ", row)
            source.add_text(boxes[at][0], source.add_node("box", attributes, row))
        for at in members:
            strips = slice(int(left[at] * _N_STRIPS), int(right[at] * _N_STRIPS) + 1)
            above[strips] = boxes[at][0][:_LONGEST_HEADING]


def _levels(x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
    """Undo a scan's skew: take the slope at which the boxes line up best."""
    spreads = [np.minimum(np.diff(np.sort(y - slope * x)), 0.5).sum() for slope in _SLOPES]
    return y - float(_SLOPES[np.argmin(np.round(spreads, 6))]) * x


def _rows(levels: NDArray[np.float64], heights: NDArray[np.float64]) -> list[list[int]]:
    rows: list[list[int]] = []
    for at in np.argsort(levels, kind="stable").tolist():
        first = rows[-1][0] if rows else at
        if not rows or levels[at] - levels[first] > 0.55 * min(heights[at], heights[first]):
            rows.append([])
        rows[-1].append(at)
    return rows
