"""CoNLL column files: a token on each line, and a blank line after each sequence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from crsklearn.datasets._text import line_error, read_lines

Token = str | tuple[str, ...]

_METADATA = re.compile(r"# [^\t=]+ =( |$)")
_QUOTED = re.compile(r'".+"')
_CONLLU_FIRST_ROW = re.compile(r"(1|1-\d+|0\.1)(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3}")


class _Row(NamedTuple):
    line: int
    columns: list[str]


def read_conll(
    path: str | PathLike[str], *, encoding: str | None = None
) -> tuple[list[list[Token]], list[list[str]]]:
    r"""Read a CoNLL column file, whose last column is the label.

    Columns are separated by tabs if the first row has one, and then a token may hold spaces.
    Otherwise they are separated by spaces or tabs. ``-DOCSTART-`` lines are left out.

    Parameters
    ----------
    path : str or path-like
        The file. It is decompressed if its name ends in ``.gz``, ``.bz2`` or ``.xz``.
    encoding : str, default=None
        The file's encoding. None means UTF-8, or UTF-16 if a byte-order mark says so.

    Returns
    -------
    X : list of lists
        The tokens of each sequence. A token is a word if the file has two columns, and
        otherwise a tuple of all its columns but the last.
    y : list of lists of str
        The labels of each sequence.

    Raises
    ------
    ValueError
        If the file is not such a table. The message gives the line and the cause.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from crsklearn.datasets import read_conll
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "train.txt")
    ...     _ = path.write_text("Ada B-PER\nwrote O\n\nParis B-LOC\n")
    ...     read_conll(path)
    ([['Ada', 'wrote'], ['Paris']], [['B-PER', 'O'], ['B-LOC']])
    """
    path = Path(path)
    sequences = list(_split(read_lines(path, encoding)))
    _check_table(path, [row for rows in sequences for row in rows])
    X = [[_token(row.columns[:-1]) for row in rows] for rows in sequences]
    y = [[row.columns[-1] for row in rows] for rows in sequences]
    return X, y


def _token(columns: list[str]) -> Token:
    return columns[0] if len(columns) == 1 else tuple(columns)


def _is_boundary(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("-DOCSTART-")


def _split(lines: list[str]) -> Iterator[list[_Row]]:
    """Yield the rows of each sequence."""
    content = (line for line in lines if not _is_boundary(line) and not line.startswith("# "))
    tabbed = "\t" in next(content, "").rstrip().removeprefix("\t")
    rows: list[_Row] = []
    for number, line in enumerate([*lines, ""], start=1):
        if _is_boundary(line):
            if rows:
                yield rows
            rows = []
        elif rows or not _is_comment(line, tabbed):
            rows.append(_Row(number, _columns(line, tabbed)))


def _is_comment(line: str, tabbed: bool) -> bool:
    # "#" is also a token, so a line is a comment only where it cannot be a row.
    if tabbed:
        return line.startswith("# ") and "\t" not in line.rstrip()
    return _METADATA.match(line) is not None


def _columns(line: str, tabbed: bool) -> list[str]:
    # Only ASCII blanks separate or pad: a no-break space may be a token or a part of one.
    if tabbed:
        return [column.strip(" ") or column for column in line.rstrip(" \t").split("\t")]
    return re.findall(r"[^ \t]+", line)


def _check_table(path: Path, rows: list[_Row]) -> None:
    if not rows:
        raise ValueError(f"{path} holds no token.")
    first = rows[0]
    if _CONLLU_FIRST_ROW.fullmatch("\t".join(first.columns)):
        cause = (
            "this is CoNLL-U, whose last column is no label. Keep the word and the label, as in: "
            r"grep -E '^([0-9]+\s|\s*$)' FILE | cut -f 2,4"
        )
        raise line_error(path, first.line, cause)
    if len(first.columns) < 2:
        cause = f"expected a token and a label, separated by a tab or spaces: {first.columns!r:.80}"
        raise line_error(path, first.line, cause)
    if all(_QUOTED.fullmatch(row.columns[-1]) for row in rows):
        cause = "the labels are quoted, but CoNLL has no quoting. Save the file without quotes."
        raise line_error(path, first.line, cause)
    for line, columns in rows:
        if len(columns) != len(first.columns):
            cause = (
                f"expected {len(first.columns)} columns, as on line {first.line}, "
                f"but found {len(columns)}: {columns!r:.80}"
            )
            raise line_error(path, line, cause)
