"""Further training touches only a batch's features, and ends where training on all would."""

import pickle
import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import sparse

from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger
from crsklearn.learners import OLPOMDP, CRank
from crsklearn.taggers._training import SequenceTrainingSet


def batches(n_labels, n_batches=4):
    """The first has every label. Each has words of its own, and some that all share."""
    random = np.random.default_rng(0)
    for batch in range(n_batches):
        y = random.integers(n_labels, size=(30, 4))
        y.flat[:n_labels] = range(n_labels)
        X = [
            [
                {"own": f"{batch} {label}", "shared": str(label + random.integers(3))}
                for label in row
            ]
            for row in y.tolist()
        ]
        yield X, y.tolist()


def all_weights(model):
    return [weights.to_coo().toarray() for weights in model._fitted_model.policy.heads]


@pytest.mark.parametrize("n_labels", [3, 50])
@pytest.mark.parametrize(
    "make",
    [
        LeftToRightTagger,
        partial(LeftToRightTagger, beam_size=3),
        partial(LeftToRightTagger, joined_features=["shared"]),
        partial(LeftToRightTagger, learner=OLPOMDP()),
        partial(LeftToRightTagger, learner=CRank(l2=0.01)),
        partial(LeftToRightTagger, learner=CRank(average=False)),
        partial(MultiPassTagger, n_passes=2, pass_cost=0.01),
        partial(OrderFreeTagger, completion=True),
    ],
)
def test_an_excerpt_learns_what_the_whole_model_would(make, n_labels, monkeypatch):
    def stream():
        model = make(random_state=0)
        for X, y in batches(n_labels):
            model.partial_fit(X, y)
        return model

    found = stream()
    monkeypatch.setattr(SequenceTrainingSet, "_can_leave_other_rows", lambda *_: False)
    expected = stream()
    for one, other in zip(all_weights(found), all_weights(expected), strict=True):
        np.testing.assert_allclose(one, other, atol=1e-5)
    assert found.temperature_ == pytest.approx(expected.temperature_, rel=0.01)


@pytest.mark.parametrize("n_shards", [1, 2])
def test_a_batch_leaves_the_other_columns_of_a_matrix_alone(n_shards):
    X = [sparse.csr_array(np.eye(4)[[column]]) for column in range(4)]
    model = LeftToRightTagger(0, max_iter=10, n_shards=n_shards, random_state=0)
    model.fit(X[:2] * 9, [["a"], ["b"]] * 9)
    for _ in range(5):
        model.partial_fit(X[2:] * 9, [["b"], ["a"]] * 9)
    assert model.predict(X) == [["a"], ["b"], ["b"], ["a"]]


def test_a_call_holds_no_second_copy_of_the_names():
    X = [[[f"a rather long name {i} {k}" for k in range(50)]] for i in range(2000)]
    model = LeftToRightTagger(max_iter=1, random_state=0).fit(X, [[i % 2] for i in range(2000)])
    size = len(pickle.dumps(model))
    tracemalloc.start()
    try:
        model.partial_fit([[["new"]], [["newer"]]], [[0], [1]])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 0.6 * size


def test_a_model_ignores_the_names_of_a_refused_batch():
    (X, y), (new, _) = batches(3, 2)
    model = LeftToRightTagger(random_state=0).partial_fit(X, y)
    expected = np.vstack(model.predict_proba(new))
    with pytest.raises(ValueError, match="sequences"):
        model.partial_fit(new, y[1:])
    np.testing.assert_array_equal(np.vstack(model.predict_proba(new)), expected)
    untroubled = LeftToRightTagger(random_state=0).partial_fit(X, y)
    assert pickle.dumps(model.partial_fit(X, y)) == pickle.dumps(untroubled.partial_fit(X, y))


@pytest.mark.parametrize(
    ("X", "y"), [([[["a", "b", "c"], ["d"]]], [[0, 1]]), ([[["a"], ["b"], ["a"]]], [[0, 1, 2]])]
)
def test_weights_with_more_features_or_labels_than_the_model_are_called_damaged(X, y):
    batch = [[["a"], ["b"]]], [[0, 1]]
    model = LeftToRightTagger().fit(*batch)
    other = LeftToRightTagger().fit(X, y)._fitted_model.policy
    model._fitted_model = replace(model._fitted_model, policy=other)
    with pytest.raises(ValueError, match="damaged: its weights do not match"):
        model.partial_fit(*batch)
