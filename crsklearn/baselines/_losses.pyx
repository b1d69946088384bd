# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""What the global models learn by: the likelihood's gradient, and steps between labellings."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from crsklearn._native.vector cimport vector
from crsklearn.baselines._lattice cimport Features, Lattice
from crsklearn.baselines._vectors cimport add_to_rows

ctypedef vector[int32_t] Path


cdef class Likelihood:
    """The negative log-likelihood of the known labels, as a function of some of `weights`.

    Where the tokens of a sequence differ in importance, it has a term for each level: the
    likelihood of the labels at that level or above, times the level's height over the next.
    """

    cdef Lattice lattice
    cdef const int32_t[::1] truth
    cdef const double[::1] importance  # 0 where the label is not known
    cdef const int64_t[::1] places  # of the function's arguments among the parameters
    cdef double[::1] parameters, gradient, chosen_gradient
    cdef double[:, ::1] pairs, true_pairs
    cdef vector[double] residuals
    cdef double loss

    def __init__(self, examples, weights, places):
        self.lattice = Lattice(examples.tokens, weights)
        self.lattice.cache_features()
        self.truth, self.importance = examples.truth, examples.importance
        self.parameters, self.places = weights.parameters, places
        self.gradient = np.empty(len(weights.parameters))
        self.chosen_gradient = np.empty(len(places))
        self.pairs, self.true_pairs = np.empty((2, *weights.transitions.shape))

    def __call__(self, const double[::1] x):
        """Return the loss and its gradient, in an array that the next call overwrites."""
        cdef const int64_t[::1] offsets = self.lattice.offsets
        cdef Py_ssize_t index, sequence
        for index in range(self.places.shape[0]):
            self.parameters[self.places[index]] = x[index]
        gradient, pairs, true_pairs = map(np.asarray, (self.gradient, self.pairs, self.true_pairs))
        gradient[:] = pairs[:] = true_pairs[:] = self.loss = 0
        factors = self.lattice.exponentiate()
        with nogil:
            for sequence in range(offsets.shape[0] - 1):
                self.add_sequence(offsets[sequence], offsets[sequence + 1])
        gradient[len(gradient) - pairs.size:] = (pairs * factors - true_pairs).ravel()
        for index in range(self.places.shape[0]):
            self.chosen_gradient[index] = self.gradient[self.places[index]]
        return self.loss, np.asarray(self.chosen_gradient)

    cdef int add_sequence(self, int64_t start, int64_t end) except -1 nogil:
        cdef Py_ssize_t t, n_fixed = 0, width = self.lattice.n_labels
        cdef double lower, level = self.level_below(INFINITY, start, end)
        if level == 0:
            return 0
        self.lattice.score(start, end)
        self.residuals.assign((end - start) * width, 0)
        self.add_all_paths(level)
        while level > 0:
            for t in range(end - start):
                if self.importance[start + t] == level:
                    keep_only(&self.lattice.scores[t * width], width, self.truth[start + t])
                    n_fixed += 1
            lower = self.level_below(level, start, end)
            if n_fixed == end - start:
                self.subtract_path(&self.truth[start], level)
            else:
                self.add_all_paths(lower - level)
            level = lower
        for t in range(end - start):
            self.backpropagate(start + t, &self.residuals[t * width])
        return 0

    cdef double level_below(self, double level, int64_t start, int64_t end) noexcept nogil:
        cdef int64_t token
        cdef double lower = 0
        for token in range(start, end):
            if lower < self.importance[token] < level:
                lower = self.importance[token]
        return lower

    cdef int add_all_paths(self, double weight) except -1 nogil:
        cdef double log_sum
        self.lattice.add_marginals(weight, self.residuals.data(), &self.pairs[0, 0], &log_sum)
        self.loss += weight * log_sum
        return 0

    cdef void subtract_path(self, const int32_t* path, double weight) noexcept nogil:
        cdef Py_ssize_t t
        self.loss -= weight * self.lattice.path_score(path)
        for t in range(self.lattice.length):
            self.residuals[t * self.lattice.n_labels + path[t]] -= weight
            if t:
                self.true_pairs[path[t - 1], path[t]] += weight

    cdef int backpropagate(self, int64_t token, const double* residuals) except -1 nogil:
        """Turn the gradient of a token's scores into that of its features' weights."""
        cdef const Features* found = self.lattice.read(token)
        cdef const int64_t* starts = &self.lattice.starts[0]
        cdef double* gradient = &self.gradient[0]
        cdef Py_ssize_t index, cell, feature, width = self.lattice.n_labels
        add_to_rows(gradient, found.full_starts, found.full_values, found.n_full, width, residuals)
        for index in range(found.n_partial):
            feature = found.partial_ids[index]
            for cell in range(starts[feature], starts[feature + 1]):
                gradient[cell] += found.partial_values[index] * residuals[self.lattice.labels[cell]]
        return self.lattice.add_work((found.n_full + found.n_partial) * width)


cdef inline void keep_only(double* scores, Py_ssize_t width, int32_t kept) noexcept nogil:
    cdef Py_ssize_t label
    for label in range(width):
        if label != kept:
            scores[label] = -INFINITY


cdef class PathLearner:
    """Changes `weights` in place, by steps from one labelling's features to another's.

    It learns from `pieces`: a (start, end) row for each run of labelled tokens.
    """

    cdef Lattice lattice
    cdef const int32_t[::1] truth
    cdef const double[::1] importance
    cdef const int64_t[:, ::1] pieces
    cdef Path best
    cdef double[::1] parameters
    # The difference between two labellings' features, which is 0 except where `touched`.
    cdef double[::1] direction
    cdef vector[int64_t] touched
    # The average counts each visit to a piece with some mass. `lag` sums the steps, each times
    # the mass that came before it.
    cdef double[::1] lag
    cdef double mass, n_visits, loss

    def __init__(self, examples, weights, pieces):
        self.lattice = Lattice(examples.tokens, weights)
        self.truth, self.importance, self.pieces = examples.truth, examples.importance, pieces
        self.parameters = weights.parameters
        self.direction, self.lag = np.zeros((2, len(weights.parameters)))

    def epoch(self, const int64_t[::1] order):
        """Visit the pieces in `order`, and return the sum of their losses."""
        cdef Py_ssize_t index, piece
        self.loss = 0
        with nogil:
            for index in range(order.shape[0]):
                piece = order[index]
                self.lattice.score(self.pieces[piece, 0], self.pieces[piece, 1])
                self.best.resize(self.lattice.length)
                self.visit(piece, self.pieces[piece, 0])
        return self.loss

    def average(self):
        """Return the parameters, averaged over the visits so far."""
        return np.asarray(self.parameters) - np.asarray(self.lag) / max(self.mass, 1)

    cdef int visit(self, Py_ssize_t piece, int64_t start) except -1 nogil:
        """Learn from the piece that the lattice holds, and add the visit's mass."""
        return 0

    cdef int subtract(self, int64_t start, const int32_t* to, const int32_t* away) except -1 nogil:
        """Set the direction to the features of one labelling less those of another."""
        cdef const Features* found
        cdef Py_ssize_t t, index, cell, feature, width = self.lattice.n_labels
        cdef Py_ssize_t transitions = self.lattice.cells.shape[0]
        for t in range(self.lattice.length):
            if t and (to[t] != away[t] or to[t - 1] != away[t - 1]):
                self.add(transitions + to[t - 1] * width + to[t], 1)
                self.add(transitions + away[t - 1] * width + away[t], -1)
            if to[t] == away[t]:
                continue
            found = self.lattice.read(start + t)
            for index in range(found.n_full):
                self.add(found.full_starts[index] + to[t], found.full_values[index])
                self.add(found.full_starts[index] + away[t], -found.full_values[index])
            for index in range(found.n_partial):
                feature = found.partial_ids[index]
                for cell in range(self.lattice.starts[feature], self.lattice.starts[feature + 1]):
                    if self.lattice.labels[cell] == to[t]:
                        self.add(cell, found.partial_values[index])
                    elif self.lattice.labels[cell] == away[t]:
                        self.add(cell, -found.partial_values[index])
        return 0

    cdef inline int add(self, int64_t cell, double value) except -1 nogil:
        self.touched.push_back(cell)
        self.direction[cell] += value
        return 0

    cdef void step(self, double size) noexcept nogil:
        """Move in the direction, and clear it."""
        cdef int64_t cell
        for cell in self.touched:
            self.parameters[cell] += size * self.direction[cell]
            self.lag[cell] += self.mass * size * self.direction[cell]
            self.direction[cell] = 0
        self.touched.clear()


cdef class Perceptron(PathLearner):
    """Steps from the best labelling to the true one, by the mean importance of its mistakes."""

    cdef int visit(self, Py_ssize_t piece, int64_t start) except -1 nogil:
        cdef Py_ssize_t t, n_wrong = 0
        cdef double cost = 0
        self.lattice.best_path(self.best.data())
        for t in range(self.lattice.length):
            if self.best[t] != self.truth[start + t]:
                n_wrong += 1
                cost += self.importance[start + t]
        if n_wrong:
            self.subtract(start, &self.truth[start], self.best.data())
            self.step(cost / n_wrong)
        self.loss += cost
        self.mass += 1
        return 0


cdef class FrankWolfe(PathLearner):
    """Solves the structured SVM's dual, in which each piece shares a budget among labellings.

    A visit moves some of it from the labelling that violates the margin least to the one that
    violates it most: the block pairwise step of Osokin et al., "Minding the Gaps for Block
    Frank-Wolfe Optimization of Structured SVMs".
    """

    cdef double C
    cdef vector[vector[Path]] paths
    cdef vector[vector[double]] shares

    def __init__(self, examples, weights, pieces, double C):
        super().__init__(examples, weights, pieces)
        self.C = C
        self.paths.resize(len(pieces))
        self.shares.resize(len(pieces))

    cdef int visit(self, Py_ssize_t piece, int64_t start) except -1 nogil:
        cdef vector[Path]* paths = &self.paths[piece]
        cdef vector[double]* shares = &self.shares[piece]
        cdef const int32_t* truth = &self.truth[start]
        cdef double importance = self.add_costs(start)
        if paths.empty():
            self.best.assign(truth, truth + self.lattice.length)
            paths.push_back(self.best)
            shares.push_back(self.C * importance)

        self.lattice.best_path(self.best.data())
        cdef double score, lowest = INFINITY, highest = self.lattice.path_score(self.best.data())
        cdef size_t index, least = 0
        for index in range(paths.size()):
            score = self.lattice.path_score(paths.at(index).data())
            if score < lowest:
                lowest, least = score, index
        if highest > lowest:
            self.move_share(start, paths[0], shares[0], least, highest - lowest)
        self.loss += importance * (highest - self.lattice.path_score(truth))
        # Later visits count for more, which makes the average converge as fast as the iterates.
        self.n_visits += 1
        self.mass += self.n_visits
        return 0

    cdef double add_costs(self, int64_t start) noexcept nogil:
        """Make the scores count mistakes. Return the piece's importance: its tokens' greatest."""
        cdef Py_ssize_t t
        cdef double greatest = 0
        cdef double* row
        for t in range(self.lattice.length):
            greatest = max(greatest, self.importance[start + t])
        # Only differences matter, so lowering the true label stands for raising all others.
        for t in range(self.lattice.length):
            row = &self.lattice.scores[t * self.lattice.n_labels]
            row[self.truth[start + t]] -= self.importance[start + t] / greatest
        return greatest

    cdef int move_share(
        self, int64_t start, vector[Path]& paths, vector[double]& shares, size_t least, double gap
    ) except -1 nogil:
        cdef size_t most = 0
        while most < paths.size() and paths[most] != self.best:
            most += 1
        if most == paths.size():
            paths.push_back(self.best)
            shares.push_back(0)
        self.subtract(start, paths[least].data(), self.best.data())
        cdef double size = shares[least], norm = self.squared_norm()
        if size * norm > gap:
            size = gap / norm
        self.step(size)
        shares[most] = shares[most] + size
        shares[least] = shares[least] - size
        if shares[least] == 0:
            paths.erase(paths.begin() + least)
            shares.erase(shares.begin() + least)
        return 0

    cdef double squared_norm(self) except -1 nogil:
        # A cell may be listed several times: it is blanked once counted, and then put back.
        cdef vector[double] values
        cdef double total = 0
        cdef size_t index
        values.resize(self.touched.size())
        for index in range(values.size()):
            values[index] = self.direction[self.touched[index]]
            self.direction[self.touched[index]] = 0
            total += values[index] * values[index]
        for index in range(values.size()):
            self.direction[self.touched[index]] += values[index]
        return total
