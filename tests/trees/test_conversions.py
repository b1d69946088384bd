import warnings

import numpy as np
import pytest

from crsklearn import TreeTransformer, metrics
from crsklearn.trees._pairs import read_pairs
from crsklearn.trees.build._training import BuildingSet
from tests.trees.conversions import CONVERSIONS, draw

every_conversion = pytest.mark.parametrize("name", CONVERSIONS)
both_ways = pytest.mark.parametrize("collapsed", [False, True], ids=["stepwise", "collapsed"])


@every_conversion
@both_ways
def test_is_learned_exactly(name, collapsed):
    model = TreeTransformer(collapsed=collapsed, random_state=0).fit(*draw(name, 30))
    X, y = draw(name, 20, seed=1)
    assert model.explained_ == 1
    assert model.predict(X) == y


@every_conversion
@both_ways
def test_oracle_rebuilds_the_targets(name, collapsed):
    X, y = draw(name, 30, seed=2)
    assert BuildingSet(read_pairs(X, y), collapsed=collapsed).rebuild() == y


# Writing JSON drops what does not fit a field's type, after the last reward.
@pytest.mark.parametrize("name", [name for name in CONVERSIONS if type(draw(name, 1)[1][0]) is str])
@both_ways
def test_rewards_add_up_to_the_score(name, collapsed):
    """After one epoch on few examples there are mistakes to score, and unexplained values."""
    X, y = draw(name, 5)
    model = TreeTransformer(collapsed=collapsed, min_confidence=0.0, max_iter=1, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        model.fit(X, y)
    data = BuildingSet(
        read_pairs(X, y, None, model.source_format, model.schema), collapsed=model.collapsed
    )
    data.earlier = model._fitted_model
    rewards = data.initial_policy(data.earlier.policy).play(data.task, np.arange(len(X)), 1).rewards
    scores = [
        metrics.structure_f1([true], [predicted], attributes=True)
        for true, predicted in zip(y, model.predict(X), strict=True)
    ]
    assert rewards == pytest.approx(scores)
