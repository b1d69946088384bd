"""The steps from stored format 2 to format 3.

Format 2 wrote None for the parts that a model of format 1 lacked.
"""

from itertools import count, pairwise
from typing import Any

import numpy as np

from crsklearn._compat.steps import State, added, converted, if_fitted, renamed

_WORD_ATTRIBUTES = "form", "lemma", "pos", "tag", "kind", "agreement", "ending"
_TRAITS = "path", "characters", "length", "brackets", "rest", "neighbours", "rivals"
_NEW_TRAITS = "tags", "parts", "unused", "numbers", "caption"
_LINE_START = r"(?<![\n\r\f\u2029])"
#: The weights of a rescorer that has seen no candidate. `partial_fit` goes on from those.
_RESCORER = np.array([0.2, 0.4, *[0] * 4, 2, *[0] * 4, -0.5, -0.5, 0, 0, 1, 0.3, 0.3, 0.5, -0.8])
#: The values under which the new arguments of conversions change nothing.
_NEW_ARGUMENTS: dict[str, tuple[Any, ...]] = {
    "Number": ("", 0, False),
    "Date": (1969, False),
    "Time": (False,),
    "Link": (False,),
}


def _encoder(state: State) -> State:
    text, offsets = state["block_keys"]["text"].tobytes(), state["block_keys"]["offsets"].tolist()
    keys = [text[start:end] for start, end in pairwise(offsets)]
    width = state["width"] if state["kind"] == "unnamed columns" else None
    blocks = list(zip(keys, state["block_widths"], strict=True))
    return state | {"kind": state["kind"] or None, "width": width, "blocks": blocks, "source": None}


def _tagger(state: State) -> State:
    rare = state["_rare_temperature"] or state["temperature_"]
    # It does not say whether `fit` made it. After more epochs than that takes, it is a stream's.
    score = state["history_"][-1]["train_score"] if 1 < state["n_iter_"] <= 50 else 0.0
    return state | {"_rare_temperature": rare, "_fit_score": score}


def _extractor(state: State) -> State:
    kind = "phrases" if state["splits_phrases"] else "phrases of format 1"
    indices = state["gazetteers"].items()
    gazetteers = {name: {"kind": kind, "index": each} for name, each in indices}
    return state | {"gazetteers": gazetteers, "normalises": False}


def _symbols(state: State) -> State:
    sites, *choices = (list(zip(each, count())) for each in [state["sites"], *state["choices"]])
    learner_sites = state["sites"] if state["by_site"] else []
    return state | {"learner_sites": learner_sites, "sites": sites, "choices": choices}


def _spans(state: State) -> State:
    old, scores = dict(state), state["validation_scores_"]
    of_offsets, of_label = (calibration := old.pop("_calibration"))["weights"]
    calibrators = {"of_offsets": {"weights": of_offsets}, "of_label": {"weights": of_label}}
    sample = {"evidence": np.zeros((0, len(_RESCORER))), "is_right": np.zeros(0, bool)}
    sample["fingerprints"] = calibration["fingerprints"]
    finder = {
        "kind": "relabelling",
        "taggers": [old.pop("tagger_"), *old.pop("outer_taggers_")],
        "classifier": old.pop("_classifier"),
        "override_ratio": old.pop("_trust"),
        "rescorer": {"calibrator": {"weights": _RESCORER}, "chooses": False, **sample},
        **calibrators,
    }
    # The pattern for lines finds the same, but no longer tries each of many blank ones.
    breaks = [_LINE_START * each.startswith(r"[\n\r") + each for each in old.pop("_breaks")]
    reading = {"tokenizer": old.pop("_tokenizer"), "line_ends": "spaces", "normalises": False}
    history = [{"epoch": at, "validation_score": each} for at, each in enumerate(scores, 1)]
    del old["validation_scores_"]
    parts = {"_splitter": reading | {"breaks": breaks}, "_finder": finder, "_caseless": None}
    return old | parts | {"history_": history}


def _operations(value: Any) -> Any:
    """An operation is a list that starts with its name, and may hold another."""
    name, *arguments = value
    arguments = [_operations(each) if isinstance(each, list) else each for each in arguments]
    name = "AsciiPunctuation" if name == "Untypeset" else name
    return [name, *arguments, *_NEW_ARGUMENTS.get(name, ())]


def _tree(state: State) -> State:
    old = state["_conversion"]
    source_format, prefixes = old["reader"]["source_format"], old["reader"]["prefixes"]
    if prefixes is None and source_format != "segments":
        source_format += " of format 1"
    ((form, shapes),) = old["target_format"].items()
    method = old | {
        "kind": state["method_"],
        "reader": {"kind": source_format, "prefixes": prefixes, "as_seen": False},
        "target_format": {"kind": form} | ({"shapes": shapes} if form == "json" else shapes),
    }
    if state["method_"] == "building":
        method = _building(method, is_record=form == "json")
    else:
        method = _selecting(method, state["_calibration"])
    rest = {
        name: each for name, each in state.items() if name not in ("_conversion", "_calibration")
    }
    return rest | {"_method": method, "_origin": 0, "_for_other_sites": None}


def _feature_table(old: State) -> State:
    state = renamed(atoms="values", atom_numbers="value_numbers")(old)
    return state | {"private": np.zeros(0, np.int32)}


def _building(old: State, *, is_record: bool) -> State:
    encoder, schema = old["encoder"], old["schema"]
    labels = [[tag, list(attributes.items())] for tag, attributes in schema["labels"]]
    ranks = {tag: [[labels[i], rank] for i, rank in by] for tag, by in schema["ranks"].items()}
    unique = [[tag, labels[label]] for tag, label in schema["unique"]]
    is_mixed = any([-1] in moves and len(moves) > 1 for moves in schema["moves"].values())
    operations = list(map(_operations, old["extraction"]["operations"]))
    return old | {
        "encoder": {
            "markup": {"tokens": encoder["marks"], "naming_tokens": encoder["naming_marks"]},
            "fixed_widths": encoder["fixed_widths"],
            "for_records": is_record,
            "table": _feature_table(encoder),
            "boilerplate": {path: texts for path, *texts in encoder["boilerplate"]},
        },
        "extraction": old["extraction"] | {"operations": operations, "kinds": {}},
        "schema": schema | {"labels": labels, "ranks": ranks, "unique": unique},
        "constraints": old["guards"] | {"columns": []},
        "spacing": old["spacing"]
        | {"glue": [[key, text] for *key, text in old["spacing"]["glue"]]},
        "shares_fields": is_record and not is_mixed and old["familiarity"] is not None,
        "renaming": {
            "names": [],
            "places": np.zeros(0, np.uint32),
            "name_at": np.zeros(0, np.int32),
        },
        "inline": {"known": {}},
        "confidence": _value_confidence(old["familiarity"] or _like_everything(len(labels))),
    }


def _value_confidence(old: State) -> State:
    """Its calibrator leaves the first estimate as it is, which was the whole confidence."""
    layouts, weights = old["layouts"] | {"is_bare": False}, np.eye(9)[0]
    fields = list(map(_field_traits, old["fields"]))
    parts = {"layouts": layouts, "bare_layouts": layouts, "template": []}
    parts |= {"usual_fields": [], "row_fields": [], "unvarying": [], "fixed_texts": []}
    return parts | {"fields": fields, "calibrator": {"weights": weights}}


def _field_traits(old: State) -> State:
    """The trait "rest" had all words around a number. Now only the start of the next one counts."""
    seen, novelty = dict(old["seen"]), dict(old["novelty"])
    seen["unit"] = [word[:4] for words in seen.pop("rest") for word in words.split()]
    novelty["unit"] = novelty.pop("rest")
    seen, novelty = seen | dict.fromkeys(_NEW_TRAITS, ()), novelty | dict.fromkeys(_NEW_TRAITS, 1.0)
    return old | {"seen": seen, "novelty": novelty}


def _like_everything(n_labels: int) -> State:
    """A model of format 1 has kept nothing of its examples, so no value is unlike them."""
    seen, novelty = dict.fromkeys(_TRAITS, ()), dict.fromkeys(_TRAITS, 1.0)
    field = {"is_single": False, "seen": seen, "novelty": novelty, "reliability": 1.0}
    layouts = {"sketches": np.ones((1, 2048), np.uint8), "usual": 0.0}
    return {"layouts": layouts, "fields": [field] * n_labels}


def _selecting(old: State, calibration: State) -> State:
    calibrators = [{"weights": weights} for weights in calibration["weights"]]
    layouts = calibration["layouts"] | {"is_bare": False}
    return old | {
        "fields": [[*field, []] for field in old["fields"]],
        "rules": [[field, _operations(each), leaves] for field, each, leaves in old["rules"]],
        "pools_copies": False,
        "new_sites": None,
        "candidate_kinds": old["sorts"],
        "table": _feature_table(old["table"]),
        "confidence": calibration
        | {"calibrators": calibrators, "layouts": layouts, "usual_support": 0.0},
    }


_with_encoder = [converted("_encoder", _encoder)]
STEPS = {
    **dict.fromkeys(
        ["ChainTagger", "GraphLabeler", "IndependentTagger", "PerToken"], _with_encoder
    ),
    "BaseTagger": [*_with_encoder, if_fitted(_tagger)],
    "DependencyParser": [
        converted(
            "_encoder",
            converted("vocabularies", lambda each: dict(zip(_WORD_ATTRIBUTES, each, strict=True))),
        ),
        converted("_encoder", added(lexicon={"readings": {}})),
        converted("_relations", converted("reach", lambda reach: reach or 2**31 - 1)),
    ],
    "SpanExtractor": [
        added(n_jobs=None, verbose=0),
        lambda state: _spans(state) if "classes_" in state else state,
    ],
    "TokenFeatures": [converted("_extractor", _extractor)],
    "TreeTransformer": [added(method="auto"), if_fitted(_tree)],
    "UserCodeEstimator": [converted("_symbols", _symbols), if_fitted(added(_is_judged=False))],
}
