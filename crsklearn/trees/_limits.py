"""How varied targets can be. Each head of weights has a column for every choice."""

from crsklearn._engine.model.matrix import MAX_WIDTH
from crsklearn.trees.build.schema._schema import Schema

HINT = "Check that no tag or key is a value, such as an id."


class TooVariedError(ValueError):
    pass


def check_building(schema: Schema, n_operations: int, *, has_dtd: bool) -> None:
    """Refuse what `TreeTask` has no columns for, before the tables of all pairs of tags exist."""
    moves = [move for of_tag in schema.moves.values() for move in of_tag]
    is_collapsed = any(len(move) > 1 for move in moves)
    n_tags = len(schema.moves)
    if (n_actions := len(moves) + (1 + is_collapsed) * (n_tags + 1)) > MAX_WIDTH:
        raise TooVariedError(
            f"{'y and the schema have' if has_dtd else 'y has'} {n_tags:,} distinct tags or keys, "
            f"with {len(moves):,} ways to put a child or a text into one. Together they need "
            f"{n_actions:,} actions, and the limit is {MAX_WIDTH:,}. "
            + ("Give a schema that allows less, or none." if has_dtd else HINT)
        )
    if len(schema.roots) > MAX_WIDTH:
        raise TooVariedError(
            f"y has {len(schema.roots):,} distinct roots, by their tags and categorical "
            f"attributes, and the limit is {MAX_WIDTH:,}."
        )
    if n_operations >= MAX_WIDTH:  # one more choice is to take nothing
        raise TooVariedError(
            f"The values in y are made from their sources in {n_operations:,} distinct ways, and "
            f"the limit is {MAX_WIDTH - 1:,}."
        )
