"""Taggers on the containers, label sets and small corpora that people have."""

import pickle
import tracemalloc
from random import Random

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pycrfsuite import ItemSequence
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn_crfsuite import CRF

from crsklearn import LeftToRightTagger, compact
from crsklearn.baselines import CRFTagger
from crsklearn.datasets import labels_to_spans, spans_to_labels
from crsklearn.features import TokenFeatures
from tests.toys import TAGGERS, entities

X, Y = entities(40)
WORDS = [[token["word"] for token in tokens] for tokens in X]
NAMES = [[["bias", word] for word in words] for words in WORDS]
DICTS = [[{"word": word, "long": float(len(word) > 3)} for word in words] for words in WORDS]


def through_parquet(column, path):
    pd.DataFrame({"a": column}).to_parquet(path / "a.parquet")
    return pd.read_parquet(path / "a.parquet")["a"]


def probabilities(tagger, X, y=Y):
    return np.concatenate(tagger.fit(X, y).predict_proba(X))


@pytest.mark.parametrize(
    ("plain", "convert"),
    [
        (NAMES, lambda X, _: [list(map(tuple, x)) for x in X]),
        (NAMES, lambda X, _: [list(map(np.array, x)) for x in X]),
        (NAMES, lambda X, _: list(map(np.array, X))),
        (NAMES, through_parquet),
        (NAMES, lambda X, _: pl.Series(X)),
        (DICTS, through_parquet),
        (DICTS, lambda X, _: list(map(ItemSequence, X))),
        (DICTS, lambda X, _: list(map(pl.DataFrame, X))),
        (DICTS, lambda X, _: [[token | {"gap": pd.NA} for token in x] for x in X]),
        ([[{"a": names} for names in x] for x in NAMES], through_parquet),
    ],
)
@pytest.mark.parametrize(
    "tagger", [LeftToRightTagger(max_iter=2, random_state=0), CRFTagger(max_iter=3)]
)
def test_every_container_of_features_means_the_same(tagger, plain, convert, tmp_path):
    expected = probabilities(tagger, plain)
    assert probabilities(tagger, convert(plain, tmp_path)) == pytest.approx(expected, abs=1e-5)


def test_token_features_read_frames_of_polars_and_parquet_by_row(tmp_path):
    rows = [[(word, word[:1]) for word in words] for words in WORDS]
    expected = list(TokenFeatures().fit_transform(rows))
    for X in [pl.DataFrame(each, orient="row") for each in rows], through_parquet(rows, tmp_path):
        assert list(TokenFeatures().fit_transform(X)) == expected


@pytest.mark.parametrize("missing", [np.nan, np.float32("nan"), pd.NA, pd.NaT])
def test_missing_labels_are_unknown(missing):
    tagger = LeftToRightTagger(max_iter=2, random_state=0)
    found, expected = (
        probabilities(tagger, X, [[gap, *y[1:]] for y in Y]) for gap in (missing, None)
    )
    assert found.tolist() == expected.tolist()


def test_integer_labels_stay_so_beside_a_gap_in_parquet(tmp_path):
    y = through_parquet([[0, None], [1, 0]], tmp_path)
    assert LeftToRightTagger().fit([[["a"], ["b"]]] * 2, y).classes_.tolist() == [0, 1]


def test_the_order_and_repetition_of_sparse_entries_do_not_matter():
    random = np.random.default_rng(0)
    tidy = [sparse.csr_array(random.integers(0, 3, (len(y), 9)) * 2.0) for y in Y]

    def untidy(matrix):
        rows = np.split(np.arange(matrix.nnz), matrix.indptr[1:-1])
        at = np.concatenate([random.permutation(np.tile(row, 2)) for row in rows])
        return sparse.csr_array(
            (matrix.data[at] / 2, matrix.indices[at], 2 * matrix.indptr), matrix.shape
        )

    tagger = LeftToRightTagger(max_iter=2, random_state=0)
    assert (
        probabilities(tagger, list(map(untidy, tidy))).tolist()
        == probabilities(tagger, tidy).tolist()
    )


@pytest.mark.parametrize("kind", [bool, int, float])
def test_a_feature_that_is_false_gives_crfsuite_s_model(kind):
    X = [[{"word": word.lower(), "title": kind(word.istitle())} for word in each] for each in WORDS]
    peer = CRF(c1=0, c2=1, all_possible_transitions=True, epsilon=1e-9, delta=1e-9).fit(X, Y)
    loss = CRFTagger(l1=0, l2=1, max_iter=1000, tol=1e-10).fit(X, Y).history_[-1]["loss"]
    assert loss == pytest.approx(peer.training_log_.last_iteration["loss"], rel=1e-4)


@pytest.mark.parametrize("tagger", TAGGERS)
def test_a_pair_that_training_often_shows_is_allowed(tagger):
    y = [["B-A|B-B", "I-A", *["O", "B-A", "I-A", "B-B"] * 3]] * 20
    X = [[[str(token)] for token in range(len(y[0]))]] * 20
    model = tagger(max_iter=5, random_state=0).fit(X, y)
    assert (model.scheme_, model.predict(X[:1])) == ("IOB2", y[:1])


@pytest.mark.parametrize("scheme", ["IOB2", "IOE2", "IOBES", "BILOU"])
def test_the_scheme_is_named(scheme):
    y = [spans_to_labels(labels_to_spans(labels), len(labels), scheme=scheme) for labels in Y]
    assert LeftToRightTagger(max_iter=1).fit(X, y).scheme_ == scheme
    assert LeftToRightTagger(max_iter=1, transitions=None).fit(X, y).scheme_ == "none"


@pytest.mark.parametrize("tagger", TAGGERS)
def test_a_new_label_is_soon_predicted_after_a_long_fit(tagger):
    model, (X, y) = tagger(max_iter=10, random_state=0).fit(*entities(1000)), entities(100, seed=1)
    before = model.score(*entities(100, seed=2))
    model.partial_fit([[{"word": "Acme"}, *x] for x in X], [["B-NEW", *labels] for labels in y])
    X, y = entities(100, seed=2)
    assert model.score(X, y) > before - 0.05
    assert {labels[0] for labels in model.predict([[{"word": "Acme"}, *x] for x in X])} == {"B-NEW"}


@pytest.mark.parametrize(("n_tokens", "n_epochs"), [(100, 50), (20_000, 25), (60_000, 10)])
def test_the_default_goes_on_only_with_small_data_that_it_has_not_fitted(n_tokens, n_epochs):
    X, clear = [[["a"], ["b"]]] * (n_tokens // 2), [["A", "B"]] * (n_tokens // 2)
    assert LeftToRightTagger().fit(X, clear).n_iter_ == 10
    assert (
        LeftToRightTagger().fit(X, [["A", "A"], ["A", "B"]] * (n_tokens // 4)).n_iter_ == n_epochs
    )


def test_probabilities_hold_on_the_few_tokens_that_are_not_outside():
    def corpus(seed):
        r = Random(seed)
        y = [["O" if r.random() < 0.93 else r.choice("AB") for _ in range(30)] for _ in range(1000)]
        # The many plain tokens are told apart by a small margin, and the others by chance.
        return [
            [["o"] if k == "O" else ["x", str(r.randrange(300))] for k in each] for each in y
        ], y

    model, (X, y) = LeftToRightTagger(random_state=0).fit(*corpus(0)), corpus(1)
    table, truth = np.concatenate(model.predict_proba(X)), np.concatenate(y)
    assert table.max(axis=1)[truth != "O"].mean() == pytest.approx(0.5, abs=0.08)
    assert table.max(axis=1)[truth == "O"].mean() > 0.99


@pytest.mark.parametrize("transitions", ["auto", [("B-0", "I-0")]], ids=str)
def test_transitions_take_memory_in_proportion_to_the_labels(transitions):
    X = [[[f"a{kind}"], [f"b{kind}"]] for kind in range(4000)]
    y = [[f"B-{kind}", f"I-{kind}"] for kind in range(4000)]
    model = LeftToRightTagger(transitions=transitions, max_iter=2, random_state=0).fit(X, y)
    assert len(pickle.dumps(model)) < 8000**2 / 8
    tracemalloc.start()
    found = model.predict(X[:1], known=[["B-0", None]])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found, peak < 2e6) == (y[:1], True)


@pytest.mark.parametrize(
    ("phrase", "tokens"),
    [
        ("東京", ["東", "京"]),
        ("東 京 都", ["東京", "都"]),
        ("서울 시", ["서", "울", " ", "시"]),
        ("Hay-Fever", ["hay", "-", "fever"]),
        ("hay - fever", ["Hay-fever"]),
        ("St. Ives", ["St", ".", "Ives"]),
        ("BRCA1", ["BRCA", "1"]),
    ],
)
def test_a_gazetteer_matches_however_its_phrase_was_split(phrase, tokens):
    (found,) = TokenFeatures(gazetteers={"g": [phrase]}).fit_transform([["x", *tokens, "x"]])
    marks = [[name[12:] for name in token if name.startswith("gazetteer")] for token in found]
    assert marks == [[], ["begins"], *[["continues"]] * (len(tokens) - 1), []]


@pytest.mark.parametrize("tagger", [LeftToRightTagger(random_state=0), CRFTagger()], ids=repr)
def test_compact_keeps_only_the_used_features_and_stores_their_names_once(tagger):
    model = make_pipeline(TokenFeatures(), make_pipeline("passthrough", tagger)).fit(WORDS, Y)
    n_features, before = model[0].n_features_out_, model.predict(WORDS)
    assert compact(model) is model
    for _ in range(2):
        model = pickle.loads(stored := pickle.dumps(model))
        names = model[0].get_feature_names_out()
        assert stored.count("".join(names).encode()) == 1
    assert len(names) < n_features
    assert model.predict(WORDS) == before
