"""The decisions of an episode, and the values that they have selected."""

from typing import NamedTuple


class Step(NamedTuple):
    """A decision. Where it has no anchor, row or taken option, that is -1."""

    field: int
    anchor: int  # the group or the set of rows that its list has chosen
    row: int
    options: range  # those of its columns from 1 on, unless it chooses an anchor
    handicap: float  # what has been taken off the score of "none"
    taken: int


class SelectedValue(NamedTuple):
    field: int
    text: str
    steps: list[int]  # the decisions that took it: several if it is joined
    row: int = -1
