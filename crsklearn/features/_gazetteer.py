"""Finds listed phrases among the words."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.ragged import join_ranges
from crsklearn._input.tokens import normalise, split_finely
from crsklearn.features._vocabulary import Vocabulary

# Ends the first words of a longer phrase. Kept beside the phrases, these make a trie.
MORE = " \0"
#: Training text has so many parts. Phrases are hidden from it only if it has enough of them.
_N_PARTS, _FEWEST_TO_HIDE = 5, 20
#: A long list may have the names of the training text among many others.
_LEAST_HIDDEN = 0.8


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
            words = split_finely(normalise(phrase).lower())
            entries.add(" ".join(words))
            entries.update(" ".join(words[:n]) + MORE for n in range(1, len(words)))
        index = Vocabulary()
        index.ids(sorted(entries - {""}), grow=True)
        return cls(index)

    def spell(self, word: str) -> str:
        """Put a word in lower case and split it, so that it matches however a phrase was split."""
        return " ".join(split_finely(word.lower()))

    def find(
        self,
        words: list[str],
        codes: NDArray[np.int32],
        offsets: NDArray[np.int64],
        is_training: bool,
    ) -> NDArray[np.bool_]:
        """Tell whether each token begins a phrase or continues one.

        `codes` index the `words`, which are as `spell` gives them.
        """
        starts, ends, phrases = self._matches(words, codes, offsets)
        if is_training:
            is_shown = ~self._are_hidden(phrases, starts * _N_PARTS // max(len(codes), 1))
            starts, ends = starts[is_shown], ends[is_shown]
        found = np.zeros((len(codes), 2), bool)
        found[starts, 0] = found[join_ranges(starts + 1, ends)[1], 1] = True
        return found

    def _matches(
        self, words: list[str], codes: NDArray[np.int32], offsets: NDArray[np.int64]
    ) -> NDArray[np.int64]:
        """Give the starts and ends of all matches, and their phrases' numbers."""
        found, ends_sequence = [np.empty((3, 0), np.int64)], np.zeros(len(codes) + 1, bool)
        ends_sequence[offsets] = True

        # All candidates grow by a word at a time. Candidate `i` reads `texts[which[i]]`.
        starts, length = np.arange(len(codes)), 1
        texts, which = words, np.asarray(codes, np.intp)
        while len(starts):
            phrases = self.index.ids(texts, grow=False)[which]
            found.append(np.stack([starts, starts + length, phrases])[:, phrases >= 0])

            alive = self.index.ids([text + MORE for text in texts], grow=False)[which] >= 0
            alive &= ~ends_sequence[starts + length]
            starts = starts[alive]
            pairs = zip(which[alive].tolist(), codes[starts + length].tolist(), strict=True)
            texts = [f"{texts[text]} {words[code]}".rstrip(" ") for text, code in pairs]
            which, length = np.arange(len(texts)), length + 1
        return np.hstack(found)

    def _are_hidden(
        self, phrases: NDArray[np.int64], parts: NDArray[np.int64]
    ) -> NDArray[np.bool_]:
        """Choose matches that training does not get to see, given the part of the text of each.

        A list is often made from the training text. A model would then rely on it, and miss every
        name that it lacks. Had it been made from the other parts, it would lack the phrases that
        only one part has. So most of those are hidden, and all if it has no phrase besides.
        """
        seen, n_parts = np.unique(np.unique([phrases, parts], axis=1)[0], return_counts=True)
        if len(seen) < _FEWEST_TO_HIDE:
            return np.zeros(len(phrases), bool)
        n_listed = sum(not entry.endswith(MORE) for entry in self.index)
        share = max(len(seen) / n_listed, _LEAST_HIDDEN)
        is_hidden = (n_parts == 1) & (np.random.default_rng(0).random(len(seen)) < share)
        return np.isin(phrases, seen[is_hidden])
