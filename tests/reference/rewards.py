"""The reward-driven updates on a left-to-right tagger, as the textbooks give them."""

from collections import defaultdict
from functools import partial

import numpy as np
from scipy.special import softmax

from tests.reference.tagging import features
from tests.reference.weights import Model


class SplitMix64:
    """The actors' generator, so that both sides explore alike."""

    def __init__(self, state):
        self.state = state

    def bits(self):
        self.state = z = (self.state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    def fraction(self):
        return (self.bits() >> 11) / 2**53


def explore(scores, learner, random):
    draw = random.fraction()
    if getattr(learner, "exploration", "softmax") == "epsilon_greedy":
        return random.bits() % len(scores) if draw < learner.epsilon else int(scores.argmax())
    chances = softmax(scores / getattr(learner, "temperature", 1))
    return int(np.searchsorted(chances.cumsum(), draw, side="right"))


def play(x, y, model, learner, random, context):
    """Yield the features, scores, label and reward of each decision, under the weights then."""
    labels = [None] * len(x)
    for t in range(len(x)):
        row = features(x, labels, t, context, 0, False)
        scores = model.scores(row)
        labels[t] = explore(scores, learner, random)
        reward = labels[t] == y[t]
        if getattr(learner, "rewards", None) == "per_episode":
            reward = np.equal(labels, y).sum() if t == len(x) - 1 else 0
        yield row, scores, labels[t], float(reward)


def regress(model, row, label, target):
    model.add_gradient(row, (model.scores(row)[label] - target) * np.eye(model.width)[label])


def temporal_difference(episode, model, learner):
    before = None
    for row, scores, label, reward in episode:
        if before:
            ahead = scores.max() if type(learner).__name__ == "QLearning" else scores[label]
            regress(model, *before[:2], before[2] + learner.discount * ahead)
            model.step(1)
        before = row, label, reward
    regress(model, *before)
    model.step(1)


def monte_carlo(episode, model, learner):
    rows, _, labels, rewards = zip(*episode, strict=True)
    for t, (row, label) in enumerate(zip(rows, labels, strict=True)):
        regress(model, row, label, sum(learner.discount**k * r for k, r in enumerate(rewards[t:])))
    model.step(len(rows))


def place(t, learner):
    return min(t, 15) if learner.beta else 0


def policy_gradient(episode, model, learner):
    trace, rewards = [], []
    for row, scores, label, reward in episode:
        chances = softmax(scores)
        trace = [(past, learner.beta * slope) for past, slope in trace]
        trace.append((row, np.eye(model.width)[label] - chances))
        for past, slope in trace:
            model.add_gradient(past, -reward * slope)
        if learner.baseline and (earlier := model.returns[place(len(rewards), learner)]):
            model.add_gradient(row, np.mean(earlier) * trace[-1][1])
        surprise = -np.log(chances)
        model.add_gradient(row, -learner.entropy * chances * (surprise - chances @ surprise))
        rewards.append(reward)
    for t in range(len(rewards)):
        gain = sum(learner.beta**k * reward for k, reward in enumerate(rewards[t:]))
        model.returns[place(t, learner)].append(gain)
    model.step(len(rewards))


def compare_samples(sample, model, learner, weight):
    """REINFORCE with the other samples of the example for a baseline."""
    episodes = [list(sample()) for _ in range(learner.n_samples)]
    returns = np.array([[step[3] for step in episode] for episode in episodes])
    if getattr(learner, "judges_episodes", False):
        returns[:] = returns.sum(axis=1, keepdims=True)
    advantages = (returns - returns.mean()) / (returns.std() or 1)
    for episode, own in zip(episodes, advantages, strict=True):
        for (row, scores, label, _), advantage in zip(episode, own, strict=True):
            chances = softmax(scores)
            surprise = -np.log(chances)
            by_entropy = chances * (surprise - chances @ surprise) * learner.entropy / len(episode)
            by_reward = advantage * (np.eye(model.width)[label] - chances)
            model.add_gradient(row, -weight * (by_reward + by_entropy))
    model.step(returns.size)


def train(update, X, y, learner, max_iter, seed, context, weights=None):
    model = Model(max(map(max, y)) + 1, learner)
    model.returns = defaultdict(list)
    shuffler = np.random.RandomState(seed)
    random = SplitMix64(int(shuffler.randint(2**31 - 1)) + 1)
    for _ in range(max_iter):
        for i in shuffler.permutation(len(X)):
            sample = partial(play, X[i], y[i], model, learner, random, context)
            if update is compare_samples:
                update(sample, model, learner, weights[i])
            else:
                update(sample(), model, learner)
    return model
