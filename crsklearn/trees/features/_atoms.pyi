import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.model.keys import KeyTable
from crsklearn.trees.features._markup import MarkupProfile
from crsklearn.trees.reading._source import Source

BAGS: dict[int, str]
COLUMNS: tuple[str, ...]
FIRST_BAG: int
UNSEEN: int

class SourceAtoms:
    atoms: list[str]
    owners: NDArray[np.int32]
    first_leaves: NDArray[np.int32]
    is_boilerplate: NDArray[np.bool_]
    is_described: NDArray[np.bool_]
    def __init__(
        self,
        source: Source,
        markup: MarkupProfile,
        fixed_widths: dict[str, int],
        boilerplate: dict[str, frozenset[str]],
        neighbours: NDArray[np.int32],
    ) -> None: ...

def marks_of(attributes: list[tuple[str, str]]) -> list[str]: ...
def signatures(source: Source, naming_marks: frozenset[str]) -> list[str]: ...
def combine(
    table: KeyTable,
    templates: NDArray[np.int32],
    atoms: NDArray[np.int32],
    neighbours: NDArray[np.int32],
    owners: NDArray[np.int32],
    bagged: NDArray[np.int32],
    grow: bool,
    is_skipped: NDArray[np.uint8] | None = None,
) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
