"""Linear chains by brute force: every labelling is listed.

A model is one vector: a features-by-labels matrix, then a labels-by-labels matrix of transitions.
"""

from itertools import pairwise, product

import numpy as np
from scipy.special import logsumexp, softmax


def describe(x, path, n_labels):
    """The joint features of an input and a labelling."""
    transitions = np.zeros((n_labels, n_labels))
    for before, after in pairwise(path):
        transitions[before, after] += 1
    return np.append(x.T @ np.eye(n_labels)[list(path)], transitions)


def labellings(x, n_labels):
    """Every labelling, and the joint features of each."""
    paths = np.array(list(product(range(n_labels), repeat=len(x))))
    return paths, np.array([describe(x, path, n_labels) for path in paths])


def scored_paths(w, x, n_labels, allowed):
    paths, features = labellings(x, n_labels)
    scores = features @ w
    if allowed is not None:
        scores[~allowed[np.arange(len(x)), paths].all(axis=1)] = -np.inf
    return paths, scores


def best_path(w, x, n_labels, allowed=None):
    paths, scores = scored_paths(w, x, n_labels, allowed)
    return paths[scores.argmax()]


def marginals(w, x, n_labels, allowed=None):
    paths, scores = scored_paths(w, x, n_labels, allowed)
    return np.tensordot(softmax(scores), np.eye(n_labels)[paths], 1)


def likelihood(w, x, truth, importance, n_labels):
    """The negative log-likelihood of the labels at each level of importance, and its gradient."""
    paths, features = labellings(x, n_labels)
    scores, loss, gradient = features @ w, 0.0, np.zeros_like(w)
    for lower, level in pairwise(sorted({0, *importance})):
        fits = (paths == truth)[:, importance >= level].all(axis=1)
        loss += (level - lower) * (logsumexp(scores) - logsumexp(scores[fits]))
        expected = softmax(scores) @ features - softmax(scores[fits]) @ features[fits]
        gradient += (level - lower) * expected
    return loss, gradient


def averaged_perceptron(w, X, y, order, n_labels):
    visited = []
    for i in order:
        guess = best_path(w, X[i], n_labels)
        w = w + describe(X[i], y[i], n_labels) - describe(X[i], guess, n_labels)
        visited.append(w)
    return np.mean(visited, axis=0)


def margin_constraints(x, truth, n_labels):
    """For every labelling: its number of mistakes, and the truth's features less its own."""
    paths, features = labellings(x, n_labels)
    return (paths != truth).sum(axis=1), describe(x, truth, n_labels) - features
