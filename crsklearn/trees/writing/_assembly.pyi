import numpy as np
from numpy.typing import NDArray

from crsklearn.trees.induction._schema import Schema
from crsklearn.trees.induction._spacing import Spacing
from crsklearn.trees.reading._source import Source
from crsklearn.trees.values._element import Element
from crsklearn.trees.values._operations import Operation

class Assembler:
    def __init__(
        self, schema: Schema, spacing: Spacing, operations: list[Operation], pieces: list[str]
    ) -> None: ...
    def assemble(self, items: NDArray[np.int32], source: Source) -> Element: ...

def with_hard_spaces(piece: str, text: str, raw: str) -> str: ...
def junction_keys(
    parent: str, left: str, right: str, spaced: bool, last: str, first: str
) -> tuple[tuple[str | bool, ...], ...]: ...
