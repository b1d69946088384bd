from crsklearn._engine.rows import Rows
from crsklearn._engine.task import Task

class Walker:
    task: Task
    rows: Rows
    forks: bool
    def __init__(self, task: Task, rows: Rows, is_learning: bool = False) -> None: ...
