from crsklearn.taggers._problem import TaggingProblem
from crsklearn.taggers._task import TaggingTask

class OrderFreeTask(TaggingTask):
    def __init__(self, problem: TaggingProblem, context: int, completion: bool) -> None: ...
