"""CoNLL column files: a token on each line, and a blank line after each sequence."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from numbers import Integral
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from crsklearn._input.labels import read_labels
from crsklearn._input.ragged import check_lengths, read_sequences
from crsklearn._input.schemes import parse_label
from crsklearn.datasets._cells import checked_cell, unwritable
from crsklearn.datasets._conll_syntax import (
    TokenLine,
    check_first_row,
    check_table,
    name_columns,
    split_rows,
)
from crsklearn.datasets._text import decode_lines, read_lines, write_bytes

Token = str | tuple[str, ...]
Column = int | str

_NO_WORD = re.compile(r"\d+[-.]\d+")


def read_conll(
    path: str | PathLike[str],
    *,
    columns: Column | Sequence[Column] | None = None,
    target: Column = -1,
    encoding: str | None = None,
) -> tuple[list[list[Token]], list[list[str | None]]]:
    r"""Read a CoNLL column file, or CoNLL-U Plus.

    Columns are separated by tabs if the first row has one, and then a token may hold spaces.
    Otherwise they are separated by spaces or tabs. Comments and ``-DOCSTART-`` are left out.

    Parameters
    ----------
    path : str or path-like
        The file. It is decompressed if its name ends in ``.gz``, ``.bz2`` or ``.xz``.
    columns : int, str or list of those, default=None
        The column of the words, counted from 0, or a list of columns that make a tuple. In CoNLL-U
        Plus a name will do. None is all but `target`, or only FORM if others come before it.
    target : int or str, default=-1
        The column of the labels. If the last is taken and another has the span labels, it warns.
    encoding : str, default=None
        The encoding of a file without a byte-order mark. None means UTF-8.

    Returns
    -------
    X : list of lists
        The tokens of each sequence. A token is a word, or a tuple of several columns.
    y : list of lists of str
        The labels of each sequence. An empty cell gives None, which means not known.

    Raises
    ------
    ValueError
        If the file is not such a table. The message gives the line and the cause.

    Notes
    -----
    There is no quoting, and a no-break space never separates columns. Comments are lines like ``#
    key = value`` and ``# id ...``. Before a sequence's first token, so is any line that starts with
    ``#`` and a blank, and has another number of columns than the rows. Any other ``#`` is a token.
    Lines may end in LF, CRLF or CR.

    A header or a title is refused if it has usual names, such as "word" and "label", or stands
    above labels such as ``B-PER``. Any other first row with a label of its own gives a warning.
    Also refused are rows with different numbers of columns or with one, a
    spreadsheet's quotes, JSON, and CoNLL-U without a `target`.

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
    sequences = list(split_rows(lines))
    check_table(path, lines, list(chain(*sequences)), takes_last=target == -1)
    names, width = name_columns(lines, sequences[0][0]), len(sequences[0][0].columns)
    tables = [[row.columns for row in rows] for rows in sequences]
    if names[:1] == ["ID"]:  # ranges of words and empty nodes are no tokens
        tables = [
            [cells for cells in table if not _NO_WORD.fullmatch(cells[0])] for table in tables
        ]

    def index_of(column: Any) -> int:
        known = [name.upper() for name in names[:width]]
        if isinstance(column, str) and column.upper() in known:
            return known.index(column.upper())
        if isinstance(column, Integral) and -width <= int(column) < width:
            return int(column) % width
        listed = f" They are {', '.join(names)}." if names else " They count from 0."
        raise ValueError(f"{path} has {width} columns, and no column {column!r}.{listed}")

    label = index_of(target)
    advice = [_advise(tables, label)] if target == -1 else []
    advice.append(check_first_row(path, list(chain(*sequences)), label))
    if columns is None and "FORM" in names[1:]:
        columns = "FORM"
    elif columns is None:
        others = [index for index in range(width) if index != label]
        columns = others if width > 2 else others[0]
        if width > 2 and _are_numbered(tables):
            advice.append("Its first column numbers the tokens. Pass columns=1 for the words.")
    if any(advice):
        warnings.warn(f"{path}: {' '.join(advice).strip()}", UserWarning, stacklevel=2)
    is_single = isinstance(columns, str) or not isinstance(columns, Iterable)
    inputs = list(map(index_of, np.array(columns, object).ravel()))
    if label in inputs or not inputs:
        raise ValueError(f"columns={columns!r} must name a column, and not the target {target!r}.")
    pick = (
        itemgetter(*inputs) if is_single or len(inputs) > 1 else lambda cells: (cells[inputs[0]],)
    )
    X = [list(map(pick, table)) for table in tables]
    return X, [[cells[label] or None for cells in table] for table in tables]


def _advise(tables: list[list[list[str]]], label: int) -> str:
    """Say where the span labels are, if another column has far more of the same kinds."""
    spans = list(map(_count_span_labels, zip(*chain(*tables), strict=True)))
    for index, found in enumerate(spans):
        if spans[label].keys() <= found.keys() and found.total() > 3 * spans[label].total():
            return (
                f"The labels are taken from the last column, but column {index} has span labels. "
                f"If those are meant, pass target={index}, and the words' column as columns=."
            )
    return ""


def _count_span_labels(cells: Sequence[str]) -> Counter[str]:
    """Count them by kind, if nearly all cells are such or "O"."""
    kinds, n_others = Counter[str](), 0
    for cell, count in Counter(cells).items():
        if (tag := parse_label(cell)) and tag.kind:
            kinds[tag.kind] += count
        elif cell not in ("O", "", "_", "*", "-"):
            n_others += count
    return kinds if n_others <= 0.02 * len(cells) else Counter()


def _are_numbered(tables: list[list[list[str]]]) -> bool:
    is_long = any(len(table) > 1 for table in tables)
    return is_long and all(
        cells[0] == str(number) for table in tables for number, cells in enumerate(table, 1)
    )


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

    Notes
    -----
    Refused are an empty sequence or column, a tab, line break or NUL in a column, spaces around
    one, and a value that is not a string. To write predictions beside the true labels, as conlleval
    reads them, make the true label the last item of each token's tuple.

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
    found = {row.line: row.columns for rows in split_rows(lines) for row in rows}
    line = 1
    for i, rows in enumerate(table):
        for t, cells in enumerate(rows):
            if found.get(line + t) != cells:
                cause = "it would be read as a boundary, a comment or another row"
                raise ValueError(unwritable(cells, i, t, cause))
        line += len(rows) + 1
    try:
        check_table(path, lines, [TokenLine(*row) for row in found.items()], takes_last=True)
    except ValueError as error:
        raise ValueError(f"Cannot write a file that would not be read back. {error}") from None
