"""Sequences of tokens whose last column lies in one matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.ragged import offsets_of


class WithVectors(Sequence[list[tuple[Any, ...]]]):
    """Reads like lists of tuples that end in a vector. `TokenFeatures` takes the whole matrix."""

    def __init__(self, sequences: Sequence[list[Any]], vectors: NDArray[np.float32]) -> None:
        self.sequences = sequences  # without that column
        self.vectors = vectors
        self.offsets = offsets_of(list(map(len, sequences)))

    def __len__(self) -> int:
        return len(self.sequences)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return [self[index] for index in range(len(self))[key]]
        rows = self.vectors[self.offsets[:-1][key] : self.offsets[1:][key]]
        return [
            (token, row) if isinstance(token, str) else (*token, row)
            for token, row in zip(self.sequences[key], rows, strict=True)
        ]

    def __repr__(self) -> str:
        n_tokens, width = self.vectors.shape
        return f"<{len(self)} sequences, {n_tokens} tokens, each with a vector of {width} numbers>"
