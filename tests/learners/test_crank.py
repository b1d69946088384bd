from dataclasses import replace

import numpy as np
import pytest

from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger
from crsklearn._engine.model.matrix import PADDING
from crsklearn._engine.model.weights import Weights
from crsklearn._engine.policy import LinearPolicy
from crsklearn.learners import CRank
from tests.reference import tagging
from tests.reference.losses import LOSSES
from tests.toys import TAGGERS, assert_same_weights, entities, noisy_chain

TASKS = {
    "left_to_right": (LeftToRightTagger, tagging.in_passes, {"context": 5}),
    "multi_pass": (MultiPassTagger, tagging.in_passes, {"context": 2, "n_passes": 3}),
    "order_free": (OrderFreeTagger, tagging.in_any_order, {"context": 2}),
}


def train_both(task, n_labels=3, **settings):
    """Train the compiled tagger and the reference, with weighted and unlabelled tokens."""
    tagger, procedure, params = TASKS[task]
    X, y = noisy_chain(10, n_labels)
    y = [y[0]] + [[None if t == 2 else label for t, label in enumerate(s)] for s in y[1:]]
    random = np.random.default_rng(1)
    weights = [random.uniform(0.5, 2, len(s)) * [label is not None for label in s] for s in y]
    mean = np.concatenate(weights)[np.concatenate(weights) > 0].mean()
    learner = CRank(**{"dropout": 0, "rare_dropout": 0, "shrinking": False} | settings)
    fitted = tagger(**params, learner=learner, max_iter=3, random_state=7).fit(X, y, weights)
    relative = [w / mean for w in weights]
    model = tagging.train(procedure, X, y, relative, learner, 3, 7, **params)
    return tagging.learned_weights(fitted), model


@pytest.mark.parametrize(("loss", "decomposition"), LOSSES)
@pytest.mark.parametrize("task", TASKS)
def test_every_loss_learns_the_reference_weights(task, loss, decomposition):
    found, model = train_both(task, loss=loss, decomposition=decomposition)
    assert_same_weights(found, model.final())


@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "constant"},
        {"optimizer": "constant", "average": False},
        {"exploration": "optimal"},
        {"exploration": "epsilon_greedy", "epsilon": 0},
        {"damping": 100, "learning_rate": 1},
        {"shrinking": True, "learning_rate": 2},
    ],
)
@pytest.mark.parametrize("task", TASKS)
def test_every_setting_learns_the_reference_weights(task, settings):
    found, model = train_both(task, **settings)
    assert_same_weights(found, model.final())


@pytest.mark.parametrize("loss", ["hinge", "softmax"])
@pytest.mark.parametrize("n_labels", [17, 33, 70])
def test_wide_and_sparse_rows_learn_the_reference_weights(n_labels, loss):
    found, model = train_both("left_to_right", n_labels, loss=loss)
    assert_same_weights(found, model.final())


@pytest.mark.parametrize("penalty", [{"l1": 0.05}, {"l2": 0.5}, {"l1": 0.02, "l2": 0.1}])
def test_penalties_shrink_like_the_reference(penalty):
    found, model = train_both("left_to_right", average=False, **penalty)
    model.penalise(n_steps=30)
    assert_same_weights(found, model.final())


def test_l1_leaves_the_average_sparse_and_accurate():
    X, y = entities(300)
    X = [
        [{**token, "noise": str((i * 7 + t) % 400)} for t, token in enumerate(x)]
        for i, x in enumerate(X)
    ]
    plain, sparse = (
        LeftToRightTagger(learner=CRank(l1=l1), random_state=0).fit(X, y) for l1 in (0, 0.005)
    )
    n_plain, n_sparse = (
        np.count_nonzero(m._fitted_model.policy.heads[0].to_coo().toarray())
        for m in (plain, sparse)
    )
    assert n_sparse < n_plain / 2
    assert sparse.score(*entities(200, seed=1)) > plain.score(*entities(200, seed=1)) - 0.02


@pytest.mark.parametrize(("loss", "decomposition"), LOSSES)
def test_no_loss_diverges(loss, decomposition):
    X, y = noisy_chain(30, noise=5)
    learner = CRank(loss=loss, decomposition=decomposition, optimizer="constant", learning_rate=1e6)
    tagger = LeftToRightTagger(learner=learner, random_state=0).fit([x * 3e38 for x in X], y)
    assert np.isfinite(tagger._fitted_model.policy.heads[0].to_coo().toarray()).all()
    assert np.isfinite([epoch["loss"] for epoch in tagger.history_]).all()


@pytest.mark.parametrize("tagger", TAGGERS)
def test_epsilon_is_the_share_of_random_decisions(tagger):
    X, y = noisy_chain(400, noise=0)
    learner = CRank(exploration="epsilon_greedy", epsilon=0.3)
    fitted = tagger(learner=learner, random_state=0).fit(X, y)
    assert fitted.history_[-1]["train_score"] == pytest.approx(0.7 + 0.3 / 3, abs=0.03)
    assert fitted.score(X, y) == 1


@pytest.mark.parametrize(
    ("settings", "kept"), [({"rare_dropout": 3}, 0.25), ({"rare_dropout": 0, "dropout": 0.4}, 0.6)]
)
def test_dropout_leaves_out_the_stated_share(settings, kept):
    X = [[[f"only here {i}"]] for i in range(4000)]
    y = [[i % 2] for i in range(4000)]
    learner = CRank(loss="logistic", **settings)
    tagger = LeftToRightTagger(learner=learner, max_iter=1, random_state=0).fit(X, y)
    learned = tagger._fitted_model.policy.heads[0].to_coo().toarray()[:4000].any(axis=1)
    assert learned.mean() == pytest.approx(kept, abs=0.03)


@pytest.mark.parametrize("optimizer", ["adagrad", "constant"])
@pytest.mark.parametrize("pattern", ["noise", "constant", "one outlier"])
def test_a_huge_feature_does_not_wreck_learning(pattern, optimizer):
    random = np.random.default_rng(0)

    def with_size(X):
        sizes = {
            "noise": lambda: 1e6 * random.normal(),
            "constant": lambda: 1e6,
            "one outlier": lambda: 1e6 if random.random() < 0.005 else 1.0,
        }
        return [[{**token, "size": sizes[pattern]()} for token in x] for x in X]

    (X, y), (X_test, y_test) = entities(300), entities(300, seed=1)
    tagger = LeftToRightTagger(learner=CRank(optimizer=optimizer), random_state=0)
    plain = tagger.fit(X, y).score(X_test, y_test)
    assert tagger.fit(with_size(X), y).score(with_size(X_test), y_test) > plain - 0.03


@pytest.mark.parametrize(
    "setting",
    [
        {"loss": "squared"},
        {"decomposition": None},
        {"exploration": "random"},
        {"optimizer": "adam"},
        {"epsilon": 2},
        {"learning_rate": 0},
        {"learning_rate": np.nan},
        {"damping": 0},
        {"average": "yes"},
        {"l1": -1},
        {"l2": np.inf},
        {"dropout": 1},
        {"rare_dropout": "1"},
    ],
)
def test_a_bad_parameter_is_named(setting):
    with pytest.raises(ValueError, match=f"'{next(iter(setting))}' parameter of CRank"):
        LeftToRightTagger(learner=CRank(**setting)).fit(*entities(3))


@pytest.mark.parametrize("tagger", [LeftToRightTagger, MultiPassTagger, OrderFreeTagger])
def test_a_score_that_overflows_to_nan_does_not_win(tagger):
    X, y = [np.eye(3)[[label]] for label in range(3)], [[label] for label in range(3)]
    model = tagger(learner=CRank(learning_rate=0.1), random_state=0).fit(X, y)
    heads = []
    for weights in model._fitted_model.policy.heads:
        state = weights.to_state()
        state["starts"] = np.minimum(3 * np.arange(len(state["starts"])), 9).astype(np.uint32)
        rows = [[1e-30, -10, 0], [0, 10, 0], [0, 0, 0]]  # -inf + inf, unless multiply-add is fused
        state["cells"] = np.pad(np.float32(rows).ravel(), (0, PADDING))
        heads.append(Weights.from_state(state))
    model._fitted_model = replace(model._fitted_model, policy=LinearPolicy(heads))
    assert model.predict([np.array([[3e38, 3e38, 0]])]) == [[0]]
