"""The moves and their costs, against exhaustive search."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crsklearn import DependencyParser
from crsklearn._engine.decoding.episodes import Environment, Expert, run
from crsklearn._engine.decoding.rows import Rows
from crsklearn._engine.decoding.stepper import FeatureIndex, Stepper
from crsklearn._engine.model.matrix import PADDING
from crsklearn._engine.model.weights import Weights
from crsklearn._engine.policy import LinearPolicy, make_optimizers
from crsklearn.parsing._model import ParserTrainingSet
from tests.parsing.treebanks import all_trees, is_projective, is_tree, trees


def training_set(y, sample_weight=None):
    X = [[f"w{t}" for t in range(len(arcs))] for arcs in y]
    data = ParserTrainingSet(X, y, sample_weight, None)
    return data, data.task


def stepper_for(task, index=None):
    index = FeatureIndex() if index is None else index
    return Stepper(task, make_optimizers(task), index, is_training=True, forks=True)


def best_return(stepper, state):
    """Try every way to go on, and check each cost against the best reward that it leaves."""
    if stepper.is_final(state):
        return 0
    (decision,) = stepper.describe(state)
    returns = []
    for column in np.flatnonzero(decision.valid):
        after, reward = stepper.step(state, 0, column)
        returns.append(reward + best_return(stepper, after))
    costs = decision.costs[decision.valid]
    assert np.abs(costs - (max(returns) - np.array(returns))).max() < 1e-5
    assert np.isnan(decision.costs[~decision.valid]).all()
    return max(returns)


@pytest.mark.parametrize(
    ("n_words", "stride", "relations"), [(2, 1, "ab"), (3, 1, "ab"), (4, 1, "a"), (5, 29, "a")]
)
@pytest.mark.parametrize("share_unknown", [0, 0.3])
def test_costs_are_exact_in_every_state(n_words, stride, relations, share_unknown):
    random = np.random.RandomState(n_words)
    y = [
        [
            None if random.rand() < share_unknown else (head, str(random.choice(list(relations))))
            for head in heads
        ]
        for heads in list(filter(is_projective, all_trees(n_words)))[::stride]
    ]
    data, task = training_set(y, random.uniform(0.2, 2, (len(y), n_words)))
    stepper = stepper_for(task)
    for example, best in enumerate(data.best_rewards):
        assert best_return(stepper, stepper.start(example)) == pytest.approx(best)


def test_the_moves_build_exactly_the_projective_trees():
    _data, task = training_set([[(0, "root"), (1, "a"), (1, "a"), (1, "a")]])
    stepper = stepper_for(task)

    def paths(state):
        if stepper.is_final(state):
            return [[]]
        columns = np.flatnonzero(stepper.describe(state)[0].valid)
        return [[(0, c), *rest] for c in columns for rest in paths(stepper.step(state, 0, c)[0])]

    built = set()
    for path in paths(stepper.start(0)):
        stepper.replay(0, path)
        built.add(tuple(task.arcs()[:, 0].tolist()))
    assert built == set(filter(is_projective, all_trees(4)))


@settings(max_examples=80)
@given(trees())
def test_the_oracle_rebuilds_any_tree_whose_relations_tell_its_words_apart(heads):
    y = [[(head, f"r{t}") for t, head in enumerate(heads)]]
    data, task = training_set(y)
    run(Expert(Environment(task, Rows(make_optimizers(task)))), np.zeros(1, np.int64))
    assert task.arcs().tolist() == data.problem.truth.tolist()
    assert is_projective(task.arcs()[:, 0].tolist())
    assert data.problem.relations.decode(task.arcs(), np.array([0, len(heads)])) == y


@pytest.fixture(scope="module")
def tangled():
    """A parser that has met many lifted labels and features."""
    y = [[(head, "ab"[t % 2]) for t, head in enumerate(heads)] for heads in all_trees(4)]
    return DependencyParser(max_iter=2, random_state=0).fit([list("wxyz")] * len(y), y)


@settings(max_examples=40)
@given(st.text("wxyz?", min_size=1, max_size=25), st.integers(0, 2**31), st.integers(1, 4))
def test_any_weights_give_one_tree(tangled, letters, seed, beam_size):
    random, heads = np.random.RandomState(seed), []
    for weights in tangled._fitted_model.policy.heads:
        state = weights.to_state()
        cells = random.standard_cauchy(len(state["cells"]) - PADDING).astype(np.float32)
        heads.append(Weights.from_state(state | {"cells": np.pad(cells, (0, PADDING))}))
    policy = LinearPolicy(heads, seed % 2)
    tangled._fitted_model = replace(tangled._fitted_model, policy=policy, beam_size=beam_size)
    (arcs,) = tangled.predict([list(letters)])
    assert len(arcs) == len(letters)
    assert is_tree([head for head, _ in arcs])


def test_features_columns_and_subjects_have_names():
    X = [
        [
            {"form": "The", "lemma": "the", "upos": "DET", "feats": "_"},
            {"form": "Dogs", "lemma": "dog", "upos": "NOUN", "feats": "Case=Nom|Number=Plur"},
            {"form": "bark", "lemma": "bark", "upos": "VERB", "feats": "Number=Plur"},
        ]
    ]
    y = [[(2, "det"), (3, "nsubj"), (0, "root")]]
    parser = DependencyParser(max_iter=1, random_state=0).fit(X, y)
    task, index = ParserTrainingSet(X, y, None, None).task, FeatureIndex()
    explainer = parser._explainer(parser)
    stepper, taken = stepper_for(task, index), []
    state = stepper.start(0)
    while not stepper.is_final(state):
        (decision,) = stepper.describe(state)
        column = np.nanargmin(decision.costs)
        taken.append((decision.subject, explainer.name_column(decision.kind, 0, column)))
        state, _ = stepper.step(state, 0, column)
    assert taken == [
        (t, name) for t, arc in enumerate(y[0]) for name in ("shift", "left arc", arc[1])
    ]
    assert {explainer.name_key(0, key) for key in index.to_state()[0]} >= {
        "s0.form=dogs",
        "s0.lemma=bark b0.lemma=<root>",
        "s0.left_set={det} s0.kind=NOUN/Case=Nom head.pos=VERB",
        "s0.agreement=Case=Nom|Number=Plur b0.agreement=Number=Plur s0.pos=NOUN b0.pos=VERB",
        "s0l.relation=det s0l2.relation=<none> s0.pos=NOUN s1.pos=<none>",
        "s0.pos=DET s0+1.pos=NOUN b0-1.pos=DET b0.pos=NOUN",
        "s0.pos=DET head.pos=NOUN head.distance=1",
    }
