"""Every estimator on the engine, with a toy problem. Other processes load it too."""

import numpy as np
import pytest

from crsklearn import DependencyParser, GraphLabeler, ProgramEstimator, TreeTransformer
from crsklearn._estimator.stored import same_state
from crsklearn.search import BestFirstSearch, DepthFirstSearch, SearchProblem
from tests.learners.test_every_task import chains, graphs, notes, tag
from tests.parsing.treebanks import clauses
from tests.toys import TAGGERS, entities


class Spell(SearchProblem):
    def successors(self, node):
        word, typed = node
        return [(word, typed + letter) for letter in "abc" if len(typed) < len(word)]

    def is_goal(self, node):
        return node[0] == node[1]

    def features(self, node):
        word, typed = node
        return [word[len(typed) - 1] + typed[-1], f"is prefix: {word.startswith(typed)}"]


def words(seed):
    random = np.random.default_rng(seed)
    return [("".join(random.choice(list("abc"), 3)), "") for _ in range(20)], None


def sentences(seed):
    return entities(60, seed)


def treebank(seed):
    return clauses(60, seed=seed)


CASES = [
    *((tagger(joined_features=["word"]), sentences) for tagger in TAGGERS),
    (TreeTransformer(), notes),
    (GraphLabeler(), graphs),
    (DependencyParser(), treebank),
    (ProgramEstimator(tag), chains),
    (BestFirstSearch(Spell(), max_nodes=40), words),
    (DepthFirstSearch(Spell(), max_nodes=40), words),
]

for_every_estimator = pytest.mark.parametrize(
    ("estimator", "data"), CASES, ids=[type(estimator).__name__ for estimator, _ in CASES]
)


def same_model(one, other):
    states = [model.__getstate__() for model in (one, other)]
    names = [name for name in states[0] if name.startswith("_") or name.endswith("_")]
    return same_state(*({name: state[name] for name in names} for state in states))
