"""The feature dicts that every tagger is given, so that only the learners differ."""

from collections.abc import Iterable, Sequence

import numpy as np

Features = dict[str, str | float]

REACH = 2
WINDOW = range(-REACH, REACH + 1)


def word_features(words: Sequence[str]) -> list[Features]:
    """Describe each word by its affixes and by the words and shapes around it."""
    # This is timed on the peer's side in tagging from raw words, so it must not dawdle.
    lowered, shapes = _pad(map(str.lower, words)), _pad(map(_shape, words))
    rows = []
    for t, word in enumerate(words, start=REACH):
        low = lowered[t]
        row: Features = {"bias": 1.0, "word": word}
        for offset in WINDOW:
            row[f"low{offset:+}"] = lowered[t + offset]
            row[f"shape{offset:+}"] = shapes[t + offset]
        for n in 2, 3, 4:
            row[f"prefix{n}"] = low[:n]
        for n in 1, 2, 3, 4:
            row[f"suffix{n}"] = low[-n:]
        row["low-1|low"], row["low|low+1"] = f"{lowered[t - 1]}|{low}", f"{low}|{lowered[t + 1]}"
        rows.append(row)
    return rows


def word_and_tag_features(words: Sequence[str], tags: Sequence[str]) -> list[Features]:
    """Add the parts of speech around each word, alone and in runs of two and three."""
    rows, pos = word_features(words), _pad(tags)
    for t, row in enumerate(rows, start=REACH):
        row |= {f"pos{at:+}": pos[t + at] for at in WINDOW}
        row |= {f"pos{at:+}|next": f"{pos[t + at]}|{pos[t + at + 1]}" for at in WINDOW[:-1]}
        row["pos-1|pos|pos+1"] = f"{pos[t - 1]}|{pos[t]}|{pos[t + 1]}"
    return rows


def pixel_features(images: np.ndarray) -> list[Features]:
    """Name the inked pixels of each image, for a tagger that takes no arrays."""
    return [{"bias": 1.0} | {f"p{i}": 1.0 for i in image.nonzero()[0]} for image in images]


def _pad(values: Iterable[str]) -> list[str]:
    return [*["<s>"] * REACH, *values, *["</s>"] * REACH]


def _shape(word: str) -> str:
    """Collapse runs of capitals, small letters and digits: "McCoy-42" gives "XxXx-9"."""
    shape = ""
    for sign in word:
        kind = "x" if sign.islower() else "X" if sign.isupper() else "9" if sign.isdigit() else sign
        if not shape.endswith(kind):
            shape += kind
    return shape
