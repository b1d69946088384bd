"""Beam search and its updates on a left-to-right tagger. A path is a tuple of labels."""

import numpy as np

from tests.reference.tagging import features
from tests.reference.weights import Model


class Search:
    def __init__(self, x, y, model, context, width, margin, weights=None):
        self.x, self.y, self.model = x, y, model
        self.weights = np.ones(len(x)) if weights is None else weights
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


class State:
    """The ways into a state, each a (path, earlier state), of which the first goes on for all.

    A mass is a pair: that of all paths, and that of the good ones.
    """

    def __init__(self, path, before, mass):
        self.ways, self.masses = [(path, before)], [mass]

    @property
    def path(self):
        return self.ways[0][0]

    @property
    def mass(self):
        return sum(self.masses)

    def merge(self, other):
        place = 0 if other.mass[1] > 0 == self.mass[1] else len(self.ways)
        self.ways.insert(place, other.ways[0])
        self.masses.insert(place, other.mass)


def lattice(search):
    """The labels may be None, and `search.weights` are the tokens'."""
    beam = good = [State((), None, np.ones(2))]
    layers, stakes = [], []
    for t, (truth, weight) in enumerate(zip(search.y, search.weights, strict=True)):
        stakes += [weight] * len(good) * (truth is not None)
        longer = []
        for state in dict.fromkeys(beam + good):
            scores = search.model.scores(search.rows((*state.path, 0))[-1])
            for label, odds in enumerate(np.exp(scores)):
                factors = [1, 1] if truth in (None, label) else [1 + 2 * weight, 0]
                longer.append(State((*state.path, label), state, state.mass * odds * factors))
        longer.sort(key=lambda state: -state.mass[0])
        beam, good = select(search, longer, beam)
        layers.append(list(dict.fromkeys(good + beam)))
        if t + 1 == len(search.x) or not set(good) & set(beam):
            if t + 1 < len(search.x) and len(beam) < search.width:
                search.model.lag = min(search.model.lag + 0.1, 10)
            add_lattice_gradient(search, layers, np.mean(stakes or 0))
            beam, layers, stakes = good, [], []
            for state in good:
                state.masses = [state.mass[[1, 1]]]
    search.model.lag = max(search.model.lag - 0.0003 * len(search.x), 4, min(search.width / 2, 10))
    search.model.step(len(search.x))


def select(search, longer, old_beam):
    def key(state):
        return state.path if len(state.path) == len(search.x) else state.path[-search.context :]

    def join(states, state):
        longer.remove(state)
        if states.setdefault(key(state), state) is not state:
            states[key(state)].merge(state)

    from_beam = [state for state in longer if state.ways[0][1] in old_beam]
    floor, states = from_beam[0].mass[0] * np.exp(-search.model.lag), {}
    for state in from_beam:
        if len(states) < search.width and state.mass[0] > floor:
            join(states, state)
    beam = list(states.values())
    good = [state for state in beam if state.mass[1]]
    for state in [state for state in longer if state.mass[1]]:
        if len(good) < search.width:
            join(states, state)
            good = list(dict.fromkeys([*good, states[key(state)]]))
    return beam, good


def divide(share, masses):
    """Split probabilities by masses. The first part also takes the negligible ones."""
    parts = share * masses / np.maximum(np.sum(masses, axis=0), 1e-300)
    parts[parts.max(axis=1) <= 0.03] = 0
    return [share - parts[1:].sum(axis=0), *parts[1:]]


def add_lattice_gradient(search, layers, stake):
    masses = [state.mass for state in layers[-1]]
    everything, good = sum(masses)
    if np.log(everything / good) <= 0.03:
        return
    shares = dict(zip(layers[-1], divide(np.ones(2), masses), strict=True))
    for state in (state for layer in reversed(layers) for state in layer if state in shares):
        parts = divide(shares[state], state.masses)
        for (path, before), part in zip(state.ways, parts, strict=True):
            shares[before] = shares.get(before, 0) + part
            gradient = stake * round(part[0] - part[1], 9) * np.eye(search.model.width)[path[-1]]
            search.model.add_gradient(search.rows(path)[-1], gradient)


def train(update, X, y, learner, max_iter, seed, start, weights=None, **search):
    """Train on from the weights `start`, which leave no ties for rounding to settle.

    The first sequence has each label once.
    """
    model = Model(len(y[0]), learner, X, (0.4, 30) if update is lattice else (0.12, 5))
    model.weights.update(start)
    model.lag = 10
    shuffler = np.random.RandomState(seed)
    shuffler.randint(2**31 - 1)
    orders = [shuffler.permutation(len(X)) for _ in range(max_iter)]
    for i in np.concatenate(orders[1:]):
        update(Search(X[i], y[i], model, weights=weights and weights[i], **search))
    return model
