"""The usual lemma and tags of words, to stand in for columns that a sentence lacks."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Self

from crsklearn.parsing._words import BLANK, COLUMNS, Words

#: A word's lemma, or "" for the word itself, and then its tags and features.
Reading = tuple[str, ...]
_ANY = ""
#: Rarer words and endings are not kept.
_LEAST_COUNT = 3


@dataclass(frozen=True)
class Lexicon:
    #: By frequency, those of a word after a space, of an ending after a tab, and of any word.
    readings: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)

    def extended(self, words: Words) -> Self:
        counts = defaultdict[str, Counter[Reading]](Counter)
        for (form, lemma, *tags), n in Counter(zip(*_columns(words), strict=True)).items():
            word, *others = _keys(form)
            counts[word]["" if lemma == form else lemma, *tags] += n
            for key in others:
                counts[key]["", *tags] += n
        new = {
            key: sorted(own, key=lambda each: (-own[each], each))
            for key, own in counts.items()
            if own.total() >= _LEAST_COUNT or key == _ANY
        }
        new[_ANY] = [*dict.fromkeys(new.get(_ANY, []) + self.readings.get(_ANY, []))]
        return type(self)(dict(sorted((self.readings | new).items())))

    def values(self, column: str) -> set[str]:
        return {each[COLUMNS.index(column) - 1] for each in self.readings.get(_ANY, ())}

    def fill(self, words: Words, names: list[str]) -> tuple[Words, Counter[str]]:
        """Fill in those of these columns that are blank throughout a sentence, and count that."""
        columns, counts = dict(zip(COLUMNS, _columns(words), strict=True)), Counter[str]()
        guess = cache(self._guess)
        for start, end in pairwise(words.offsets.tolist()):
            blank = tuple(
                name
                for name in names
                if start < end and columns[name][start:end].count(BLANK) == end - start
            )
            if not blank:
                continue
            counts.update(blank)
            given = zip(*(cells[start:end] for cells in columns.values()), strict=True)
            found = zip(COLUMNS, *(guess(word, blank) for word in given), strict=True)
            for name, *cells in found:
                columns[name][start:end] = cells
        return words._replace(columns=columns), counts

    def _guess(self, word: tuple[str, ...], blank: tuple[str, ...]) -> tuple[str, ...]:
        """Take the commonest reading that agrees with the tags that the word has."""
        known = [at for at in range(2, len(COLUMNS)) if COLUMNS[at] not in blank]
        for key in _keys(word[0]):
            for lemma, *tags in self.readings.get(key, ()):
                usual = word[0], lemma or word[0], *tags
                if all(usual[at] == word[at] for at in known):
                    pairs = zip(COLUMNS, usual, word, strict=True)
                    return tuple(new if name in blank else old for name, new, old in pairs)
        return word


def _columns(words: Words) -> list[list[str]]:
    return [words.columns.get(name) or [BLANK] * int(words.offsets[-1]) for name in COLUMNS]


def _keys(form: str) -> tuple[str, ...]:
    capital = "^" * form[:1].isupper()
    return f" {form.lower()}", f"\t{form[-3:]}{capital}", f"\t{form[-1:]}{capital}", _ANY
