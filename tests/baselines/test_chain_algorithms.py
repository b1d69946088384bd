"""Inference and learning on chains, against brute force, SciPy and CRFsuite."""

import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.special import softmax
from sklearn_crfsuite import CRF

from crsklearn.baselines import CRFTagger
from crsklearn.baselines._examples import LabelledTokens
from crsklearn.baselines._lattice import Lattice
from crsklearn.baselines._losses import FrankWolfe, Likelihood, Perceptron
from crsklearn.baselines._margin import labelled_pieces
from crsklearn.baselines._owlqn import OWLQN
from crsklearn.baselines._weights import ChainWeights
from crsklearn.features._tokens import Tokens
from tests.reference import chains
from tests.toys import entities

N_FEATURES = 6


class Problem:
    """Random sequences under random weights, of which a `share` have a cell."""

    def __init__(self, n_labels, lengths, n_dense=2, share=0.7, scale=1.0):
        random = np.random.default_rng(n_labels)
        offsets = np.cumsum([0, *lengths])
        x = random.normal(size=(offsets[-1], N_FEATURES)).astype(np.float32)
        x[:, 1:] *= random.random(x[:, 1:].shape) < 0.7
        parts = x[:, :n_dense].copy(), sparse.csr_array(x * (np.arange(N_FEATURES) >= n_dense))
        tokens = Tokens.side_by_side([Tokens.from_matrix(offsets, part) for part in parts])
        truth = random.integers(n_labels, size=len(x), dtype=np.int32)
        self.examples = LabelledTokens(tokens, None, None, truth, np.ones(len(x)))
        self.X, self.y = np.split(x, offsets[1:-1]), np.split(truth, offsets[1:-1])

        has_cell = random.random((N_FEATURES, n_labels)) < share
        has_cell[[0, -1]] = True
        self.places = np.append(has_cell, np.ones(n_labels**2, bool))
        self.w = scale * random.normal(size=len(self.places)) * self.places
        starts, labels = np.cumsum([0, *has_cell.sum(axis=1)]), has_cell.nonzero()[1]
        self.weights = ChainWeights(n_labels, starts, labels.astype(np.int32), self.w[self.places])


def likelihood(examples, weights):
    x = weights.parameters.copy()
    return Likelihood(examples, weights, np.arange(len(x)))(x)


@pytest.mark.parametrize("scale", [1, 40])
@pytest.mark.parametrize("n_labels", [1, 2, 3, 5])
def test_decoding_and_marginals_equal_brute_force(n_labels, scale):
    problem = Problem(n_labels, [1, 4, 2, 3, 4], scale=scale)
    lattice = Lattice(problem.examples.tokens, problem.weights)
    expected = [chains.marginals(problem.w, x, n_labels) for x in problem.X]
    np.testing.assert_allclose(lattice.marginals(), np.vstack(expected), atol=1e-10)
    expected = [chains.best_path(problem.w, x, n_labels) for x in problem.X]
    np.testing.assert_array_equal(lattice.decode(), np.hstack(expected))

    allowed = np.random.default_rng(0).random((14, n_labels)) < 0.4
    allowed[np.arange(14), problem.examples.truth] = True
    masks = np.split(allowed, problem.examples.tokens.offsets[1:-1])
    expected = map(chains.best_path, [problem.w] * 5, problem.X, [n_labels] * 5, masks)
    np.testing.assert_array_equal(lattice.decode(allowed), np.hstack(list(expected)))
    expected = map(chains.marginals, [problem.w] * 5, problem.X, [n_labels] * 5, masks)
    np.testing.assert_allclose(lattice.marginals(allowed), np.vstack(list(expected)), atol=1e-10)


def test_rows_of_every_width_are_summed_whole():
    for n_labels in range(1, 44):
        problem = Problem(n_labels, [1, 1, 1], share=1)
        x, truth = np.vstack(problem.X), problem.examples.truth
        residuals = softmax(x @ problem.weights.cells.reshape(-1, n_labels), axis=1)
        residuals -= np.eye(n_labels)[truth]
        _, gradient = likelihood(problem.examples, problem.weights)
        np.testing.assert_allclose(gradient[: -(n_labels**2)], (x.T @ residuals).flat, atol=1e-10)


@pytest.mark.parametrize("n_dense", [0, 2])
@pytest.mark.parametrize("levels", [[1], [2.5], [0, 1], [0, 0.5, 1, 3], [0.5, 2]], ids=str)
def test_the_likelihood_equals_brute_force(levels, n_dense):
    problem = Problem(3, [1, 4, 2, 3, 4, 1], n_dense)
    importance = np.random.default_rng(0).choice(levels, 15).astype(float)
    examples = problem.examples._replace(importance=importance).without(importance == 0)
    loss, gradient = likelihood(examples, problem.weights)
    parts = zip(problem.X, problem.y, np.split(importance, [1, 5, 7, 10, 14]), strict=True)
    losses, gradients = zip(*(chains.likelihood(problem.w, *p, 3) for p in parts), strict=True)
    assert loss == pytest.approx(sum(losses))
    np.testing.assert_allclose(gradient, sum(gradients)[problem.places], atol=1e-10)


@pytest.mark.parametrize("scale", [1, 40])
def test_a_long_sequence_equals_sums_of_logarithms(scale):
    problem = Problem(3, [600], scale=scale)
    (x,), (truth,) = problem.X, problem.y
    scores, transitions = x @ problem.w[:-9].reshape(-1, 3), problem.weights.transitions
    sums = scores[0]
    for row in scores[1:]:
        sums = row + np.logaddexp.reduce(sums[:, None] + transitions)
    expected = np.logaddexp.reduce(sums) - chains.describe(x, truth, 3) @ problem.w
    assert likelihood(problem.examples, problem.weights)[0] == pytest.approx(expected, rel=1e-10)


def test_the_perceptron_equals_brute_force():
    problem = Problem(3, [1, 4, 2, 3, 4], share=1)
    order = np.random.default_rng(0).integers(5, size=20)
    learner = Perceptron(problem.examples, problem.weights, labelled_pieces(problem.examples))
    learner.epoch(order)
    expected = chains.averaged_perceptron(problem.w, problem.X, problem.y, order, 3)
    np.testing.assert_allclose(learner.average(), expected, atol=1e-10)


@pytest.mark.parametrize("C", [0.05, 1])
def test_the_svm_solves_its_quadratic_program(C):
    lengths, importance = [1, 3, 2, 3], np.array([1, 2, 0.5, 1])
    problem = Problem(3, lengths, scale=0)
    examples = problem.examples._replace(importance=importance.repeat(lengths))
    learner = FrankWolfe(examples, problem.weights, labelled_pieces(examples), C)
    learner.epoch(np.random.default_rng(0).integers(4, size=20_000))

    costs, rows = zip(*map(chains.margin_constraints, problem.X, problem.y, [3] * 4), strict=True)
    slacks = np.eye(4).repeat(list(map(len, costs)), axis=0)
    matrix = np.hstack([np.vstack(rows)[:, problem.places], slacks])
    solution = optimize.minimize(
        lambda v: v[:-4] @ v[:-4] / 2 + C * importance @ v[-4:],
        np.zeros(matrix.shape[1]),
        constraints=optimize.LinearConstraint(matrix, np.hstack(costs)),
        method="SLSQP",
        tol=1e-10,
    )
    np.testing.assert_allclose(learner.average(), solution.x[:-4], atol=2e-3)


@pytest.mark.parametrize(("l1", "l2"), [(0, 0), (0, 1), (8, 0), (8, 1)])
def test_owlqn_ends_where_no_direction_leads_down(l1, l2):
    random = np.random.default_rng(0)
    A, b = random.normal(size=(60, 20)), random.normal(size=60)
    optimizer = OWLQN(lambda x: (np.sum((A @ x - b) ** 2), 2 * A.T @ (A @ x - b)), 20, l1, l2)
    assert not all(optimizer.step() for _ in range(300))
    x = optimizer.x
    gradient = 2 * A.T @ (A @ x - b) + 2 * l2 * x
    np.testing.assert_allclose(gradient[x != 0], -l1 * np.sign(x[x != 0]), atol=1e-4)
    assert (np.abs(gradient[x == 0]) <= l1).all()
    assert (x == 0).any() == (l1 > 0)


@pytest.mark.parametrize(("l1", "l2"), [(0.1, 0.1), (0, 1), (1, 0.01)])
def test_the_crf_reaches_crfsuites_objective_and_marginals(l1, l2):
    X, y = entities(60)
    random = np.random.default_rng(0)
    X = [
        [token | {"id": str(random.integers(150)), "size": random.random()} for token in x]
        for x in X
    ]
    peer = CRF(c1=l1, c2=l2, all_possible_transitions=True, delta=1e-9, epsilon=1e-9).fit(X, y)
    tagger = CRFTagger(l1=l1, l2=l2, max_iter=1000, tol=1e-9).fit(X, y)
    assert tagger.history_[-1]["loss"] == pytest.approx(peer.training_log_.last_iteration["loss"])
    expected = [[p[c] for c in tagger.classes_] for x in peer.predict_marginals(X) for p in x]
    np.testing.assert_allclose(np.vstack(tagger.predict_proba(X)), expected, atol=1e-3)


def test_pieces_cover_the_labelled_tokens_within_sequences():
    examples = Problem(2, [3, 0, 4, 300, 0]).examples.without([1, 3])
    expected = [[0, 1], [2, 3], [4, 7], [7, 107], [107, 207], [207, 307]]
    assert labelled_pieces(examples).tolist() == expected
