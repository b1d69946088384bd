from crsklearn._labelling.transitions import Transitions

class Domains:
    def __init__(self, allowed: Transitions, n_labels: int) -> None: ...
