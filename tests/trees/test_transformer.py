import os
import pickle
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
from lxml import etree, html
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from crsklearn import TreeTransformer, metrics
from crsklearn._documents.targets.element import MAX_TARGET_DEPTH
from crsklearn.datasets import make_shop_pages
from crsklearn.trees._pairs import read_pairs
from crsklearn.trees.build._training import BuildingSet
from tests.trees.conversions import Draw, draw, page, tagged

ROOT = Path(__file__).parents[2]


def fit(X, y, sample_weight=None, **params):
    return TreeTransformer(random_state=0, **params).fit(X, y, sample_weight=sample_weight)


def titled(*names):
    return [page(f"<h1>{name}</h1>") for name in names]


def titles_with_one_more_field(seed):
    random, X, y = Draw(seed), [], []
    for source_tag, tag in [("by", "by"), ("on", "year")] * 5:
        title, other = random.name(), random.name()
        X.append(f"<s>{tagged(source_tag, other)}<t>{title}</t></s>")
        y.append(f"<r><title>{title}</title>{tagged(tag, other)}</r>")
    return X, y


BOTH_FIELDS = "<s><by>Ab</by><on>Cd</on><t>Ef</t></s>"
NAMES = ["Tides", "The long road", "Ärger im Paradies"]
RECORDS = [{"name": name} for name in NAMES]
BOOKS = [f"<book><name>{name}</name></book>" for name in NAMES]


# Forms of input


def test_every_form_of_document_gives_the_same_model(tmp_path):
    def as_path(text):
        path = tmp_path / str(len(list(tmp_path.iterdir())))
        path.write_text(text, "utf-8")
        return path

    X, y = draw("one_name_in_two_namespaces", 5)
    forms = [
        str.encode,
        lambda text: text.encode("utf-16"),
        lambda text: f"<?xml version='1.0' encoding='ISO-8859-1'?>{text}".encode(
            "latin-1", "xmlcharrefreplace"
        ),
        as_path,
        etree.fromstring,
        lambda text: etree.fromstring(text).getroottree(),
    ]
    for form in forms:
        model = fit(map(form, X), map(form, y))
        assert model.predict(map(form, X)) == y
        np.testing.assert_equal(model.__getstate__(), fit(X, y).__getstate__())


def test_parsed_pages_are_read_like_their_markup():
    model = fit(map(html.fromstring, titled(*NAMES)), RECORDS)
    assert model.source_format_ == "html"
    assert model.predict(titled("Dune")) == [{"name": "Dune"}]


def test_white_space_that_no_example_has_changes_nothing():
    spaces = ["\r\n", "\t", "  ", "&nbsp;", "\N{IDEOGRAPHIC SPACE}"]
    X = titled(*(f"{space}Red{space}Mars{space}" for space in spaces))
    assert fit(titled(*NAMES), RECORDS).predict(X) == [{"name": "Red Mars"}] * len(spaces)


def test_format_is_settled_at_fit():
    model = fit(*draw("reordered_across_groups", 3))
    assert model.source_format_ == "xml"
    with pytest.raises(ValueError, match=r"Document 1 of X .* line 2"):
        model.predict(["<s/>", "<html>\n<br></html>"])


@pytest.mark.parametrize("source_format", ["html", "xml"])
def test_segments_are_refused_where_markup_is_expected(source_format):
    with pytest.raises(TypeError, match="Document 0 of X"):
        fit([["a"]], [{"a": "a"}], source_format=source_format)


@pytest.mark.parametrize(
    ("X", "y", "params", "message"),
    [
        ([], [], {}, "no document"),
        (titled("a"), RECORDS, {}, "X has 1 documents, but y has 3"),
        (titled(*NAMES), None, {}, "requires y"),
        (titled(*NAMES), RECORDS, {"source_format": "yaml"}, "source_format"),
        (titled(*NAMES), RECORDS, {"schema": "<!ELEMENT a EMPTY>"}, "describes XML targets"),
        (titled(*NAMES), BOOKS, {"schema": "<!ELEMENT book EMPTY>"}, "<name>, which the schema"),
    ],
)
def test_bad_arguments_are_refused(X, y, params, message):
    with pytest.raises(ValueError, match=message):
        fit(X, y, **params)


def test_predict_needs_a_fit():
    with pytest.raises(NotFittedError):
        TreeTransformer().predict(titled("a"))


# Little or nothing to learn from


@pytest.mark.parametrize(
    "name", ["prefix", "leaf_with_three_values", "one_name_in_two_namespaces", "numbers"]
)
def test_one_example_is_reproduced(name):
    X, y = draw(name, 1)
    assert fit(X, y, max_iter=30).predict(X) == y


def test_one_example_can_be_enough():
    assert fit(titled("Tides"), RECORDS[:1]).predict(titled("Dune")) == [{"name": "Dune"}]


@pytest.mark.parametrize("blank", ["", " \n", b"", "<html></html>", "<!-- nothing -->"])
def test_empty_page_gives_an_empty_record(blank):
    assert fit(*draw("constant", 5)).predict([blank]) == [{}]
    assert fit(titled(*NAMES), BOOKS).predict([blank]) == ["<book/>"]


def test_empty_examples_among_others():
    model = fit([*titled(*NAMES), "", page("")], [*RECORDS, {}, {}])
    assert model.predict([*titled("Dune"), page("")]) == [{"name": "Dune"}, {}]
    assert model.predict([]) == []


@pytest.mark.parametrize("empty", [{}, [], "<r/>", {"a": None, "b": []}])
@pytest.mark.parametrize("X", [titled(*NAMES), [""] * 3, [[]] * 3])
def test_only_empty_targets(X, empty):
    assert fit(X, [empty] * 3).predict(X) == [empty] * 3


def test_nothing_explainable():
    with pytest.warns(UserWarning, match="3 of the targets' 3 values"):
        model = fit(titled("a", "b", "c"), BOOKS)
    assert model.explained_ == 0
    assert model.predict(titled("d")) == ["<book/>"]


@pytest.mark.parametrize("reformat", [lambda name: name.encode().hex(), lambda name: name[::-1]])
def test_values_that_no_conversion_gives_are_reported(reformat):
    with pytest.warns(UserWarning, match="3 of the targets' 3 values"):
        fit(titled(*NAMES), [{"name": reformat(name)} for name in NAMES])


def test_one_warning_names_documents_and_fields():
    y = [RECORDS[0], RECORDS[1] | {"shelf": {"code": "QX"}}, RECORDS[2] | {"shelf": {"code": "Z"}}]
    with pytest.warns(UserWarning, match="shelf/code in document 1, 2: 'QX'") as caught:
        model = fit(titled(*NAMES), y)
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert "$root" not in str(caught[0].message)
    assert model.explained_ == 3 / 5
    assert model.predict(titled("Dune")) == [{"name": "Dune"}]


@pytest.mark.parametrize("text", ["<b>&amp;", "]]>", "a\x01\x08\ufffe\ud800b", "\"'<?"])
def test_text_stays_text(text):
    X = [[name, name.upper()] for name in NAMES]
    as_xml = fit(X, [f'<r a="{first}">{second}</r>' for first, second in X])
    root = etree.fromstring(as_xml.predict([[text, text]])[0])
    assert not len(root)
    if text.isprintable():
        assert root.text == root.get("a") == text
    assert fit([[name] for name in NAMES], RECORDS).predict([[text]]) == [{"name": text}]


def test_fields_keep_their_meaning_in_an_unseen_combination():
    def is_right(seed):
        (output,) = fit(*titles_with_one_more_field(seed)).predict([BOTH_FIELDS])
        return "<year>Cd</year>" in output

    assert sum(map(is_right, range(20))) >= 16


# A DTD

DTD = """
<!ELEMENT r (title, year?, by*)>
<!ELEMENT title (#PCDATA)> <!ELEMENT year (#PCDATA)> <!ELEMENT by (#PCDATA)>
"""


@pytest.mark.parametrize("collapsed", [False, True])
def test_dtd_orders_what_no_example_has_together(collapsed):
    model = fit(*titles_with_one_more_field(0), schema=DTD, collapsed=collapsed)
    assert model.predict([BOTH_FIELDS]) == ["<r><title>Ef</title><year>Cd</year><by>Ab</by></r>"]


@pytest.mark.parametrize("collapsed", [False, True])
def test_dtd_forbids_repeats(collapsed):
    X = [f"<s><t>{name}</t></s>" for name in NAMES]
    y = [f"<r><title>{name}</title></r>" for name in NAMES]
    model = fit(X, y, schema=DTD, collapsed=collapsed)
    (output,) = model.predict(["<s><t>A</t><t>B</t></s>"])
    assert output.count("<title>") == 1


# Weights and stopping


def test_weight_zero_leaves_a_document_out():
    X, y = draw("numbers", 5)
    weighted = fit([page("junk"), *X], [{"other": "untraceable"}, *y], [0] + [2] * 5)
    assert pickle.dumps(weighted) == pickle.dumps(fit(X, y))


@pytest.mark.parametrize(("weights", "key"), [([9, 1], "a"), ([1, 9], "b")])
def test_weights_settle_a_contradiction(weights, key):
    X = titled(*NAMES, *NAMES)
    y = [{field: name} for field in "ab" for name in NAMES]
    model = fit(X, y, [weight for weight in weights for _ in NAMES])
    assert model.predict(titled("Dune")) == [{key: "Dune"}]


def test_score_is_the_weighted_structure_f1():
    model = fit(titled(*NAMES), RECORDS)
    assert model.score(titled("a", "b"), [{"name": "a"}, {"name": "c"}], [3, 1]) == 0.75


def test_early_stopping():
    X, y = draw("records_with_optional_fields", 30)
    model = fit(X, y, early_stopping=True, n_iter_no_change=2, max_iter=50)
    assert model.n_iter_ == len(model.history_) < 10
    assert max(epoch["validation_score"] for epoch in model.history_) == pytest.approx(1)


# Storing

FIT_AND_STORE = """
import pickle, sys, warnings
from crsklearn import TreeTransformer
from crsklearn.datasets import make_shop_pages
from tests.trees.conversions import CONVERSIONS, draw

warnings.simplefilter("ignore")
corpora = [make_shop_pages(12, random_state=0), *(draw(name, 4) for name in CONVERSIONS)]
models = [TreeTransformer(max_iter=2, random_state=0).fit(*corpus) for corpus in corpora]
sys.stdout.buffer.write(pickle.dumps([pickle.dumps(model) for model in models]))
"""


def test_other_processes_store_the_same_bytes():
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", FIT_AND_STORE],
            stdout=subprocess.PIPE,
            cwd=ROOT,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    ]
    first, second = (pickle.loads(process.communicate()[0]) for process in processes)
    assert [i for i, stored in enumerate(first) if stored != second[i]] == []
    X, y = make_shop_pages(12, random_state=0)
    assert pickle.loads(first[0]).predict(X) == fit(X, y, max_iter=2).predict(X)


@pytest.mark.parametrize("name", ["namespaces", "mixed_content", "numbers", "fixed_slice"])
def test_memory_mapped_model(name, tmp_path):
    X, y = draw(name, 30)
    joblib.dump(fit(X, y), tmp_path / "model")
    assert joblib.load(tmp_path / "model", mmap_mode="r").predict(X) == y
    assert b"crsklearn.trees" not in (tmp_path / "model").read_bytes()


# scikit-learn


@pytest.mark.parametrize("name", ["prefix", "numbers", "lists_of_lists", "segments"])
def test_model_selection(name):
    X, y = draw(name, 12)
    model = TreeTransformer(random_state=0)
    assert metrics.structure_f1(y, cross_val_predict(model, X, y, cv=3)) > 0.8
    grid = {"collapsed": [False, True], "learner__loss": ["hinge", "softmax"]}
    search = GridSearchCV(model, grid, cv=2, scoring=metrics.path_f1_scorer, error_score="raise")
    assert search.fit(X, y).best_score_ > 0.8


def test_pipeline_and_set_output():
    X, y = draw("prefix", 6)
    pipeline = make_pipeline(TreeTransformer(random_state=0)).set_output(transform="pandas")
    assert pipeline.fit_transform(iter(X), y) == pipeline.transform(X) == y
    assert clone(pipeline).fit(X, y).score(X, y) == 1
    counting = make_pipeline(TreeTransformer(random_state=0), FunctionTransformer(len))
    assert counting.fit_transform(X, y) == 6


# Size


def nested(tag, depth, text):
    return f"<{tag}>" * depth + text + f"</{tag}>" * depth


def test_deep_sources():
    X = [nested("div", 2000, name) for name in [*NAMES, "Dune"]]
    assert fit(X[:3], RECORDS).predict(X[3:]) == [{"name": "Dune"}]


@pytest.mark.parametrize("collapsed", [False, True])
def test_deepest_targets(collapsed):
    y = [nested("a", MAX_TARGET_DEPTH, name) for name in NAMES]
    model = fit(titled(*NAMES), y, collapsed=collapsed)
    assert (
        BuildingSet(
            read_pairs(titled(*NAMES), y, None, model.source_format, model.schema),
            collapsed=model.collapsed,
        ).rebuild()
        == y
    )
    assert 0 <= pickle.loads(pickle.dumps(model)).score(titled(*NAMES), y) <= 1


@pytest.mark.parametrize("n_distinct", [1, 7, 1000])
def test_wide_documents(n_distinct):
    def example(size):
        texts = [f"w{i % n_distinct}" for i in range(size)]
        return page(tagged("li", *(f"Item: {text}" for text in texts))), {"items": texts}

    model = fit(*zip(example(1000), example(5), strict=True), max_iter=2)
    source, target = example(10_000)
    assert model.predict([source]) == [target]
