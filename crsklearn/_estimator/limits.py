"""How varied targets can be. A head of weights has a column for every choice."""

from crsklearn._engine.model.matrix import MAX_WIDTH


class TooManyChoicesError(ValueError):
    pass


def check_width(n_columns: int, counted: str, advice: str = "") -> None:
    """Refuse more columns than a head can have. `counted` says what needs them."""
    if n_columns > MAX_WIDTH:
        raise TooManyChoicesError(f"{counted}, and the limit is {MAX_WIDTH:,}. {advice}".rstrip())
