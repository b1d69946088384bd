"""The feature dicts that every tagger is given, so that only the learners differ."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

Features = dict[str, str | float]

WINDOW = range(-2, 3)


def word_features(words: Sequence[str]) -> list[Features]:
    """Describe each word by its affixes and by the words and shapes around it."""
    lowered = [word.lower() for word in words]
    shapes = [_shape(word) for word in words]
    rows = []
    for t, word in enumerate(words):
        low, shape = _window(lowered, t), _window(shapes, t)
        row: Features = {"bias": 1.0, "word": word}
        for offset in WINDOW:
            row[f"low{offset:+}"] = low[offset]
            row[f"shape{offset:+}"] = shape[offset]
        row |= {f"prefix{n}": low[0][:n] for n in (2, 3, 4)}
        row |= {f"suffix{n}": low[0][-n:] for n in (1, 2, 3, 4)}
        row |= {"low-1|low": f"{low[-1]}|{low[0]}", "low|low+1": f"{low[0]}|{low[1]}"}
        rows.append(row)
    return rows


def word_and_tag_features(words: Sequence[str], tags: Sequence[str]) -> list[Features]:
    """Add the parts of speech around each word, alone and in runs of two and three."""
    rows = word_features(words)
    for t, row in enumerate(rows):
        pos = _window(tags, t)
        row |= {f"pos{offset:+}": pos[offset] for offset in WINDOW}
        row |= {f"pos{offset:+}|next": f"{pos[offset]}|{pos[offset + 1]}" for offset in WINDOW[:-1]}
        row["pos-1|pos|pos+1"] = f"{pos[-1]}|{pos[0]}|{pos[1]}"
    return rows


def pixel_features(images: np.ndarray) -> list[Features]:
    """Name the inked pixels of each image, for a tagger that takes no arrays."""
    return [{"bias": 1.0} | {f"p{i}": 1.0 for i in image.nonzero()[0]} for image in images]


def _window(values: Sequence[str], t: int) -> dict[int, str]:
    def at(position: int) -> str:
        if position < 0:
            return "<s>"
        return values[position] if position < len(values) else "</s>"

    return {offset: at(t + offset) for offset in WINDOW}


def _shape(word: str) -> str:
    """Collapse runs of capitals, small letters and digits: "McCoy-42" gives "XxXx-9"."""
    return "".join(kind for kind, _ in groupby(map(_character_kind, word)))


def _character_kind(character: str) -> str:
    if character.isupper():
        return "X"
    if character.islower():
        return "x"
    return "9" if character.isdigit() else character
