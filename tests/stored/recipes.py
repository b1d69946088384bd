"""A small model of each estimator, on made-up data.

Stored models name the functions and classes of this module, so those must not move or change.
"""

from functools import cache

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin

import crsklearn
from crsklearn import baselines, choose, datasets, features, learners, reward, search
from tests.parsing.treebanks import clauses
from tests.toys import communities, entities, noisy_chain


class NearestMean(ClassifierMixin, BaseEstimator):
    """Stands in for scikit-learn's classifiers, whose pickles hold for one release only."""

    def fit(self, X, y, sample_weight=None):
        self.classes_ = np.unique(y)
        self.means_ = np.array([_dense(X)[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict_proba(self, X):
        nearness = 1 / (1 + np.square(_dense(X)[:, None] - self.means_).sum(axis=2))
        return nearness / nearness.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class Doubler(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return 2 * _dense(X)


class ReachOne(search.SearchProblem):
    def successors(self, n):
        return [] if n < 2 else [n - 1] if n % 2 else [n - 1, n // 2]

    def is_goal(self, n):
        return n == 1

    def features(self, n):
        return {"bits": n.bit_length(), "odd": str(n % 2)}


def tag(tokens, labels=None):
    out = ["O"]
    for t, token in enumerate(tokens):
        truth = None if labels is None else labels[t][2:] or "O"
        seen = token | {"before": out[-1], "place": np.array([1, 1 / (1 + t)])}
        out.append((yield choose(["O", "PER", "LOC"], features=seen, oracle=truth)))
        yield reward(out[-1] == truth)
    return out[1:]


def _dense(X):
    return X.toarray() if hasattr(X, "toarray") else np.asarray(X)


def _many_labels():
    """Enough labels for sparse rows of weights."""
    X = [[[str(i)], [str(i + 1)]] for i in range(20)]
    return X, [[f"B-{i}", f"I-{i}"] for i in range(20)]


def _words():
    return [["Ada", "lives", "in", "New", "York"], ["Köln", "has", "1", "dome"]], None


def _graphs():
    X, y = communities(3, n_nodes=15, noise=0.3)
    nodes = [[{"top": str(row.argmax()), "row": row} for row in rows] for rows, _ in X]
    return [(one, edges.toarray()) for one, (_, edges) in zip(nodes, X, strict=True)], y


def _lists_to_xml():
    names = ["Ada", "Bo", "Cy", "Di", "Ed"]
    X = [f"<ul><li>{name}</li><li>Age: {20 + i}</li></ul>" for i, name in enumerate(names)]
    target = '<person xmlns="urn:x" xmlns:a="urn:a"><name>{}</name><a:age>{}</a:age></person>'
    return X, [target.format(name, 20 + i) for i, name in enumerate(names)]


QUICK = {"max_iter": 3, "random_state": 0}

#: By name an estimator, and a function that gives its X and y.
RECIPES = {
    "left_to_right": (
        crsklearn.LeftToRightTagger(beam_size=2, joined_features=["word"], **QUICK),
        lambda: entities(20),
    ),
    "many_labels": (crsklearn.LeftToRightTagger(**QUICK), _many_labels),
    "order_free": (crsklearn.OrderFreeTagger(**QUICK), lambda: noisy_chain(20)),
    "multi_pass": (crsklearn.MultiPassTagger(**QUICK), lambda: entities(20)),
    "searn": (
        crsklearn.LeftToRightTagger(learner=learners.Searn(NearestMean()), **QUICK),
        lambda: entities(20),
    ),
    "independent": (baselines.IndependentTagger(NearestMean()), lambda: entities(20)),
    "crf": (baselines.CRFTagger(max_iter=5), lambda: entities(20)),
    "perceptron": (baselines.StructuredPerceptronTagger(**QUICK), lambda: noisy_chain(20)),
    "svm": (baselines.StructuredSVMTagger(**QUICK), lambda: entities(20)),
    "token_features": (features.TokenFeatures(gazetteers={"city": ["New York"]}), _words),
    "per_token": (features.PerToken(Doubler()), lambda: noisy_chain(5)),
    "records": (
        crsklearn.TreeTransformer(**QUICK),
        lambda: datasets.make_shop_pages(3, n_layouts=1),
    ),
    "xml": (crsklearn.TreeTransformer(**QUICK), _lists_to_xml),
    "graph": (crsklearn.GraphLabeler(**QUICK), _graphs),
    "parser": (crsklearn.DependencyParser(**QUICK), lambda: clauses(10, crossing=0.3)),
    "program": (crsklearn.ProgramEstimator(tag, **QUICK), lambda: entities(20)),
    "best_first": (search.BestFirstSearch(ReachOne(), **QUICK), lambda: (range(9, 20), None)),
    "depth_first": (search.DepthFirstSearch(ReachOne(), **QUICK), lambda: (range(9, 20), None)),
}


@cache
def fitted(name):
    """Return a model, with its X and y. Callers must not change them."""
    estimator, make_data = RECIPES[name]
    X, y = make_data()
    return estimator.fit(list(X), y), list(X), y


def can_compact(model):
    return hasattr(model, "compact") and not isinstance(model.learner, learners.Searn)


def outputs(model, X):
    """Return what a model makes of X as plain data: its answers, and any numbers behind them."""
    if not hasattr(model, "predict"):
        batch = model.transform(X)
        rows = [row for sequence in batch for row in sequence]
        return [list(row) for row in rows], [value for row in rows for value in row.values()]
    answers = list(model.predict(X))
    if hasattr(model, "get_heuristic"):
        return [list(result.opened) for result in answers], list(map(model.get_heuristic(), X))
    if hasattr(model, "predict_proba"):
        return answers, np.concatenate(model.predict_proba(X)).ravel().tolist()
    return answers, []
