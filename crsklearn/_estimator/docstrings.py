"""Parameters and attributes that several estimators share are described only once."""

import inspect
import re
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T", bound=type)
F = TypeVar("F")

_SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\w+).*(?:\n .*)*", re.MULTILINE)


def inherit_docs(cls: T) -> T:
    """Complete the "Parameters" and "Attributes" of a numpydoc docstring from the base classes."""
    if cls.__doc__ is None:  # under python -OO
        return cls
    own = [base for base in cls.__mro__ if base.__module__.startswith("crsklearn")]
    docs = [_sections(base.__doc__ or "") for base in own]
    parameters, attributes = (
        {entry[1]: entry[0] for doc in docs[::-1] for entry in _ENTRY.finditer(doc.get(title, ""))}
        for title in ("Parameters", "Attributes")
    )
    sections = {
        "Parameters": "\n".join(map(parameters.__getitem__, inspect.signature(cls).parameters)),
        "Attributes": "\n".join(attributes[name] for name in sorted(attributes)),
    }
    sections |= {title: text for title, text in docs[0].items() if title not in sections}
    summary = sections.pop("")
    parts = (f"{title}\n{'-' * len(title)}\n{text}" for title, text in sections.items() if text)
    cls.__doc__ = "\n\n".join([summary, *parts])
    return cls


def with_sections(sections: str) -> Callable[[F], F]:
    """Add `sections` to the end of a method's docstring."""

    def extend(method: F) -> F:
        method.__doc__ = method.__doc__ and f"{inspect.cleandoc(method.__doc__)}\n{sections}"
        return method

    return extend


def _sections(doc: str) -> dict[str, str]:
    parts = ["", *map(str.strip, _SECTION.split(inspect.cleandoc(doc)))]
    return dict(zip(parts[::2], parts[1::2], strict=True))
