TEXT: int
