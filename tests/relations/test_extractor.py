"""Entities and their relations, from raw text."""

import pickle
from copy import deepcopy
from functools import cache
from random import Random

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from crsklearn import RelationExtractor, SpanExtractor, compact
from crsklearn.inspection import top_features, trace
from crsklearn.learners import PolicyGradient, Searn
from crsklearn.metrics import relation_f1

_NAMES = {
    "P": ["Ada", "Bo Ek", "Cleo", "Dev Rao", "Eli", "Fay Orr", "Gus"],
    "O": ["Acme", "Initech", "Globex Ltd", "Hooli", "Tarnlow Mills"],
}
#: The words of a sentence, and the relations among its names.
_FORMS = [
    ("P joined O .", [(0, 1, "works_at")]),
    ("O hired P and P .", [(1, 0, "works_at"), (2, 0, "works_at")]),
    ("P sued O .", []),
    ("P founded O .", [(0, 1, "founded"), (0, 1, "works_at")]),
    ("P married P .", [(0, 1, "spouse"), (1, 0, "spouse")]),
    ("P joined O , and P left O .", [(0, 1, "works_at")]),
]


def reports(size, seed=0, n_lines=3):
    r, X, y = Random(seed), [], []
    for _ in range(size):
        text, spans, relations = "", [], []
        for words, links in r.choices(_FORMS, k=n_lines):
            relations += [(len(spans) + a, len(spans) + b, label) for a, b, label in links]
            for word in words.split():
                name = r.choice(_NAMES.get(word, [word]))
                spans += [(len(text), len(text) + len(name), word)] * (word in _NAMES)
                text += f"{name} "
            text += "\n\n"
        X.append(text)
        y.append({"spans": spans, "relations": sorted(relations)})
    return X, y


def quick(**params):
    spans = SpanExtractor().set_params(tagger__lefttorighttagger__max_iter=3)
    return RelationExtractor(spans, random_state=0, **params)


TRAIN, TEST = reports(24), reports(10, 1)


@cache
def fitted():
    return quick().fit(*TRAIN)


def test_it_finds_spans_with_directed_and_multiple_relations():
    assert fitted().predict(TEST[0]) == TEST[1]
    assert fitted().score(*TEST) == 1
    assert fitted().classes_.tolist() == ["founded", "spouse", "works_at"]


def test_extract_gives_the_same_with_confidences():
    for text, target, found in zip(*TEST, fitted().extract(TEST[0]), strict=True):
        spans = target["spans"]
        expected = {(spans[a], spans[b], label) for a, b, label in target["relations"]}
        assert {(each.head[:3], each.tail[:3], each.label) for each in found} == expected
        for head, tail, _, confidence in found:
            assert head.text == text[head.start : head.end]
            assert 0.5 < confidence <= min(head.confidence, tail.confidence)
    sure = deepcopy(fitted()).set_params(min_confidence=1.0).predict(TEST[0])
    assert sure == [each | {"relations": []} for each in TEST[1]]


def test_known_spans_keep_their_order_and_may_be_missing():
    known = [[(11, 13, "O"), (0, 3, "P"), (14, 15, "other")], None, []]
    assert fitted().predict(
        ["xyz joined qq .", "Ada joined Acme .", "Ada joined Acme ."], known
    ) == [
        {"spans": known[0], "relations": [(1, 0, "works_at")]},
        {"spans": [(0, 3, "P"), (11, 15, "O")], "relations": [(0, 1, "works_at")]},
        {"spans": [], "relations": []},
    ]


def test_a_long_text_is_like_its_parts_and_a_batch_like_its_texts():
    (text,), (target,) = reports(1, 2, n_lines=400)
    X = [text, "", *TEST[0]]
    assert fitted().predict(X)[:2] == [target, {"spans": [], "relations": []}]
    in_threads = deepcopy(fitted()).set_params(n_jobs=2).extract(X)
    assert in_threads == [fitted().extract([each])[0] for each in X]


def test_an_argument_belongs_to_one_event():
    """The last two words of a line cannot tell whether the first has claimed the thing."""
    r, X, y = Random(0), [], []
    for _ in range(160):
        first = r.choice(["grabs", "sees"])
        X.append(f"{first} cup then takes")
        spans = [(0, n := len(first), "V"), (n + 1, n + 4, "T"), (n + 10, n + 15, "V")]
        y.append({"spans": spans, "relations": [(0 if first == "grabs" else 2, 1, "on")]})
    model = quick().fit(X, y)
    assert model.predict(X[:20]) == y[:20]
    later = trace(model, "grabs cup then takes").decisions
    assert any("role" in name for each in later for name in each.chosen.features)


def test_spans_far_apart_are_not_related():
    text = "Ada joined " + "and then it rained " * 50 + "Acme ."
    known = [(0, 3, "P"), (len(text) - 6, len(text) - 2, "O")]
    assert fitted().predict([text], [known])[0]["relations"] == []
    with pytest.raises(ValueError, match="Text 0 in known has"):
        fitted().predict([text], [[*known, ...]])


def test_a_warning_counts_the_unlabelled_texts_too():
    target = {"spans": [(0, 2, "P"), (11, 15, "O")], "relations": [(0, 1, "r")]}
    with pytest.warns(UserWarning, match="text 2,"):
        quick().fit(["a", "b", "Ada joined Acme"], [None, None, target])


def test_nested_spans_and_integer_labels():
    X = [f"the {town} council met" for town in ("Oslo", "Rome", "Lima", "Bern")]
    y = [{"spans": [(4, 8, 1), (4, 16, 2)], "relations": [(1, 0, 7)]}] * 4
    assert quick().fit(X, y).predict(["the Riga council met"]) == y[:1]


def test_unlabelled_texts_and_those_without_weight_teach_nothing():
    X, y = TRAIN
    wrong = [each | {"relations": [(0, 1, "nonsense")]} for each in y]
    model = quick().fit([*X, *X, "x"], [*y, *wrong, None], [1] * len(X) + [0] * len(X) + [1])
    assert model.extract(TEST[0]) == fitted().extract(TEST[0])


def test_confidences_follow_how_often_the_labels_agree():
    r = Random(0)
    X, y = reports(400, n_lines=1)
    y = [each if r.random() < 0.7 else each | {"relations": []} for each in y]
    spans = [each["spans"] for each in TEST[1]]
    found = quick().fit(X, y).extract(TEST[0], spans)
    assert np.mean([each.confidence for own in found for each in own]) == pytest.approx(
        0.7, abs=0.1
    )


def test_it_is_compacted_stored_and_explained():
    small = pickle.dumps(compact(deepcopy(fitted())))
    assert len(small) < len(pickle.dumps(fitted()))
    assert pickle.loads(small).predict(TEST[0]) == TEST[1]
    for text, target in zip(
        ["", *TEST[0][:3]], [{"spans": [], "relations": []}, *TEST[1]], strict=False
    ):
        assert trace(fitted(), text).output == target
        assert trace(fitted(), text, known=target["spans"]).to_html()
    assert '"joined"' in str(top_features(fitted()))


def test_a_search_reaches_the_parameters_of_the_spans():
    assert "spans__tagger__lefttorighttagger__beam_size" in RelationExtractor().get_params()
    grid = {"spans__min_confidence": [1.0, 0.0], "spans__tagger__lefttorighttagger__max_iter": [3]}
    search = GridSearchCV(RelationExtractor(random_state=0), grid, cv=2, refit=False).fit(*TRAIN)
    assert search.best_params_["spans__min_confidence"] == 0


@pytest.mark.parametrize(
    "params",
    [
        {"learner": Searn(), "max_iter": 2},
        {"learner": PolicyGradient(), "max_iter": 40},
        {"n_shards": 2},
        {"early_stopping": True},
    ],
    ids=str,
)
def test_the_engine_s_options_apply(params):
    assert relation_f1(TEST[1], quick(**params).fit(*TRAIN).predict(TEST[0])) > 0.9


def test_a_warm_start_goes_on_with_the_same_examples_only():
    model = deepcopy(fitted()).set_params(warm_start=True, max_iter=1)
    assert model.fit(*TRAIN).n_iter_ == fitted().n_iter_ + 1
    with pytest.raises(ValueError, match="same examples"):
        model.fit(*reports(2, n_lines=1))


@pytest.mark.parametrize(
    ("params", "y", "message"),
    [
        ({}, [{"spans": [(0, 3, "P")], "relations": []}], "no relation to learn from"),
        ({}, [{"spans": [(0, 3, "P")], "relations": [(0, 1, "r")]}], "tail out of range"),
        ({}, [[(0, 3, "P")]], "target of text 0 in y must be"),
        ({"spans": "default"}, [None], "None or a SpanExtractor"),
    ],
)
def test_bad_input_is_named(params, y, message):
    with pytest.raises((TypeError, ValueError), match=message):
        clone(quick()).set_params(**params).fit(["Ada joined Acme"], y)
