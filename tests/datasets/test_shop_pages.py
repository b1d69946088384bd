import json

import pytest
from lxml import etree

from crsklearn.datasets import make_shop_pages

PAGES, RECORDS = make_shop_pages(n_layouts=4)


def test_every_value_is_on_its_page():
    for page, record in zip(PAGES, RECORDS, strict=True):
        root = etree.HTML(page)
        text = "\n".join(root.itertext())
        values = [record["name"], record.get("brand", ""), f"{record['price']:.2f}"]
        values += record["features"]
        values += [str(value) for variant in record["variants"] for value in variant.values()]
        assert all(value in text for value in values)
        assert record["image"] in root.xpath("//@*")
        assert record["image"] not in text


def test_records_are_plain_json_with_optional_fields():
    assert repr(json.loads(json.dumps(RECORDS))) == repr(RECORDS)
    assert {"brand" in record for record in RECORDS} == {True, False}
    assert {len(record["features"]) for record in RECORDS} == {0, 1, 2, 3, 4}
    assert {"note" in each for record in RECORDS for each in record["variants"]} == {True, False}


@pytest.mark.parametrize("n_layouts", [1, 2, 3, 4])
def test_layouts_change_the_pages_but_not_the_products(n_layouts):
    pages, records = make_shop_pages(n_layouts=n_layouts)
    assert len({page[:25] for page in pages}) == n_layouts
    assert records == RECORDS


def test_the_seed_decides_the_products():
    assert make_shop_pages(5, random_state=1) == make_shop_pages(5, random_state=1)
    assert make_shop_pages(5, random_state=1) != make_shop_pages(5, random_state=2)


@pytest.mark.parametrize(("name", "value"), [("n_pages", 0), ("n_layouts", 0), ("n_layouts", 5)])
def test_bad_sizes_are_refused(name, value):
    with pytest.raises(ValueError, match=name):
        make_shop_pages(**{name: value})
