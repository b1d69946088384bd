"""How varied targets can be. Each head of weights has a column for every choice."""

from collections.abc import Sequence

from crsklearn._engine.model.matrix import MAX_WIDTH
from crsklearn.trees.induction._schema import Schema
from crsklearn.trees.selection._fields import Field
from crsklearn.trees.selection._task import AWAY

_HINT = "Check that no tag or key is a value, such as an id."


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
            + ("Give a schema that allows less, or none." if has_dtd else _HINT)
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


def check_selecting(fields: Sequence[Field], n_rules: int = 0) -> None:
    """Refuse what `SelectionTask` has no columns for. Until `n_rules` is known, it is 0."""
    n_lists = sum(field.is_list for field in fields)
    if (n_columns := len(fields) + AWAY * n_lists + n_rules) > MAX_WIDTH:
        raise TooVariedError(
            f"y has {len(fields):,} fields, of which {n_lists:,} are lists. They count as "
            f"{'' if n_rules else 'at least '}{n_columns:,}, and the limit is {MAX_WIDTH:,}: a "
            f"field counts once, a list {AWAY + 1} times, and each way to read a field's values "
            f"once more. {_HINT}"
        )
