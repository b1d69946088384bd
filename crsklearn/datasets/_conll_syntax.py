"""Which lines of a CoNLL column file are rows, and whether those make a table."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from crsklearn._input.schemes import parse_label
from crsklearn.datasets._cells import check_unquoted, split_cells
from crsklearn.datasets._text import line_error

_METADATA = re.compile(r"# +([^\t=]*[^\s=] *=|(id|newdoc|newpar)\b)")
_COMMENT = re.compile(r"#[ \t]")
_BOUNDARY = re.compile(r"\s*(-DOCSTART-(\s|$)|$)")
_HEADER = re.compile(r"(word|token|form|text)s?\t(.*\t)?(.*(label|tag)s?|ner|u?pos|chunk)", re.I)
_ROWS_PER_LABEL = 10
_QUOTED = re.compile(r'".+"')
_CONLLU_FIRST_ROW = re.compile(r"(1|1-\d+|0\.1)(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3}")
_GLOBAL_COLUMNS = re.compile(r"# *global\.columns *=(.+)")
_JSON = re.compile(r' *([\[{]+ *$|\[?\{ *"[^"]+" *:|\[+"[^"]*",)')
_CONLLU_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]


class TokenLine(NamedTuple):
    line: int
    columns: list[str]


def split_rows(lines: list[str]) -> Iterator[list[TokenLine]]:
    """Yield the rows of each sequence."""
    tabbed, width = _layout(lines)
    rows: list[TokenLine] = []
    for number, line in enumerate([*lines, ""], start=1):
        if _BOUNDARY.match(line):
            if rows:
                yield rows
            rows = []
            continue
        cells = split_cells(line, tabbed)
        # "#" is also a token, so most lines are comments only where they cannot be rows.
        is_odd = len(cells) != width
        if _METADATA.match(line) and (is_odd or not rows):
            continue
        if _COMMENT.match(line) and is_odd and not rows:
            continue
        if tabbed and len(cells) < width <= line.count("\t") + 1:  # its last cells are empty
            cells += [""] * (width - len(cells))
        rows.append(TokenLine(number, cells))


def _layout(lines: list[str]) -> tuple[bool, int]:
    """Tell whether only tabs separate the columns, and how many there are."""
    content = [line for line in lines if not (_BOUNDARY.match(line) or _METADATA.match(line))]
    rows = [line for line in content if not _COMMENT.match(line)] or content or [""]
    # A tab at the end may only pad a line, or stand before an empty label. So ask one without.
    plain = next((line for line in rows if not line.rstrip(" ").endswith("\t")), rows[0])
    if "\t" not in plain.rstrip(" \t").removeprefix("\t"):
        return False, len(split_cells(rows[0], tabbed=False))
    # The first row's cells all count, up to the last column that any row fills.
    n_filled = max(len(split_cells(line, tabbed=True)) for line in rows)
    return True, min(n_filled, rows[0].count("\t") + 1)


def name_columns(lines: list[str], first: TokenLine) -> list[str]:
    """Return the columns' names if the file is CoNLL-U or CoNLL-U Plus."""
    for line in lines[: first.line]:
        if declared := _GLOBAL_COLUMNS.match(line):
            return declared[1].split()
    return _CONLLU_COLUMNS if _CONLLU_FIRST_ROW.fullmatch("\t".join(first.columns)) else []


def check_table(path: Path, lines: list[str], rows: list[TokenLine], *, takes_last: bool) -> None:
    """`takes_last` says that the label is taken from the last column."""
    if not rows:
        raise ValueError(f"{path} holds no token.")
    first = rows[0]
    labels = [row.columns[-1] for row in rows]
    if _JSON.match(lines[first.line - 1]):
        cause = "this is JSON or JSON Lines, not CoNLL columns. For spans, use read_spans."
        raise line_error(path, first.line, cause)
    if takes_last and name_columns(lines, first) == _CONLLU_COLUMNS:
        cause = "this is CoNLL-U, whose last column is no label. Use read_conllu, or pass target=."
        raise line_error(path, first.line, cause)
    if len(first.columns) < 2:
        cause = f"expected a token and a label, separated by a tab or spaces: {first.columns!r:.80}"
        raise line_error(path, first.line, cause)
    if takes_last:
        check_first_row(path, rows, -1)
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


def check_first_row(path: Path, rows: list[TokenLine], column: int) -> str:
    """Refuse a header or a title, by a label unlike all others. If it only may be one, say so."""
    first, *others = (row.columns[column : column + 1 or None] for row in rows)
    if not (others and any(first)) or first in others:
        return ""
    (label,), counts = first, Counter(filter(None, chain(*others[2:] or others)))
    tags = [parse_label(each) for each in counts if each != "O"]  # below any title and header
    marks_spans, own = bool(tags) and all(tag and tag.kind for tag in tags), parse_label(label)
    if marks_spans and (label == "O" or (own and own.kind)):
        return ""
    if marks_spans or _HEADER.fullmatch("\t".join(rows[0].columns)):
        cause = f"{rows[0].columns!r:.80} is a header or title, but CoNLL has none. Remove it."
        raise line_error(path, rows[0].line, cause)
    if counts.total() < _ROWS_PER_LABEL * len(counts) or "_" in counts:
        return ""  # the column has no small set of labels
    return f"Line {rows[0].line} is the only one with {label!r:.40}. If it is a header, remove it."
