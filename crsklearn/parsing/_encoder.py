"""What the parser sees of a word, as numbers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn.features._vocabulary import Vocabulary
from crsklearn.parsing._task import ATTRIBUTES, NOTHING, ROOT, UNKNOWN
from crsklearn.parsing._words import BLANK, COLUMNS, Words

#: Each attribute of a word, the columns of which it needs one, and what stands in for it otherwise.
WORD_ATTRIBUTES: dict[str, tuple[set[str], str | None]] = {
    "form": ({"form"}, "lemma"),  # in lower case
    "lemma": ({"lemma"}, "form"),
    "pos": ({"upos", "xpos"}, "ending"),  # the coarser of the two
    "tag": ({"xpos", "feats"}, "pos"),  # both tags and all features
    "kind": ({"feats"}, "pos"),  # pos, with KIND_FEATURES
    "agreement": ({"feats"}, None),  # AGREEMENT_FEATURES
    "ending": ({"form"}, None),  # the last two letters, and whether it is capitalised
}
#: The features of Universal Dependencies that tell a word's role, and those that words agree in.
KIND_FEATURES = {"Case", "Poss", "PronType", "VerbForm"}
AGREEMENT_FEATURES = {"Case", "Gender", "Number", "Person"}

#: The values that come before those of a vocabulary.
RESERVED = {NOTHING: "<none>", ROOT: "<root>", UNKNOWN: "<unknown>"}


@dataclass(frozen=True)
class WordEncoder:
    """Numbers the values of each attribute that `columns` give. Input must have the `required`."""

    columns: tuple[str, ...]
    required: list[str]
    vocabularies: dict[str, Vocabulary]  # by attribute

    @classmethod
    def for_words(cls, words: Words) -> Self:
        columns = tuple(words.filled_columns())
        required = [name for name in columns if name in words.shared]
        return cls(columns, required, {name: Vocabulary() for name in WORD_ATTRIBUTES})

    def encode(self, words: Words, *, grow: bool) -> NDArray[np.uint32]:
        """Return a row of attributes for each word."""
        table = np.zeros((words.offsets[-1], len(WORD_ATTRIBUTES)), np.uint32)
        if len(table):
            self._check_columns(words)
            columns = {name: words.columns.get(name) or [BLANK] * len(table) for name in COLUMNS}
            for name, values, places in self._attributes(columns):
                ids = self.vocabularies[name].ids(values, grow=grow) + len(RESERVED)
                table[:, ATTRIBUTES.index(name)] = ids[places]
        return table

    def name(self, attribute: str, value: int) -> str:
        if value < len(RESERVED):
            return RESERVED[value]
        return self.vocabularies[attribute][value - len(RESERVED)]

    def _check_columns(self, words: Words) -> None:
        for name in self.required:
            cells = words.columns.get(name)
            is_untagged = name == "upos" and cells and cells.count(BLANK) == len(cells)
            if cells is None or is_untagged:
                raise ValueError(
                    f"This parser was fitted on words with {', '.join(self.columns)}, but no word "
                    f"in X has {name!r}. Fill it in, or fit a parser without it."
                )

    def _attributes(
        self, columns: dict[str, list[str]]
    ) -> Iterator[tuple[str, Sequence[str], Any]]:
        """Yield each attribute with some values, and the index of each word's among them."""
        if "form" in self.columns:
            forms, places = _distinct(columns["form"])
            yield "form", list(map(str.lower, forms)), places
            yield "ending", [form[-2:] + "^" * form[:1].isupper() for form in forms], places
        if "lemma" in self.columns:
            yield "lemma", columns["lemma"], slice(None)
        if names := [name for name in ("upos", "xpos", "feats") if name in self.columns]:
            tags, places = _distinct(zip(*map(columns.__getitem__, names), strict=True))
            coarse = [tag[0] if names[0] != "feats" else BLANK for tag in tags]
            yield "pos", coarse, places
            yield "tag", list(map("/".join, tags)), places
            if "feats" in names:
                kinds, agreements = zip(*(_select(tag[-1]) for tag in tags), strict=True)
                yield "kind", list(map("/".join, zip(coarse, kinds, strict=True))), places
                yield "agreement", agreements, places

    def copy(self) -> Self:
        copies = {name: each.copy() for name, each in self.vocabularies.items()}
        return replace(self, vocabularies=copies)

    def check_stored(self) -> None:
        if not self.columns or not {*self.columns} <= {*COLUMNS}:
            raise ValueError("its columns are not those of CoNLL-U")


def nearest_attribute(attribute: str, columns: Sequence[str]) -> str | None:
    """Return the attribute itself if `columns` give it, or else the nearest that they do give."""
    name: str | None = attribute
    for _ in WORD_ATTRIBUTES:
        if name is None or not WORD_ATTRIBUTES[name][0].isdisjoint(columns):
            return name
        name = WORD_ATTRIBUTES[name][1]
    return None


def _distinct(values: Any) -> tuple[list[Any], NDArray[np.intp]]:
    numbers: dict[Any, int] = defaultdict(count().__next__)
    places = np.fromiter(map(numbers.__getitem__, values), np.intp)
    return list(numbers), places


@lru_cache(maxsize=4096)
def _select(feats: str) -> tuple[str, ...]:
    pairs = sorted(feats.split("|"))
    return tuple(
        "|".join(pair for pair in pairs if pair.partition("=")[0] in names) or BLANK
        for names in (KIND_FEATURES, AGREEMENT_FEATURES)
    )
