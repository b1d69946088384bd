from crsklearn._engine.decoding.task import Task
from crsklearn.search._results import SearchResult
from crsklearn.search._space import SearchSpace

class SearchTask(Task):
    results: dict[int, SearchResult]
    has_solved: bool
    def __init__(self, space: SearchSpace, max_nodes: int, n_solutions: int) -> None: ...
