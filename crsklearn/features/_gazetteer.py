"""Finds listed phrases among the words."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.tokens import split_finely
from crsklearn.features._vocabulary import Vocabulary

# Ends the first words of a longer phrase. Kept beside the phrases, these make a trie.
MORE = " \0"


@dataclass(frozen=True)
class Gazetteer:
    kind: ClassVar[str] = "phrases"
    #: The phrases as `spell` gives them, and their beginnings.
    index: Vocabulary

    @classmethod
    def of(cls, name: str, phrases: Iterable[str]) -> Self:
        if (
            isinstance(phrases, str)
            or not isinstance(phrases, Iterable)
            or iter(phrases) is phrases
        ):
            raise TypeError(f"Gazetteer {name!r} must be a list or a set of phrases.")
        entries = set()
        for phrase in phrases:
            if not isinstance(phrase, str):
                raise TypeError(f"Gazetteer {name!r} must hold strings, but has {phrase!r}.")
            words = split_finely(phrase.lower())
            entries.add(" ".join(words))
            entries.update(" ".join(words[:n]) + MORE for n in range(1, len(words)))
        index = Vocabulary()
        index.ids(sorted(entries - {""}), grow=True)
        return cls(index)

    def spell(self, word: str) -> str:
        """Put a word in lower case and split it, so that it matches however a phrase was split."""
        return " ".join(split_finely(word.lower()))

    def find(
        self, words: list[str], codes: NDArray[np.int32], offsets: NDArray[np.int64]
    ) -> NDArray[np.bool_]:
        """Tell whether each token begins a phrase or continues one.

        `codes` index the `words`, which are as `spell` gives them.
        """
        found = np.zeros((len(codes), 2), bool)
        ends_sequence = np.zeros(len(codes) + 1, bool)
        ends_sequence[offsets] = True

        # All candidates grow by a word at a time. Candidate `i` reads `texts[which[i]]`.
        starts, length = np.arange(len(codes)), 1
        texts, which = words, np.asarray(codes, np.intp)
        while len(starts):
            matched = starts[self._holds(texts)[which]]
            found[matched, 0] = True
            found[matched[:, None] + np.arange(1, length), 1] = True

            alive = self._holds([text + MORE for text in texts])[which]
            alive &= ~ends_sequence[starts + length]
            starts = starts[alive]
            pairs = zip(which[alive].tolist(), codes[starts + length].tolist(), strict=True)
            texts = [f"{texts[text]} {words[code]}".rstrip(" ") for text, code in pairs]
            which, length = np.arange(len(texts)), length + 1
        return found

    def _holds(self, texts: list[str]) -> NDArray[np.bool_]:
        return self.index.ids(texts, grow=False) >= 0
