"""How many fields can be selected."""

from collections.abc import Sequence

from crsklearn._engine.model.matrix import MAX_WIDTH
from crsklearn.trees._limits import HINT, TooVariedError
from crsklearn.trees.select._fields import Field
from crsklearn.trees.select._task import AWAY


def check_selecting(fields: Sequence[Field], n_rules: int = 0) -> None:
    """Refuse what `SelectionTask` has no columns for. Until `n_rules` is known, it is 0."""
    n_lists = sum(field.is_list for field in fields)
    if (n_columns := len(fields) + AWAY * n_lists + n_rules) > MAX_WIDTH:
        raise TooVariedError(
            f"y has {len(fields):,} fields, of which {n_lists:,} are lists. They count as "
            f"{'' if n_rules else 'at least '}{n_columns:,}, and the limit is {MAX_WIDTH:,}: a "
            f"field counts once, a list {AWAY + 1} times, and each way to read a field's values "
            f"once more. {HINT}"
        )
