"""What a stored model gives away of its examples, with secrets planted in them."""

import pickle
import re
from copy import deepcopy
from random import Random

import numpy as np
import pytest
from scipy.stats import kendalltau
from sklearn.pipeline import make_pipeline

from crsklearn import (
    DependencyParser,
    GraphLabeler,
    LeftToRightTagger,
    ProgramEstimator,
    SpanExtractor,
    TreeTransformer,
    choose,
    compact,
)
from crsklearn.baselines import CRFTagger
from crsklearn.features import TokenFeatures
from crsklearn.inspection import top_features

_random = Random(0)
SECRET = ["qx" + "".join(_random.choices("bcdfghklmnp", k=6)) for _ in range(60)]
LABELS = ["ab"[n % 3 == 0] for n in range(len(SECRET))]
DICTS = [{"word": word} for word in SECRET]


def tag(words, labels=None):
    for t, word in enumerate(words):
        yield choose("ab", features={"word": word}, oracle=labels and labels[t])


def pick(words):
    for word in words:
        yield choose([word, "-"], features=["any"], oracle=word)


def pages(method):
    text = "".join(f"<p>{word}</p>" for word in SECRET)
    X = [f"<h1>Item {n}</h1>{text}" for n in range(3)]
    return TreeTransformer(method=method).fit(X, [{"name": f"Item {n}"} for n in range(3)])


MODELS = {
    "tagger": lambda: LeftToRightTagger(joined_features=["word"]).fit([DICTS], [LABELS]),
    "pipeline": lambda: make_pipeline(TokenFeatures(), LeftToRightTagger()).fit([SECRET], [LABELS]),
    "stream": lambda: LeftToRightTagger().fit([[{}]], [["a"]]).partial_fit([DICTS], [LABELS]),
    "baseline": lambda: CRFTagger(max_iter=5).fit([DICTS], [LABELS]),
    "spans": lambda: SpanExtractor().fit([f"Ada {' '.join(SECRET)}"], [[(0, 3, "PER")]]),
    "parser": lambda: DependencyParser().fit([SECRET], [list(enumerate(LABELS))]),
    "graph": lambda: GraphLabeler().fit([(DICTS, np.eye(60))], [LABELS]),
    "program": lambda: ProgramEstimator(tag).fit([SECRET], [LABELS]),
    "choices": lambda: ProgramEstimator(pick).fit([SECRET]),
    "building": lambda: pages("building"),
    "selecting": lambda: pages("selecting"),
}


@pytest.mark.parametrize("name", MODELS)
def test_no_table_follows_the_order_of_the_text(name):
    model = MODELS[name]()
    for each in model, compact(deepcopy(model)):
        found = re.findall(r"qx[b-p]{6}", pickle.dumps(each).decode("latin-1"))
        places = [SECRET.index(word) for word in found if word in SECRET]
        for start in range(0, len(places) - 30, 15):
            assert kendalltau(range(30), places[start : start + 30]).statistic < 0.6


@pytest.mark.parametrize("name", ["tagger", "parser", "building"])
def test_keyed_weights_are_not_in_the_order_of_training(name):
    for weights in MODELS[name]()._fitted_model.policy.heads:
        keys = weights.keys.to_array().tolist()
        assert keys == sorted(keys)


def with_cards():
    return [["we", "met", "Ada", "with", "card", f"4111{n * 7919:08}"] for n in range(300)]


def test_a_compact_tagger_or_parser_keeps_only_the_words_that_its_weights_name():
    X = with_cards()
    tagger = make_pipeline(TokenFeatures(), LeftToRightTagger(random_state=0))
    tagger.fit(X, [["O", "O", "B-PER", "O", "O", "O"]] * len(X))
    parser = DependencyParser(random_state=0).fit(X, [list(enumerate("abcdef"))] * len(X))
    for model in tagger, parser:
        before, stored = model.predict(X), pickle.dumps(compact(model))
        assert model.predict(X) == before
        weighted = str([*top_features(model, n=10**6).values()])
        kept = [card for *_, card in X if card.encode() in stored]
        assert len(kept) < len(X) / 3
        assert all(card in weighted for card in kept)


@pytest.mark.filterwarnings("ignore:.*could not be traced")
@pytest.mark.parametrize("method", ["building", "selecting"])
def test_a_compact_tree_model_keeps_no_stray_text_of_one_example(method):
    page = "<h1>{}</h1><p>{}</p><p>Price: ${}</p><footer>{}</footer>".format
    items = [("Lamp", 12.5), ("Stool", 30.5), ("Rug", 89.5), ("Desk", 70.5)]
    X = [page(n, f"{n.lower()}77@a.example", p, f"Ask Quibble{n.lower()}") for n, p in items]
    y = [{"name": name, "price": price} for name, price in items]
    y[0]["name"] = "Mr Nobody, 123-45-6789"
    model = compact(TreeTransformer(method=method, random_state=0).fit(X, y))
    assert not re.findall(rb"(?i)\w+77|123-45|quibble\w+", pickle.dumps(model))
    assert model.predict(X[1:]) == y[1:]
