import numpy as np
from numpy.typing import NDArray

class Traits:
    n_examples: int
    heads: tuple[tuple[int, int], ...]
    sites: tuple[str | None, ...]
    initial_weights: dict[int, dict[tuple[int, int, int, int], float | list[float]]]
    always_has_costs: bool
    knows_every_state: bool
    has_hindsight: bool
    rewards_at_once: bool
    can_skip_describe: bool
    safe_lead: float
    wants_probabilities: bool
    calls_python: bool
    dropout: float | None
    embedding_size: float

class Task:
    traits: Traits
    def input_counts(self) -> NDArray[np.int64]: ...
    def density(self) -> tuple[float, int]: ...
    def reward_probes(self) -> list[int]: ...
    def name_decision(self) -> str: ...

class RewindingTask(Task): ...
