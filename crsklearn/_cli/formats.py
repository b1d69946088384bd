"""Predictions as JSON Lines, CSV or CoNLL."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from crsklearn._cli.kind import Document, Kind

#: A spreadsheet takes a text that starts with one of these for a formula.
_FORMULA = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def as_json_lines(kind: Kind, document: Document, found: Any) -> str:
    lines = kind.as_json(document, found)
    return "".join(json.dumps(line, ensure_ascii=False, default=str) + "\n" for line in lines)


def as_csv(kind: Kind, document: Document, found: Any) -> str:
    return csv_lines([document.name, *row] for row in kind.as_rows(document, found))


def as_conll(kind: Kind, document: Document, found: Any) -> str:
    return kind.as_conll(document, found)


def csv_lines(rows: Iterable[Sequence[Any]]) -> str:
    # Where ";" parts the columns, a cell without quotes could start a formula in its middle.
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_as_cell, row) for row in rows)
    return text.getvalue()


def _as_cell(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA) else value


FORMATS: dict[str, Callable[[Kind, Document, Any], str]] = {
    "jsonl": as_json_lines,
    "csv": as_csv,
    "conll": as_conll,
}
