"""How estimators and learners are stored: as plain data, with checksums, under a format version."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self
from zlib import crc32

import numpy as np

from crsklearn._compat.migrations import FORMAT_VERSION, migrate, with_header

State = dict[str, Any]


def same_state(one: Any, other: Any) -> bool:
    """Compare what two calls of `to_state` gave."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same_state(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(same_state, one, other))
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return np.array_equal(one, other)
    return bool(one == other)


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

    def __getstate__(self) -> State:
        state = dict(vars(self))
        fitted = self._flatten(state)
        # A subclass with a `__getstate__` of its own may go on to drop its parameters.
        is_last = type(self).__getstate__ is Versioned.__getstate__
        parameters = self._get_param_names() if is_last else []  # type: ignore[attr-defined]
        checked = [*fitted, *filter(state.__contains__, parameters)]
        state |= fitted
        checksums = {name: _entry_checksum(name, state[name]) for name in checked}
        return state | {"_format_version": FORMAT_VERSION, "_checksums": checksums}

    def __setstate__(self, state: State) -> None:
        state = with_header(type(self), state)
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
        # Checksums catch accidents. Compiled code must be safe from a file made to match them too.
        with reporting_damage(owner):
            state = migrate(type(self), state, version)
        vars(self).update(self._unflatten(state))

    def __copy__(self) -> Self:
        """Share the attributes, without the detour through their stored form."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def _flatten(self, state: State) -> State:
        """Take what was learned out of `state`, and return it as plain data, by attribute."""
        return {}

    def _unflatten(self, state: State) -> State:
        return state


@contextmanager
def reporting_damage(owner: str, name: str | None = None) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        place = f" in {name}" if name else ""
        raise ValueError(f"This stored {owner} is damaged{place}: {error}") from error


def _entry_checksum(name: str, value: Any) -> int:
    """Parameters are the user's own objects, and need only be there."""
    return checksum(value) if name.startswith("_") or name.endswith("_") else 0
