from crsklearn.taggers._problem import TaggingProblem
from crsklearn.taggers._task import TaggingTask

class PassesTask(TaggingTask):
    def __init__(
        self, problem: TaggingProblem, context: int, n_passes: int, pass_cost: float | None = None
    ) -> None: ...
