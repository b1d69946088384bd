from typing import Any

from crsklearn._engine.decoding.task import Task
from crsklearn.programs._problem import ProgramProblem

SHARED: int
N_HEADS: int
BAND: int

class ProgramTask(Task):
    endings: dict[int, tuple[Any, float, float]]
    has_rewards: bool
    def __init__(self, problem: ProgramProblem) -> None: ...
    def request(self) -> tuple[str | None, tuple[Any, ...]]: ...
