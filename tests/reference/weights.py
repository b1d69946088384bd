"""Gradient descent on a dict of weight vectors, with the average taken the long way."""

from collections import defaultdict

import numpy as np


class Model:
    def __init__(self, width, learner, X=None, auto=(0.12, 5)):
        self.width, self.learner = width, learner
        n_active = 20 if X is None else np.count_nonzero(np.concatenate(X), axis=1).mean()
        rate = auto[0] * (20 / np.clip(n_active, 1, 20)) ** (2 / 3)
        self.learning_rate = rate if learner.learning_rate == "auto" else learner.learning_rate
        self.damping = auto[1] if learner.damping == "auto" else learner.damping
        self.weights = defaultdict(lambda: np.zeros(width))
        self.gradient = defaultdict(lambda: np.zeros(width))
        self.squares = defaultdict(float)
        self.past = []

    def scores(self, features):
        known = [value * self.weights[f] for f, value in features if f in self.weights]
        return sum(known, np.zeros(self.width))

    def add_gradient(self, features, gradient):
        for feature, value in features if gradient.any() else ():
            self.gradient[feature] += value * gradient

    def rate(self, feature):
        if self.learner.optimizer == "constant":
            return self.learning_rate
        return self.learning_rate / np.sqrt(self.damping + self.squares[feature])

    def step(self, n_decisions):
        for feature, gradient in self.gradient.items():
            self.squares[feature] += gradient @ gradient
            divisor = n_decisions if self.learner.optimizer == "constant" else 1
            self.weights[feature] = self.weights[feature] - self.rate(feature) * gradient / divisor
        self.gradient.clear()
        self.past.append(dict(self.weights))

    def penalise(self, n_steps):
        for feature, weights in self.weights.items():
            rate = self.rate(feature)
            kept = np.maximum(np.abs(weights) - n_steps * rate * self.learner.l1, 0)
            self.weights[feature] = (
                np.sign(weights) * kept / (1 + rate * self.learner.l2) ** n_steps
            )

    def final(self):
        if not self.learner.average:
            return dict(self.weights)
        ranks = np.arange(1, len(self.past) + 1)
        return {
            f: np.average([w.get(f, np.zeros(self.width)) for w in self.past], 0, ranks)
            for f in self.weights
        }
