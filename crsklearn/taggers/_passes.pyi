from crsklearn._labelling.problem import LabellingProblem
from crsklearn._labelling.task import LabellingTask

STOP: int
GO_ON: int
BY_PASS: int
BY_CHANGES: int
WIDEST_LEAD: int
N_GRADES: int

class PassesTask(LabellingTask):
    def __init__(
        self,
        problem: LabellingProblem,
        context: int,
        n_passes: int = 1,
        pass_cost: float | None = None,
    ) -> None: ...
