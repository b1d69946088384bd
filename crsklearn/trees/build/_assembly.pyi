import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn._documents.targets.element import Element
from crsklearn._documents.values.operations import Operation
from crsklearn.trees.build.schema._schema import Schema
from crsklearn.trees.build.schema._spacing import Spacing

class Assembler:
    def __init__(
        self, schema: Schema, spacing: Spacing, operations: list[Operation], pieces: list[str]
    ) -> None: ...
    def assemble(self, items: NDArray[np.int32], source: Source) -> Element: ...

def with_hard_spaces(piece: str, text: str, raw: str) -> str: ...
def junction_keys(
    parent: str, left: str, right: str, spaced: bool, last: str, first: str
) -> tuple[tuple[str | bool, ...], ...]: ...
