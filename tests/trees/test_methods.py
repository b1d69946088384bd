"""Choosing between building and selecting."""

import gc
from random import Random

import pytest
from sklearn.model_selection import GroupKFold, cross_validate

from crsklearn import TreeTransformer
from tests.trees.sites import advert, adverts


@pytest.mark.parametrize("method", ["building", "selecting"])
@pytest.mark.parametrize("n_sites", [1, 2, 6])
@pytest.mark.filterwarnings("ignore:.*could not be traced")
def test_the_method_that_is_asked_for_is_taken(method, n_sites):
    X, y = adverts(range(n_sites), n_pages=4)
    y = [{"title": job["title"]} for job in y]
    model = TreeTransformer(method=method, random_state=0).fit(X, y)
    assert model.method_ == method
    assert model.predict(X) == y
    assert all(value.confidence > 0.5 for values in model.extract(X) for value in values)


def test_every_fold_of_a_few_sites_selects():
    X, y = adverts(range(3), n_pages=2)
    y = [{"title": job["title"]} for job in y]
    options = {"groups": [0, 0, 1, 1, 2, 2], "cv": GroupKFold(3), "return_estimator": True}
    for method, expected in [("auto", "building"), ("selecting", "selecting")]:
        folds = cross_validate(TreeTransformer(method=method), X, y, **options)["estimator"]
        assert {model.method_ for model in folds} == {expected}


@pytest.mark.parametrize(
    "write", ["<job><a>{title}</a><b>{firm}</b></job>".format, lambda title, firm: [firm, title]]
)
def test_it_selects_from_xml_and_segments_too(write):
    y = [{key: advert(Random(seed))[key] for key in ("title", "firm")} for seed in range(12)]
    y = [job | {"firm": job["firm"].replace("&", "and")} for job in y]
    X = [write(**job) for job in y]
    model = TreeTransformer(method="selecting", random_state=0).fit(X[:8], y[:8])
    assert model.predict(X[8:]) == y[8:]


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([{"rows": [{"a": ["x", "y"]}, {"a": "y"}]}] * 2, "'rows/a' is a list in a list"),
        ([{"r": [{"s": [{"a": "x"}, {"a": "y"}]}] * 2}] * 2, "'r/s' is a list in a list"),
        ([[["x"], ["y"]]] * 2, "'item/item' is a list in a list"),
        (["<r><p><a>x</a></p><p><a>y</a></p></r>"] * 2, "'p' repeats in XML"),
        ([{"a": "x"}, {"a": {"b": "y"}}], "'a' holds a value in one place, and fields in another"),
        ([{}, {}], "no target has a value"),
        (["<r><a k='1'>x</a></r>"] * 2, "in target 0, 'a' has attributes"),
        (["<r><a>x<b>y</b></a></r>"] * 2, "'a' has text that is in no field of its own"),
        (["<r><a>x</a></r>", "<s><a>x</a></s>"], "different roots"),
        (["<r><a>x</a><b>y</b></r>", "<r><b>y</b><a>x</a></r>"], "'a' and 'b' come in varying"),
        (["<r><a>x</a><b/></r>"] * 2, "'b' is empty"),
    ],
)
def test_selecting_says_why_it_cannot_take_the_targets(y, cause):
    with pytest.raises(ValueError, match=f"^Selecting needs .* but .*{cause}"):
        TreeTransformer(method="selecting").fit(["<p>x</p><p>y</p>"] * 2, y)


@pytest.mark.parametrize(
    ("params", "size", "message"),
    [
        ({"method": "selecting"}, 1, "two or more documents"),
        ({"method": "selecting", "collapsed": True}, 2, "say how to build"),
        ({"method": "selecting", "schema": "<!ELEMENT r ANY>"}, 2, "say how to build"),
        ({"method": "select"}, 2, "'method' parameter"),
    ],
)
def test_parameters_that_rule_a_method_out(params, size, message):
    with pytest.raises(ValueError, match=message):
        TreeTransformer(**params).fit(["<p>x</p>"] * size, ["<r><a>x</a></r>"] * size)


@pytest.mark.parametrize("method", ["building", "selecting"])
def test_predicting_leaves_the_garbage_collector_on(method, monkeypatch):
    X, y = ["<h1>Sofa</h1>", "<h1>Stool</h1>"], [{"name": "Sofa"}, {"name": "Stool"}]
    model = TreeTransformer(method=method).fit(X, y)
    assert gc.isenabled()
    monkeypatch.delattr(gc, "disable")
    assert model.predict(X) == y
    assert model.extract(X)[0][0].value == "Sofa"


@pytest.mark.parametrize("method", ["building", "selecting"])
@pytest.mark.parametrize("tag", ["b", "code", "small", "kbd", "time"])
def test_any_inline_tag_within_data_leaves_its_line_whole(method, tag):
    page = '<script type=application/json>{{"text": "Use <{0}>{1}</{0}>, then stop."}}</script>'
    words = ["cd", "cp", "mv", "rm"]
    X, y = [page.format("b", w) for w in words], [{"text": f"Use {w}, then stop."} for w in words]
    model = TreeTransformer(method=method, random_state=0).fit(X, y)
    assert model.predict([page.format(tag, "ls")]) == [{"text": "Use ls, then stop."}]
