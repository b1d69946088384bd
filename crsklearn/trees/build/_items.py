"""The table of items that the task builds for a document, and dropping values from it."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from crsklearn.trees.build.task._tree import TEXT

#: A row for each element and text, in the order of their creation. A dropped one has no parent.
Items = NDArray[np.int32]
PARENT, LABEL, LEAF, OPERATION, PIECE = range(5)


def texts_by_parent(items: Items) -> dict[int, list[int]]:
    """List the texts of each element that has any. Together they are one value."""
    texts = np.flatnonzero((items[:, LABEL] == TEXT) & (items[:, PARENT] >= 0))
    found = defaultdict(list)
    for text, parent in zip(texts.tolist(), items[texts, PARENT].tolist(), strict=True):
        found[parent].append(text)
    return found


def placed_texts(items: Items) -> set[tuple[int, int]]:
    """Give each text's piece, with the label of the element that holds it."""
    texts = items[items[:, LABEL] == TEXT]
    return set(zip(texts[:, PIECE].tolist(), items[texts[:, PARENT], LABEL].tolist(), strict=True))


def drop(items: Items, unwanted: Iterable[int]) -> None:
    """Drop these items with all that they hold, and every element that this leaves empty."""
    if not (dropped := set(unwanted)):
        return
    parents = items[:, PARENT].tolist()
    n_children = np.bincount(items[items[:, PARENT] >= 0, PARENT], minlength=len(items)).tolist()
    for item, parent in enumerate(parents):
        if parent in dropped:
            dropped.add(item)
    for item in range(len(items) - 1, 0, -1):
        if item in dropped and (parent := parents[item]) > 0:
            n_children[parent] -= 1
            if not n_children[parent]:
                dropped.add(parent)
    items[list(dropped), PARENT] = -1
