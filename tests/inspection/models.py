"""A small model of each estimator on the engine, under each option that changes its rows."""

import pickle
from copy import deepcopy
from functools import cache

from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from crsklearn import ProgramEstimator, choose
from crsklearn.features import TokenFeatures
from crsklearn.learners import CRank, Searn
from crsklearn.search import DepthFirstSearch
from tests.search.toys import Spell, words
from tests.stored import recipes

RECIPES = recipes.RECIPES | {
    "spelling": (DepthFirstSearch(Spell(), **recipes.QUICK), lambda: (words(10, 0), None))
}
VARIANTS = {
    "left_to_right": ("left_to_right", {}),
    "sparse_rows": ("many_labels", {"context": 5}),
    "order_free": ("order_free", {}),
    "completion": ("order_free", {"completion": True}),
    "multi_pass": ("multi_pass", {}),
    "pass_cost": ("multi_pass", {"pass_cost": 0.01}),
    "records": ("records", {}),
    "collapsed": ("records", {"collapsed": True, "beam_size": 3}),
    "xml": ("xml", {}),
    "graph": ("graph", {}),
    "free_graph": ("graph", {"order": "free"}),
    "parser": ("parser", {}),
    "beam_parser": ("parser", {"beam_size": 3}),
    "program": ("program", {}),
    "beam_program": ("program", {"beam_size": 3}),
    "best_first": ("best_first", {}),
    "depth_first": ("spelling", {}),
}
SENTENCES = [["Ada", "lives", "in", "New", "York"], ["Köln", "has", "a", "dome"]] * 5
TAGS = [["B-PER", "O", "O", "B-LOC", "I-LOC"], ["B-LOC", "O", "O", "O"]] * 5


@cache
def fitted(name, form="fresh"):
    """Return a model and its X. Callers must not change them."""
    recipe, params = VARIANTS[name]
    if form == "compact":
        model, X = fitted(name)
        return pickle.loads(pickle.dumps(deepcopy(model).compact())), X
    estimator, make_data = RECIPES[recipe]
    X, y = make_data()
    if form == "searn":
        params = params | {"learner": Searn(recipes.NearestMean()), "max_iter": 1}
    return clone(estimator).set_params(**params).fit(list(X), y), list(X)


def word_tagger(tagger, sentences=SENTENCES, tags=TAGS):
    return make_pipeline(TokenFeatures(), tagger).fit(sentences, tags)


def guess(number):
    """Has more choices than one row of weights holds, and a site whose choices share weights."""
    first = yield choose(range(40), features=[f"is {number}"], oracle=number, site="number")
    options = [first - 1, first + 1]
    sides = [{"step": option - first} for option in options]
    return (yield choose(options, choice_features=sides, oracle=first + 1, site="next"))


@cache
def guesser():
    learners = {"number": CRank(), "next": CRank()}
    return ProgramEstimator(guess, learner=learners, random_state=0).fit(list(range(40)) * 3)
