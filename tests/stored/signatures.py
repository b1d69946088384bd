"""List the public names with their signatures.

At a release, ``python -m tests.stored.signatures`` writes the list that later ones are held to.
"""

import inspect
import json
import pkgutil
from importlib import import_module
from pathlib import Path

import crsklearn

RELEASED = Path(__file__).parent / "signatures.json"
PACKAGES = [
    crsklearn,
    *(
        import_module(f"crsklearn.{module.name}")
        for module in pkgutil.iter_modules(crsklearn.__path__)
        if not module.name.startswith("_")
    ),
]


def public_callables():
    """Yield each public name, and each public method that crsklearn defines, with its value."""
    for package in PACKAGES:
        for name in vars(package).get("__all__", ()):
            value = getattr(package, name)
            yield f"{package.__name__}.{name}", value
            own = [base for base in getattr(value, "__mro__", ()) if "crsklearn" in base.__module__]
            for member in sorted({member for base in own for member in vars(base)}):
                # scikit-learn generates the requests, and their signatures are its own.
                if not member.startswith("_") and not member.endswith("_request"):
                    yield f"{package.__name__}.{name}.{member}", getattr(value, member)


def parameters(value):
    """Spell a signature as a list: "name", "name=default", and "*" before keyword-only ones."""
    if not (inspect.isclass(value) or inspect.isroutine(value)):
        return []
    bare = [
        each.replace(annotation=each.empty) for each in inspect.signature(value).parameters.values()
    ]
    is_named = [each.kind == each.KEYWORD_ONLY for each in bare]
    spelled = list(map(str, bare))
    if any(is_named):
        spelled.insert(is_named.index(True), "*")
    return spelled


def current():
    return {name: parameters(value) for name, value in public_callables()}


if __name__ == "__main__":
    lines = (f"  {json.dumps(name)}: {json.dumps(found)}" for name, found in current().items())
    RELEASED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
