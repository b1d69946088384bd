import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV

from crsklearn import GraphLabeler
from crsklearn._labelling.targets import Targets
from crsklearn.features._encoder import Encoder
from crsklearn.graphs._input import read_graphs
from crsklearn.graphs._problem import GraphProblem
from crsklearn.graphs._smoothing import MOST_FEATURES, OWN_SCALE, with_surroundings
from crsklearn.graphs._task import GraphTask
from crsklearn.learners import CRank
from tests.toys import communities

ORDERS = ["passes", "free"]


def hide(y, share=0.3):
    return [
        [label if i >= share * len(labels) else None for i, label in enumerate(labels)]
        for labels in y
    ]


def accuracy_where_hidden(labeler, X, y, known):
    (found,) = labeler.predict(X, known=known)
    assert all(given in (None, label) for given, label in zip(known[0], found, strict=True))
    return np.mean([a == b for a, b, k in zip(found, y[0], known[0], strict=True) if k is None])


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("step", [0, 1], ids=["alike", "unlike"])
def test_one_graph_without_features_is_filled_in_from_its_labels(order, step):
    ((_, adjacency),), y = communities(1, 300, n_labels=2, step=step)
    X, known = [([{}] * 300, adjacency)], hide(y)
    labeler = GraphLabeler(order=order, random_state=0).fit(X, known)
    assert accuracy_where_hidden(labeler, X, y, known) > 0.9


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("n_hops", [0, 2])
def test_neighbours_help_on_new_graphs(order, n_hops):
    train, test = communities(30), communities(10, seed=1)
    alone = [[(x, sparse.eye_array(len(x))) for x, _ in X] for X, _ in (train, test)]
    labeler = GraphLabeler(order=order, n_hops=n_hops, random_state=0)
    baseline = labeler.fit(alone[0], train[1]).score(alone[1], test[1])
    assert labeler.fit(*train).score(*test) > baseline + 0.05


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("early_stopping", [False, True])
def test_training_never_sees_the_label_that_it_predicts(order, early_stopping):
    ((_, adjacency),), _ = communities(1, 1000)
    y = [np.random.default_rng(1).integers(2, size=1000).tolist()]
    X = [([{}] * 1000, adjacency + sparse.eye_array(1000))]
    labeler = GraphLabeler(order=order, early_stopping=early_stopping, max_iter=3, random_state=0)
    last = labeler.fit(X, y).history_[-1]
    assert 0.4 < last["train_score"] < 0.6
    assert 0.3 < last.get("validation_score", 0.5) < 0.7


@pytest.mark.parametrize("share", [0.1, 0.25, 0.5, 2 / 3, 0.75, 0.9, 1])
def test_training_hides_the_share_that_is_asked_for(share):
    X, y = communities(1, 60)
    nodes, edges = read_graphs(X, Encoder(), grow=True)
    targets = Targets.read(y, None, nodes.offsets)
    held_out = np.zeros(60, bool)
    problem = GraphProblem.for_training(nodes, 3, edges, targets, held_out, shares=[share], seed=0)
    n_hidden = GraphTask(problem, 1).best_rewards()
    np.testing.assert_allclose(n_hidden, 60 * share)
    assert n_hidden.sum() >= 60


def test_early_stopping_holds_nodes_out():
    names = [[f"node {i}"] for i in range(400)]
    y = [np.random.default_rng(0).integers(2, size=400).tolist()]
    learner = CRank(dropout=0.0, rare_dropout=0, learning_rate=1)
    labeler = GraphLabeler(n_hops=0, learner=learner, early_stopping=True, random_state=0)
    last = labeler.fit([(names, sparse.eye_array(400))], y).history_[-1]
    assert last["train_score"] > 0.95 > 0.75 > last["validation_score"]


@pytest.mark.parametrize("as_input", [np.asarray, sparse.csr_array])
def test_smoothing_agrees_with_dense_algebra(as_input):
    random = np.random.default_rng(0)
    x, links = random.normal(size=(9, 4)), np.triu(random.random((9, 9)) < 0.3, 1)
    nodes, edges = read_graphs([(as_input(x), links)], Encoder(), grow=True)
    found = with_surroundings(nodes, 4, edges, n_hops=2).to_csr(8).toarray()
    walk = links + links.T + np.eye(9)
    walk /= np.sqrt(np.outer(walk.sum(axis=1), walk.sum(axis=1)))
    np.testing.assert_allclose(found[:, 0::2], OWN_SCALE * x, atol=1e-5)
    np.testing.assert_allclose(found[:, 1::2], walk @ walk @ x, atol=1e-5)


def test_a_hub_does_not_spread_every_feature_to_every_node():
    size = 3 * MOST_FEATURES
    star = sparse.coo_array((np.ones(size), (np.zeros(size, int), np.arange(size))), (size, size))
    nodes, edges = read_graphs([(sparse.eye_array(size), star)], Encoder(), grow=True)
    assert np.diff(with_surroundings(nodes, size, edges, 2).indptr).max() == 1 + MOST_FEATURES


@pytest.mark.parametrize("order", ORDERS)
def test_a_graph_is_labelled_alike_in_any_company_and_format(order):
    X, y = communities(6)
    labeler = GraphLabeler(order=order, random_state=0).fit(X, y)
    expected = labeler.predict(X)
    labeler = pickle.loads(pickle.dumps(labeler))
    assert [labeler.predict([graph])[0] for graph in X] == expected
    assert labeler.predict((x, 7 * links.T.toarray()) for x, links in X) == expected
    assert labeler.predict([([], np.empty((0, 0))), X[0]]) == [[], expected[0]]
    assert labeler.predict([]) == []
    assert labeler.compact().score(X, expected) > 0.97


def test_grid_search_and_warm_start():
    X, y = communities(8)
    search = GridSearchCV(GraphLabeler(max_iter=3), {"learner__loss": ["hinge", "softmax"]}, cv=2)
    labeler = search.fit(X, y).best_estimator_.set_params(warm_start=True)
    assert labeler.fit(*communities(4, n_labels=3)).n_iter_ == 6
    with pytest.raises(ValueError, match="columns"):
        labeler.fit(*communities(4, n_labels=4))


FEATURES = np.zeros((2, 3))


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        ((FEATURES, np.eye(2)), TypeError, r"pass \[\(features, adjacency\)\]"),
        (sparse.eye_array(2), TypeError, "list of graphs"),
        ([(FEATURES, np.eye(3))], ValueError, "graph 0 .* each of its 2 nodes"),
        ([(FEATURES, [[0, -1], [0, 0]])], ValueError, "-1.0 from node 0 to node 1"),
        ([(FEATURES, [[0, 0], [np.nan, 0]])], ValueError, "nan from node 1 to node 0"),
        ([(FEATURES, 1j * np.eye(2))], ValueError, "real numbers"),
        ([(FEATURES, None)], TypeError, "graph 0 is not a matrix"),
        ([(FEATURES, [["a", "b"]] * 2)], TypeError, "graph 0 is not a matrix"),
        ([(FEATURES[:1], np.eye(1))], ValueError, "has length 1, but y has length 2"),
    ],
)
def test_bad_graphs_are_named(X, error, message):
    with pytest.raises(error, match=message):
        GraphLabeler().fit(X, [["a", "b"]])


@pytest.mark.parametrize(
    "params",
    [{"hidden_fractions": 0.5}, {"hidden_fractions": [0]}, {"order": "any"}, {"n_hops": -1}],
)
def test_bad_parameters_are_named(params):
    with pytest.raises(ValueError, match=f"'{next(iter(params))}' parameter"):
        GraphLabeler(**params).fit(*communities(1))
