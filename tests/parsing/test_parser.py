import copy
import json
import pickle

import joblib
import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict

from crsklearn import DependencyParser, metrics
from crsklearn.parsing._words import read_words
from tests.parsing.treebanks import clauses, is_projective, is_tree
from tests.stored.damage import forge

X, y = clauses(60, crossing=0.3)
X_new, y_new = clauses(30, seed=1, crossing=0.3)


def fit(X=X, y=y, sample_weight=None, **params):
    return DependencyParser(random_state=0, **params).fit(X, y, sample_weight)


def convert(X, function):
    return [[function(word) for word in sentence] for sentence in X]


@pytest.fixture(scope="module")
def parser():
    return fit()


@pytest.mark.parametrize("beam_size", [1, 4])
def test_it_learns_crossing_arcs(beam_size):
    assert not all(is_projective([head for head, _ in arcs]) for arcs in y_new)
    parser = fit(beam_size=beam_size)
    assert parser.predict(X_new) == y_new
    assert parser.classes_.tolist() == ["acl", "det", "nsubj", "obj", "root"]


@pytest.mark.parametrize(
    "kind",
    [
        lambda word: word["form"],
        lambda word: (word["form"], word["upos"]),
        lambda word: {"xpos": word["upos"], "id": 3},
        lambda word: {"lemma": word["form"], "upos": "_", "xpos": None},
        lambda word: {"feats": {"Case": word["upos"]} if word["upos"] != "DET" else None},
        lambda word: word if word["upos"] == "VERB" else {"form": word["form"]},
    ],
)
def test_any_columns_will_do(kind):
    assert fit(convert(X, kind)).predict(convert(X_new, kind)) == y_new


@pytest.mark.parametrize("column", ["lemma", "upos", "xpos", "feats"])
def test_a_column_that_some_training_words_lacked_may_be_absent(column):
    X = [[{"form": "a", column: "x"}, {"form": "b"}], [{"form": "b"}]]
    y = [[(2, "dep"), (0, "root")], [(0, "root")]]
    assert fit(X, y).predict(X[1:]) == y[1:]


def test_pairs_and_dicts_are_the_same_words(parser):
    pairs = convert(X, lambda word: (word["form"], word["upos"]))
    assert pickle.dumps(fit(iter(pairs), iter(y))) == pickle.dumps(parser)


def test_columns_that_training_lacked_are_ignored(parser):
    assert parser.predict(convert(X_new, lambda word: word | {"lemma": "x"})) == y_new


@pytest.mark.parametrize("kind", [lambda word: word["form"], lambda word: word | {"upos": "_"}])
def test_untagged_words_are_refused_by_a_parser_of_tagged_ones(parser, kind):
    with pytest.raises(ValueError, match="no word in X has 'upos'"):
        parser.predict(convert(X_new, kind))


def test_empty_sentences_and_batches(parser):
    assert parser.predict([]) == []
    assert parser.predict([[]]) == [[]]
    assert fit([[], *X, []], [[], *y, []]).predict([[], *X_new, []]) == [[], *y_new, []]


@pytest.mark.parametrize("arc", [(0, "root"), (2, "det")])
def test_training_that_shows_only_roots_or_none_still_gives_trees(arc):
    (arcs,) = fit([["a", "b"]], [[arc, None]]).predict([list("abcd")])
    assert is_tree([head for head, _ in arcs])


@pytest.mark.parametrize("beam_size", [1, 3])
def test_a_very_long_sentence(beam_size):
    words, arcs = ["a"] * 1000, [(t, "next" if t else "root") for t in range(1000)]
    assert fit([words], [arcs], beam_size=beam_size, max_iter=3).score([words], [arcs]) > 0.99


@pytest.mark.parametrize("beam_size", [1, 4])
def test_it_learns_from_partial_trees(beam_size):
    random = np.random.RandomState(0)
    X, y = clauses(100)
    partial = convert(y, lambda arc: arc if random.rand() < 0.5 else None)
    assert fit(X, partial, beam_size=beam_size).score(*clauses(30, seed=1)) == 1


def test_further_roots_count_as_unknown():
    several, one = ([[(0, "root"), (1, "a"), last]] for last in [(0, "root"), None])
    assert pickle.dumps(fit([list("abc")], several)) == pickle.dumps(fit([list("abc")], one))


@pytest.mark.parametrize("beam_size", [1, 4])
def test_weights_settle_a_conflict(beam_size):
    rivals = [[(2, "a"), (0, "root")], [(0, "root"), (1, "b")]]
    for winner, weights in zip(rivals, [[9, 1], [1, 9]], strict=True):
        parser = fit([["x", "y"]] * 20, rivals * 10, weights * 10, beam_size=beam_size)
        assert parser.predict([["x", "y"]]) == [winner]
        assert parser.score([["x", "y"]] * 2, rivals, sample_weight=weights) == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([["a", "b"]], [[(2, "a"), (1, "a")]], "Sequence 0 in y is not a tree.*token 0"),
        ([["a", "b"]], [[(0, "a"), (2, "a")]], "token 1 on lead into a cycle"),
        ([["a"]], [[(2, "a")]], "has 1 words"),
        ([["a"]], [["root"]], "Sequence 0, token 0 in y"),
        ([["a", "b"]], [[(0, "root")]], "X has length 2"),
        ([["a"]], [[None]], "no word to learn from"),
        ([], [], "no word to learn from"),
        ([["a"]], None, "requires y"),
        (["a b"], [[(0, "root")]], r"pass \[X\]"),
        ([["a", 3]], [[None, (0, "root")]], "Sequence 0, token 1 in X is 3"),
        ([[{"form": "a"}, {"word": "b"}]], [[None, (0, "root")]], "token 1.*any of the keys"),
        ([[{"word": "b"}]], [[(0, "root")]], "token 0.*any of the keys"),
        ([[{"form": "a", "upos": 7}]], [[(0, "root")]], "token 0 in X has 7 for 'upos'"),
        ([[{"form": "_"}]], [[(0, "root")]], "nothing to learn from"),
    ],
)
def test_bad_input_is_named_and_leaves_the_parser_as_it_was(parser, X, y, message):
    parser = copy.deepcopy(parser)
    with pytest.raises((TypeError, ValueError), match=message):
        parser.fit(X, y)
    assert parser.predict(X_new) == y_new


def test_predict_needs_fit():
    with pytest.raises(NotFittedError):
        DependencyParser().predict(X)


def test_warm_start_adds_words_and_relations(parser):
    parser = copy.deepcopy(parser).set_params(warm_start=True)
    calls = [[("hey", "INTJ"), ("go", "VERB")]] * 10, [[(2, "discourse"), (0, "root")]] * 10
    parser.fit(*calls)
    assert parser.n_iter_ == 20
    assert parser.score(*calls) == 1
    assert parser.score(X_new, y_new) > 0.9


def with_columns(X, **changes):
    tags = {"NOUN": "NN", "VERB": "VB"}
    return [
        [{"form": w, "lemma": w[:3], "upos": t, "xpos": tags.get(t, t)} | changes for w, t in words]
        for words in X
    ]


COLUMNS_X = [
    [("Dogs", "NOUN"), ("chase", "VERB"), ("cats", "NOUN")],
    [("Run", "VERB"), ("home", "NOUN")],
]
COLUMNS_Y = [[(2, "nsubj"), (0, "root"), (2, "obj")], [(0, "root"), (1, "obl")]]


@pytest.mark.parametrize("blank", [["lemma"], ["lemma", "xpos"], ["upos"]])
def test_blank_columns_are_filled_in_with_what_is_usual(blank):
    parser = DependencyParser(random_state=0).fit(with_columns(COLUMNS_X * 5), COLUMNS_Y * 5)
    X = with_columns(COLUMNS_X, **dict.fromkeys(blank, "_"))
    with pytest.warns(UserWarning, match=f"lack {', '.join(blank)}"):
        found = parser._fitted_model.encoder.encode(read_words(X), grow=False)
    whole = parser._fitted_model.encoder.encode(read_words(with_columns(COLUMNS_X)), grow=False)
    assert found.tolist() == whole.tolist()


@pytest.mark.parametrize("column", ["upos", "xpos"])
def test_another_tag_set_is_refused(column):
    parser = DependencyParser(random_state=0).fit(with_columns(COLUMNS_X), COLUMNS_Y)
    with pytest.raises(ValueError, match=f"'{column}' that this parser does not know.*'S'"):
        parser.predict(with_columns(COLUMNS_X, **{column: "S"}))


def test_early_stopping():
    parser = fit(early_stopping=True, n_iter_no_change=2, max_iter=50)
    assert parser.n_iter_ < 50
    assert max(epoch["validation_score"] for epoch in parser.history_) == 1


def test_a_compact_model_is_small_and_loads_read_only(tmp_path):
    # As in a real treebank, most words are rare.
    (X, y), rng = clauses(600, crossing=0.3), np.random.default_rng(0)
    parser = fit(convert(X, lambda word: word | {"form": f"{word['form']}{rng.integers(500)}"}), y)
    small = copy.deepcopy(parser).compact()
    assert len(pickle.dumps(small)) < 0.6 * len(pickle.dumps(parser))
    joblib.dump(small, tmp_path / "parser")
    assert joblib.load(tmp_path / "parser", mmap_mode="r").predict(X_new) == y_new


@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("_relations", {"labels": []}),
        ("_relations", {"labels": [["root", True, None]]}),
        ("_relations", {"labels": [[1, 2, 3]]}),
        ("_encoder", {"columns": ["head"]}),
        ("_encoder", {"vocabularies": []}),
    ],
)
def test_damage_is_reported(parser, part, damage):
    state, loaded = parser.__getstate__(), DependencyParser()
    state[part] |= damage
    with pytest.raises(ValueError, match="damaged"):  # noqa: PT012
        loaded.__setstate__(forge(state))
        loaded.predict(X)


def test_model_selection():
    search = GridSearchCV(
        DependencyParser(random_state=0),
        {"learner__loss": ["hinge", "softmax"]},
        scoring=metrics.uas_scorer,
        cv=2,
    )
    assert search.fit(X, y).best_score_ > 0.95
    assert metrics.las(y, cross_val_predict(search.best_estimator_, X, y, cv=2)) > 0.95
    assert json.loads(json.dumps(search.predict(X[:1]))) == [list(map(list, y[0]))]
