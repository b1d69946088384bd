"""The steps that migrations are made of."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

State = dict[str, Any]
#: Takes the stored attributes of an estimator or learner to the next format.
Step = Callable[[State], State]


def added(**values: Any) -> Step:
    """New parameters, each with the value under which the object behaves as it did."""
    return lambda state: values | state


def renamed(**new_names: str) -> Step:
    return lambda state: {new_names.get(name, name): value for name, value in state.items()}


def converted(name: str, *steps: Callable[[Any], Any]) -> Step:
    """An attribute that is stored in another form. An unfitted estimator may lack it."""
    return lambda state: state | {name: apply(steps, state[name])} if name in state else state


def if_fitted(*steps: Step) -> Step:
    return lambda state: apply(steps, state) if "n_iter_" in state else state


def apply(steps: Iterable[Callable[[Any], Any]], value: Any) -> Any:
    return reduce(lambda value, step: step(value), steps, value)
