"""The searches, against plain ones that use the same heuristic."""

from collections import Counter

import numpy as np
import pytest
from scipy import sparse

from crsklearn.learners import CRank
from crsklearn.search import BestFirstSearch, DepthFirstSearch
from tests.search.toys import RandomGraph, Spell, best_first, depth_first, words

PLAIN = {BestFirstSearch: best_first, DepthFirstSearch: depth_first}
both = pytest.mark.parametrize("kind", PLAIN)


@both
@pytest.mark.parametrize("n_solutions", [1, 3, None])
@pytest.mark.parametrize(("max_degree", "max_nodes"), [(3, 500), (5, 60), (200, 20)])
def test_it_opens_what_a_plain_search_does(kind, n_solutions, max_degree, max_nodes):
    problem, starts = RandomGraph(max_degree=max_degree), range(8)
    search = kind(problem, max_nodes=max_nodes, n_solutions=n_solutions, max_iter=1, random_state=0)
    heuristic = search.fit(range(20, 32)).get_heuristic()
    scores = {node: heuristic(node) for node in range(problem.size)}
    assert len(set(scores.values())) > 10

    total = 0
    for start, result in zip(starts, search.predict(starts), strict=True):
        opened, solutions = [], []
        for path, _ in PLAIN[kind](problem, start, scores.get, max_nodes):
            opened.append(path[-1])
            if problem.is_goal(path[-1]):
                solutions.append((list(path), problem.quality(path[-1]), len(opened)))
                total += problem.quality(path[-1]) * (max_nodes - len(opened) + 1) / max_nodes
            if len(solutions) == n_solutions:
                break
        solutions.sort(key=lambda solution: -solution[1])
        assert result.opened == opened
        assert [(each.path, each.quality, each.n_opened) for each in result.solutions] == solutions
        assert (result.best and result.best.goal) == (solutions[0][0][-1] if solutions else None)
    assert search.score(starts) == pytest.approx(total / len(starts))


@both
def test_keys_decide_what_is_a_repeat(kind):
    class Anagrams(Spell):
        def key(self, node):
            return "".join(sorted(node[1]))

    class Lists(Spell):
        def successors(self, node):
            return map(list, super().successors(node) * 2)

        def key(self, node):
            return None

    def n_opened(problem):
        return len(kind(problem).fit([("aa", "")]).predict([("zz", "")])[0].opened)

    assert [n_opened(problem) for problem in (Spell(), Anagrams(), Lists())] == [13, 10, 43]


@both
def test_it_learns_to_go_straight_to_longer_goals(kind):
    search = kind(Spell(), random_state=0).fit(words(20, 0))
    assert [len(result.opened) for result in search.predict(words(10, 1, length=5))] == [6] * 10


@both
def test_it_learns_to_reach_the_better_goal_first(kind):
    class Graded(Spell):
        def is_goal(self, node):
            return len(node[1]) == 2

        def quality(self, node):
            return 1 + node[1].count("c")

        def features(self, node):
            return list(node[1])

    search = kind(Graded(), random_state=0, n_solutions=None).fit([("..", "")] * 10)
    assert search.set_params(n_solutions=1).predict([("..", "")])[0].best.goal[1] == "cc"


@both
def test_a_goal_that_was_passed_over_teaches_too(kind):
    search = kind(Spell(), max_nodes=2, random_state=0).fit([("c", "")])
    assert search.history_[0]["train_score"] == 0
    assert search.predict([("b", "")])[0].best.n_opened == 2


@both
@pytest.mark.parametrize("learner", [CRank(), CRank(supervision="rollout")])
def test_the_problem_is_asked_once_about_each_node(kind, learner, monkeypatch):
    # That check plays further episodes, and each episode asks anew.
    monkeypatch.setattr("crsklearn._estimator.trainer.is_worse", lambda *arguments: None)
    calls = Counter()

    class Counted(Spell):
        def __getattribute__(self, name):
            method = super().__getattribute__(name)
            if name not in ("successors", "is_goal", "features"):
                return method
            return lambda node: calls.update([(name, node)]) or method(node)

    kind(Counted(), learner=learner, max_iter=1).fit([("cbc", "")])
    assert len(calls) > 60
    assert set(calls.values()) == {1}


@pytest.mark.parametrize("form", [list, np.array, sparse.csr_array, sparse.coo_matrix])
def test_every_form_of_a_batch_means_the_same(form):
    class Single(RandomGraph):
        def features(self, node):
            return np.array([node % 5, node % 7 == 0, node % 4 / 4])

    class Batched(RandomGraph):
        def batch_features(self, nodes):
            rows = [Single().features(node) for node in nodes]
            return form(rows if form is list else np.array(rows))

    def scores(problem):
        search = BestFirstSearch(problem, max_nodes=30, max_iter=1, random_state=0)
        return list(map(search.fit(range(8)).get_heuristic(), range(20)))

    assert scores(Batched()) == pytest.approx(scores(Single()))
    assert np.ptp(scores(Single())) > 0.01
