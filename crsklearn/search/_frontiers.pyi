from typing import Any

from crsklearn.search._task import SearchTask

class BestFirstTask(SearchTask):
    def on_offer(self, index: int) -> list[tuple[int, int, Any]]: ...

class DepthFirstTask(SearchTask):
    def on_offer(self, index: int) -> list[tuple[int, int, Any]]: ...
