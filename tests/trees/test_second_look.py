"""Building takes the page's best leaf for a field that it would otherwise leave out."""

from copy import deepcopy
from itertools import product

import pytest

from crsklearn import TreeTransformer
from crsklearn.inspection import trace

PAGE = "<h1>{}</h1><p>Free delivery<div><i>{}</i><{tag} class={kind}>{}</{tag}></div><p>{}<p>Bye"
CHANGED = [
    PAGE.format("Sofa", caption, maker, after, tag=tag, kind=kind)
    for caption, maker, after, tag, kind in product(
        ["By:", "From"], ["Maker Z", "zed ltd"], ["Thanks", "New"], "bi", ["by", "x"]
    )
]


def fit(makers):
    X = [
        PAGE.format(f"Lamp {i}", "By:", each, "Thanks", tag="b", kind="by")
        for i, each in enumerate(makers)
    ]
    y = [{"name": f"Lamp {i}", "by": each} for i, each in enumerate(makers)]
    return TreeTransformer(method="building", min_confidence=0.0, random_state=0).fit(X, y)


def mended(model):
    plain = deepcopy(model)
    plain._fitted_model.method.constraints.expected.clear()
    records = zip(CHANGED, plain.predict(CHANGED), model.predict(CHANGED), strict=True)
    return [(page, old, new) for page, old, new in records if old != new]


def test_a_near_miss_fills_the_field_with_a_low_confidence():
    model = fit([f"Maker {each}" for each in "ABCDEFGH"])
    found = mended(model)
    assert found
    for page, old, new in found:
        assert new == old | {"by": "Maker Z" if "Maker Z" in page else "zed ltd"}
        name, by = model.extract([page])[0]
        assert by.confidence < min(0.5, name.confidence)
        assert trace(model, page).output == new


@pytest.mark.parametrize("page", ["<h1>Sofa</h1><p>Free delivery<p>Thanks<p>Bye", "<h1>Sofa</h1>"])
def test_a_page_that_plainly_lacks_the_field_gets_none(page):
    assert fit([f"Maker {each}" for each in "ABCDEFGH"]).predict([page])[0].get("by") is None


def test_a_field_that_examples_often_lack_gets_no_second_look():
    assert not mended(fit([f"Maker {each}" for each in "ABCDEFGH"] + [""] * 3))
