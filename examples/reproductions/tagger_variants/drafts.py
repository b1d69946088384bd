"""What the variants share: a draft of the labels, and the features of a position in it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

Label = str | int
#: A label for each token, or None where there is none yet.
Draft = list[Label | None]


def describe(tokens: Sequence[Any], draft: Draft, t: int, context: int) -> dict[str, Any]:
    """Return the token at `t`, and up to `context` labels on each side of it."""
    left = draft[max(t - context, 0) : t][::-1]
    right = draft[t + 1 : t + 1 + context]
    return {
        "token": tokens[t],
        "left": name_side(*left),
        "right": name_side(*right),
        "between": f"{left[:1]} {right[:1]}",
    }


@lru_cache(maxsize=100_000)
def name_side(*labels: Label | None) -> tuple[str, ...]:
    """Name each label by its distance, and the nearest two and three together."""
    alone = (f"{distance} {label}" for distance, label in enumerate(labels, 1))
    return (*alone, f"sees {len(labels)}", f"two {labels[:2]}", f"three {labels[:3]}")


def n_correct(draft: Draft, truth: Sequence[Label] | None) -> int:
    return 0 if truth is None else sum(a == b for a, b in zip(draft, truth, strict=True))
