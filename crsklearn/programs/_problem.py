"""A program with its examples."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._user_code.examples import only
from crsklearn._user_code.symbols import SymbolTable

_SAMPLE_SIZE = 25


@dataclass
class ProgramProblem:
    """What a task shares with its copies."""

    program: Callable[..., Any]
    arguments: list[tuple[Any, ...]]  # (x,) or (x, y), by example
    weights: NDArray[np.float32]
    symbols: SymbolTable
    max_steps: int
    grow: bool = False  # whether new names are added to `symbols`
    judges: bool = False  # whether oracles and costs are to score a program without rewards
    counts: bytearray = field(default_factory=bytearray)  # an int64 for each feature, for dropout
    counted: NDArray[np.int64] = field(init=False)  # how many steps of each example they cover

    def __post_init__(self) -> None:
        self.counted = np.zeros(len(self.arguments), np.int64)

    def some_examples(self) -> list[int]:
        """List a few, evenly spread, of those that this part has."""
        examples = [example for example, given in enumerate(self.arguments) if given is not None]
        return examples[:: len(examples) // _SAMPLE_SIZE + 1]

    def part(self, examples: NDArray[np.int64]) -> ProgramProblem:
        return replace(self, arguments=only(self.arguments, examples))
