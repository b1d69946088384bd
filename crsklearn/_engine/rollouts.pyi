from crsklearn._engine.walker import Walker

class Rollouts:
    def __init__(
        self, walker: Walker, horizon: int, max_candidates: int, follows_oracle: bool, seed: int
    ) -> None: ...
