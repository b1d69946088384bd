"""Giving public names their public module, so that pickles do not name private ones."""

from contextlib import suppress
from inspect import isclass, isfunction
from typing import Any


def publish(package: dict[str, Any]) -> None:
    """Take the `globals()` of a package."""
    for value in map(package.__getitem__, package["__all__"]):
        if isclass(value) or isfunction(value):
            with suppress(TypeError):  # a compiled class cannot change
                value.__module__ = package["__name__"]
