"""The ranking losses, written as their definitions."""

import numpy as np
from scipy.special import expit, logsumexp, softmax

LOSSES = [
    (loss, decomposition)
    for loss in ("hinge", "perceptron", "logistic", "exponential")
    for decomposition in ("all_pairs", "most_violated_pair", "best_against_all")
] + [("softmax", "all_pairs")]


def discriminant(name, margin):
    """Return the loss and its slope."""
    if name == "hinge":
        return max(1 - margin, 0), -float(margin < 1)
    if name == "perceptron":
        return max(-margin, 0), -float(margin <= 0)
    if name == "logistic":
        return np.logaddexp(0, -margin), -expit(-margin)
    slope = -np.exp(min(-margin, 3))
    return -slope * (1 + max(-3 - margin, 0)), slope


def ranking_loss(name, decomposition, scores, costs):
    """Return the loss and its gradient."""
    gradient = np.zeros(len(scores))
    ranked = np.flatnonzero(~np.isnan(costs))
    pairs = [(i, j) for i in ranked for j in ranked if costs[i] < costs[j]]
    if not pairs:
        return 0.0, gradient
    if name == "softmax":
        regrets = costs - costs[ranked].min()
        best, weight = np.flatnonzero(regrets == 0), regrets[regrets > 0].mean()
        gradient[ranked] += weight * softmax(scores[ranked])
        gradient[best] -= weight * softmax(scores[best])
        return weight * (logsumexp(scores[ranked]) - logsumexp(scores[best])), gradient

    terms = {
        (i, j): (costs[j] - costs[i]) * np.array(discriminant(name, scores[i] - scores[j]))
        for i, j in pairs
    }
    if decomposition == "most_violated_pair":
        pairs = [max(pairs, key=lambda pair: (terms[pair][1] != 0, terms[pair][0]))]
    elif decomposition == "best_against_all":
        pairs = [pair for pair in pairs if ranked[scores[ranked].argmax()] in pair]
    for i, j in pairs:
        gradient[i] += terms[i, j][1]
        gradient[j] -= terms[i, j][1]
    return sum(terms[pair][0] for pair in pairs), gradient
