"""A fitted model is one immutable object, which an estimator replaces by one assignment.

A call reads it once. So a prediction never mixes two models, and a fit that fails changes nothing.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from crsklearn._estimator.state import field_hints, from_state, to_state
from crsklearn._estimator.stored import State, Versioned, reporting_damage
from crsklearn._native.alignment import aligned


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """All that an estimator has learned. A field that ends in "_" is a public attribute of that."""

    def check_stored(self) -> None:
        """Refuse values that would make compiled code unsafe. A stored model may be damaged."""


def check_range(name: str, value: object, values: range) -> None:
    """Refuse a stored number that says how much work a prediction takes, unless it is possible."""
    if type(value) is not int or value not in values:
        raise ValueError(f"its {name} is out of range")


M = TypeVar("M", bound=Model)


class ModelEstimator(Versioned, BaseEstimator, Generic[M]):
    """An estimator that keeps all that it learns in a `_model_type`."""

    _model_type: ClassVar[Any] = Model
    _fitted_model: M

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in field_hints(cls._model_type):
            if name.endswith("_") and not hasattr(cls, name):
                doc = "What `fit` has learned. The estimator's docstring describes it."
                setattr(cls, name, property(partial(_fitted_attribute, name), doc=doc))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted_model")

    def _current_model(self) -> M:
        if not self.__sklearn_is_fitted__():  # the full check would cost as much as a sentence
            check_is_fitted(self)
        return self._fitted_model

    def _flatten(self, state: State) -> State:
        stored = to_state(state.pop("_fitted_model", None)) or {}
        return {_stored_key(name): value for name, value in stored.items()}

    def _unflatten(self, state: State) -> State:
        owner, hints, values = type(self).__name__, field_hints(self._model_type), {}
        if not any(_stored_key(name) in state for name in hints):
            return state
        for name, hint in hints.items():
            with reporting_damage(owner, key := _stored_key(name)):
                values[name] = from_state(aligned(state.pop(key)), hint)
        with reporting_damage(owner):
            model = self._model_type(**values)
            model.check_stored()
        return state | {"_fitted_model": model}


def _stored_key(field: str) -> str:
    return field if field.endswith("_") else f"_{field}"


def _fitted_attribute(name: str, estimator: ModelEstimator[Any]) -> Any:
    if (value := getattr(estimator._current_model(), name)) is None:
        raise AttributeError(f"This {type(estimator).__name__} has no {name}.")
    return value
