"""What the parser sees of a word, as numbers."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn.features._numbering import sort_names
from crsklearn.features._vocabulary import Vocabulary
from crsklearn.parsing._lexicon import Lexicon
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

#: So few words may well have no features.
_FEW_WORDS = 20
#: The values that come before those of a vocabulary.
RESERVED = {NOTHING: "<none>", ROOT: "<root>", UNKNOWN: "<unknown>"}


@dataclass(frozen=True)
class WordEncoder:
    """Numbers the values of each attribute that `columns` give. All words had the `required`."""

    columns: tuple[str, ...]
    required: list[str]
    vocabularies: dict[str, Vocabulary]  # by attribute
    lexicon: Lexicon

    @classmethod
    def for_words(cls, words: Words) -> Self:
        columns = tuple(words.filled_columns())
        required = [name for name in columns if name in words.shared]
        return cls(columns, required, {name: Vocabulary() for name in WORD_ATTRIBUTES}, Lexicon())

    def encode(self, words: Words, *, grow: bool) -> NDArray[np.uint32]:
        """Return a row of attributes for each word."""
        table = np.zeros((words.offsets[-1], len(WORD_ATTRIBUTES)), np.uint32)
        if len(table):
            if not grow:
                words = self._completed(words)
            columns = {name: words.columns.get(name) or [BLANK] * len(table) for name in COLUMNS}
            for name, values, places in self._attributes(columns):
                n_known = len(names := self.vocabularies[name])
                ids = names.ids(values, grow=grow)[places]
                if grow:
                    ids = sort_names(names, np.bincount(ids, minlength=len(names)), n_known)[ids]
                table[:, ATTRIBUTES.index(name)] = ids + len(RESERVED)
        return table

    def name(self, attribute: str, value: int) -> str:
        if value < len(RESERVED):
            return RESERVED[value]
        return self.vocabularies[attribute][value - len(RESERVED)]

    def check_columns(self, words: Words, names: Iterable[str]) -> None:
        filled = words.filled_columns()
        for name in names:
            if name not in (filled if name == "upos" else words.columns):
                raise ValueError(
                    f"This parser was fitted on words with {', '.join(self.columns)}, but no word "
                    f"in X has {name!r}. Fill it in, or fit a parser without it."
                )

    def _completed(self, words: Words) -> Words:
        """Guess the columns that sentences lack. Too little tells the tags of untagged words."""
        tags = [name for name in ("upos", "xpos") if name in self.columns]
        given = [name for name in tags if name in words.filled_columns()]
        can_guess = self.lexicon.readings and "form" in self.columns and (given or not tags)
        guessed = [name for name in self.required if name != "form" and can_guess]
        self.check_columns(words, [name for name in self.required if name not in guessed])
        for name in given:
            known = set(self.vocabularies["pos"]) if name == tags[0] else self.lexicon.values(name)
            _check_tags(name, words, known)
        words, counts = self.lexicon.fill(words, self.required)
        # A short sentence may well have no features.
        is_plain = words.offsets[-1] <= _FEW_WORDS or 2 * counts["feats"] < len(words.offsets)
        if blank := [name for name in counts if name != "feats" or not is_plain]:
            warnings.warn(
                f"Some sentences lack {', '.join(blank)}, so the parser takes what is usual for "
                "each word. It is more accurate with the columns that it was fitted on.",
                UserWarning,
                stacklevel=6,
            )
        return words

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


def _check_tags(column: str, words: Words, known: set[str]) -> None:
    """Refuse another tag set in most of the input, or clearly in one sentence."""
    cells = words.columns[column]
    if not (others := set(cells) - known - {BLANK}) or not known:
        return
    for start, end in (0, len(cells)), *pairwise(words.offsets.tolist()):
        unknown = [tag for tag in cells[start:end] if tag in others]
        is_clear = len(unknown if end - start == len(cells) else set(unknown)) > 2
        if is_clear and 2 * len(unknown) > end - start:
            raise ValueError(
                f"Words in X have a {column!r} that this parser does not know, such as "
                f"{sorted(set(unknown))[:5]}. Its own tags are like {sorted(known)[:8]}."
            )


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
