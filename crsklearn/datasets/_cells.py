"""What both CoNLL formats share: how a line divides into cells, and what a cell can hold."""

import re
from collections.abc import Sequence
from pathlib import Path

from crsklearn.datasets._text import line_error

_BETWEEN_BLANKS = re.compile(r"[^ \t]+")
_UNWRITABLE = re.compile(r"[\t\n\r\0\ud800-\udfff]")
_QUOTED_BY_SPREADSHEETS = {'""""': '"', '","': ","}


def split_cells(line: str, tabbed: bool) -> list[str]:
    """Divide a line at tabs, or else at runs of spaces and tabs."""
    # Only ASCII blanks separate or pad: a no-break space may be a token or a part of one.
    if not tabbed:
        return _BETWEEN_BLANKS.findall(line)
    cells = line.rstrip(" \t").split("\t")
    return [cell.strip(" ") or cell for cell in cells] if " " in line else cells


def check_unquoted(path: Path, lines: list[str], words: Sequence[str]) -> None:
    """Refuse a file in which a spreadsheet or a CSV writer has quoted the punctuation."""
    for quoted, bare in _QUOTED_BY_SPREADSHEETS.items():
        if quoted in words and bare not in words:
            number = next(n for n, line in enumerate(lines, start=1) if quoted in line)
            cause = (
                f"{quoted} is a spreadsheet's way to write {bare} but CoNLL has no quoting. "
                "Save the file without quotes."
            )
            raise line_error(path, number, cause)


def checked_cell(value: object, sequence: int, token: int, *, spaces: bool = True) -> str:
    """Return a value to write as a cell, if it would be read back as it is."""
    if not isinstance(value, str):
        cause = "only a str would be read back as it is"
        raise TypeError(unwritable(value, sequence, token, cause))
    if not value:
        cause = "a column cannot be empty"
    elif found := _UNWRITABLE.search(value):
        cause = f"a column cannot hold {found[0]!r}"
    elif not spaces and " " in value:
        cause = "spaces separate the columns. Use tabs"
    elif value.strip(" ") not in (value, ""):
        cause = "spaces around a column are not read"
    else:
        return value
    raise ValueError(unwritable(value, sequence, token, cause))


def unwritable(value: object, sequence: int, token: int, cause: str) -> str:
    """Return the message for a value that a writer refuses."""
    return f"Cannot write {value!r:.60} of sequence {sequence}, token {token}: {cause}."
