"""`fit_files`."""

import json
import pickle
from functools import partial

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.base import clone

from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger
from crsklearn._estimator.stored import same_state
from crsklearn.features import TokenFeatures
from crsklearn.learners import Searn
from tests.parallel.cases import same_model, sentences
from tests.toys import noisy_chain

SEEDS = [1, 2, 3]  # which stand for paths


def joined(parts):
    return [[item for part in side for item in part] for side in zip(*parts, strict=True)]


@pytest.mark.parametrize("n_shards", [1, 2])
@pytest.mark.parametrize(
    "tagger",
    [
        LeftToRightTagger(joined_features=["word"], class_weight={"O": 0.5}),
        OrderFreeTagger(),
        MultiPassTagger(n_passes=2, pass_cost=0.01),
    ],
    ids=["left to right", "order-free", "multi-pass"],
)
def test_files_teach_what_their_contents_do(tagger, n_shards):
    tagger = clone(tagger).set_params(max_iter=5, random_state=0)
    plain = clone(tagger).fit(*joined(map(sentences, SEEDS)))
    tagger.set_params(n_shards=n_shards).fit_files(iter(SEEDS), sentences)
    streamed = clone(plain)  # which numbers features file by file too
    for seed in SEEDS:
        streamed.partial_fit(*sentences(seed))
    found, expected = tagger.__getstate__(), streamed.__getstate__()
    one, other = tagger._fitted_model, streamed._fitted_model
    assert one.encoder.feature_names() == other.encoder.feature_names()
    for name in "_labels", "_counts", "_allowed", "_joined", "classes_":
        assert same_state(found[name], expected[name]), name
    assert tagger._fitted_model.weight_unit == pytest.approx(plain._fitted_model.weight_unit)
    np.testing.assert_array_equal(one.calibration.fingerprints, other.calibration.fingerprints)
    assert tagger.score(*sentences(0)) > plain.score(*sentences(0)) - 0.07
    scores = [model.history_[-1]["train_score"] for model in (tagger, plain)]
    assert scores[0] == pytest.approx(scores[1], abs=0.07)
    assert pickle.loads(pickle.dumps(tagger)).compact().score(*sentences(0)) > 0.6


def test_jobs_change_nothing():
    tagger = LeftToRightTagger(n_shards=2, max_iter=2, random_state=0).fit_files(SEEDS, sentences)
    with parallel_config(backend="threading"):
        assert same_model(tagger, clone(tagger).set_params(n_jobs=2).fit_files(SEEDS, sentences))


def test_token_features_fitted_on_each_file_agree_by_name(tmp_path):
    def as_words(seed):
        X, y = sentences(seed)
        return [[token["word"] for token in x] for x in X], y

    def read(path):
        words, y = json.loads(path.read_text())
        return TokenFeatures().fit_transform(words), y

    for seed in SEEDS:
        (tmp_path / f"{seed}.json").write_text(json.dumps(as_words(seed)))
    tagger = LeftToRightTagger(max_iter=3).fit_files(sorted(tmp_path.iterdir()), read)
    words, _ = joined(map(as_words, SEEDS))
    features, (new_words, y) = TokenFeatures().fit(words), as_words(0)
    assert set(tagger._fitted_model.encoder.feature_names()) == set(
        features.get_feature_names_out()
    )
    assert tagger.score(TokenFeatures().fit_transform(new_words), y) > 0.7


@pytest.mark.parametrize("early_stopping", [False, True])
def test_probabilities_are_calibrated(early_stopping):
    read = partial(noisy_chain, 200, 3, 0.6)
    tagger = LeftToRightTagger(n_shards=2, early_stopping=early_stopping, random_state=0)
    X, y = read(0)
    for _ in range(2):  # the second time, nothing is new
        tagger.set_params(max_iter=3, warm_start=True).fit_files(SEEDS, read)
        assert ("validation_score" in tagger.history_[-1]) == early_stopping
        confidence = np.concatenate(tagger.predict_proba(X)).max(axis=1).mean()
        assert confidence == pytest.approx(tagger.score(X, y), abs=0.06)
    assert tagger.n_iter_ == 6


def test_files_may_be_empty_unlabelled_weighted_or_new():
    files = {
        "empty": ([], []),
        "unlabelled": ([[{"word": "what"}]], [[None]]),
        "weighted": ([[{"word": "May"}]] * 20, [["B-DAY"], ["O"]] * 10, [9, 1] * 10),
    }
    tagger = LeftToRightTagger(warm_start=True, random_state=0).fit(*sentences(0))
    assert tagger.fit_files(list(files), files.get).predict([[{"word": "May"}]]) == [["B-DAY"]]
    with pytest.raises(ValueError, match="no token to learn from"):
        clone(tagger).fit_files(["empty", "unlabelled"], files.get)


@pytest.mark.parametrize(
    ("second", "error", "message"),
    [
        (([[{"word": np.nan}]], [["O"]]), ValueError, "[Ss]equence 0, token 0"),
        (([np.ones((1, 2))], [["O"]]), ValueError, "another has 2 unnamed columns"),
        (None, TypeError, r"must return \(X, y\)"),
    ],
)
def test_an_error_names_the_file(second, error, message):
    tagger, files = LeftToRightTagger(), {"first.txt": sentences(0), "second.txt": second}
    with pytest.raises(error, match=f"(?s){message}.*in reading 'second.txt'"):
        tagger.fit_files(list(files), files.get)
    assert not hasattr(tagger, "classes_")


def test_a_file_that_changes_is_refused():
    seeds = iter(range(99))
    with pytest.raises(ValueError, match="Reading 'corpus' gave other data"):
        LeftToRightTagger().fit_files(["corpus"], lambda path: sentences(next(seeds)))


@pytest.mark.parametrize(
    ("params", "paths", "read", "message"),
    [
        ({}, "corpus.txt", open, r"pass \[path\]"),
        ({}, [], open, "paths is empty"),
        ({}, ["absent"], None, "read must be a function"),
        ({"learner": Searn()}, ["absent"], open, "Searn cannot learn from shards"),
        ({"class_weight": "balanced"}, ["absent"], open, "fit_files cannot use it"),
        ({"class_weight": [1]}, ["absent"], open, "'class_weight' parameter of LeftToRight"),
    ],
)
def test_bad_arguments_are_refused_before_any_reading(params, paths, read, message):
    with pytest.raises((TypeError, ValueError), match=message):
        LeftToRightTagger(**params).fit_files(paths, read)


def first_label_changed(X, y, weights):
    return X, [["O" if y[0][0] != "O" else "B-PER", *y[0][1:]], *y[1:]], weights


def labels_swapped(X, y, weights):
    swap = {"B-PER": "B-LOC", "B-LOC": "B-PER", "I-PER": "I-LOC", "I-LOC": "I-PER", "O": "O"}
    return X, [[swap[label] for label in labels] for labels in y], weights


def last_token_with(**features):
    return lambda X, y, weights: ([*X[:-1], [*X[-1][:-1], X[-1][-1] | features]], y, weights)


@pytest.mark.parametrize(
    "change",
    [
        first_label_changed,
        labels_swapped,
        last_token_with(size=2.5),
        last_token_with(vector=np.array([1.0, 3.0])),
        lambda X, y, weights: (X, y, [*weights[:-1], 3]),
    ],
    ids=["a label", "the labels' names", "a value", "a vector", "a weight"],
)
def test_any_change_of_a_file_is_noticed(change):
    X, y = sentences(0)
    X = [[token | {"size": 1.5, "vector": np.array([1.0, 2.0])} for token in x] for x in X]
    first = X, y, [2] * len(X)
    versions = iter([first, first, change(*first)])
    with pytest.raises(ValueError, match="'corpus' gave other data than the first time"):
        LeftToRightTagger(max_iter=2).fit_files(["corpus"], lambda _: next(versions))
