"""Turning a dataclass into plain data and back, by its type hints.

A dataclass becomes a dict of its fields, and a tuple or a set becomes a list. So does a dict, as
pairs, unless its keys are strings or integers. What is hinted as `Any` is the user's, and is left
as it is. The dataclasses of a union are told apart by their fields. A class may add to this:

- `kind`, a class variable, tells which of its subclasses was stored.
- `check_stored()` refuses values that would make compiled code unsafe, since a file may be damaged.
- `to_state()` and `from_state()` take over, for a compiled class.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from types import GenericAlias, NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints


def to_state(value: Any, hint: Any = None) -> Any:
    cls, parts = _unpack(hint or value.__class__)
    if value is None:
        return None
    if hasattr(cls, "from_state"):
        return value.to_state()
    if is_dataclass(cls) or cls is UnionType:
        hints = field_hints(value.__class__)
        state = {name.lstrip("_"): to_state(getattr(value, name), hints[name]) for name in hints}
        return state | ({"kind": value.kind} if _has_kinds(value.__class__) else {})
    if cls in (dict, Mapping):
        if parts[0] in (str, int):
            return {key: to_state(each, parts[1]) for key, each in value.items()}
        return [to_state(pair, GenericAlias(tuple, parts)) for pair in value.items()]
    if parts:
        items = [to_state(*each) for each in _with_hints(value, parts)]
        return sorted(items) if cls is frozenset else items
    return value


def from_state(state: Any, hint: Any) -> Any:
    cls, parts = _unpack(hint)
    if state is None and NoneType in get_args(hint):
        return None
    if hasattr(cls, "from_state"):
        return cls.from_state(state)
    if cls is UnionType:
        cls = {(*field_hints(each),): each for each in parts}[(*state,)]
    if isinstance(cls, type) and is_dataclass(cls):
        if _has_kinds(cls):
            cls = {each.kind: each for each in _family(cls) if "kind" in vars(each)}[state["kind"]]
        hints = field_hints(cls)
        value = cls(**{name: from_state(state[name.lstrip("_")], hints[name]) for name in hints})
        if hasattr(value, "check_stored"):
            value.check_stored()
        return value
    if cls in (dict, Mapping):
        if parts[0] in (str, int):
            return {key: from_state(each, parts[1]) for key, each in state.items()}
        return dict(from_state(pair, GenericAlias(tuple, parts)) for pair in state)
    if parts:
        return getattr(cls, "_make", cls)(from_state(*each) for each in _with_hints(state, parts))
    return state


def _family(cls: Any) -> list[Any]:
    return [cls, *(each for child in cls.__subclasses__() for each in _family(child))]


@cache
def field_hints(cls: Any) -> dict[str, Any]:
    """Give the type of each field that is stored: those that the constructor takes."""
    hints = get_type_hints(cls)
    return {each.name: hints[each.name] for each in fields(cls) if each.init}


def _has_kinds(cls: Any) -> bool:
    return "kind" in cls.__dataclass_fields__ and "kind" not in field_hints(cls)


@cache
def _unpack(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """Return the class and, for a container, its items' types. "..." repeats the one before."""
    cls, parts = get_origin(hint) or hint, get_args(hint)
    if cls in (Union, UnionType):
        options = [each for each in parts if each is not NoneType]
        return _unpack(options[0]) if len(options) == 1 else (UnionType, parts)
    if cls in (list, Sequence, frozenset):
        return list if cls is Sequence else cls, (*parts, ...)
    if hasattr(cls, "_fields"):
        bound = dict(zip(getattr(cls, "__parameters__", ()), parts, strict=False))
        return cls, tuple(bound.get(each, each) for each in get_type_hints(cls).values())
    return cls, parts if cls in (tuple, dict, Mapping) else ()


def _with_hints(items: Any, hints: tuple[Any, ...]) -> Iterator[tuple[Any, Any]]:
    return zip(items, hints[:1] * len(items) if hints[-1] is ... else hints, strict=True)
