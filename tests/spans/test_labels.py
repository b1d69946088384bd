"""Labels as people have them: incomplete, from a list of names, or as corrections."""

from random import Random

import pytest
from sklearn.pipeline import make_pipeline

from crsklearn import LeftToRightTagger, SpanExtractor
from crsklearn.baselines import CRFTagger
from crsklearn.features import TokenFeatures
from crsklearn.inspection import compare
from crsklearn.metrics import span_f1
from tests.spans.notes import notes

TRAIN, TEST = notes(200), notes(60, seed=1)


def fit(X, y, **params):
    return SpanExtractor(random_state=0).set_params(**params).fit(X, y)


def some(y, share):
    r = Random(0)
    return [[span for span in own if r.random() < share] for own in y]


def test_texts_without_labels_are_left_out():
    X, y = TRAIN
    model = fit(X[:60], y[:30] + [None] * 30)
    assert model.extract(TEST[0]) == fit(X[:30], y[:30]).extract(TEST[0])


@pytest.mark.parametrize("tagger", [None, make_pipeline(TokenFeatures(), CRFTagger(max_iter=30))])
def test_unmarked_spans_are_filled_in(tagger):
    X, y = TRAIN[0], some(TRAIN[1], 0.4)
    assert fit(X, y, tagger=tagger).score(*TEST) < 0.7
    assert fit(X, [[*own, ...] for own in y], tagger=tagger).score(*TEST) > 0.85


def test_many_open_texts_do_not_outvote_a_few_complete_ones():
    assert fit(TRAIN[0], TRAIN[1][:40] + [[...]] * 160).score(*TEST) > 0.9


def test_an_incomplete_batch_takes_nothing_away():
    X, y = notes(100, seed=2)
    model = fit(*TRAIN).partial_fit(X, [[*own, ...] for own in some(y, 0.2)])
    assert model.score(*TEST) > 0.97


@pytest.mark.parametrize("y", [[[(0, 3, "A"), ...]], [[(0, 3, "A"), ...], ..., None]])
def test_very_few_incomplete_texts_can_be_learned(y):
    assert fit(["Ada runs."] * len(y), y).predict(["Ada runs."]) == [[(0, 3, "A")]]


def test_only_what_the_labels_say_is_judged():
    model, X = fit(*TRAIN), ["Kalo lives in Mira."] * 4
    y = [None, [...], [(0, 4, "PER"), ...], [(0, 10, "PER"), ...]]
    assert model.score(X, y) == span_f1(y, model.predict(X)) == 2 * 1 / (2 + 2)
    assert [[row.verdict for row in rows] for rows in compare(model, X, y).documents] == [
        *(["found", "found"], ["found", "found"], ["right", "found"], ["missed", "wrong", "found"])
    ]


@pytest.mark.parametrize("tagger", [LeftToRightTagger(), CRFTagger()], ids=repr)
def test_a_tagger_says_if_no_token_is_outside(tagger):
    X = [[{"word": "we"}, {"word": "Acme"}]] * 2
    with pytest.warns(UserWarning, match="no token as outside"):
        tagger.fit(X, [[None, "B-ORG"]] * 2)
    assert tagger.fit(X, [[None, "B-ORG"], ["O", None]]).predict(X[:1]) == [["O", "B-ORG"]]


def shelves(n_herbs, seed):
    """Only the last letter of a word tells a herb from other goods."""
    r = Random(seed)
    words = ["".join(r.choices("bdgklmnaeiou", k=6)) for _ in range(4 * n_herbs)]
    words[::4] = [word + r.choice("chjpqwxyz") for word in words[::4]]
    y = [[(10, 17, "HERB")] * (len(word) == 7) for word in words]
    return [f"They sell {word} here." for word in words], y


def herbs(X, y):
    return [text[10:17] for text, own in zip(X, y, strict=True) if own]


@pytest.mark.parametrize("n_others", [0, 1000])
def test_a_gazetteer_of_the_training_names_does_no_harm(n_others):
    train, test = shelves(80, 0), shelves(80, 1)
    listed = {"herb": herbs(*train) + [f"herb{n}" for n in range(n_others)]}
    assert fit(*train, tagger__tokenfeatures__gazetteers=listed).score(*test) > 0.9


def test_a_gazetteer_helps_where_nothing_else_tells():
    r = Random(0)
    X = shelves(150, 0)[0][1::4] + shelves(150, 1)[0][1::4]
    y = [[(10, 16, "HERB")] * (r.random() < 0.3) for _ in X]
    listed = {"herb": [text[10:16] for text, own in zip(X, y, strict=True) if own]}
    model = fit(X[:200], y[:200], tagger__tokenfeatures__gazetteers=listed)
    assert model.score(X[200:], y[200:]) > 0.8


@pytest.mark.parametrize("early_stopping", [False, True])
def test_one_batch_of_corrections_is_learned(early_stopping):
    X, y = notes(30, 2, ["They call their town {LOC}, a guide says.", "So {PER} says."])
    model = fit(*TRAIN, early_stopping=early_stopping)
    assert model.score(X, y) < 0.7
    assert model.partial_fit(X, y).score(X, y) > 0.9
    assert model.score(*TEST) > 0.85
