from collections.abc import Mapping

from crsklearn._engine.weights import Weights

class Optimizer(Weights):
    def __init__(self, n_inputs: int, width: int, settings: Mapping[str, float]) -> None: ...
    def snapshot(self) -> Weights: ...
