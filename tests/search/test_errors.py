import random
import traceback

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from crsklearn.learners import CRank, Searn
from crsklearn.search import BestFirstSearch, DepthFirstSearch, SearchProblem
from tests.search.toys import Spell, words

pytestmark = pytest.mark.parametrize("kind", [BestFirstSearch, DepthFirstSearch])


def broken(**methods):
    return type("Broken", (Spell,), methods)()


@pytest.mark.parametrize(
    ("method", "answer", "error", "message"),
    [
        ("successors", None, TypeError, r"Broken.successors must return a list.*\('ab', ''\)"),
        ("successors", "ab", TypeError, "Broken.successors must"),
        ("successors", [["ab", "a"]], TypeError, r"\['ab', 'a'\] has no hashable key"),
        ("is_goal", None, TypeError, "Broken.is_goal must return True or False"),
        ("key", [], TypeError, r"let Broken.key\(node\) return"),
        *(("quality", bad, ValueError, "above 0") for bad in (0, -1, np.nan, np.inf, "1", None)),
        ("features", None, TypeError, r"node \('ab', 'a'\): features must be a dict"),
        ("features", {"size": np.nan}, ValueError, r"node \('ab', 'a'\), key 'size'"),
        ("features", [1.5, 2], TypeError, r"node \('ab', 'a'\)"),
        ("batch_features", {"a": 1}, TypeError, "Broken.batch_features must return a list"),
        ("batch_features", np.ones(3), TypeError, "a row for each"),
        ("batch_features", [{}], ValueError, "given 3 nodes, but described 1"),
        ("batch_features", np.array([[0], [np.inf], [0]]), ValueError, r"\('ab', 'b'\)"),
        ("batch_features", sparse.csr_array([[0], [np.inf], [0]]), ValueError, r"\('ab', 'b'\)"),
    ],
)
def test_a_wrong_answer_is_refused_with_its_place(kind, method, answer, error, message):
    search = kind(broken(**{method: lambda self, node: answer}))
    with pytest.raises(error, match=message) as caught:
        search.fit([("ab", "")])
    assert caught.value.__notes__ == ["This happened in the search from X[0]."]
    assert not hasattr(search, "history_")


@pytest.mark.parametrize("method", ["successors", "is_goal", "features", "key", "quality"])
@pytest.mark.parametrize("error", [TypeError, StopIteration, KeyboardInterrupt])
def test_an_exception_keeps_its_traceback(kind, method, error):
    def explode(self, node):
        if node[0] == "ba":
            raise error("mine")
        return getattr(Spell, method)(self, node)

    search = kind(broken(**{method: explode})).fit([("ab", "")])
    for call in search.fit, search.predict:
        with pytest.raises(error, match="mine") as caught:
            call([("ab", ""), ("ba", "")])
        assert traceback.extract_tb(caught.tb)[-1].name == "explode"
        assert error is KeyboardInterrupt or "X[1]" in caught.value.__notes__[0]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"problem": Spell}, "Call the class"),
        ({"problem": None}, "subclass of crsklearn.search.SearchProblem"),
        ({"problem": SearchProblem()}, "must define successors"),
        ({"problem": broken(is_goal=SearchProblem.is_goal)}, "Broken must define is_goal"),
        ({"problem": broken(features=SearchProblem.features)}, "features or batch_features"),
        ({"problem": broken(quality=3)}, "Broken.quality must be a method"),
        ({"max_nodes": 0}, "'max_nodes'"),
        ({"n_solutions": 0}, "'n_solutions'"),
        ({"learner": CRank(exploration="optimal")}, "only after the episode"),
    ],
)
def test_bad_parameters(kind, params, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kind(**{"problem": Spell(), **params}).fit(words(2, 0))


def test_it_warns_if_no_search_meets_a_goal(kind):
    with pytest.warns(ConvergenceWarning, match="max_nodes=2"):
        kind(Spell(), max_nodes=2).fit([("ccc", "")])


def test_the_heuristic_needs_fitted_weights(kind):
    with pytest.raises(NotFittedError):
        kind(Spell()).get_heuristic()
    with pytest.raises(TypeError, match="Searn"):
        kind(Spell(), learner=Searn(), max_iter=1).fit([("a", "")]).get_heuristic()


def test_a_fickle_problem_cannot_derail_a_replay(kind):
    rng = random.Random(0)
    fickle = broken(successors=lambda self, node: Spell().successors(node)[rng.randrange(3) :])
    with pytest.raises(RuntimeError, match="other answers"):
        kind(fickle, learner=Searn(horizon=0), max_iter=1).fit(words(10, 0))
