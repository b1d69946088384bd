"""The public names of the package."""

import pkgutil
from importlib import import_module

import crsklearn

_SUBPACKAGES = [
    each.name for each in pkgutil.iter_modules(crsklearn.__path__) if each.name[0] != "_"
]
PACKAGES = [crsklearn, *(import_module(f"crsklearn.{name}") for name in _SUBPACKAGES)]
PAIRS = [(name, getattr(each, name)) for each in PACKAGES for name in vars(each).get("__all__", ())]
PUBLIC = dict(PAIRS)
CLASSES = {value for value in PUBLIC.values() if isinstance(value, type)}
