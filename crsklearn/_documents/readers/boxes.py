"""Reading texts with their boxes, as OCR gives them, into rows."""

import re
from collections import Counter
from math import isfinite
from operator import attrgetter
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from crsklearn._documents.readers.base import Reader
from crsklearn._documents.readers.segments import SegmentsReader
from crsklearn._documents.semantics import COLUMN, HEADING, Semantics
from crsklearn._documents.source import Source
from crsklearn._input.ragged import describe_value, is_sequence, to_list

#: The slopes that the rows of a scan may have, up to 3 degrees. The flattest come first.
_SLOPES = sorted(np.arange(-20, 21) / 400, key=abs)
#: How far apart the middles of a row's boxes may be, as a share of their height.
_SAME_ROW = 0.55
#: A box's place is told in columns. What is above it is kept for each of the narrower strips.
_N_COLUMNS, _N_STRIPS = 3, 64
_LONGEST_HEADING, _MOST_WORDS = 48, 6
#: The attribute that sets apart a box at the right margin, where a form has the value of a label.
_ENDS_ROW = "ends row"
_WORD, _NOT_DIGIT = re.compile(r"[^\W\d_]+"), re.compile(r"\D+")


class Box(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top


class BoxesReader(Reader):
    kind = "boxes"
    varies_by_site = True
    semantics = Semantics(
        inline=frozenset({"box"}),
        blocks=frozenset({"page", "row"}),
        is_typeset=True,
        naming_attributes=frozenset({_ENDS_ROW}),
        property_attributes=frozenset({COLUMN}),
    )

    @staticmethod
    def recognises(document: Any) -> bool:
        return SegmentsReader.recognises(document) and any(map(is_sequence, to_list(document)[:1]))

    def add(self, document: Any, place: str, source: Source) -> None:
        if not SegmentsReader.recognises(document):
            got = describe_value(document)
            raise TypeError(f"{place} is {got}, but a list of boxes is expected.")
        boxes = [_read_box(item, number, place) for number, item in enumerate(document)]
        add_page(source, boxes, source.add_node("", [], -1))


def _read_box(item: Any, number: int, place: str) -> Box:
    try:
        text, *edges = item
        box = Box(str(text), *map(float, edges[0] if len(edges) == 1 else edges))
    except (OverflowError, TypeError, ValueError):
        text = None
    if not isinstance(text, str) or isinstance(item, str):
        got = describe_value(item)
        raise TypeError(
            f"{place} has {got} as box {number}, not (text, (left, top, right, bottom))."
        )
    if not (box.left <= box.right and box.height >= 0 and isfinite(sum(box[1:]))):
        raise ValueError(
            f"{place} has {box[1:]} as the left, top, right and bottom of box {number}. "
            "They must be finite, with left <= right and top <= bottom."
        )
    return box


def add_page(source: Source, boxes: list[Box], parent: int) -> None:
    page = source.add_node("page", [], parent)
    # They are sorted so that not even a tie depends on the order of the input.
    if not (boxes := sorted(box for box in boxes if box.text.strip())):
        return
    usual, start = median(box.height for box in boxes), min(box.left for box in boxes)
    width = max(box.right for box in boxes) - start or 1.0
    above = np.full(_N_STRIPS + 1, "", object)
    digits = {box.text: _NOT_DIGIT.sub("", box.text) for box in boxes}
    earlier, later = Counter[str](), Counter(digits[box.text] for box in boxes)
    for members in in_rows(boxes):
        row, words = source.add_node("row", [], page), list[str]()
        for box in members:
            left, right = (box.left - start) / width, (box.right - start) / width
            column, own = int((left + right) / 2 * _N_COLUMNS) + 1, digits[box.text]
            size = (box.height >= 0.8 * usual) + (box.height > 1.25 * usual)
            later[own] -= 1
            attributes = [
                (COLUMN, str(column)),
                (HEADING, above[int((left + right) / 2 * _N_STRIPS)]),
                ("height", ("short", "usual", "tall")[size]),
                (_ENDS_ROW, str(column >= _N_COLUMNS and len(members) > 1 and box is members[-1])),
                # Building reads in order, and cannot see that a number will come again.
                ("same digits", own and f"{min(earlier[own], 2)} up, {min(later[own], 2)} down"),
                *(("after word", word) for word in words[-_MOST_WORDS:]),
            ]
            source.add_text(" ", row)
            source.add_text(box.text, source.add_node("box", attributes, row))
            above[int(left * _N_STRIPS) : int(right * _N_STRIPS) + 1] = box.text[:_LONGEST_HEADING]
            words += _WORD.findall(box.text.lower())
            earlier[own] += 1


def in_rows(boxes: list[Box]) -> list[list[Box]]:
    """Put boxes in reading order. A scan is skewed by the slope at which they line up best."""
    left, top, right, bottom = np.array([box[1:] for box in boxes]).T
    x, y, reach = (left + right) / 2, (top + bottom) / 2, np.median(bottom - top) / 2 or 1.0
    gaps = (np.diff(np.sort(y - slope * x)) / reach for slope in _SLOPES)
    slope = _SLOPES[np.argmin([np.minimum(each, 1).sum().round(6) for each in gaps])]
    rows: list[list[Box]] = []
    first = 0.0
    for level, box in sorted(zip((y - slope * x).tolist(), boxes, strict=True)):
        if not rows or level - first > _SAME_ROW * min(box.height, rows[-1][0].height):
            rows.append([])
            first = level
        rows[-1].append(box)
    return [sorted(row, key=attrgetter("left")) for row in rows]
