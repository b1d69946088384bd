"""Predicting from words' summed weights gives what their features do, one by one."""

import gc
import pickle

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger, compact
from crsklearn.features import SequenceBatch, TokenFeatures


def corpus(seed, n_sentences=120, n_labels=4, has_tags=False):
    """Some words are frequent, some are new in every corpus, and some sentences are empty."""
    random = np.random.default_rng(seed)
    numbers = [random.zipf(1.3, random.integers(9)) % 5000 for _ in range(n_sentences)]
    X = [[f"{'aB|.'[n % 4]}w{n}" for n in each] for each in numbers]
    if has_tags:
        X = [[(word, word[-1]) for word in words] for words in X]
    return X, [((each + np.roll(each, 1) % 2) % n_labels).tolist() for each in numbers]


def assert_same_as_features(model, X, is_summed=True):
    batch = model[0].transform(X)
    found, labels = model[1].predict_proba(batch), model[1].predict(batch)
    assert ("_tokens" not in vars(batch)) == is_summed
    dicts = list(batch)
    expected = model[1].predict_proba(dicts)
    np.testing.assert_allclose(np.concatenate(found), np.concatenate(expected), atol=1e-5)
    assert labels == model[1].predict(dicts)


@pytest.mark.parametrize("has_tags", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"window": 0}, {"window": 4, "conjunctions": False, "affixes": 0}], ids=str
)
def test_every_set_of_templates(options, has_tags):
    model = make_pipeline(TokenFeatures(**options), LeftToRightTagger(max_iter=3, random_state=0))
    model.fit(*corpus(0, has_tags=has_tags))
    for seed in 1, 2, 1:
        assert_same_as_features(model, corpus(seed, has_tags=has_tags)[0])
    assert model.predict([]) == []
    assert model.predict([[]]) == [[]]


@pytest.mark.parametrize(
    ("tagger", "n_labels", "is_summed"),
    [
        (LeftToRightTagger(beam_size=3), 4, True),
        (LeftToRightTagger(), 50, True),
        (OrderFreeTagger(), 4, True),
        (LeftToRightTagger(), 200, False),
        (LeftToRightTagger(joined_features=["lower[0]"]), 4, False),
        (MultiPassTagger(), 4, False),
    ],
    ids=str,
)
def test_every_tagger(tagger, n_labels, is_summed):
    model = make_pipeline(TokenFeatures(), tagger.set_params(max_iter=3, random_state=0))
    assert_same_as_features(model.fit(*corpus(0, n_labels=n_labels)), corpus(1)[0], is_summed)


def test_sums_follow_the_model_as_it_changes():
    model = make_pipeline(TokenFeatures(), LeftToRightTagger(max_iter=3, random_state=0))
    (features, tagger), X = model.fit(*corpus(0)), corpus(1)[0]
    words, labels = corpus(2)
    for change in [
        lambda: None,
        lambda: tagger.partial_fit(features.transform(words), labels),
        lambda: features.partial_fit(words),
        lambda: tagger.fit(list(features.transform(words[::-1])), labels[::-1]),  # in other columns
        lambda: compact(model),
    ]:
        change()
        assert_same_as_features(model, X)
    features = model[0]  # which `compact` has replaced
    sums = features._fitted_model.extractor._sums
    assert len(sums) == 1
    tagger.fit(features.transform(words), labels)
    gc.collect()
    assert not sums


def test_a_sentence_scores_the_same_to_the_bit_in_any_call():
    model = make_pipeline(TokenFeatures(), LeftToRightTagger(max_iter=1)).fit(*corpus(0))
    X = corpus(1, n_sentences=3000)[0]
    alone = [model.predict_proba([words])[0] for words in X[:50]]
    whole = model.predict_proba(X)
    in_threads = model.set_params(lefttorighttagger__n_jobs=2).predict_proba(X)
    np.testing.assert_array_equal(np.concatenate(alone), np.concatenate(whole[:50]))
    np.testing.assert_array_equal(np.concatenate(in_threads), np.concatenate(whole))


def test_words_beyond_the_room_for_sums():
    X = [[f"w{i}" for i in range(first, first + 50)] for first in range(0, 2500, 50)]
    y = [[i % 64 for i in range(first, first + 50)] for first in range(0, 2500, 50)]
    # Each word's sums take 64 * 61 * 4 bytes, so the last few hundred have no room.
    features = TokenFeatures(window=30, shapes=False, conjunctions=False)
    model = make_pipeline(features, LeftToRightTagger(max_iter=1, random_state=0)).fit(X, y)
    assert_same_as_features(model, [X[0], X[-1]])


def test_a_batch_of_words_is_stored_as_features():
    batch = TokenFeatures().fit(corpus(0)[0]).transform(corpus(1)[0])
    loaded = pickle.loads(pickle.dumps(batch))
    assert type(loaded) is SequenceBatch
    assert (repr(loaded), list(loaded)) == (repr(batch), list(batch))
