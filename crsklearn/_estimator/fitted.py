"""A fitted model is one immutable object, which an estimator replaces by one assignment.

A call reads it once. So a prediction never mixes two models, and a fit that fails changes nothing.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar, Generic, Self, TypeVar, get_args, get_type_hints

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from crsklearn._compat.migrations import State
from crsklearn._estimator.stored import Versioned, reporting_damage
from crsklearn._native.alignment import aligned


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """All that an estimator has learned. A field that ends in "_" is a public attribute of that.

    A field is plain data, or has a class with `to_state` and `from_state`. `__post_init__` should
    refuse values that would make compiled code unsafe, since a stored model may be damaged.
    """

    def to_state(self) -> State:
        return {
            key: value.to_state() if kind and value is not None else value
            for name, key, kind in self._layout()
            for value in [getattr(self, name)]
        }

    @classmethod
    def from_state(cls, state: State, owner: str) -> Self:
        values = {}
        for name, key, kind in cls._layout():
            if key in state:
                value = aligned(state[key])
                with reporting_damage(owner, key):
                    values[name] = kind.from_state(value) if kind and value is not None else value
        with reporting_damage(owner):
            return cls(**values)

    @classmethod
    def class_for(cls, state: State) -> "type[Model]":
        """Tell which class a stored model has, where an estimator makes several."""
        return cls

    @classmethod
    @cache
    def _layout(cls) -> list[tuple[str, str, Any]]:
        """List each field with its key in a state, and the class that converts it, if any."""
        hints = get_type_hints(cls)
        names = [field.name for field in fields(cls)]
        return [
            (name, name if name.endswith("_") else f"_{name}", next(_storable(hints[name]), None))
            for name in names
        ]


def _storable(hint: Any) -> Iterator[Any]:
    return (kind for kind in (hint, *get_args(hint)) if hasattr(kind, "from_state"))


def check_range(name: str, value: object, values: range) -> None:
    """Refuse a stored number that says how much work a prediction takes, unless it is possible."""
    if type(value) is not int or value not in values:
        raise ValueError(f"its {name} is out of range")


class FittedAttribute:
    """An attribute that `fit` has learned. The estimator's docstring describes it."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, estimator: Any, owner: type | None = None) -> Any:
        if estimator is None:
            return self
        if self.name in vars(estimator) and not estimator.__sklearn_is_fitted__():
            return vars(estimator)[self.name]
        if (value := getattr(estimator._current_model(), self.name)) is None:
            raise AttributeError(f"{self.name} has been deleted.")
        return value

    def __set__(self, estimator: Any, value: Any) -> None:
        if not estimator.__sklearn_is_fitted__():  # as a subclass may, in its own `fit`
            vars(estimator)[self.name] = value
            return
        model = copy(estimator._current_model())
        vars(model)[self.name] = value
        estimator._fitted_model = model

    def __delete__(self, estimator: Any) -> None:
        self.__get__(estimator)
        vars(estimator).pop(self.name, None)
        if estimator.__sklearn_is_fitted__():
            self.__set__(estimator, None)


M = TypeVar("M", bound=Model)


class ModelEstimator(Versioned, BaseEstimator, Generic[M]):
    """An estimator that keeps all that it learns in a `_model_type`."""

    _model_type: ClassVar[type[Model]] = Model
    _fitted_model: M

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for field in fields(cls._model_type):
            if field.name.endswith("_") and not hasattr(cls, field.name):
                setattr(cls, field.name, FittedAttribute(field.name))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted_model")

    def _current_model(self) -> M:
        if not self.__sklearn_is_fitted__():  # the full check would cost as much as a sentence
            check_is_fitted(self)
        return self._fitted_model

    def _flatten(self, state: State) -> State:
        return state.pop("_fitted_model").to_state() if "_fitted_model" in state else {}

    def _unflatten(self, state: State) -> State:
        kind = self._model_type.class_for(state)
        keys = [key for _, key, _ in kind._layout() if key in state]
        if len(keys) == len(kind._layout()) or any(key.startswith("_") for key in keys):
            fitted = {key: state.pop(key) for key in keys}
            state["_fitted_model"] = kind.from_state(fitted, type(self).__name__)
        return state
