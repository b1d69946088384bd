from crsklearn._labelling.problem import LabellingProblem
from crsklearn._labelling.task import LabellingTask

class OrderFreeTask(LabellingTask):
    def __init__(self, problem: LabellingProblem, context: int, completion: bool) -> None: ...
