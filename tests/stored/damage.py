"""Ways to damage an estimator's stored state."""

import numpy as np
from hypothesis import strategies as st

from crsklearn._estimator.stored import _entry_checksum

STRANGERS = [None, True, -1, 0, 1, 2**31 - 1, 2**31, 2**70, 0.5, np.nan, "", "x", [], {}]


def restore(kind, state):
    model = kind.__new__(kind)
    model.__setstate__(state)
    return model


def forge(state):
    """Give a state checksums that match, so that its damage reaches the checks behind them."""
    names = state.keys() - {"_checksums", "_format_version"}
    return state | {"_checksums": {name: _entry_checksum(name, state[name]) for name in names}}


def damage(data, state):
    """Return a state in which one fitted entry, at any depth, is lost or changed."""
    fitted = [name for name in state["_checksums"] if name[0] == "_" or name[-1] == "_"]
    # Most of the ways to go wrong are within the nested entries.
    nested = [name for name in fitted if isinstance(state[name], dict)]
    name = data.draw(st.sampled_from(3 * nested + fitted), label="attribute")
    return _change(data, state, name)


def _change(data, container, key):
    value, changed = container[key], container.copy()
    if isinstance(value, dict | list) and value and data.draw(st.integers(0, 7)) < 7:
        keys = list(value) if isinstance(value, dict) else range(len(value))
        changed[key] = _change(data, value, data.draw(st.sampled_from(keys), label="entry"))
    elif data.draw(st.integers(0, 9)) == 9:
        del changed[key]
    else:
        changed[key] = data.draw(_variants(value), label="value")
    return changed


def _variants(value):
    strangers = st.sampled_from(STRANGERS)
    if isinstance(value, np.ndarray) and value.size:
        reshaped = [value[:0], value[:-1], value[..., 1:], value[None], np.repeat(value, 2, axis=0)]
        shuffled = [value[::-1], value[::-1].copy(), np.roll(value, 1)]
        retyped = [value.tolist(), value.astype(object)]
        variants = st.sampled_from(reshaped + shuffled + retyped + STRANGERS[:3])
        return variants if value.dtype.hasobject else _overwritten(value) | variants
    if isinstance(value, list | tuple | str):
        return st.sampled_from([value[1:], value[:-1], value[::-1], value * 2]) | strangers
    if isinstance(value, int | float):
        return st.integers(-3, 3).map(lambda step: value + step) | strangers
    return strangers


@st.composite
def _overwritten(draw, array):
    array = array.copy()
    raw = array.reshape(-1).view(np.uint8)
    start, size = draw(st.integers(0, len(raw) - 1)), draw(st.sampled_from([1, 1, 8, len(raw)]))
    raw[start : start + size] = draw(st.sampled_from([0, 1, 2, 0x7E, 0x7F, 0x80, 0xFF]))
    return array
