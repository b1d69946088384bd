"""What has changed between stored formats, so that every earlier model still opens."""

import sys
from collections.abc import Callable
from math import inf
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

import numpy as np

from crsklearn._engine.model.keys import KeyTable

FORMAT_VERSION = 2

State = dict[str, Any]
#: Takes the stored attributes of an estimator or learner to the next format.
Step = Callable[[State], State]


def added(**values: Any) -> Step:
    """New parameters, each with the value under which the object behaves as it did."""
    return lambda state: values | state


def renamed(**new_names: str) -> Step:
    return lambda state: {new_names.get(name, name): value for name, value in state.items()}


def converted(name: str, convert: Callable[[Any], Any]) -> Step:
    """An attribute that is stored in another form. An unfitted estimator may lack it."""
    return lambda state: state | {name: convert(state[name])} if name in state else state


def _with_new_hash_tables(value: Any) -> Any:
    """Find the tables of keys at any depth, and hash their keys again."""
    if type(value) is list:
        return list(map(_with_new_hash_tables, value))
    if type(value) is not dict:
        return value
    if value.keys() == {"keys", "slots"}:
        return KeyTable(value["keys"]).to_state() | {"keys": value["keys"]}
    return {name: _with_new_hash_tables(part) for name, part in value.items()}


def _with_any_lag(policy: State) -> State:
    """A beam dropped no path for lagging. Searn's policies have no such bound."""
    return added(max_lag=inf)(policy) if policy["kind"] == "linear" else policy


def _as_pairs(table: Any) -> State | None:
    """Transitions were a table of all pairs of labels."""
    if table is None:
        return None
    groups, pairs = np.zeros(len(table), np.int32), np.argwhere(table).astype(np.int32, order="C")
    return {"groups": groups, "between": np.zeros((1, 1), bool), "pairs": pairs}


def _with_top_labels(sample: State | None) -> State | None:
    """They were not kept, so the tokens all count as having a rare label."""
    return sample and sample | {"top_labels": np.full(len(sample["is_right"]), -2, np.int32)}


def _with_old_reader(state: State) -> State:
    """A tree model goes on reading as it has learned to. It has kept nothing of its examples."""
    if "_conversion" not in state:
        return state
    parts: State = {
        "reader": {"source_format": state["source_format_"], "prefixes": None},
        "headings": [],
        "encoder": state["_conversion"]["encoder"] | {"boilerplate": []},
        "scopes": {"labels": [], "paths": []},
        "guards": {"need_source": [], "join_inline": [], "kinds": [], "expected": []},
        "familiarity": None,
    }
    conversion = state["_conversion"] | parts
    return state | {"_conversion": conversion, "method_": "building", "untraced_": []}


#: For each format, the steps that lead to it, under the name of the class or base class that they
#: apply to.
MIGRATIONS: dict[int, dict[str, list[Step]]] = {
    2: {
        "EngineEstimator": [
            converted("_policy", _with_new_hash_tables),
            converted("_policy", _with_any_lag),
        ],
        "BaseTagger": [
            renamed(_census="_counts", _insists="_strict", _trials="_calibration"),
            converted("_allowed", _as_pairs),
            converted("_calibration", _with_top_labels),
        ],
        "Searn": [added(predictor="latest")],
        "TokenFeatures": [converted("_extractor", added(splits_phrases=False))],
        "DependencyParser": [
            renamed(_lexicon="_encoder"),
            converted("_relations", added(reach=None)),
        ],
        "TreeTransformer": [
            converted("_conversion", _with_new_hash_tables),
            added(min_confidence=0.0, on_error="raise"),
            _with_old_reader,
        ],
        "UserCodeEstimator": [renamed(_lexicon="_symbols")],
    },
}

#: The modules that earlier pickles name and that are gone, with where their classes are now.
MOVED = {
    "crsklearn._narration": {
        "Line": "crsklearn._estimator.explainer:Line",
        "Mark": "crsklearn._estimator.explainer:Annotation",
        "Scene": "crsklearn._estimator.explainer:Scene",
    },
    "crsklearn._ragged": {"Predictions": "crsklearn._input.ragged:Predictions"},
}


def migrate(kind: type, state: State, version: int) -> State:
    """Bring the state of an object of the class `kind` from format `version` to today's."""
    for later in range(version + 1, FORMAT_VERSION + 1):
        for base in reversed(kind.__mro__):
            for step in MIGRATIONS[later].get(base.__name__, ()):
                state = step(state)
    return state


def register_moved_modules() -> None:
    """Let pickle import the modules in `MOVED`. It imports the package first, which calls this."""
    for name, members in MOVED.items():
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update({old: resolve_name(new) for old, new in members.items()})
