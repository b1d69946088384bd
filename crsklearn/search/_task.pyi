from crsklearn._engine.task import Task
from crsklearn.search._results import SearchResult
from crsklearn.search._space import Space

class SearchTask(Task):
    results: dict[int, SearchResult]
    has_solved: bool
    def __init__(self, space: Space, max_nodes: int, n_solutions: int) -> None: ...
