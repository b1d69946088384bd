"""Beam search and its updates on a left-to-right tagger. A path is a tuple of labels."""

import numpy as np

from tests.reference.tagging import features
from tests.reference.weights import Model


class Search:
    def __init__(self, x, y, model, context, width, margin):
        self.x, self.y, self.model = x, y, model
        self.context, self.width, self.margin = context, width, margin

    def rows(self, path):
        return [features(self.x, path, t, self.context, 0, False) for t in range(len(path))]

    def score(self, path):
        return sum(self.model.scores(row)[k] for row, k in zip(self.rows(path), path, strict=True))

    def rank(self, path):
        return self.score(path) + self.margin * sum(map(np.not_equal, path, self.y))

    def extend(self, beam):
        longer = [(*path, label) for path in beam for label in range(self.model.width)]
        by_state = {}
        for path in sorted(longer, key=lambda path: -self.rank(path)):
            by_state.setdefault(path if len(path) == len(self.x) else path[-self.context :], path)
        return list(by_state.values())[: self.width]

    def add_gradient(self, amounts):
        by_prefix = {}
        for path, amount in amounts:
            for t in range(1, len(path) + 1):
                by_prefix[path[:t]] = by_prefix.get(path[:t], 0) + amount
        for prefix, amount in by_prefix.items():
            gradient = round(amount, 9) * np.eye(self.model.width)[prefix[-1]]
            self.model.add_gradient(self.rows(prefix)[-1], gradient)


def violation(search, is_early=False):
    beam, found = [()], []
    for t in range(1, len(search.x) + 1):
        beam, good = search.extend(beam), tuple(search.y[:t])
        wrong = [path for path in beam if path != good]
        if t == len(search.x) and good in beam:
            found.clear()
        if wrong and (not is_early or good not in beam or t == len(search.x)):
            found.append((search.rank(wrong[0]) - search.rank(good), t, good, wrong[0]))
    if found:
        size, _, good, wrong = found[0] if is_early else max(found)
        if size > 0 or (size == 0 and not search.margin):
            search.add_gradient([(good, -1), (wrong, 1)])
    search.model.step(len(search.x))


def laso(search):
    beam = [()]
    for t in range(1, len(search.x) + 1):
        beam, good = search.extend(beam), tuple(search.y[:t])
        if good not in (beam[:1] if t == len(search.x) else beam):
            search.add_gradient([(good, -1), *((path, 1 / len(beam)) for path in beam)])
            search.model.step(1)
            beam = [good]
    search.model.step(len(search.x))


def train(update, X, y, learner, max_iter, seed, start, **search):
    """Train on from the weights `start`, which leave no ties for rounding to settle."""
    model = Model(max(map(max, y)) + 1, learner)
    model.weights.update(start)
    shuffler = np.random.RandomState(seed)
    shuffler.randint(2**31 - 1)
    orders = [shuffler.permutation(len(X)) for _ in range(max_iter)]
    for i in np.concatenate(orders[1:]):
        update(Search(X[i], y[i], model, **search))
    return model
