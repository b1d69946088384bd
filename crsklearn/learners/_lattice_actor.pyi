from crsklearn._engine.beam import BeamSearch
from crsklearn._engine.walker import Walker

class LatticeActor(BeamSearch):
    def __init__(self, walker: Walker, heads: range, width: int, *, user: str) -> None: ...
