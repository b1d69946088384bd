"""Parameter handling that scikit-learn leaves to the estimator."""

from collections.abc import Collection
from math import inf, isfinite
from numbers import Integral, Real
from typing import Any, ClassVar, NoReturn, Self

import numpy as np


class DefaultComponent:
    """Makes a component that defaults to None tunable, as in ``learner__loss="softmax"``.

    A default instance in the signature would be shared by every estimator.
    """

    #: The name of the parameter that holds the component.
    _component: ClassVar[str]

    def _default_component(self) -> Any:
        raise NotImplementedError

    def _default_components(self) -> dict[str, Any]:
        """An estimator with a second such parameter adds it here."""
        return {self._component: self._default_component()}

    def _resolve_component(self) -> Any:
        component = getattr(self, self._component)
        return self._default_component() if component is None else component

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters, with those of the default component where none is given."""
        params: dict[str, Any] = super().get_params(deep=deep)  # type: ignore[misc]
        for own, default in self._default_components().items() if deep else ():
            if params[own] is None:
                params |= {f"{own}__{name}": each for name, each in default.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters, creating a default component if one of its own is among them."""
        for own in {key.partition("__")[0] for key in params if "__" in key}:
            is_default = own in (defaults := self._default_components())
            if is_default and params.get(own, getattr(self, own)) is None:
                params[own] = defaults[own]
        super().set_params(**params)  # type: ignore[misc]
        return self


def store_params(arguments: dict[str, Any]) -> None:
    """Make an attribute of each argument of a constructor. It passes its ``locals()``."""
    for name, value in arguments.items():
        if name != "self":
            setattr(arguments["self"], name, value)


def check_option(owner: object, name: str, options: Collection[str]) -> None:
    """Refuse a parameter that is none of `options`."""
    value = getattr(owner, name)
    if not (isinstance(value, str) and value in options):
        refuse(owner, name, "one of " + ", ".join(map(repr, options)))


def check_flag(owner: object, name: str) -> None:
    """Refuse a parameter that is not a boolean."""
    if not isinstance(getattr(owner, name), bool | np.bool_):
        refuse(owner, name, "True or False")


def check_integer(owner: object, name: str, low: int, high: float = inf) -> None:
    """Refuse a parameter that is not an integer from `low` to `high`."""
    value = getattr(owner, name)
    if isinstance(value, bool) or not (isinstance(value, Integral) and low <= int(value) <= high):
        bounds = f"of at least {low}" if high == inf else f"from {low} to {high}"
        refuse(owner, name, f"an integer {bounds}")


def check_real(owner: object, name: str, low: float, high: float = inf, ends: str = "[)") -> None:
    """Refuse a parameter outside an interval, whose brackets are `ends`."""
    value = getattr(owner, name)
    number = float(value) if isinstance(value, Real) else inf
    above = number >= low if ends[0] == "[" else number > low
    below = number <= high if ends[1] == "]" else number < high
    if not (isfinite(number) and above and below):
        refuse(owner, name, f"a number in {ends[0]}{low:g}, {high:g}{ends[1]}")


def refuse(owner: object, name: str, expected: str) -> NoReturn:
    """Say what a parameter must be instead."""
    raise ValueError(
        f"The {name!r} parameter of {type(owner).__name__} must be {expected}. "
        f"Got {getattr(owner, name)!r} instead."
    )
