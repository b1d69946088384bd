from collections.abc import Sequence
from typing import NamedTuple

from crsklearn._engine.model.optimizer import Optimizer

class Changes(NamedTuple):
    rows: bytes
    keys: bytes
    cells: bytes
    n_steps: int

class Mixer:
    def __init__(self, optimizer: Optimizer) -> None: ...
    def take(self) -> Changes: ...
    def give(self, changes: Sequence[Changes], own: int) -> None: ...
