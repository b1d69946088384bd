"""The steps from stored format 1 to format 2."""

from math import inf
from typing import Any

import numpy as np

from crsklearn._compat.steps import State, added, converted, if_fitted, renamed
from crsklearn._engine.model.keys import KeyTable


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


STEPS = {
    "EngineEstimator": [
        converted("_policy", _with_new_hash_tables),
        converted("_policy", _with_any_lag),
    ],
    "BaseTagger": [
        renamed(_census="_counts", _insists="_strict", _trials="_calibration"),
        if_fitted(added(_background=-1, _rare_temperature=None, scheme_="unknown")),
        if_fitted(added(_counts=None, _calibration=None, _weight_unit=None)),  # if it was compact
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
        if_fitted(_with_old_reader),
    ],
    "UserCodeEstimator": [renamed(_lexicon="_symbols")],
}
