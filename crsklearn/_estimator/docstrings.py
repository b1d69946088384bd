"""Parameters and attributes that several classes or functions share are described only once."""

import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T", bound=type)
F = TypeVar("F", bound=Callable[..., Any])

_SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\w+(?:, \w+)*).*(?:\n .*)*", re.MULTILINE)


def inherit_docs(cls: T) -> T:
    """Complete the "Parameters" and "Attributes" of a numpydoc docstring from the base classes."""
    if cls.__doc__ is None:  # under python -OO
        return cls
    own = [base for base in cls.__mro__ if base.__module__.startswith("crsklearn")]
    docs = [_sections(base.__doc__ or "") for base in own]
    attributes = "\n".join(sorted(set(_entries(docs, "Attributes").values())))
    cls.__doc__ = _rewrite(docs[0], Parameters=_parameters(cls, docs), Attributes=attributes)
    return cls


def docs_from(source: Callable[..., Any]) -> Callable[[F], F]:
    """Complete the "Parameters" and "Returns" of a function's docstring from those of `source`."""

    def complete(function: F) -> F:
        if function.__doc__ is not None:
            docs = [_sections(each.__doc__ or "") for each in (function, source)]
            parameters, returns = _parameters(function, docs), docs[1].get("Returns", "")
            returns = docs[0].get("Returns", returns)
            function.__doc__ = _rewrite(docs[0], Parameters=parameters, Returns=returns)
        return function

    return complete


def with_sections(sections: str) -> Callable[[F], F]:
    """Add `sections` to the end of a method's docstring."""

    def extend(method: F) -> F:
        method.__doc__ = method.__doc__ and f"{inspect.cleandoc(method.__doc__)}\n{sections}"
        return method

    return extend


def _sections(doc: str) -> dict[str, str]:
    parts = ["", *map(str.strip, _SECTION.split(inspect.cleandoc(doc)))]
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _entries(docs: list[dict[str, str]], title: str) -> dict[str, str]:
    """Give the entries of a section by name. An earlier docstring overrides a later one."""
    return {
        name: entry[0]
        for doc in docs[::-1]
        for entry in _ENTRY.finditer(doc.get(title, ""))
        for name in entry[1].split(", ")
    }


def _parameters(owner: Callable[..., Any], docs: list[dict[str, str]]) -> str:
    entries = _entries(docs, "Parameters")
    names = [name for name in inspect.signature(owner).parameters if name != "self"]
    return "\n".join(dict.fromkeys(entries[name] for name in names))


def _rewrite(doc: dict[str, str], **sections: str) -> str:
    """Put `sections` after the summary, in place of any with the same titles."""
    sections |= {title: text for title, text in doc.items() if title and title not in sections}
    parts = (f"{title}\n{'-' * len(title)}\n{text}" for title, text in sections.items() if text)
    return "\n\n".join([doc[""], *parts])
