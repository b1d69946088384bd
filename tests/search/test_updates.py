"""The compiled updates, against ones worked out from plain searches."""

from collections import defaultdict

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from crsklearn.learners import CRank
from crsklearn.search import BestFirstSearch, DepthFirstSearch
from tests.search.toys import RandomGraph, best_first, depth_first

RATE = 0.25
FEATURES = np.random.default_rng(0).random((300, 4), np.float32)
PLAIN_STEPS = {"optimizer": "constant", "learning_rate": RATE, "average": False, "rare_dropout": 0}


class Dense(RandomGraph):
    def features(self, node):
        return FEATURES[node]


def fitted_weights(search):
    nodes = range(10)
    features = np.array([[*search.problem.features(node), 1] for node in nodes])
    return -np.linalg.lstsq(features, list(map(search.get_heuristic(), nodes)), rcond=None)[0][:-1]


def hindsight_update(problem, weights, start, max_nodes):
    """Take one step on the hinge loss of all pairs."""
    steps = list(
        best_first(problem, start, lambda node: -weights @ problem.features(node), max_nodes)
    )
    worth, rivals = defaultdict(float), defaultdict(set)
    for _, on_offer in steps[1:]:
        for path in on_offer:
            rivals[path[-1]].update(other[-1] for other in on_offer)
            for node in path[1:] if problem.is_goal(path[-1]) else []:
                worth[node] = max(worth[node], problem.quality(path[-1]))
    assert worth
    best, gradient = max(worth.values(), default=0), np.zeros(4)
    for node in list(worth):
        ranked = [node, *(rival for rival in rivals[node] if worth[rival] < worth[node])]
        for good in ranked:
            for bad in ranked:
                difference = problem.features(good) - problem.features(bad)
                if worth[good] > worth[bad] and weights @ difference < 1:
                    gradient -= (worth[good] - worth[bad]) / best * difference
    return weights - RATE * gradient / len(steps)


def test_crank_ranks_the_way_to_each_goal_above_its_rivals():
    learner = CRank(loss="hinge", decomposition="all_pairs", **PLAIN_STEPS)
    search = BestFirstSearch(
        Dense(), max_nodes=25, n_solutions=None, learner=learner, max_iter=1, warm_start=True
    )
    weights = np.zeros(4)
    for start in 0, 6, 7, 9, 11:
        weights = hindsight_update(search.problem, weights, start, 25)
        assert fitted_weights(search.fit([start])) == pytest.approx(weights, abs=1e-4)
    assert abs(weights).max() > 0.1


@pytest.mark.parametrize(
    ("kind", "plain"), [(BestFirstSearch, best_first), (DepthFirstSearch, depth_first)]
)
@pytest.mark.parametrize("max_degree", [5, 100])
@pytest.mark.filterwarnings("ignore:Learning from rewards has made")  # the graph is random
def test_rollouts_leave_the_search_as_it_was(kind, plain, max_degree):
    problem = RandomGraph(max_degree=max_degree)
    learner = CRank(supervision="rollout", horizon=4, max_candidates=4)
    for start in 0, 6:
        search = kind(problem, max_nodes=70, n_solutions=None, learner=learner, max_iter=1)
        opened = [path[-1] for path, _ in plain(problem, start, lambda node: 0, 70)]
        earned = sum(
            problem.quality(node) * (1 - place / 70)
            for place, node in enumerate(opened)
            if problem.is_goal(node)
        )
        assert search.fit([start]).history_[0]["train_score"] == pytest.approx(earned)


@pytest.mark.parametrize("kind", [BestFirstSearch, DepthFirstSearch])
def test_a_failure_ranks_what_was_left_above_what_was_opened(kind):
    class Hopeless(Dense):
        def successors(self, node):
            return [1, 2, 3] if node == 0 else []

    learner = CRank(loss="hinge", decomposition="all_pairs", **PLAIN_STEPS)
    with pytest.warns(ConvergenceWarning):
        search = kind(Hopeless(), max_nodes=2, learner=learner, max_iter=1).fit([0])
    expected = RATE * (FEATURES[2] + FEATURES[3] - 2 * FEATURES[1]) / 2
    assert fitted_weights(search) == pytest.approx(expected, abs=1e-5)
