"""Lists of records, on sites that no example has."""

import pickle
from datetime import date
from functools import cache
from random import Random

import lxml.html
import pytest

from crsklearn import TreeTransformer
from crsklearn.inspection import top_features, trace
from crsklearn.learners import Searn

_USERS = ["ann_l", "bo77", "cleo", "dev_r", "eli5", "fay_d", "gus"]
_WORDS = [
    "the",
    "a",
    "oven",
    "pump",
    "wire",
    "fuse",
    "works",
    "fails",
    "again",
    "today",
    "after",
    "cleaning",
    "it",
    "check",
    "my",
    "new",
]
#: Each has the markup around the rows, and that of one.
FORMS = [
    ("<ul class={c}s>{}</ul>", "<li class={c}>{user}{day}{text}"),
    (
        "<div>{}</div>",
        "<div id=p{n} class='{odd} {c}'><header>{day}{user}</header>{text}</div>",
    ),
    ("<table>{}</table>", "<tr class={c}><td>{user}<td>{day}<tr><td colspan=2>{text}"),
    ("<main>{}</main>", "<section><div class={c}>{user}<div>{text}{day}</div></div></section>"),
]


def thread(site, size=None, n_lines=2):
    r = Random(site)
    own = "".join(r.choices("bcdfgklm", k=5))
    posts = [
        {
            "author": r.choice(_USERS),
            "date": date(2021, r.randrange(1, 13), r.randrange(1, 29)),
            "text": [" ".join(r.choices(_WORDS, k=r.randrange(5, 12))) for _ in range(n_lines)],
        }
        for _ in range(size or r.randrange(3, 8))
    ]
    around, row = FORMS[site % len(FORMS)]
    rows = "".join(
        row.format(
            c=own,
            n=n,
            odd=("even", "odd")[n % 2],
            user=f"<a class={own}-author href=/u>{post['author']}</a> ",
            day=f"<time class={own}-date>{post['date']:%B %d, %Y}</time> ",
            text=f"<div class={own}-body><p>{'<p>'.join(post['text'])}</div><a href=/q>Quote</a>",
        )
        for n, post in enumerate(posts)
    )
    title = " ".join(r.choices(_WORDS, k=4)).title()
    links = "".join(f"<li class={own}-nav><a href=/{w}>{w}</a>" for w in r.sample(_WORDS, 6))
    page = (
        f"<title>{title}</title><ol class={own}-menu>{links}</ol><h1 class={own}-h>{title}</h1>"
        f"{around.format(rows, c=own)}<footer class={own}-f>Today is May 2, 2022</footer>"
    )
    return page, {"title": title, "posts": [p | {"text": " ".join(p["text"])} for p in posts]}


def threads(sites, **options):
    return tuple(map(list, zip(*(thread(site, **options) for site in sites), strict=True)))


TRAIN, TEST = threads(range(16)), threads(range(100, 112))


@cache
def fitted():
    return TreeTransformer(random_state=0).fit(*TRAIN)


def test_rows_and_a_plain_field_carry_over():
    assert fitted().explained_ == 1
    assert fitted().predict(TEST[0]) == TEST[1]
    assert pickle.loads(pickle.dumps(fitted())).compact().predict(TEST[0]) == TEST[1]


def test_a_form_of_row_that_no_example_has_is_read():
    model = TreeTransformer(random_state=0).fit(*threads(n for n in range(20) if n % 4 != 3))
    X, y = threads([103, 107])
    assert model.predict(X) == y


def test_one_labelled_site_teaches_the_rows_of_others():
    examples = [thread(0, size=size, n_lines=size % 3 + 1) for size in range(3, 11)]
    model = TreeTransformer(random_state=0).fit(*zip(*examples, strict=True))
    X, y = threads([101, 103])
    found = [post.get("date") for each in model.predict(X) for post in each["posts"]]
    assert found == [post["date"] for each in y for post in each["posts"]]


def test_a_few_labelled_rows_of_each_page_will_do():
    y = [each | {"posts": [*each["posts"][:2], ...]} for each in TRAIN[1]]
    assert TreeTransformer(random_state=0).fit(TRAIN[0], y).predict(TEST[0]) == TEST[1]


def test_the_list_may_be_the_whole_target():
    model = TreeTransformer(random_state=0).fit(TRAIN[0], [each["posts"] for each in TRAIN[1]])
    assert model.predict(TEST[0]) == [each["posts"] for each in TEST[1]]


def test_a_row_that_lacks_a_value_does_not_take_that_of_the_next():
    page, record = thread(100, size=5)
    page = page.replace(f"{record['posts'][1].pop('date'):%B %d, %Y}", "")
    assert fitted().predict([page]) == [record]


def shop(
    items, row="<li class=hit><h3 class=t>{name}</h3><b class=c>${price}</b>", around="<ul>{}</ul>"
):
    return "<h1 class=top>Shop</h1>" + around.format("".join(row.format(**each) for each in items))


def goods(size):
    r = Random(size)
    names = (" ".join(r.sample(_WORDS, 2)).title() for _ in range(size))
    return [{"name": name, "price": r.randrange(5, 90) + 0.25} for name in names]


@cache
def of_one_shop():
    y = list(map(goods, range(3, 11)))
    return TreeTransformer(random_state=0).fit(map(shop, y), y)


def test_the_cards_of_a_grid_are_the_rows_and_not_its_lines():
    items, card = goods(12), "<div><h3 class=name>{name}</h3><b class=price>${price}</b></div>"
    lines = ("".join(card.format(**each) for each in items[at : at + 2]) for at in range(0, 12, 2))
    assert of_one_shop().predict(["".join(map("<section>{}</section>".format, lines))]) == [items]


def test_a_column_that_other_rows_pass_over_does_not_stand_in():
    items, row = (
        goods(12),
        "<tr><td class=name>{name}<td class=price>${price}<td class=s>Post $3.95",
    )
    page = shop(items, row, "<table>{}</table>").replace(f"${items[1].pop('price')}", "Sold out")
    assert of_one_shop().predict([page]) == [items]


def test_a_bare_number_is_no_price_if_the_examples_all_have_a_currency():
    items = goods(12)
    page = shop(items, "<p><a class=name>{name}</a> <i class=rating>{price}</i>", "<main>{}</main>")
    assert not any("price" in each for each in of_one_shop().predict([page])[0])


def test_a_list_of_another_kind_gives_nothing():
    page = shop(goods(12), "<p><a>{name}</a> <i>${price}</i> an hour", "<main>{}</main>")
    assert of_one_shop().predict([page.replace("Shop", "Jobs")]) == [[]]


def test_a_long_value_is_taken_whole():
    model = TreeTransformer(random_state=0).fit(*threads(range(8), n_lines=10))
    X, y = threads([100, 101], n_lines=60)
    assert model.predict(X) == y


@pytest.mark.parametrize(
    "page", ["", "<h1>Shop</h1><ul><li><a href=/a>Lamps</a><li><a href=/b>Rugs</a></ul>"]
)
def test_a_page_without_such_rows_has_none(page):
    assert fitted().predict([page])[0]["posts"] == []


def test_each_value_is_located_in_its_own_row():
    page = TEST[0][0]
    for each in fitted().extract([page])[0]:
        (element,) = lxml.html.fromstring(page).xpath(each.xpath)
        if each.path.startswith("posts"):
            (row,) = element.iterancestors("li")
            assert row.getparent().index(row) == int(each.path.split("/")[1])


def test_the_trace_chooses_the_rows_and_then_each_value():
    page, record = thread(100, size=3)
    followed = trace(fitted(), page)
    assert followed.output == record
    subjects = [each.subject for each in followed.decisions]
    assert subjects[:3] == ["title", "the rows of posts", "posts/author in row 1"]
    assert followed.decisions[1].chosen.action.startswith("3 <li>")
    assert "rows=" in str(top_features(fitted()))


@pytest.mark.parametrize(
    "params", [{"beam_size": 3}, {"n_shards": 2}, {"learner": Searn()}], ids=str
)
def test_the_engine_s_options_apply(params):
    model = TreeTransformer(random_state=0, max_iter=3, **params).fit(*TRAIN)
    assert model.score(*TEST) > 0.85
