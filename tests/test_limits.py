"""The limits of docs/limits.md: a refusal names the one that was passed, and none comes earlier."""

import pickle
import tracemalloc
from contextlib import contextmanager
from random import Random

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from crsklearn import (
    DependencyParser,
    GraphLabeler,
    LeftToRightTagger,
    MultiPassTagger,
    OrderFreeTagger,
    ProgramEstimator,
    SpanExtractor,
    TreeTransformer,
    choose,
    reward,
)
from crsklearn._estimator import limits
from crsklearn.baselines import CRFTagger, StructuredPerceptronTagger, StructuredSVMTagger
from crsklearn.features import TokenFeatures
from crsklearn.graphs import _input as graph_input
from crsklearn.learners import CRank, PolicyGradient
from crsklearn.search import BestFirstSearch
from crsklearn.trees._choice import prepare
from crsklearn.trees._pairs import read_pairs
from crsklearn.trees.build._training import BuildingSet
from crsklearn.trees.select._training import SelectingSet
from tests.search.toys import Spell, words
from tests.trees.sites import advert, render

TOKEN = {"a": 1}


@contextmanager
def refused_early(message):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=message):
            yield
        assert tracemalloc.get_traced_memory()[1] < 100 * 2**20
    finally:
        tracemalloc.stop()


def many_labels(n):
    """Only two tokens have weight, so that a fit is quick."""
    return [[TOKEN] * 2, [TOKEN] * (n - 2)], [[0, 1], list(range(2, n))], [1, 0]


@pytest.mark.parametrize("kind", [LeftToRightTagger, MultiPassTagger, OrderFreeTagger])
def test_labels_of_a_tagger(kind):
    tagger = kind(max_iter=1)
    with refused_early(r"^y has 65,536 distinct labels, and the limit is 65,535\."):
        tagger.fit(*many_labels(65_536))
    assert len(tagger.fit(*many_labels(65_535)).classes_) == 65_535
    with pytest.raises(ValueError, match="with the earlier data, y has 65,536 distinct labels"):
        tagger.partial_fit([[TOKEN]], [[-1]])


@pytest.mark.parametrize(("sizes", "start"), [([65_536], "y"), ([2, 65_534], "Together with")])
def test_labels_in_files(sizes, start):
    def read(n):
        return [[TOKEN] * n], [list(range(n, 2 * n))]

    with pytest.raises(ValueError, match=f"^{start} .*65,536 distinct labels.* is 65,535"):
        LeftToRightTagger().fit_files(sizes, read)


@pytest.mark.parametrize("kind", [CRFTagger, StructuredPerceptronTagger, StructuredSVMTagger])
@pytest.mark.parametrize("n", [46_341, 65_536])
def test_labels_of_a_chain(kind, n):
    with refused_early(f"y has {n:,} distinct labels, and the limit is 46,340"):
        kind().fit(*many_labels(n)[:2])


def test_labels_of_graphs():
    X, y, weights = many_labels(65_536)
    with refused_early("y has 65,536 distinct labels, and the limit is 65,535"):
        GraphLabeler().fit([(nodes, sparse.eye_array(len(nodes))) for nodes in X], y, weights)


def test_relations():
    def treebank(n):
        arcs = [(1, f"r{number}") for number in range(n - 1)]
        y = [[(0, "root"), *arcs[at : at + 20]] for at in range(0, len(arcs), 20)]
        return [["a"] * len(tree) for tree in y], y, np.arange(len(y)) == 0

    parser = DependencyParser(max_iter=1)
    with pytest.raises(ValueError, match=r"^y has 65,536 relations.* the limit is 65,535"):
        parser.fit(*treebank(65_536))
    assert len(parser.fit(*treebank(65_535)).classes_) == 65_535
    with pytest.raises(ValueError, match="with the earlier data, y has 65,536 relations"):
        parser.set_params(warm_start=True).fit([["a"]], [[(0, "new")]])


def span_texts(labels):
    """Each label gets all four of its tags."""
    parts = [labels[at : at + 50] for at in range(0, len(labels), 50)]
    y = [
        [(10 * i + a, 10 * i + b, kind) for i, kind in enumerate(part) for a, b in [(0, 1), (2, 7)]]
        for part in parts
    ]
    return ["a b c d e " * len(part) for part in parts], y


@pytest.mark.parametrize(
    ("tagger", "n", "message"),
    [
        (None, 16_384, "65,537 tags, and the limit of LeftToRightTagger is 65,535 .* 16,383"),
        (
            make_pipeline(TokenFeatures(), CRFTagger()),
            11_585,
            "46,341 tags, and the limit of CRFTagger is 46,340 .* 11,584",
        ),
    ],
)
def test_labels_of_spans(tagger, n, message):
    with pytest.raises(ValueError, match=f"^y has {n:,} distinct span labels.* {message} labels"):
        SpanExtractor(tagger).fit(*span_texts(range(n)))


def test_spans_count_the_tags_that_they_have_over_all_batches(monkeypatch):
    monkeypatch.setattr(LeftToRightTagger, "_most_labels", 10)
    extractor = SpanExtractor().partial_fit(*span_texts("AB"))
    extractor.partial_fit(["a b"], [[(0, 1, "C")]])
    with pytest.raises(ValueError, match=r"earlier data, y has 4 distinct span labels.* 11 tags"):
        extractor.partial_fit(["a b"], [[(0, 1, "D")]])
    monkeypatch.setattr(limits, "MAX_WIDTH", 2)
    with pytest.raises(ValueError, match=r"^y has 3 distinct span labels, and the limit is 2\."):
        SpanExtractor().fit(["a"] * 3, [[(0, 1, label)] for label in "ABC"])


@pytest.mark.parametrize("width", [2**30, 2**31])
def test_columns_of_graphs(width):
    graph = sparse.eye_array(2, width, format="csr"), np.eye(2)
    with refused_early(f"{width:,} columns, and the limit of GraphLabeler is 1,073,741,823"):
        GraphLabeler().fit([graph], [[0, 1]])


def test_named_features_of_graphs(monkeypatch):
    X, y = [([{"a": 1}, {"b": 1}], np.eye(2))], [[0, 1]]
    n = GraphLabeler(max_iter=1).fit(X, y)._fitted_model.encoder.n_features
    monkeypatch.setattr(graph_input, "_MOST_FEATURES", n)
    GraphLabeler(max_iter=1).fit(X, y)
    with pytest.raises(ValueError, match=f"{n + 1} distinct features, and the limit .* is {n},"):
        GraphLabeler().fit([([{"a": 1}, {"b": 1, "c": 1}], np.eye(2))], y)


@pytest.mark.parametrize("kind", [LeftToRightTagger, CRFTagger])
def test_columns_of_sequences(kind):
    with refused_early("2147483648 columns, and the limit is 2147483647"):
        kind().fit([sparse.eye_array(2, 2**31, format="csr")], [[0, 1]])


def nest(depth, wrap):
    value = "x"
    for _ in range(depth):
        value = wrap(value)
    return value


def in_dict(value):
    return {"a": value}


def in_element(value):
    return f"<a>{value}</a>"


def test_depth_of_features():
    LeftToRightTagger(max_iter=1).fit([[{"a": nest(32, in_dict)}]], [[0]])
    with pytest.raises(ValueError, match="nested deeper than the limit of 32 levels"):
        LeftToRightTagger().fit([[{"a": nest(33, in_dict)}]], [[0]])


@pytest.mark.parametrize(("wrap", "most"), [(in_element, 200), (in_dict, 199)])
def test_depth_of_targets(wrap, most):
    X, y = [nest(2048, in_element)] * 2, [nest(most, wrap)] * 2
    model = TreeTransformer(source_format="xml", max_iter=1).fit(X, y)
    assert pickle.loads(pickle.dumps(model)).score(X, y) == 1
    for depth in most + 1, 2049:
        with pytest.raises(ValueError, match="of y is nested deeper than the limit of 200 levels"):
            model.fit(X[:1], [nest(depth, wrap)])


def test_depth_of_a_content_model():
    def fit(depth):
        schema = f"<!ELEMENT a (#PCDATA)><!ELEMENT b {'(' * depth}a{')' * depth}>"
        TreeTransformer(schema=schema, max_iter=1).fit(["<a>x</a>"] * 2, ["<a>x</a>"] * 2)

    with pytest.raises(ValueError, match="content model that is nested deeper") as caught:
        fit(3000)
    limit = int(str(caught.value).split()[-2].replace(",", ""))
    fit(limit)
    with pytest.raises(ValueError, match=f"limit of {limit:,} levels"):
        fit(limit + 1)


def test_actions_that_a_schema_allows():
    def fit(n):
        schema = "".join(f"<!ELEMENT e{number} ANY>" for number in range(n))
        TreeTransformer(schema=schema, max_iter=1).fit(["<a>x</a>"] * 2, ["<e0>x</e0>"] * 2)

    fit(254)
    with pytest.raises(ValueError, match=r"schema have 255 distinct tags.* 65,536 .* is 65,535"):
        fit(255)


def test_keys_of_records():
    parts = [part.tolist() for part in np.array_split(np.arange(21_845), 500)]
    X = ["<r>" + "".join(f"<p>v{key}x</p>" for key in part) + "</r>" for part in parts]
    y = [{f"k{key}": f"v{key}x" for key in part} for part in parts]
    with pytest.raises(ValueError, match=r"^y has 21,846 distinct tags or keys.* is 65,535"):
        TreeTransformer().fit(X, y)


def adverts(n_sites, n_pages):
    r = Random(0)
    jobs = [(site, advert(r)) for site in range(n_sites) for _ in range(n_pages)]
    return [render(site, job, r) for site, job in jobs], [job for _, job in jobs]


@pytest.mark.parametrize(
    ("n_sites", "collapsed", "message"),
    [(1, False, "5 distinct tags"), (1, True, "5 distinct tags"), (4, False, "4 fields")],
)
def test_a_tree_is_refused_exactly_where_its_weights_end(n_sites, collapsed, message, monkeypatch):
    pairs = read_pairs(*adverts(n_sites, 4 // n_sites))
    widest = max(width for _, width in prepare(pairs, collapsed=collapsed)[0].task.traits.heads)
    monkeypatch.setattr(limits, "MAX_WIDTH", widest)
    prepare(read_pairs(*adverts(n_sites, 4 // n_sites)), collapsed=collapsed)
    monkeypatch.setattr(limits, "MAX_WIDTH", widest - 1)
    with pytest.raises(ValueError, match=f"^y has {message}.* {widest}.* limit is {widest - 1}"):
        prepare(read_pairs(*adverts(n_sites, 4 // n_sites)), collapsed=collapsed)


def test_fields_are_refused_before_their_rules_are_sought():
    X, y = adverts(4, 1)
    y[0] |= {f"k{number}": ["a", "b"] for number in range(13_106)}
    with pytest.raises(ValueError, match=r"13,110 fields, of which 13,107 .* at least 65,538"):
        TreeTransformer().fit(X, y)


def test_fields_that_are_too_many_to_build_are_selected(monkeypatch):
    X, y = adverts(5, 4)
    y = [{name: job[name] for name in ("title", "firm")} for job in y]
    for number, job in enumerate(y):
        job["code"] = f"not on page {number}"
    monkeypatch.setattr(limits, "MAX_WIDTH", 6)
    with pytest.raises(ValueError, match="distinct tags or keys"):
        BuildingSet(read_pairs(X, y))
    data, _ = prepare(read_pairs(X, y), collapsed=False)
    assert isinstance(data, SelectingSet)
    assert data.verbatim < 0.9  # so building was tried


def test_roots_and_operations(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WIDTH", 5)
    y = [f'<r kind="k{number % 6}">x</r>' for number in range(24)]
    with pytest.raises(ValueError, match=r"6 distinct roots.* the limit is 5\."):
        TreeTransformer().fit(["<a>x</a>"] * 24, y)
    y = [f"<r>{word}</r>" for word in ["red", "green", "blue", "pink", "grey"] * 4]
    with pytest.raises(ValueError, match=r"in 5 distinct ways.* one more, and the limit is 5\."):
        TreeTransformer().fit(["<a>x</a>"] * 20, y)


def pick(n, answer=None):
    return (yield choose(range(n), features=["a"], oracle=answer))


@pytest.mark.parametrize("beam_size", [1, 2])
def test_a_program_may_have_more_choices_than_a_tagger_has_labels(beam_size):
    model = ProgramEstimator(pick, beam_size=beam_size, max_iter=2).fit([70_000], [69_999])
    assert model.predict([70_000]) == [69_999]


def earn(n, answer=None):
    yield from [reward(0)] * n
    return (yield choose("ab", oracle=answer))


@pytest.mark.parametrize(("max_steps", "most"), [(1, 1_000_000), (1_000_005, 1_000_005)])
def test_rewards_in_a_row(max_steps, most):
    model = ProgramEstimator(earn, max_steps=max_steps).fit([0], ["b"])
    assert model.predict([most]) == ["b"]
    with pytest.raises(RuntimeError, match=f"more rewards in a row than the limit of {most:,}"):
        model.predict([most + 1])


SEQUENCES = [[TOKEN, {"b": 1}] * 2], [[0, 1] * 2]
LONG_SEQUENCES = [[TOKEN, {"b": 1}] * 64], [[0, 1] * 64]
GRAPHS = [([TOKEN, {"b": 1}], np.ones((2, 2)))], [[0, 1]]
ROLLOUTS = CRank(supervision="rollout")


@pytest.mark.parametrize(
    ("model", "name", "most", "data"),
    [
        (LeftToRightTagger(), "context", 100, LONG_SEQUENCES),
        (MultiPassTagger(), "context", 100, LONG_SEQUENCES),
        (OrderFreeTagger(completion=True), "context", 100, LONG_SEQUENCES),
        (MultiPassTagger(pass_cost=0.1), "n_passes", 100, SEQUENCES),
        (LeftToRightTagger(), "beam_size", 10**6, SEQUENCES),
        (LeftToRightTagger(learner=ROLLOUTS), "learner__horizon", 2**31 - 1, SEQUENCES),
        (LeftToRightTagger(learner=ROLLOUTS), "learner__max_candidates", 2**31 - 1, SEQUENCES),
        (LeftToRightTagger(learner=PolicyGradient()), "learner__n_samples", 2**15, SEQUENCES),
        (GraphLabeler(order="passes"), "n_passes", 100, GRAPHS),
        (GraphLabeler(), "n_hops", 100, GRAPHS),
        (DependencyParser(), "beam_size", 10**6, ([["a", "b"]], [[(0, "root"), (1, "next")]])),
        (ProgramEstimator(pick), "max_steps", 2**31 - 1, ([2], [1])),
        (BestFirstSearch(Spell()), "max_nodes", 2**31 - 2, (words(2, 0),)),
        (BestFirstSearch(Spell()), "n_solutions", 2**31 - 2, (words(2, 0),)),
    ],
)
def test_a_parameter_works_at_its_largest_value(model, name, most, data):
    model = clone(model).set_params(max_iter=1, random_state=0, **{name: most}).fit(*data)
    assert len(pickle.loads(pickle.dumps(model)).predict(data[0])) == len(data[0])
    with pytest.raises(ValueError, match=f"'{name.split('__')[-1]}' parameter .* to {most}\\."):
        model.set_params(**{name: most + 1}).fit(*data)
