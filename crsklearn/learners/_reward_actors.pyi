from crsklearn._engine.decoding.episodes import Actor, Environment
from crsklearn.learners._returns import UsualReturns

class RewardActor(Actor):
    def __init__(
        self,
        env: Environment,
        heads: range,
        *,
        seed: int,
        discount: float = 1,
        temperature: float = 1,
        epsilon: float = 0,
        defers_rewards: bool = False,
        scale: float = 1,
    ) -> None: ...

class TemporalDifferenceActor(RewardActor):
    is_off_policy: bool

class MonteCarloActor(RewardActor):
    usual: UsualReturns | None

class EligibilityActor(RewardActor):
    uses_baseline: bool
    entropy: float

class GroupActor(RewardActor):
    def __init__(
        self,
        env: Environment,
        heads: range,
        *,
        n_samples: int,
        entropy: float,
        by_decision: bool,
        seed: int,
    ) -> None: ...

class RandomActor(Actor):
    rewards: list[float]
    def __init__(self, env: Environment, seed: int, deviation: int = -1) -> None: ...
