import numpy as np
import pytest

from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger
from crsklearn._labelling.temperature import fit_temperature, probabilities
from crsklearn.learners import Chain, CRank, Searn
from tests.toys import TAGGERS, noisy_chain

VARIANTS = [
    *(tagger() for tagger in TAGGERS),
    LeftToRightTagger(beam_size=2),
    LeftToRightTagger(beam_size=8),
    LeftToRightTagger(learner=CRank(loss="softmax")),
    LeftToRightTagger(learner=CRank(loss="perceptron"), early_stopping=True),
    LeftToRightTagger(learner=Chain([(CRank(), 2), (CRank(loss="logistic"), 2)])),
    LeftToRightTagger(learner=Searn(), max_iter=2),
]


def calibration_error(tagger, X, y):
    table = np.concatenate(tagger.predict_proba(X))
    confidence = table.max(axis=1)
    is_right = tagger.classes_[table.argmax(axis=1)] == np.concatenate(y)
    return np.abs(np.bincount((confidence * 10).astype(int), confidence - is_right)).sum() / len(
        table
    )


def with_names(X, y):
    """Give each token a feature of its own, so that the training data can be learned by heart."""
    rows = iter(range(10**9))
    return [[{"x": row, f"{next(rows)}{row[0]}": 1} for row in x] for x in X], y


@pytest.mark.parametrize("tagger", VARIANTS, ids=repr)
def test_probabilities_are_calibrated_and_agree_with_predict(tagger):
    X, y = noisy_chain(600, seed=1)
    y = [[-label for label in labels] for labels in y]  # so that first seen is not sorted
    X_train, y_train = noisy_chain(1000)
    tagger.set_params(random_state=0).fit(X_train, [[-t for t in labels] for labels in y_train])
    tables = tagger.predict_proba(X)
    assert [tagger.classes_[table.argmax(axis=1)].tolist() for table in tables] == tagger.predict(X)
    np.testing.assert_allclose(np.concatenate(tables).sum(axis=1), 1)
    assert calibration_error(tagger, X, y) < 0.06


def test_a_wide_beam_scores_each_label_by_its_best_labelling():
    tagger = LeftToRightTagger(beam_size=9, random_state=0).fit(*noisy_chain(50))
    X = [np.random.default_rng(length).normal(size=(length, 3)) for length in (1, 2, 5)]
    for table, ranked in zip(tagger.predict_proba(X), tagger.predict_nbest(X, 3**5), strict=True):
        best = np.full(table.shape, -np.inf)
        for labels, score in ranked:
            np.maximum.at(best, (np.arange(len(labels)), labels), score)
        np.testing.assert_allclose(table, probabilities(best, tagger.temperature_), atol=1e-4)


def test_what_was_learned_by_heart_does_not_set_the_temperature():
    X, y = with_names(*noisy_chain(600, noise=0.8))
    test = with_names(*noisy_chain(600, noise=0.8, seed=1))
    learner = CRank(rare_dropout=0, learning_rate=0.5)
    tagger = LeftToRightTagger(0, learner=learner, random_state=0)
    for start in list(range(0, 600, 200)) * 8:
        tagger.partial_fit(X[start : start + 200], y[start : start + 200])
    assert tagger.score(X, y) > tagger.score(*test) + 0.2
    confidence = np.concatenate(tagger.predict_proba(test[0])).max(axis=1)
    assert confidence.mean() < tagger.score(*test) + 0.03


@pytest.mark.parametrize("tagger", [LeftToRightTagger, OrderFreeTagger, MultiPassTagger])
@pytest.mark.parametrize("labels", [["a"], ["a", "b"]])
def test_the_least_data_still_gives_probabilities(tagger, labels):
    X = [[{"word": label} for label in labels]]
    empty, table = tagger().fit(X, [labels]).predict_proba([[], *X])
    assert empty.shape == (0, len(labels))
    np.testing.assert_allclose(table.sum(axis=1), 1)


@pytest.mark.parametrize("temperature", [0.01, 1, 300])
def test_the_temperature_that_made_the_labels_is_found(temperature):
    random = np.random.default_rng(0)
    scores = 2 * temperature * random.normal(size=(5000, 4))
    scores[::3, 0] = -np.inf
    truth = random.multinomial(1, probabilities(scores, temperature)).argmax(axis=1)
    assert fit_temperature(scores, truth) == pytest.approx(temperature, rel=0.08)


@pytest.mark.parametrize("tagger", [*TAGGERS, lambda: LeftToRightTagger(beam_size=2)])
@pytest.mark.parametrize("labels", ["abc", "cba"])
def test_the_predicted_label_is_the_top_one_where_scores_tie(tagger, labels):
    X = [[{}]] * 3
    fitted = tagger().set_params(learner__loss="softmax")
    fitted.fit(X, [[label] for label in labels], sample_weight=[1, 0, 0])
    allowed = [[set(labels[1:])]] * 3  # of which it has learned the same
    tops = [table.argmax(axis=1) for table in fitted.predict_proba(X, allowed=allowed)]
    assert fitted.classes_[tops].tolist() == fitted.predict(X, allowed=allowed)
