"""Telling each cell of an HTML table its column and its heading."""

from collections import defaultdict
from collections.abc import Iterator

from crsklearn._documents.semantics import COLUMN, HEADING
from crsklearn._documents.source import TEXT, Source

_MOST_COLUMNS = 1000
_LONGEST_HEADING = 48


def describe_cells(source: Source) -> None:
    if "table" not in source.tags:
        return
    tags, parents = source.tags, source.parents
    rows_of, cells_of, cell_of = defaultdict(list), defaultdict(list), [-1] * len(tags)
    for node, (tag, parent) in enumerate(zip(tags, parents, strict=True)):
        cell_of[node] = cell_of[parent]
        if tag == "tr" and parent > 0:
            rows_of[parents[parent]].append(node)
        elif tag in ("td", "th") and tags[parent] == "tr":
            cell_of[node] = node
            cells_of[parent].append(node)
    texts = defaultdict(list)
    for text, kind, node in zip(source.texts, source.kinds, source.nodes, strict=True):
        if kind == TEXT and cell_of[node] >= 0:
            texts[cell_of[node]].append(text)

    for rows in rows_of.values():
        headings: dict[int, str] = {}
        busy_until: dict[int, int] = {}
        for number, row in enumerate(rows):
            cells = cells_of[row]
            if parents[row] != parents[rows[number - 1]]:
                busy_until.clear()  # a `rowspan` ends with its group of rows
            # A single cell across the table is the title of a section.
            is_header = len(cells) > 1 and (
                tags[parents[row]] == "thead"
                or all(tags[cell] == "th" or cell not in texts for cell in cells)
            )
            for cell, columns in _columns(source, cells, number, busy_until):
                source.attributes[cell] += ((COLUMN, str(columns.start + 1)),)
                if is_header and cell in texts:
                    heading = " ".join(texts[cell])[:_LONGEST_HEADING]
                    headings.update(dict.fromkeys(columns, heading))
                elif columns.start in headings:
                    source.attributes[cell] += ((HEADING, headings[columns.start]),)


def _columns(
    source: Source, cells: list[int], row: int, busy_until: dict[int, int]
) -> Iterator[tuple[int, range]]:
    """Lay out a row. `busy_until` has the row from which each column is free of a `rowspan`."""
    start = 0
    for cell in cells:
        while busy_until.get(start, 0) > row:
            start += 1
        attributes = dict(source.attributes[cell])
        end = start + _span(attributes.get("colspan", ""))
        columns = range(start, min(end, _MOST_COLUMNS))
        if (height := _span(attributes.get("rowspan", ""))) > 1:
            busy_until.update(dict.fromkeys(columns, row + height))
        yield cell, columns
        start = end


def _span(value: str) -> int:
    value = value.strip()
    return max(int(value), 1) if value.isdecimal() and len(value) < 6 else 1
