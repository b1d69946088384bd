"""Users' sentences, read into CoNLL-U columns."""

from collections.abc import Iterable, Mapping
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.ragged import read_sequences

COLUMNS = ("form", "lemma", "upos", "xpos", "feats")
BLANK = "_"


class Words(NamedTuple):
    """The words of all sentences, end to end."""

    #: Those that any word has. A word that lacks one has BLANK in it.
    columns: dict[str, list[str]]
    #: Those that every word has, if only as BLANK.
    shared: set[str]
    offsets: NDArray[np.int64]

    def filled_columns(self) -> list[str]:
        return [name for name, cells in self.columns.items() if cells.count(BLANK) < len(cells)]


def read_words(X: Iterable[Any]) -> Words:
    sentences = read_sequences(X, "X", "word")
    offsets = np.cumsum([0, *map(len, sentences)], dtype=np.int64)
    words = list(chain.from_iterable(sentences))
    columns = _plain_columns(words) if set(map(type, words)) == {dict} else None
    if columns is not None:
        return Words(columns, set(columns), offsets)
    words = [
        _read_word(word, f"Sequence {i}, token {t} in X")
        for i, sentence in enumerate(sentences)
        for t, word in enumerate(sentence)
    ]
    names = sorted(set().union(*words), key=COLUMNS.index)
    columns = {name: [word.get(name, BLANK) for word in words] for name in names}
    return Words(columns, set(names).intersection(*words), offsets)


def _plain_columns(words: list[dict[Any, Any]]) -> dict[str, list[Any]] | None:
    """Read dicts that all have strings in the same columns, or return None if they do not."""
    columns = {}
    for name in COLUMNS:
        cells = list(map(dict.get, words, repeat(name)))
        types = set(map(type, cells))
        if types == {str}:
            columns[name] = cells
        elif types != {type(None)} or name in words[0]:
            return None
    return columns or None


def _read_word(word: object, place: str) -> dict[str, str]:
    match word:
        case str():
            return {"form": word}
        case (str() as form, str() as tag):
            return {"form": form, "upos": tag}
        case Mapping() if not word.keys().isdisjoint(COLUMNS):
            return {name: _read_cell(word[name], name, place) for name in COLUMNS if name in word}
    raise TypeError(
        f"{place} is {word!r:.60}. A word is a string, a (word, tag) pair of strings, or a dict "
        f"with any of the keys {', '.join(map(repr, COLUMNS))}."
    )


def _read_cell(cell: object, name: str, place: str) -> str:
    if cell is None:
        return BLANK
    if isinstance(cell, str):
        return cell
    if name == "feats" and isinstance(cell, Mapping):
        return "|".join(sorted((f"{k}={v}" for k, v in cell.items()), key=str.lower)) or BLANK
    raise TypeError(f"{place} has {cell!r:.40} for {name!r}. Expected a string, or None.")
