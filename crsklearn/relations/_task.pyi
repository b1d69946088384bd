from typing import Any

from crsklearn._engine.decoding.task import RewindingTask

TEMPLATES: tuple[str, ...]
UNRELATED: int
EDGE: int

class RelationTask(RewindingTask):
    def __init__(self, problem: Any, allowed: Any) -> None: ...
