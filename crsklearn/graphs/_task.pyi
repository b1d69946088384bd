from crsklearn.graphs._problem import GraphProblem
from crsklearn.taggers._task import TaggingTask

class GraphTask(TaggingTask):
    def __init__(self, problem: GraphProblem, n_passes: int) -> None: ...
