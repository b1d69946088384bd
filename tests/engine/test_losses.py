import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from crsklearn.learners._losses import RankingLoss
from tests.reference.losses import LOSSES, ranking_loss


def rankings():
    random = np.random.default_rng(0)
    for size in [1, 2, 3, 5, 9] * 12:
        costs = random.choice([0, 0.5, 1, 3, np.nan], size).astype(np.float32)
        yield (2 * random.normal(size=size)).astype(np.float32), costs


@pytest.mark.parametrize(("name", "decomposition"), LOSSES)
def test_gradient_matches_finite_differences(name, decomposition):
    loss = RankingLoss(name, decomposition)
    for scores, costs in rankings():
        steps = np.eye(len(scores), dtype=np.float32) / 4096
        slopes = [(loss(scores + h, costs)[0] - loss(scores - h, costs)[0]) * 2048 for h in steps]
        np.testing.assert_allclose(loss(scores, costs)[1], slopes, rtol=5e-3, atol=5e-3)


@pytest.mark.parametrize(("name", "decomposition"), LOSSES)
def test_loss_matches_its_definition(name, decomposition):
    for scores, costs in rankings():
        value, gradient = RankingLoss(name, decomposition)(scores, costs)
        expected = ranking_loss(name, decomposition, scores.astype(float), costs.astype(float))
        assert value == pytest.approx(expected[0], abs=1e-4)
        np.testing.assert_allclose(gradient, expected[1], atol=1e-4)


@given(st.sampled_from(LOSSES), st.lists(st.floats(width=32), min_size=2, max_size=5))
def test_any_scores_give_a_bounded_gradient(names, scores):
    costs = np.arange(len(scores), dtype=np.float32)
    value, gradient = RankingLoss(*names)(np.array(scores, np.float32), costs)
    assert np.isfinite(value)
    assert np.abs(gradient).max() < 1000


@pytest.mark.parametrize("lead", [0, 8, 14])
def test_among_very_many_candidates_the_softmax_moves_a_few_by_the_same_total(lead):
    scores, costs = np.random.default_rng(0).normal(size=3000).astype(np.float32), np.ones(3000)
    scores[7], costs[7] = lead, 0
    exact = softmax(scores.astype(float)) - (costs == 0)
    _, found = RankingLoss("softmax", "all_pairs")(scores, costs.astype(np.float32))
    assert np.count_nonzero(found) < 300
    assert found.cumsum() == pytest.approx(exact.cumsum(), abs=-exact[7] / 32)
