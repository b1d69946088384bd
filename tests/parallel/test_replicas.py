"""Replicas that exchange their changes, against the same arithmetic in NumPy."""

import pickle
from copy import copy
from functools import partial

import numpy as np
import pytest

from crsklearn import LeftToRightTagger
from crsklearn._estimator import trainer
from crsklearn._parallel.replicas import ROUNDS_PER_EPOCH, Replica
from crsklearn.learners import CRank
from tests.toys import entities


def make_replicas(monkeypatch, n_labels, learner):
    """Three, on features of several magnitudes, some of which only one of them meets."""
    random, seen = np.random.default_rng(0), []
    y = random.integers(n_labels, size=(90, 5)).tolist()
    X = [
        [{f"w{random.integers(150)}": random.uniform(0.5, 4), f"l{label}": 1} for label in labels]
        for labels in y
    ]
    monkeypatch.setattr(trainer, "_start_on_shards", lambda _, data, *rest: seen.append(data.task))
    LeftToRightTagger(max_iter=1).fit(X, y)
    replicas = [Replica(index, partial(copy, seen[0]), None, 1) for index in range(3)]
    for seed, replica in enumerate(replicas):
        replica.start(learner, 0, seed)
    return replicas


def rows_of(replica):
    """By feature: its latest weights times its scale, and its sum of squared gradients."""
    (weights,) = replica.policy().heads
    progress, table = weights.progress(), np.zeros((weights.n_features, weights.width))
    table[weights._places()] = progress["current"]
    table = np.column_stack([table * progress["scales"][:, None], progress["squares"]])
    names = [*range(weights.n_inputs), *map(tuple, weights.keys.to_array().tolist())]
    return dict(zip(names, table, strict=True))


def learn_a_round(replicas, number):
    parts = np.arange(90).reshape(3, 3, 10)[number % 3]
    return [replica.learn(part, [])[1] for replica, part in zip(replicas, parts, strict=True)]


def mix(replicas, changes):
    for index, replica in enumerate(replicas):
        replica.mix([changes[:index] + changes[index + 1 :]])


@pytest.mark.parametrize("n_labels", [3, 40])
def test_changes_add_up_where_they_differ_and_are_averaged_where_they_agree(monkeypatch, n_labels):
    replicas, shares = make_replicas(monkeypatch, n_labels, CRank()), []
    for number in range(3):
        before = rows_of(replicas[0])
        changes = learn_a_round(replicas, number)
        learned = list(map(rows_of, replicas))
        mix(replicas, changes)
        for found in map(rows_of, replicas):
            assert found.keys() == set().union(*learned)
            for name, row in found.items():
                start = before.get(name, np.zeros(n_labels + 1))
                steps = np.array([each.get(name, start) - start for each in learned])
                apart, together = (steps[:, :-1] ** 2).sum(), (steps[:, :-1].sum(0) ** 2).sum()
                shares.append(min(apart / together, 1) if together > 1e-9 else 1)
                expected = start + steps.sum(0) * [*[shares[-1]] * n_labels, 1]
                np.testing.assert_allclose(row, expected, atol=1e-4)
    assert min(shares) < 0.5 < 0.99 < np.median(shares)


def test_replicas_stay_alike_under_penalties(monkeypatch):
    replicas = make_replicas(monkeypatch, 3, CRank(l1=1e-3, l2=1e-2))
    for number in range(30):
        changes = learn_a_round(replicas, number)
        mix(replicas, changes)
    first, *others = map(rows_of, replicas)
    assert 0.05 < np.mean([row[:-1] == 0 for row in first.values()]) < 0.95
    for other in others:
        for name, row in first.items():
            np.testing.assert_allclose(other[name], row, atol=1e-4, rtol=1e-4)


def test_a_round_moves_neither_examples_nor_the_whole_model(monkeypatch):
    sizes, learn = [], Replica.learn

    def measured(replica, *arguments):
        result = learn(replica, *arguments)
        sizes.append(len(pickle.dumps((arguments, result))))
        return result

    monkeypatch.setattr(Replica, "learn", measured)
    X, y = entities(400)
    X = [[token | {"id": f"{i} {t}"} for t, token in enumerate(x)] for i, x in enumerate(X)]
    tagger = LeftToRightTagger(n_shards=2, max_iter=3, random_state=0).fit(X, y)
    assert len(sizes) == 2 * 3 * ROUNDS_PER_EPOCH
    assert np.mean(sizes) < len(pickle.dumps(tagger._fitted_model.policy)) / 10
