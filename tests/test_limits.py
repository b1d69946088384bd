"""The limits of docs/limits.md: a refusal names the one that was passed, and none comes earlier."""

import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from scipy import sparse
from sklearn.pipeline import make_pipeline

from crsklearn import (
    DependencyParser,
    GraphLabeler,
    LeftToRightTagger,
    MultiPassTagger,
    OrderFreeTagger,
    SpanExtractor,
)
from crsklearn.baselines import CRFTagger, StructuredPerceptronTagger, StructuredSVMTagger
from crsklearn.features import TokenFeatures
from crsklearn.graphs import _input as graph_input
from crsklearn.spans import _limits as span_limits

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
    with pytest.raises(ValueError, match=r"^y has 65,536 relations.* The limit is 65,535"):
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
    monkeypatch.setattr(span_limits, "MAX_WIDTH", 2)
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


def test_depth_of_features():
    LeftToRightTagger(max_iter=1).fit([[{"a": nest(32, in_dict)}]], [[0]])
    with pytest.raises(ValueError, match="nested deeper than the limit of 32 levels"):
        LeftToRightTagger().fit([[{"a": nest(33, in_dict)}]], [[0]])
