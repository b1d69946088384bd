"""From the pages of one or two sites to those of others, at the defaults."""

import pickle
from copy import deepcopy
from functools import cache
from random import Random

import lxml.html
import pytest

from crsklearn import TreeTransformer, compact
from crsklearn.inspection import compare, trace

_FIRST, _LAST = ["Ann", "Bo", "Cleo", "Dev", "Eli", "Fay"], ["Lee", "Ek", "Roth", "Day", "Cho"]
_WORDS = ["Silent", "River", "Winter", "Garden", "Stone", "Harbour", "Letters", "Night", "Orchard"]
MENU = "<nav><a href=/1>Paperbacks</a> <a href=/2>Bestsellers</a> <a href=/3>Fiction</a></nav>"
SITES = [
    "<title>{title} - Ink</title><body>{menu}<h1 class=hd>{title}</h1><table class=t>"
    "<tr><th>Author:<td>{author}<tr><th>ISBN:<td>{isbn}<tr><th>Price:<td>${price}</table>"
    "<p>Shipping: $3.95",
    "<title>Buy {title}</title><body>{menu}<main><h2 class=x1>{title}</h2>"
    "<p class=x2>Author: {author}<p class=x3>Translator: Gus Ode<p class=x4>ISBN: {isbn}"
    "<p class=x5>Price: ${price}</main>",
    "<title>{title}</title><body>{menu}<div class=book><h1>{title}</h1><b class=price>${price}</b>"
    "<dl class=d><dt>Reviewer<dd>Ida Orr<dt>Author<dd>{author}<dt>ISBN<dd>{isbn}</dl></div>",
]
OTHER_KINDS = [
    "<title>Welder</title><nav><a href=/>Careers</a></nav><h1>Welder</h1><p>Employer: Orr Ltd"
    "<p>Location: Leeds<p>Reference: 20481<p>Applications close on Friday",
    "<title>Not Found</title><h1>Not Found</h1><p>nginx",
    "",
]


def books(site, size=8, seed=0):
    r = Random(f"{site} {seed}")
    y = [
        {
            "title": " ".join(r.sample(_WORDS, r.randrange(2, 4))),
            "author": f"{r.choice(_FIRST)} {r.choice(_LAST)}",
            "isbn": f"978{r.randrange(10**10):010}",
            "price": r.randrange(5, 40) + 0.99,
        }
        for _ in range(size)
    ]
    return [SITES[site].format(menu=MENU, **book) for book in y], y


@cache
def fitted(site):
    return TreeTransformer(random_state=0).fit(*books(site))


@pytest.mark.parametrize("labelled", range(3))
@pytest.mark.parametrize("site", range(3))
def test_one_site_teaches_the_others(labelled, site):
    X, y = books(site, seed=1)
    assert fitted(labelled).predict(X) == y


@pytest.mark.parametrize("site", range(3))
def test_a_page_of_another_kind_gives_nothing(site):
    assert fitted(site).predict(OTHER_KINDS) == [{}, {}, {}]


def test_only_pages_of_another_kind_are_warned_of():
    with pytest.warns(UserWarning, match="3 of the 4 documents are unlike.* document 1"):
        fitted(0).predict([*books(2, 1)[0], *OTHER_KINDS])


def test_a_field_that_another_site_lacks_is_left_out():
    (page,), (book,) = books(1, 1)
    del book["isbn"]
    page = page.replace("ISBN: ", "Pages: 312<!--").replace("<p class=x5>", "--><p class=x5>")
    assert fitted(0).predict([page]) == [book]


def test_building_alone_is_for_its_own_site():
    model = TreeTransformer(method="building", random_state=0).fit(*books(0))
    assert model.predict(books(2)[0]) == [{}] * 8


def test_values_of_another_site_are_located_traced_and_compared():
    model, (X, y) = fitted(0), books(1, 2)
    for value in model.extract(X)[0]:
        (element,) = lxml.html.fromstring(X[0]).xpath(value.xpath)
        assert str(value.value) in element.text_content()
    followed = trace(model, X[0])
    assert followed.output == y[0]
    assert [each.subject for each in followed.decisions] == list(y[0])
    assert "key_before_colon" in str(followed)
    assert {row.verdict for rows in compare(model, X, y).documents for row in rows} == {"right"}


def test_a_compact_model_keeps_both_parts():
    small = pickle.dumps(compact(deepcopy(fitted(0))))
    assert len(small) < len(pickle.dumps(fitted(0)))
    for site in range(3):
        X, y = books(site, seed=1)
        assert pickle.loads(small).predict(X) == y


def test_a_prediction_does_not_depend_on_its_batch():
    X = [*books(0, 2)[0], OTHER_KINDS[0], *books(1, 2)[0]]
    model = deepcopy(fitted(0)).set_params(n_jobs=2)
    assert model.extract(X) == [model.extract([page])[0] for page in X]


def test_json_of_another_service_is_read():
    _, y = books(0)
    X = [{"item": {"title": b["title"], "by": {"author": b["author"]}}, "ok": True} for b in y]
    y = [{key: book[key] for key in ("title", "author")} for book in y]
    other = {"status": "Done", "data": {"authorName": "Gus Ode", "bookTitle": "Stone River"}}
    model = TreeTransformer(random_state=0).fit(X, y)
    assert model.predict([other]) == [{"title": "Stone River", "author": "Gus Ode"}]
