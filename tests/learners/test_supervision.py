import pytest

from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger
from crsklearn.learners import CRank
from tests.reference.tagging import learned_weights
from tests.toys import assert_same_weights, noisy_chain


def weights_under(tagger, **settings):
    learner = CRank(rare_dropout=0, shrinking=False, **settings)
    tagger.set_params(learner=learner, max_iter=3, random_state=0)
    return learned_weights(tagger.fit(*noisy_chain(15)))


@pytest.mark.parametrize(
    "tagger", [LeftToRightTagger(), OrderFreeTagger(), MultiPassTagger(n_passes=1)], ids=repr
)
def test_the_oracles_costs_are_those_of_optimal_rollouts(tagger):
    assert_same_weights(weights_under(tagger, supervision="heuristic"), weights_under(tagger))


def test_rollouts_give_the_oracles_costs_where_a_label_cannot_sway_later_ones():
    tagger = LeftToRightTagger(0)
    assert_same_weights(weights_under(tagger, supervision="rollout"), weights_under(tagger))


def test_rollouts_stop_at_the_horizon():
    tagger = LeftToRightTagger()
    by_oracle = weights_under(tagger)
    assert_same_weights(weights_under(tagger, supervision="rollout", horizon=0), by_oracle)
    with pytest.raises(AssertionError):
        assert_same_weights(weights_under(tagger, supervision="rollout", horizon=3), by_oracle)


@pytest.mark.parametrize("supervision", ["rollout", "heuristic"])
def test_a_cap_on_candidates_still_finds_the_right_ones(supervision):
    X, y = noisy_chain(100, n_labels=12, noise=0.05)
    learner = CRank(supervision=supervision, max_candidates=4)
    assert LeftToRightTagger(learner=learner, random_state=0).fit(X, y).score(X, y) > 0.9


def test_a_trajectory_is_the_oracle_on_the_optimal_path():
    tagger = LeftToRightTagger()
    on_path = weights_under(tagger, exploration="optimal")
    assert_same_weights(weights_under(tagger, supervision="trajectory"), on_path)
    with pytest.raises(ValueError, match="off the optimal path"):
        weights_under(tagger, supervision="trajectory", exploration="predicted")
