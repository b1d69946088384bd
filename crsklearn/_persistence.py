"""How fitted estimators are stored: as plain arrays under a format version."""

from __future__ import annotations

from typing import Any, ClassVar, Protocol, Self

import numpy as np

FORMAT_VERSION = 1


class Storable(Protocol):
    """An object that converts to and from arrays, scalars, lists and dicts."""

    def to_state(self) -> dict[str, Any]: ...

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self: ...


def same_state(one: Any, other: Any) -> bool:
    """Compare what two calls of `to_state` gave."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same_state(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(same_state, one, other))
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return np.array_equal(one, other)
    return bool(one == other)


class Versioned:
    """Pickles an estimator without naming any private class, so that those stay free to change.

    The stored state has no scikit-learn version stamp: it holds nothing of scikit-learn's, bar
    wrapped estimators, which carry their own.
    """

    #: The fitted attributes that are stored as their `to_state()`, with their classes.
    _stored_as: ClassVar[dict[str, type[Storable]]] = {}

    def __getstate__(self) -> dict[str, Any]:
        state: dict[str, Any] = dict(vars(self), _format_version=FORMAT_VERSION)
        for name in self._stored_as.keys() & state.keys():
            state[name] = state[name].to_state()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        owner = type(self).__name__
        version = state.pop("_format_version", None)
        if not isinstance(version, int) or version < 1:
            raise ValueError(f"This stored {owner} is damaged: it has no format version.")
        if version > FORMAT_VERSION:
            raise ValueError(
                f"This {owner} was stored in format {version}, and this release of crsklearn "
                f"reads formats up to {FORMAT_VERSION}. Upgrade crsklearn to load it."
            )
        for name in self._stored_as.keys() & state.keys():
            try:
                state[name] = self._stored_as[name].from_state(state[name])
            except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
                raise ValueError(f"This stored {owner} is damaged in {name}: {error}") from error
        vars(self).update(state)
