"""What prediction and training leave out to save time, and that it changes no answer."""

import pickle

import numpy as np
import pytest

from crsklearn import TreeTransformer
from crsklearn.learners import CRank
from crsklearn.trees.build import _settings
from tests.trees.conversions import Draw

MENU = "<ul class=menu>" + "".join(f"<li><a href=/{i}>Section {i}</a>" for i in range(30)) + "</ul>"


def shop(n_pages, seed=0):
    draw = Draw(seed)
    y = [{"name": draw.name(), "maker": draw.name(), "price": i + 0.5} for i in range(n_pages)]
    page = (
        "{0}<h1>{name}</h1><table><tr><th>Maker:<td>{maker}<tr><th>Sold by:<td>Us"
        "<tr><th>Price:<td>${price}</table><p class=legal>No returns</p>{0}"
    )
    return [page.format(MENU, **record) for record in y], y


def encode(model, page, skips):
    method = model._fitted_model.method
    source = method.read(page, 0)
    problem = method.encode([source], grow=False, skips=skips)
    return source.texts, np.split(problem.indices, problem.indptr[1:-1])


@pytest.mark.parametrize("change", [str, lambda page: page.replace("ul", "ol", 2)])
def test_leaves_that_are_not_boilerplate_keep_their_features(change):
    model = TreeTransformer(random_state=0).fit(*shop(6))
    model = pickle.loads(pickle.dumps(model.compact()))
    X, y = shop(3, seed=1)
    for page, record in zip(map(change, X), y, strict=True):
        texts, everything = encode(model, page, skips=False)
        _, fewer = encode(model, page, skips=True)
        kept = {text for text, ids in zip(texts, fewer, strict=True) if len(ids)}
        assert kept >= {record["name"], record["maker"]}
        assert "No returns" not in kept
        assert ("Section 7" in kept) == (change is not str)  # a path that is new is looked at
        for all_ids, ids in zip(everything, fewer, strict=True):
            assert ids.tolist() in ([], all_ids.tolist())
        assert model.predict([page]) == [record]


@pytest.mark.parametrize("form", [dict, "<d><name>{name}</name><text>{text}</text></d>".format])
def test_a_new_text_at_a_path_of_boilerplate_is_read(form):
    page = "<h1>{0}</h1><p>{1} <{tag}>{2}</{tag}> {3}</p><hr><p><a>Back to top</a></p>".format
    draw = Draw(0)
    parts = [[draw.name() for _ in range(4)] for _ in range(12)]
    X = [page(*each, tag=["b", "i", "em"][i % 3]) for i, each in enumerate(parts)]
    y = [form(name=name, text=" ".join(text)) for name, *text in parts]
    model = TreeTransformer(random_state=0).fit(X, y)
    new = page("Pills", "do", "not", "swallow", tag="a")
    texts, features = encode(model, new, skips=True)
    skipped = [text for text, ids in zip(texts, features, strict=True) if not len(ids)]
    assert skipped == ["Back to top"]
    found = model.predict([new])
    if form is dict:
        assert found == [{"name": "Pills", "text": "do not swallow"}]
    model._fitted_model.method.encoder.boilerplate.clear()
    assert model.predict([new]) == found


def test_a_few_pages_show_no_boilerplate():
    model = TreeTransformer(random_state=0).fit(*shop(4))
    assert all(map(len, encode(model, shop(1)[0][0], skips=True)[1]))


def test_a_path_that_once_held_a_value_is_not_boilerplate():
    X, y = shop(8)
    X[3], y[3] = X[3].replace("No returns", "Free returns"), y[3] | {"terms": "Free returns"}
    texts, features = encode(TreeTransformer(random_state=0).fit(X, y), X[0], skips=True)
    assert len(features[texts.index("No returns")])


@pytest.mark.parametrize("n_shards", [1, 2])
def test_training_on_many_values_skips_decisions_and_learns_as_well(monkeypatch, n_shards):
    def fit(**params):
        model = TreeTransformer(
            learner=CRank(dropout=0.5, **params), n_shards=n_shards, random_state=0
        )
        return model.fit(*shop(20))

    plain = fit(shrinking=False)
    monkeypatch.setattr(_settings, "MANY_VALUES", 50)
    skipping, (X, y) = fit(), shop(20, seed=1)
    assert skipping.predict(X) == plain.predict(X) == y
    losses = [[epoch["loss"] for epoch in each.history_] for each in (skipping, plain)]
    assert losses[0][0] == losses[1][0]  # nothing is skipped before it has been scored
    assert losses[0][1:] != losses[1][1:]
