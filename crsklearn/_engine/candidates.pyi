from crsklearn._engine.rows import Rows

class Candidates:
    def __init__(self, rows: Rows) -> None: ...
