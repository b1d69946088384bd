"""A corpus of any size whose vocabulary keeps growing, made from that of ner-large."""

import random
from collections import Counter
from itertools import chain
from pathlib import Path
from string import ascii_lowercase

from crsklearn.datasets import read_conll

Sentences = list[list[str]]


def read_words(data: Path, part: str = "train") -> tuple[Sentences, Sentences]:
    rows, y = read_conll(data / "sequences" / "conll2002-es" / f"esp.{part}.xz")
    return [[word for word, _ in sentence] for sentence in rows], y


def dialect(sentences: Sentences, number: int) -> Sentences:
    """Respell every word that occurs only once, by a cipher of its own for each number above 0.

    Those words are the share of a text that further text would be expected to bring anew, after
    Good and Turing. Real text brings ever fewer, so this vocabulary grows faster than a real one.
    """
    if number == 0:
        return sentences
    letters = "".join(random.Random(number).sample(ascii_lowercase, 26))
    cipher = str.maketrans(ascii_lowercase + ascii_lowercase.upper(), letters + letters.upper())
    counts = Counter(chain.from_iterable(sentences))
    new = {word: word.translate(cipher) for word, count in counts.items() if count == 1}
    return [[new.get(word, word) for word in sentence] for sentence in sentences]
