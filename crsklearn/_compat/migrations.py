"""What has changed between stored formats, so that every earlier model still opens."""

import sys
from pkgutil import resolve_name
from types import ModuleType

from crsklearn._compat import to_format2, to_format3
from crsklearn._compat.steps import State, Step, apply

FORMAT_VERSION = 3
#: For each format, the steps that lead to it, under the name of the class or base class that they
#: apply to.
MIGRATIONS: dict[int, dict[str, list[Step]]] = {2: to_format2.STEPS, 3: to_format3.STEPS}

#: The classes that earlier pickles name where they no longer are, with where they are now.
MOVED = {
    "crsklearn._narration": {
        "Line": "crsklearn._estimator.explainer:Line",
        "Mark": "crsklearn._estimator.explainer:Annotation",
        "Scene": "crsklearn._estimator.explainer:Scene",
    },
    "crsklearn._ragged": {"Predictions": "crsklearn._input.ragged:Predictions"},
    "crsklearn.trees._model": {"Untraced": "builtins:list"},
}


def with_header(kind: type, state: State) -> State:
    """Return a copy that has a format version. Format 1 stored a learner's parameters alone."""
    is_learner = "Learner" in [base.__name__ for base in kind.__mro__]
    return ({"_format_version": 1, "_checksums": {}} if is_learner else {}) | state


def migrate(kind: type, state: State, version: int) -> State:
    """Bring the state of an object of the class `kind` from format `version` to today's."""
    for later in range(version + 1, FORMAT_VERSION + 1):
        for base in reversed(kind.__mro__):
            state = apply(MIGRATIONS[later].get(base.__name__, ()), state)
    return state


def register_moved_classes() -> None:
    """Let pickle find the classes in `MOVED`. It imports the package first, which calls this."""
    for name, members in MOVED.items():
        module = sys.modules.setdefault(name, ModuleType(name))
        vars(module).update({old: resolve_name(new) for old, new in members.items()})
