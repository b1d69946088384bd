"""Raw texts in, spans out."""

import json
import pickle
import re
import tracemalloc
from copy import deepcopy
from random import Random

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from crsklearn import LeftToRightTagger, OrderFreeTagger, SpanExtractor, compact
from crsklearn.baselines import CRFTagger, IndependentTagger, StructuredPerceptronTagger
from crsklearn.features import TokenFeatures
from crsklearn.metrics import span_f1, span_f1_scorer
from crsklearn.spans import _model
from tests.spans.notes import FORMS, JAPANESE, NESTED, kanji, notes

TRAIN, TEST = notes(80), notes(40, seed=1)


def quick(**params):
    return SpanExtractor(random_state=0, **params).set_params(
        tagger__lefttorighttagger__max_iter=8, tagger__lefttorighttagger__beam_size=4
    )


@pytest.fixture(scope="module")
def model():
    return SpanExtractor(random_state=0).fit(*TRAIN)


def test_it_gives_plain_sorted_tuples(model):
    found = model.predict(TEST[0])
    assert found == TEST[1]
    assert {type(span) for spans in found for span in spans} == {tuple}
    assert json.loads(json.dumps(found))[0] == list(map(list, TEST[1][0]))
    assert list(model.classes_) == ["LOC", "PER"]
    assert model.predict(["", " \n", "\ufeff"]) == [[], [], []]


@pytest.mark.parametrize(
    "gap", ["\r\n", "\ufeff\n", " 👩🏽‍🚒\n", " e\u0301\u0323\r\n", "\u2028", " \udc80\n"], ids=ascii
)
def test_offsets_index_the_user_s_own_string(gap):
    X, y = notes(40, seed=1, gaps=[gap])
    found = quick().fit(*notes(80, gaps=[gap])).extract(X)
    assert [[span[:3] for span in spans] for spans in found] == y
    assert all(
        s.text == text[s.start : s.end] for text, own in zip(X, found, strict=True) for s in own
    )


def thai(r, kind):
    return "".join(r.choices(["สม", "ชัย", "วิ", "ทย์", "นุ้ย"], k=2))


def hangul(r, kind):
    return " ".join("".join(r.choices("김박이민수영", k=2)) for _ in range(r.randint(1, 2)))


def devanagari(r, kind):
    return "".join(r.choices(["कि", "शो", "र्", "मा", "दी"], k=3))


@pytest.mark.parametrize(
    ("forms", "name"),
    [
        (JAPANESE, kanji),
        (["คุณ{PER}ไปที่{LOC}แล้ว", "ไม่เป็นไร"], thai),
        (["어제 {PER}은 {LOC}에서 왔다.", "아무 일도 없다."], hangul),
        (["कल {PER} ने {LOC} देखा।", "कुछ नहीं।"], devanagari),
    ],
    ids=["Japanese", "Thai", "Korean", "Hindi"],
)
def test_any_script_is_tokenised(forms, name):
    assert quick().fit(*notes(150, 0, forms, name)).score(*notes(40, 1, forms, name)) > 0.95


def test_nested_spans_are_learned_at_any_depth():
    def deepen(X, y):
        """Each firm is also an employer, with the same offsets, in a longer job."""
        more = [[(a, b, "EMPLOYER"), (a - 10, b, "JOB")] for own in y for a, b, _ in own]
        more = iter(more)
        return X, [
            sorted(own + [new for span in own for new in next(more) if span[2] == "ORG"])
            for own in y
        ]

    model = quick().fit(*deepen(*notes(150, forms=NESTED)))
    X, y = deepen(*notes(40, 1, NESTED))
    assert model.predict(X) == y
    assert len(model.outer_taggers_) == 3


def test_spans_may_go_over_the_lines_of_wrapped_text():
    def wrapped(seed):
        X, y = notes(80, seed)
        r = Random(seed)
        return [re.sub(" ", lambda _: r.choice("  \n"), text) for text in X], y

    assert quick().fit(*wrapped(0)).score(*wrapped(1)) > 0.97


@pytest.mark.parametrize(
    "tagger",
    [
        CRFTagger(),
        StructuredPerceptronTagger(),
        IndependentTagger(),
        IndependentTagger(LinearSVC()),
        OrderFreeTagger(),
    ],
    ids=repr,
)
def test_any_tagger_will_do(tagger):
    model = SpanExtractor(make_pipeline(TokenFeatures(), tagger), random_state=0).fit(*TRAIN)
    assert compact(model).score(*TEST) > 0.9
    assert np.mean([span.confidence for spans in model.extract(TEST[0]) for span in spans]) > 0.7


@pytest.mark.parametrize(
    "tokenizer",
    [
        r"\w+|\S",
        re.compile(r"\w*"),
        lambda text: (match.span() for match in re.finditer(r"\w+|\S", text)),
    ],
    ids=["string", "pattern", "function"],
)
def test_a_tokenizer_of_one_s_own(tokenizer):
    assert quick(tokenizer=tokenizer).fit(*TRAIN).score(*TEST) > 0.97


@pytest.mark.parametrize(
    ("tokenizer", "error", "message"),
    [
        ("(", ValueError, "regular expression"),
        (3, ValueError, "tokenizer"),
        (str.split, TypeError, r"\(start, end\) pairs.*text 0"),
        (lambda text: [(2, 4), (3, 5)], ValueError, r"\(3, 5\) for text 0.*overlap"),
        (lambda text: [(0, 999)], ValueError, r"\(0, 999\) for text 0"),
    ],
)
def test_a_bad_tokenizer_is_named(tokenizer, error, message):
    with pytest.raises(error, match=message):
        SpanExtractor(tokenizer=tokenizer).fit(*TRAIN)


def test_spans_that_cross_or_cut_a_token_get_one_warning():
    X = [*TRAIN[0], "Kalo Mira Netu left.", "Kalomira left.", "Kalo  left."]
    y = [*TRAIN[1], [(0, 9, "PER"), (5, 14, "PER")], [(0, 4, "PER")], [(0, 5, "PER")]]
    with pytest.warns(UserWarning, match="within a token") as caught:
        quick().fit(X, y)
    (message,) = (str(each.message) for each in caught)
    assert re.search(r"^1 of the \d+ spans start.*\n  text 81, .*'Kalo' in 'Kalomira'\n", message)
    assert re.search(
        r"\n1 of the \d+ spans cross.*\n  text 80, \(5, 14, 'PER'\): 'Mira Netu'$", message
    )


@pytest.mark.parametrize(
    ("X", "y", "error", "message"),
    [
        (["a", "bc"], [[], [(1, 3, "X")]], ValueError, r"\(1, 3, 'X'\) lies outside text 1"),
        (["ab"], [[(1, 1, "X")]], ValueError, "text 0 in y must have 0 <= start < end"),
        (["ab"], [[(0.0, 1, "X")]], TypeError, "of text 0 in y is not"),
        (["ab"], [(0, 1, "X")], TypeError, "of text 0 in y is not"),
        (["ab"], [7], TypeError, r"text 0 in y.*\[\] for none"),
        (["ab"], [None], ValueError, "no span to learn from"),
        (["ab"], [[], []], ValueError, "1 texts, but y has spans for 2"),
        ("ab", [[]], TypeError, r"pass \[X\]"),
        ([["a", "b"]], [[]], TypeError, "Text 0 of X"),
        (["ab"], [[]], ValueError, "no span to learn from"),
        (["a b"], [[(0, 1, 1), (2, 3, "1")]], TypeError, "mixes"),
    ],
)
def test_bad_input_is_named(X, y, error, message):
    with pytest.raises(error, match=message):
        SpanExtractor().fit(X, y)


@pytest.mark.parametrize("names", [(0, 1), ("", "O"), ("B-x|y", "場所\n")])
def test_any_labels_come_back_as_they_are(names):
    def renamed(y):
        return [[(a, b, names[label == "LOC"]) for a, b, label in spans] for spans in y]

    assert quick().fit(TRAIN[0], renamed(TRAIN[1])).predict(TEST[0]) == renamed(TEST[1])


def test_columns_of_a_frame_from_parquet(tmp_path, model):
    spans = [[dict(zip(("start", "end", "label"), s, strict=True)) for s in own] for own in TEST[1]]
    pd.DataFrame({"text": TEST[0], "spans": spans}).to_parquet(tmp_path / "a.parquet")
    frame = pd.read_parquet(tmp_path / "a.parquet")
    assert model.score(frame["text"], frame["spans"]) == 1


def test_confidences_follow_how_often_the_labels_agree():
    def noisy(n_texts, seed):
        r, (X, y) = Random(seed), notes(n_texts, seed)
        return X, [
            [(a, b, "X" if k == "LOC" and r.random() < 0.35 else k) for a, b, k in own] for own in y
        ]

    found = [span for spans in quick().fit(*noisy(600, 0)).extract(TEST[0]) for span in spans]
    people, places = (
        [s.confidence for s in found if (s.label == "PER") == side] for side in (True, False)
    )
    assert np.mean(people) > 0.9
    assert np.mean(places) == pytest.approx(0.6, abs=0.12)


def test_min_confidence_leaves_out_the_same_spans_everywhere(model):
    found = model.extract(TEST[0])
    least = float(np.median([span.confidence for spans in found for span in spans]))
    strict = deepcopy(model).set_params(min_confidence=least)
    kept = [[span for span in spans if span.confidence >= least] for spans in found]
    assert strict.extract(TEST[0]) == kept != found
    assert strict.predict(TEST[0]) == [[span[:3] for span in spans] for spans in kept]
    assert strict.score(*TEST) == pytest.approx(span_f1(TEST[1], kept))


def test_a_text_of_no_weight_teaches_and_counts_nothing():
    X, y = [*TRAIN[0], "Nothing happened today."], [*TRAIN[1], [(0, 7, "ODD")]]
    weights = [1, 2] * 40 + [0]
    model = quick().fit(X, y, sample_weight=weights)
    assert list(model.classes_) == ["LOC", "PER"]
    assert model.score(X, y) < model.score(X, y, sample_weight=weights) == 1


def test_partial_fit_learns_new_labels_and_nesting_and_leaves_copies_alone(model):
    later, before = deepcopy(model), model.extract(TEST[0])
    shared = later.tagger_
    for seed in range(2, 8):
        later.partial_fit(*notes(60, seed, NESTED))
    assert later.score(*notes(40, 1, NESTED)) > 0.95
    assert (shared[-1].n_iter_, model.extract(TEST[0])) == (model.tagger_[-1].n_iter_, before)


def test_texts_that_come_again_do_not_raise_confidences():
    def noisy(seed):
        r, (X, y) = Random(seed), notes(200, seed, FORMS[:1])
        return X, [[(a, b, r.choice("AB")) for a, b, _ in own] for own in y]

    model = SpanExtractor(random_state=0).partial_fit(*noisy(0))
    for _ in range(4):
        model.partial_fit(*noisy(1))
    found = [span.confidence for spans in model.extract(noisy(2)[0]) for span in spans]
    assert np.mean(found) == pytest.approx(0.5, abs=0.12)


def test_partial_fit_from_nothing_and_on_a_batch_without_spans():
    model = SpanExtractor(random_state=0)
    for seed in range(2, 6):
        model.partial_fit(*notes(60, seed))
    assert model.partial_fit([FORMS[-1], ""], [[], []]).score(*TEST) > 0.95


def test_early_stopping_keeps_the_best_epoch_by_span_f1():
    model = SpanExtractor(early_stopping=True, n_iter_no_change=2, random_state=0).fit(*notes(200))
    scores = model.validation_scores_
    assert model.tagger_[-1].n_iter_ == np.argmax(scores) + 1 == len(scores) - 2
    assert model.score(*TEST) > 0.9


def test_a_tagger_without_epochs_is_named():
    model = SpanExtractor(make_pipeline(TokenFeatures(), CRFTagger()))
    with pytest.raises(TypeError, match="CRFTagger has no partial_fit"):
        model.partial_fit(*TRAIN)
    with pytest.raises(TypeError, match=r"early_stopping.*CRFTagger"):
        model.set_params(early_stopping=True).fit(*TRAIN)


def test_it_is_searched_down_to_the_tagger():
    grid = {"tagger__tokenfeatures__window": [0, 2]}
    assert grid.keys() < SpanExtractor().get_params().keys()
    search = GridSearchCV(quick(), grid, scoring=span_f1_scorer, cv=2).fit(*TRAIN)
    assert search.best_params_ == {"tagger__tokenfeatures__window": 2}
    assert span_f1(TRAIN[1], list(cross_val_predict(quick(), *TRAIN, cv=2))) > 0.9
    assert SpanExtractor().tagger is None


def test_the_seed_settles_the_model_and_the_given_tagger_stays_unfitted():
    given = make_pipeline(TokenFeatures(), LeftToRightTagger(max_iter=2))
    one = SpanExtractor(given, random_state=0)
    assert one.fit(*TRAIN).extract(TEST[0]) == clone(one).fit(*TRAIN).extract(TEST[0])
    assert (given[-1].random_state, hasattr(given[-1], "classes_")) == (None, False)


def test_compact_keeps_the_answers(model):
    small = pickle.loads(pickle.dumps(compact(deepcopy(model))))
    assert small.predict(TEST[0]) == TEST[1]
    assert len(pickle.dumps(small)) < 0.4 * len(pickle.dumps(model))


@pytest.mark.parametrize("unit", [" ".join(TEST[0]), "word " * 500], ids=["notes", "no breaks"])
def test_a_long_text_takes_little_more_memory_than_its_offsets(model, unit, monkeypatch):
    # Tracing is slow, so batches shrink with the texts. Either text still fills a batch.
    monkeypatch.setattr(_model, "_BATCH_TOKENS", _model._BATCH_TOKENS // 5)
    peaks = []
    for size in (80_000, 240_000):
        text = unit * (size // len(unit))
        tracemalloc.start()
        model.predict([text])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 30 * 160_000
