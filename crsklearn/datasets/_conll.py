"""CoNLL column files: a token on each line, and a blank line after each sequence."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from crsklearn._input.ragged import check_lengths, read_labels, read_sequences
from crsklearn.datasets._cells import check_unquoted, checked_cell, split_cells, unwritable
from crsklearn.datasets._text import decode_lines, line_error, read_lines, write_bytes

Token = str | tuple[str, ...]

_METADATA = re.compile(r"# [^\t=]+ =( |$)")
_BOUNDARY = re.compile(r"\s*(-DOCSTART-(\s|$)|$)")
_HEADER = re.compile(r"(word|token|form|text)s?\t(.*\t)?(.*(label|tag)s?|ner|u?pos|chunk)", re.I)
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
        The encoding of a file without a byte-order mark. None means UTF-8.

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
    lines = read_lines(path, encoding)
    sequences = list(_split(lines))
    _check_table(path, lines, list(chain.from_iterable(sequences)))
    X = [[_token(row.columns[:-1]) for row in rows] for rows in sequences]
    y = [[row.columns[-1] for row in rows] for rows in sequences]
    return X, y


def write_conll(
    path: str | PathLike[str], X: Iterable[Any], y: Iterable[Any], *, separator: str = "\t"
) -> None:
    r"""Write a CoNLL column file in UTF-8, with the label as its last column.

    If anything fails, the file stays as it was.

    Parameters
    ----------
    path : str or path-like
        The file. It is compressed if its name ends in ``.gz``, ``.bz2`` or ``.xz``.
    X : iterable of sequences
        The tokens: words, or tuples with the same number of strings.
    y : iterable of sequences of str
        The true or the predicted labels.
    separator : {"\t", " "}, default="\t"
        What stands between columns. Only tabs let a token hold a space.

    Raises
    ------
    TypeError, ValueError
        If `read_conll` would not give `X` and `y` back. The message gives the place.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from crsklearn.datasets import write_conll
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "tagged.txt")
    ...     write_conll(path, [["Ada", "wrote"], ["Paris"]], [["B-PER", "O"], ["B-LOC"]])
    ...     path.read_text()
    'Ada\tB-PER\nwrote\tO\n\nParis\tB-LOC\n\n'
    """
    path = Path(path)
    if separator not in ("\t", " "):
        raise ValueError(f"separator must be a tab or a space. Got {separator!r}.")
    table = _table(read_sequences(X, "X", "token"), read_labels(y), spaces=separator == "\t")
    data = "".join("\n".join(map(separator.join, rows)) + "\n\n" for rows in table).encode()
    _check_read_back(path, data, table)
    write_bytes(path, data)


def _token(columns: list[str]) -> Token:
    return columns[0] if len(columns) == 1 else tuple(columns)


def _split(lines: list[str]) -> Iterator[list[_Row]]:
    """Yield the rows of each sequence."""
    content = (line for line in lines if not _BOUNDARY.match(line) and not _is_comment(line, True))
    tabbed = "\t" in next(content, "").rstrip(" \t").removeprefix("\t")
    rows: list[_Row] = []
    for number, line in enumerate([*lines, ""], start=1):
        if _BOUNDARY.match(line):
            if rows:
                yield rows
            rows = []
        elif rows or not _is_comment(line, tabbed):
            rows.append(_Row(number, split_cells(line, tabbed)))


def _is_comment(line: str, tabbed: bool) -> bool:
    # "#" is also a token, so a line is a comment only where it cannot be a row.
    if tabbed:
        return line.startswith("# ") and "\t" not in line.rstrip(" \t")
    return _METADATA.match(line) is not None


def _check_table(path: Path, lines: list[str], rows: list[_Row]) -> None:
    if not rows:
        raise ValueError(f"{path} holds no token.")
    first = rows[0]
    first_line = "\t".join(first.columns)
    labels = [row.columns[-1] for row in rows]
    if _CONLLU_FIRST_ROW.fullmatch(first_line):
        cause = "this is CoNLL-U, whose last column is no label. Use read_conllu."
        raise line_error(path, first.line, cause)
    if len(first.columns) < 2:
        cause = f"expected a token and a label, separated by a tab or spaces: {first.columns!r:.80}"
        raise line_error(path, first.line, cause)
    if _HEADER.fullmatch(first_line) and len(rows) > 1 and labels.count(labels[0]) == 1:
        cause = f"{first.columns!r:.80} is a header, but CoNLL has none. Remove the line."
        raise line_error(path, first.line, cause)
    if all(map(_QUOTED.fullmatch, labels)):
        cause = "the labels are quoted, but CoNLL has no quoting. Save the file without quotes."
        raise line_error(path, first.line, cause)
    check_unquoted(path, lines, [row.columns[0] for row in rows])
    for line, columns in rows:
        if len(columns) != len(first.columns):
            cause = (
                f"expected {len(first.columns)} columns, as on line {first.line}, "
                f"but found {len(columns)}: {columns!r:.80}"
            )
            raise line_error(path, line, cause)


def _table(X: list[list[Any]], y: list[list[Any]], spaces: bool) -> list[list[list[str]]]:
    """Return the cells of each row of each sequence."""
    if not X:
        raise ValueError("X has no sequence, so there is nothing to write.")
    check_lengths([len(tokens) for tokens in X], y)
    table: list[list[list[str]]] = []
    for i, (tokens, labels) in enumerate(zip(X, y, strict=True)):
        if not tokens:
            raise ValueError(f"Cannot write sequence {i}: CoNLL has no empty sequences.")
        table.append([])
        for t, (token, label) in enumerate(zip(tokens, labels, strict=True)):
            values = [*token, label] if isinstance(token, tuple | list) else [token, label]
            table[i].append([checked_cell(value, i, t, spaces=spaces) for value in values])
            if len(values) != len(table[0][0]):
                cause = f"the first token has {len(table[0][0]) - 1} columns"
                raise ValueError(unwritable(token, i, t, cause))
    return table


def _check_read_back(path: Path, data: bytes, table: list[list[list[str]]]) -> None:
    """Refuse rows that the reader would take for something else, such as ``-DOCSTART-``."""
    lines = decode_lines(path, data)
    found = {row.line: row.columns for rows in _split(lines) for row in rows}
    line = 1
    for i, rows in enumerate(table):
        for t, cells in enumerate(rows):
            if found.get(line + t) != cells:
                cause = "it would be read as a boundary, a comment or another row"
                raise ValueError(unwritable(cells, i, t, cause))
        line += len(rows) + 1
    try:
        _check_table(path, lines, [_Row(*row) for row in found.items()])
    except ValueError as error:
        raise ValueError(f"Cannot write a file that would not be read back. {error}") from None
