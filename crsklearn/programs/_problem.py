"""A program with its examples."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._user_code.lexicon import Lexicon


@dataclass
class ProgramProblem:
    """What a task shares with its twins."""

    program: Callable[..., Any]
    arguments: list[tuple[Any, ...]]  # (x,) or (x, y), by example
    weights: NDArray[np.float32]
    lexicon: Lexicon
    max_steps: int
    grow: bool  # whether the lexicon takes in what is new
    counts: bytearray = field(default_factory=bytearray)  # an int64 for each feature, for dropout
    counted: NDArray[np.int64] = field(init=False)  # how many steps of each example they cover

    def __post_init__(self) -> None:
        self.counted = np.zeros(len(self.arguments), np.int64)
