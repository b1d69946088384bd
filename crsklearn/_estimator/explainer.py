"""What a task tells people: the names of its weights, and what its decisions are about."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crsklearn._engine.decoding.decisions import Key, ScoredGroup
from crsklearn._engine.decoding.task import Task

BIAS = "<bias>"
#: In place of a decision's number: before the first.
FROM_THE_START = -1
LONGEST_TEXT = 200


class DecisionText(NamedTuple):
    """A group of candidates, in words."""

    subject: str
    #: By column.
    actions: Sequence[Any]
    #: The line of `Scene.source` that it is about, if any.
    focus: int | None = None
    #: Says where a column's candidate stands, if they stand in different places.
    place_of: Callable[[int], str | None] = lambda column: None


class Line(NamedTuple):
    """A token, or a node of a tree that is listed from the top down."""

    text: str
    depth: int = 0
    is_markup: bool = False
    #: The decision that brings it about.
    step: int = FROM_THE_START


class Annotation(NamedTuple):
    """What a decision writes under a token, in place of any earlier one."""

    token: int
    text: str
    step: int = FROM_THE_START


@dataclass
class Scene:
    """A picture of an episode: tokens that get `marks`, or else a `target` beside its `source`."""

    source: list[Line] = field(default_factory=list)
    marks: list[Annotation] = field(default_factory=list)
    target: list[Line] | None = None
    titles: tuple[str, str] = "Input", "Output"
    #: Whether the `target` is that of a document, whose texts are its values.
    has_values: bool = False
    #: Says why the output is not all that the decisions give, if it is not.
    remark: str = ""
    #: The `DecisionText.focus` of each decision.
    foci: list[int | None] = field(default_factory=list)


class Explainer:
    """Names a fitted model's weights for `top_features`, and follows one episode for `trace`."""

    #: Whether all open groups are a decision's rivals, rather than decisions of their own.
    groups_compete = False
    #: The arguments of `predict` that `make_task` takes, each as a list of one.
    constraints: tuple[str, ...] = ()
    #: Whether an example is a sequence of tokens, so that an iterator may be read into a list.
    reads_tokens = False

    def __init__(self, estimator: Any) -> None:
        self.estimator, self.model = estimator, estimator._current_model()
        self.scene = Scene()

    # The weights

    def weights(self) -> Iterable[tuple[sparse.coo_array, NDArray[np.uint32]]]:
        """Give each head's matrix of features by columns, and the keys of its last rows."""
        heads = self.model.linear_policy("top_features").heads
        return ((weights.to_coo(), weights.keys.to_array()) for weights in heads)

    def name_input(self, feature: int) -> str:
        raise NotImplementedError

    def name_key(self, head: int, key: Key) -> str:
        raise NotImplementedError

    def name_head(self, head: int) -> str:
        """Return a prefix for its features, if another head scores the same actions."""
        return ""

    def name_column(self, head: int, band: int, column: int) -> Hashable:
        raise NotImplementedError

    def bands(self, head: int, keys: NDArray[np.uint32]) -> NDArray[np.int64]:
        """Number the sets of actions that the columns of these keys stand for. Inputs have 0."""
        return np.zeros(len(keys), np.int64)

    def first_copies(self) -> NDArray[np.int64] | None:
        """Give each input feature the first of those that mean the same, if there are repeats."""
        return None

    # An episode

    def for_example(self, X: Any) -> "Explainer":
        """Return that of the model's part which decides on `X`, which has one example."""
        return self

    def make_task(self, X: Any, stages: list[Any], **constraints: Any) -> Task:
        """Return the task of predicting for `X`, which has one example.

        `stages` has that example as the user gave it, and then after each step of a pipeline.
        """
        raise NotImplementedError

    def describe(self, scored: ScoredGroup) -> DecisionText:
        """Say what a group of candidates is about, and name its columns."""
        raise NotImplementedError

    def take(self, step: int, scored: ScoredGroup, column: int) -> None:
        """Note the decision that is about to be taken."""
        raise NotImplementedError

    def finish(self) -> Any:
        """Complete the scene, and return what `predict` would."""
        raise NotImplementedError


def as_text(value: Any) -> str:
    text = value if isinstance(value, str) else repr(value)
    return text if len(text) <= LONGEST_TEXT else f"{text[: LONGEST_TEXT - 3]}..."


def outline(lines: Sequence[Line], parents: Sequence[int]) -> list[Line]:
    """Put each line under its parent, which is an earlier one or -1."""
    children: dict[int, list[int]] = {}
    for index, parent in enumerate(parents):
        children.setdefault(parent, []).append(index)
    listed, waiting = [], [(root, 0) for root in reversed(children.get(-1, []))]
    while waiting:
        index, depth = waiting.pop()
        listed.append(lines[index]._replace(depth=depth))
        waiting += [(child, depth + 1) for child in reversed(children.get(index, []))]
    return listed
