import numpy as np
from numpy.typing import NDArray

from crsklearn.trees._markup import Markup
from crsklearn.trees._source import Source

COLUMNS: tuple[str, ...]

class Description:
    atoms: list[str]
    owners: NDArray[np.int32]
    first_leaves: NDArray[np.int32]
    def __init__(self, source: Source, markup: Markup, fixed_widths: dict[str, int]) -> None: ...

def marks_of(attributes: list[tuple[str, str]]) -> list[str]: ...
def signatures(source: Source, naming_marks: frozenset[str]) -> list[str]: ...
