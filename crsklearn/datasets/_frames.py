"""Between lists of sequences and a long DataFrame, which has a row for each token."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from itertools import accumulate, chain, groupby, pairwise
from typing import TYPE_CHECKING, Any

from crsklearn._input.ragged import check_lengths, read_sequences

if TYPE_CHECKING:
    import pandas as pd

#: The name of a column, or a list of names.
Names = Hashable | list[Hashable]


def to_frame(
    X: Iterable[Any],
    y: Iterable[Any] | None = None,
    *,
    sequence: Hashable = "sequence",
    columns: Names = None,
    target: Names = None,
) -> pd.DataFrame:
    """Return sequences as a pandas DataFrame with a row for each token.

    Parameters
    ----------
    X : iterable of sequences
        The tokens: all words, all tuples of one length, or all dicts. No sequence is empty.
    y : iterable of sequences, default=None
        Each token's label or ``(head, relation)``, or None where it is not known.
    sequence : str, default="sequence"
        The name of the column that numbers the sequences from 0.
    columns : str or list of str, default=None
        The names of the tokens' columns. None means "word", "column1" and so on. For dicts
        they are the keys to keep, and None means all.
    target : str or list of str, default=None
        The names of the labels' columns. None means "label", or "head" and "deprel" for pairs.

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> from crsklearn.datasets import to_frame
    >>> to_frame([["Ada", "wrote"], ["Paris"]], [["B-PER", "O"], ["B-LOC"]])
       sequence   word  label
    0         0    Ada  B-PER
    1         0  wrote      O
    2         1  Paris  B-LOC
    """
    try:
        import pandas as pd
    except ImportError as error:
        raise ImportError("to_frame needs pandas: pip install pandas") from error

    tokens = read_sequences(X, "X", "token")
    lengths = [len(items) for items in tokens]
    if 0 in lengths:
        raise ValueError(f"Sequence {lengths.index(0)} is empty, so no row would record it.")
    table = [(sequence, [i for i, length in enumerate(lengths) for _ in range(length)])]
    table += _token_columns(tokens, columns)
    if y is not None:
        labels = read_sequences(y, "y")
        check_lengths(lengths, labels)
        table += _label_columns(labels, target)
    _check_distinct([name for name, _ in table])
    # Left to pandas, integers beside None would become floats.
    return pd.DataFrame(
        {
            name: pd.Series(values, dtype=object if len(set(map(type, values))) > 1 else None)
            for name, values in table
        }
    )


def from_frame(
    frame: pd.DataFrame,
    *,
    sequence: Names = "sequence",
    columns: Names = None,
    target: Names = "label",
    as_dicts: bool = False,
) -> tuple[list[list[Any]], list[list[Any]] | None]:
    """Return the sequences of a pandas DataFrame that has a row for each token.

    Parameters
    ----------
    frame : pandas.DataFrame
        The tokens in order, with the rows of each sequence together. The index is not read.
    sequence : str or list of str, default="sequence"
        The column, or columns, whose values tell the sequences apart.
    columns : str or list of str, default=None
        The columns of a token. None means all but those of `sequence` and `target`.
    target : str, list of str or None, default="label"
        The column of labels, or ``["head", "deprel"]`` for a parser. None if there is none.
    as_dicts : bool, default=False
        Whether a token is a dict of its columns, without those whose value is missing.

    Returns
    -------
    X : list of lists
        The tokens of each sequence: values for one column, tuples for more, or dicts.
    y : list of lists, or None without a target
        The labels of each sequence, with None for a missing one.

    Raises
    ------
    ValueError
        If a column is absent, a sequence's rows are apart, or a needed value is missing.

    Notes
    -----
    If the sequences' numbers restart in each document, pass ``sequence=["document", "sentence"]``.
    If only each first row has a number, use ``ffill()``. Labels that are whole floats become
    integers.

    Examples
    --------
    >>> import pandas as pd
    >>> from crsklearn.datasets import from_frame
    >>> frame = pd.DataFrame(
    ...     {"id": [7, 7, 9], "word": ["Ada", "wrote", "Paris"], "tag": ["B-PER", "O", None]}
    ... )
    >>> from_frame(frame, sequence="id", target="tag")
    ([['Ada', 'wrote'], ['Paris']], [['B-PER', 'O'], [None]])
    """
    if not hasattr(frame, "iloc") or not hasattr(frame, "columns"):
        raise TypeError(f"frame must be a pandas DataFrame, not {type(frame).__name__}.")
    keys, targets = _names(sequence), _names(target)
    others = [name for name in frame.columns if name not in keys + targets]
    inputs = others if columns is None else _names(columns)
    _check_columns(frame, {"sequence": keys, "target": targets, "columns": inputs})
    bounds = _bounds(frame, keys)
    tokens = _dicts(frame, inputs) if as_dicts else _tokens(frame, inputs)
    X = [tokens[start:stop] for start, stop in bounds]
    if not targets:
        return X, None
    labels = _labels(frame, targets)
    return X, [labels[start:stop] for start, stop in bounds]


def _names(names: Names) -> list[Hashable]:
    if names is None:
        return []
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [names]
    return list(names)


def _check_distinct(names: list[Hashable]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(
                f"The column {name!r} is there twice. Give sequence, columns and target "
                "different names."
            )


def _token_columns(X: list[list[Any]], names: Names) -> list[tuple[Hashable, list[Any]]]:
    tokens = list(chain.from_iterable(X))
    if tokens and all(isinstance(token, Mapping) for token in tokens):
        keys = _names(names) or dict.fromkeys(chain.from_iterable(tokens))
        columns = [(key, [token.get(key) for token in tokens]) for key in keys]
        for key, values in columns:
            if names is not None and all(value is None for value in values):
                raise ValueError(f"columns names {key!r}, but no token has that key.")
        return columns
    values = _transpose(X, "X")
    defaults = ["word", *(f"column{j}" for j in range(1, len(values)))]
    return _named(values, _names(names) or defaults, "columns")


def _label_columns(y: list[list[Any]], names: Names) -> list[tuple[Hashable, list[Any]]]:
    values = _transpose(y, "y", max(len(_names(names)), 1))
    defaults = ["head", "deprel"] if len(values) == 2 else ["label"]
    return _named(values, _names(names) or defaults, "target")


def _transpose(sequences: list[list[Any]], name: str, default_width: int = 1) -> list[list[Any]]:
    """Return the columns of single values or of tuples. None is missing from all of them."""
    first = next((item for item in chain.from_iterable(sequences) if item is not None), None)
    width = default_width if first is None else len(_row(first))
    columns: list[list[Any]] = [[] for _ in range(width)]
    for i, items in enumerate(sequences):
        for t, item in enumerate(items):
            row = [None] * width if item is None else _row(item)
            if len(row) != width or isinstance(item, Mapping) != isinstance(first, Mapping):
                raise ValueError(
                    f"Sequence {i}, token {t} in {name} is {item!r:.60}, which does not have "
                    f"the columns of the first one, {first!r:.60}."
                )
            for column, value in zip(columns, row, strict=True):
                column.append(value)
    return columns


def _row(item: object) -> list[Any]:
    return list(item) if isinstance(item, tuple | list) else [item]


def _named(
    columns: list[list[Any]], names: Iterable[Hashable], parameter: str
) -> list[tuple[Hashable, list[Any]]]:
    names = list(names)
    if len(names) != len(columns):
        raise ValueError(f"{parameter} must have {len(columns)} names here. Got {names!r}.")
    return list(zip(names, columns, strict=True))


def _check_columns(frame: pd.DataFrame, roles: dict[str, list[Hashable]]) -> None:
    present = list(frame.columns)
    for parameter, names in roles.items():
        if not names and parameter != "target":
            raise ValueError(f"There is no column for {parameter}=. The frame has {present!r}.")
        for name in names:
            if present.count(name) != 1:
                raise ValueError(
                    f"{parameter}= needs one column named {name!r}, but the frame has {present!r}."
                )
    _check_distinct(roles["columns"] + roles["target"])


def _values(frame: pd.DataFrame, name: Hashable) -> list[Any]:
    """Return a column as Python values, with None for every kind of missing one."""
    pairs = zip(frame[name].tolist(), frame[name].isna().tolist(), strict=True)
    return [None if is_missing else value for value, is_missing in pairs]


def _complete(frame: pd.DataFrame, name: Hashable, hint: str) -> list[Any]:
    values = _values(frame, name)
    for position, value in enumerate(values):
        if value is None:
            raise ValueError(f"The column {name!r} has no value at position {position}. {hint}")
    return values


def _bounds(frame: pd.DataFrame, keys: list[Hashable]) -> list[tuple[int, int]]:
    """Return the first row of each sequence, and the row after its last."""
    hint = "If only a sequence's first row has one, fill the others with ffill()."
    lengths: dict[tuple[Any, ...], int] = {}
    for key, rows in groupby(zip(*(_complete(frame, name, hint) for name in keys), strict=True)):
        if key in lengths:
            raise ValueError(
                f"The sequence {', '.join(map(repr, key))} comes back at position "
                f"{sum(lengths.values())}, after another. If it is the same one, sort the rows "
                "with kind='stable'. If not, give sequence= more columns, such as the document."
            )
        lengths[key] = len(list(rows))
    return list(pairwise(accumulate(lengths.values(), initial=0)))


def _tokens(frame: pd.DataFrame, names: list[Hashable]) -> list[Any]:
    hint = "pandas reads words such as 'NA' and 'null' as missing, unless keep_default_na=False."
    columns = [_complete(frame, name, hint) for name in names]
    return columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))


def _dicts(frame: pd.DataFrame, names: list[Hashable]) -> list[Any]:
    return [
        {name: value for name, value in zip(names, row, strict=True) if value is not None}
        for row in zip(*(_values(frame, name) for name in names), strict=True)
    ]


def _labels(frame: pd.DataFrame, names: list[Hashable]) -> list[Any]:
    columns = [list(map(_label, _values(frame, name))) for name in names]
    if len(columns) == 1:
        return columns[0]
    return [None if None in row else row for row in zip(*columns, strict=True)]


def _label(value: object) -> object:
    if isinstance(value, float) and value.is_integer():  # as pandas holds integers with a gap
        return int(value)
    return None if value == "" else value  # an empty cell, under keep_default_na=False
