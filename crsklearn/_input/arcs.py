"""Dependency trees as users give them: a (head, relation) pair for each word."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from crsklearn._input.ragged import read_sequences

#: Words count from 1, and head 0 is the root. None stands for an arc that is not known.
Arc = tuple[int, str] | None


def read_arcs(y: Iterable[Any], name: str = "y") -> list[list[Arc]]:
    """Copy trees into lists of plain pairs. Errors call the argument `name`.

    Every head is in its sentence, but the arcs need not form a tree.
    """
    return [
        [_read_arc(arc, len(arcs), name, i, t) for t, arc in enumerate(arcs)]
        for i, arcs in enumerate(read_sequences(y, name, "(head, relation) pair"))
    ]


def _read_arc(arc: object, n_words: int, name: str, sequence: int, token: int) -> Arc:
    match arc:
        case None:
            return None
        case (int() | np.integer() as head, str() as relation) if not isinstance(head, bool):
            if 0 <= head <= n_words:
                return int(head), str(relation)
            raise ValueError(
                f"The head of sequence {sequence}, token {token} in {name} is {head}, but the "
                f"sequence has {n_words} words. They count from 1, and the root is 0."
            )
    raise TypeError(
        f"Sequence {sequence}, token {token} in {name} is {arc!r:.40}. Expected an integer head "
        "and a relation, such as (2, 'nsubj'), or None where they are not known."
    )
