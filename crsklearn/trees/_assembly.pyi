import numpy as np
from numpy.typing import NDArray

from crsklearn.trees._element import Element
from crsklearn.trees._operations import Operation
from crsklearn.trees._schema import Schema
from crsklearn.trees._source import Source
from crsklearn.trees._spacing import Spacing

class Assembler:
    def __init__(
        self, schema: Schema, spacing: Spacing, operations: list[Operation], pieces: list[str]
    ) -> None: ...
    def assemble(self, items: NDArray[np.int32], source: Source, first_leaf: int) -> Element: ...

def with_hard_spaces(piece: str, text: str, raw: str) -> str: ...
def junction_keys(
    parent: str, left: str, right: str, spaced: bool, last: str, first: str
) -> tuple[tuple[str | bool, ...], ...]: ...
