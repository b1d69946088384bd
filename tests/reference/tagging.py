"""Slow, obvious taggers under CRank. Every decision rescores everything from scratch."""

import numpy as np

from tests.reference.losses import ranking_loss
from tests.reference.weights import Model
from tests.toys import dense

EDGE = 65535


def features(x, labels, position, context, head, sees_right):
    """List (feature, value). A feature is (head, column) or (head, offset, label, label, ...)."""
    found = [((head, column), value) for column, value in enumerate(x[position]) if value]
    found.append(((head, "bias"), 1))
    offsets = [d for d in range(-context, context + 1) if d < 0 or (d > 0 and sees_right)]
    for size in range(1, 5):
        for first in range(len(offsets) - size + 1):
            run = offsets[first : first + size]
            seen = [labels[position + d] if 0 <= position + d < len(x) else EDGE for d in run]
            if None not in seen and (size == 1 or -1 in run or 1 in run):
                found.append(((head, run[0], *seen), 1))
    return found


def in_passes(x, model, choose, context, n_passes=1):
    labels = [None] * len(x)
    for head in range(n_passes):
        for t in range(len(x)):
            _, labels[t] = choose({t: features(x, labels, t, context, head, head > 0)})
    return labels


def in_any_order(x, model, choose, context):
    labels = [None] * len(x)
    while None in labels:
        rows = {t: features(x, labels, t, context, 0, True) for t in range(len(x))}
        waiting = [t for t in rows if labels[t] is None]
        waiting.sort(key=lambda t: -model.scores(rows[t]).max())
        position, label = choose({t: rows[t] for t in waiting[:2]})
        labels[position] = label
    return labels


def decode(procedure, x, model, **params):
    def choose(rows):
        position = next(iter(rows))
        return position, int(model.scores(rows[position]).argmax())

    return procedure(x, model, choose, **params)


def train(procedure, X, y, weights, learner, max_iter, seed, **params):
    """`y` has labels 0, 1, ... in order of first appearance, or None."""
    width = max(label for labels in y for label in labels if label is not None) + 1
    model = Model(width, learner, X)
    random = np.random.RandomState(seed)
    random.randint(2**31 - 1)
    losses, kind = [], "hinge" if learner.loss == "auto" else learner.loss

    courses = [[] for _ in X]  # [label, episodes left to rest] for each decision
    rests = learner.shrinking and kind == "hinge" and procedure is in_passes

    def choose(rows):
        course, step = courses[i], len(losses)
        if step < len(course) and course[step][1]:
            course[step][1] -= 1
            losses.append(0)
            return next(iter(rows)), course[step][0]
        scores = np.concatenate([model.scores(row) for row in rows.values()])
        costs = np.concatenate(
            [
                np.full(width, np.nan)
                if y[i][t] is None
                else weights[i][t] * (np.arange(width) != y[i][t])
                for t in rows
            ]
        )
        loss, gradient = ranking_loss(kind, learner.decomposition, scores, costs)
        losses.append(loss)
        for row, part in zip(rows.values(), gradient.reshape(-1, width), strict=True):
            model.add_gradient(row, part)
        regrets = np.nan_to_num(costs, nan=np.inf) if learner.exploration == "optimal" else 0
        taken = np.where(regrets == np.min(regrets), scores, -np.inf).argmax()
        if step == len(course) or course[step][0] != taken:
            course[step:] = [[taken, 0]]
        if rests and loss == 0:
            course[step][1] = int(
                np.clip(4 * (scores[taken] - np.delete(scores, taken).max() - 1), 0, 20)
            )
        return list(rows)[taken // width], int(taken % width)

    streaks, due = [0] * len(X), [0] * len(X)
    for epoch in range(max_iter):
        for i in random.permutation(len(X)):
            if learner.shrinking and not rests and epoch < due[i]:
                continue
            losses.clear()
            procedure(X[i], model, choose, **params)
            model.step(len(losses))
            streaks[i] = 0 if any(losses) else streaks[i] + 1
            due[i] = epoch + 1 + streaks[i]
    return model


def learned_weights(tagger):
    """Return a fitted tagger's weights under the names of `features`."""
    named = {}
    for head, weights in enumerate(tagger._fitted_model.policy.heads):
        matrix, keys = dense(weights)
        names = [(head, column) for column in range(weights.n_inputs)]
        for size, place, high, low in keys.tolist():
            labels = [(high << 32 | low) >> 16 * k & 0xFFFF for k in reversed(range(size))]
            names.append((head, place - 100, *labels) if size else (head, "bias"))
        named.update(zip(names, matrix, strict=True))
    return named
