"""Finds listed phrases among the words."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.tokens import split_finely
from crsklearn.features._vocabulary import Vocabulary

# Ends the first words of a longer phrase. Kept beside the phrases, these make a trie.
MORE = " \0"


def spell(word: str) -> str:
    """Put a word in lower case and split it, so that it matches however a phrase was split."""
    return " ".join(split_finely(word.lower()))


def index_phrases(name: str, phrases: Iterable[str]) -> Vocabulary:
    """The phrases as `spell` gives them, and their beginnings."""
    if isinstance(phrases, str) or not isinstance(phrases, Iterable) or iter(phrases) is phrases:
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
    return index


def find_phrases(
    index: Vocabulary, words: list[str], codes: NDArray[np.int32], offsets: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """For each token, whether it begins a phrase and whether it continues one.

    `words` are spelled as the index is, and `codes` says which of them each token is.
    """
    found = np.zeros((len(codes), 2), bool)
    ends_sequence = np.zeros(len(codes) + 1, bool)
    ends_sequence[offsets] = True

    # All candidates grow by a word at a time. Candidate `i` reads `texts[which[i]]`.
    starts, length = np.arange(len(codes)), 1
    texts, which = words, np.asarray(codes, np.intp)
    while len(starts):
        matched = starts[holds(index, texts)[which]]
        found[matched, 0] = True
        found[matched[:, None] + np.arange(1, length), 1] = True

        alive = holds(index, [text + MORE for text in texts])[which]
        alive &= ~ends_sequence[starts + length]
        starts = starts[alive]
        pairs = zip(which[alive].tolist(), codes[starts + length].tolist(), strict=True)
        texts = [f"{texts[text]} {words[code]}".rstrip(" ") for text, code in pairs]
        which, length = np.arange(len(texts)), length + 1
    return found


def holds(index: Vocabulary, texts: list[str]) -> NDArray[Any]:
    return index.ids(texts, grow=False) >= 0
