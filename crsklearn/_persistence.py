"""How fitted estimators are stored: as plain arrays, with checksums, under a format version."""

from __future__ import annotations

from typing import Any, ClassVar, Protocol, Self
from zlib import crc32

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


def aligned(state: Any) -> Any:
    """Copy the arrays that lie at odd addresses, as those do that Dask reads out of a message."""
    if type(state) is dict:
        return {key: aligned(part) for key, part in state.items()}
    if type(state) is list:
        return list(map(aligned, state))
    return state.copy() if isinstance(state, np.ndarray) and not state.flags.aligned else state


def checksum(value: Any, total: int = 0) -> int:
    """Sum up plain data in a way that no release of Python or NumPy changes.

    Any other object, such as a wrapped classifier, counts only for being there.
    """
    if isinstance(value, np.generic):
        value = value.item()
    kind = type(value)
    if isinstance(value, np.ndarray):
        total = checksum([value.dtype.str, *value.shape], total)
        if value.dtype.hasobject:
            return checksum(value.tolist(), total)
        return crc32(value.ravel().view(np.uint8).data, total)
    if kind in (dict, list, tuple):
        total = crc32(f"{kind.__name__} of {len(value)}".encode(), total)
        for part in value.items() if kind is dict else value:
            total = checksum(part, total)
        return total
    is_plain = value is None or kind in (bool, int, float, str, bytes)
    return crc32(f"{value!a},".encode() if is_plain else b"object,", total)


class Versioned:
    """Pickles an estimator without naming any private class, so that those stay free to change.

    The stored state has no scikit-learn version stamp: it holds nothing of scikit-learn's, bar
    wrapped estimators, which carry their own.
    """

    #: The fitted attributes that are stored as their `to_state()`, with their classes.
    _stored_as: ClassVar[dict[str, type[Storable]]] = {}
    #: The fitted numbers that say how much work a prediction takes, with their possible values.
    _stored_within: ClassVar[dict[str, range]] = {}

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        converted = [name for name in self._stored_as if name in state]
        for name in converted:
            state[name] = state[name].to_state()
        # A user's subclass may go on to change or drop attributes of its own.
        guarded = state if type(self).__module__.startswith("crsklearn.") else converted
        checksums = {name: _entry_checksum(name, state[name]) for name in guarded}
        return state | {"_format_version": FORMAT_VERSION, "_checksums": checksums}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        owner = type(self).__name__
        version, checksums = state.pop("_format_version", None), state.pop("_checksums", None)
        if not isinstance(version, int) or version < 1:
            raise ValueError(f"This stored {owner} is damaged: it has no format version.")
        if version > FORMAT_VERSION:
            raise ValueError(
                f"This {owner} was stored in format {version}, and this release of crsklearn "
                f"reads formats up to {FORMAT_VERSION}. Upgrade crsklearn to load it."
            )
        if not isinstance(checksums, dict):
            raise ValueError(f"This stored {owner} is damaged: it has no checksums.")
        for name, expected in checksums.items():
            if name not in state:
                raise ValueError(f"This stored {owner} is damaged: {name} is missing.")
            if not same_state(_entry_checksum(name, state[name]), expected):
                raise ValueError(f"This stored {owner} is damaged in {name}: its checksum differs.")
            if name.startswith("_") or name in self._stored_as:
                state[name] = aligned(state[name])
        # Checksums catch accidents. Compiled code must be safe from a file made to match them too.
        for name in self._stored_within.keys() & state.keys():
            if type(state[name]) is not int or state[name] not in self._stored_within[name]:
                raise ValueError(f"This stored {owner} is damaged in {name}: it is out of range.")
        for name in self._stored_as.keys() & state.keys():
            try:
                state[name] = self._stored_as[name].from_state(state[name])
            except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
                raise ValueError(f"This stored {owner} is damaged in {name}: {error}") from error
        vars(self).update(state)


def _entry_checksum(name: str, value: Any) -> int:
    """Parameters are the user's own objects, and need only be there."""
    return checksum(value) if name.startswith("_") or name.endswith("_") else 0
