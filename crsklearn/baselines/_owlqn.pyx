# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""L-BFGS under an L1 penalty: Andrew and Gao, "Scalable Training of L1-Regularized Log-Linear
Models". With a million weights the work is memory traffic, so each pass does all that it can.
"""

import numpy as np

from libc.math cimport INFINITY, copysign, sqrt
from libc.string cimport memset

from crsklearn.baselines._vectors cimport add_multiple, dot

cdef enum:
    MEMORY = 6
    MOST_HALVINGS = 150  # enough for features as large as a float32 gets
    BLOCK = 1024  # numbers that stay in the first cache from one operation to the next

cdef double SUFFICIENT_DECREASE = 1e-4


cdef class OWLQN:
    """Minimises ``loss(x) + l1 * sum(|x|) + l2 * sum(x ** 2)``, starting from zero.

    `loss` returns a value and a gradient, and must keep neither its argument nor the gradient.
    """

    #: The objective at `x`.
    cdef readonly double value
    cdef object loss
    cdef double l1, l2
    cdef Py_ssize_t size
    cdef double[::1] point, trial, direction
    # The smooth part's gradient, and the whole objective's subgradient of least norm.
    cdef double[::1] gradient, slope
    # Rings of the latest changes of the point and of the gradient, and their inner products.
    cdef double[:, ::1] moves, changes
    cdef double curvatures[MEMORY]
    cdef double scale
    cdef int newest, n_pairs

    def __init__(self, loss, Py_ssize_t size, double l1, double l2):
        self.loss, self.size, self.l1, self.l2 = loss, size, l1, l2
        self.point, self.trial, self.direction, self.gradient, self.slope = np.zeros((5, size))
        self.moves, self.changes = np.empty((2, MEMORY, size))
        self.value, gradient = loss(np.asarray(self.trial))
        self.accept(gradient)

    @property
    def x(self):
        return np.array(self.point)

    def step(self):
        """Take one step, and tell whether any could lower the objective."""
        if self.search():
            return True
        # Curvature from far away can mislead: try once more without it.
        self.n_pairs = 0
        return self.search()

    cdef bint search(self) except -1:
        cdef double length = 1, penalty, promise, value
        with nogil:
            self.find_direction()
        for _ in range(MOST_HALVINGS):
            with nogil:
                promise = self.place_trial(length, &penalty)
            if not self.value + promise < self.value:
                break
            value, gradient = self.loss(np.asarray(self.trial))
            if value + penalty <= self.value + SUFFICIENT_DECREASE * promise:
                self.value = value + penalty
                self.accept(gradient)
                return True
            length /= 2
        return False

    cdef void find_direction(self) noexcept nogil:
        """Multiply the slope by the estimate of the inverse Hessian: the two-loop recursion."""
        cdef double* direction = &self.direction[0]
        cdef const double* term = &self.slope[0]
        cdef double shares[MEMORY]
        cdef double factor = -1
        cdef int age, slot
        memset(direction, 0, self.size * sizeof(double))
        if self.n_pairs == 0:
            factor = sqrt(dot(term, term, self.size))
            add_multiple(-1 / factor if factor else 0, term, self.size, direction)
            return
        for age in range(self.n_pairs):
            slot = (self.newest + MEMORY - age) % MEMORY
            shares[age] = self.add_then_dot(1, factor, term, &self.moves[slot, 0])
            shares[age] /= self.curvatures[slot]
            factor, term = -shares[age], &self.changes[slot, 0]
        cdef double scale = self.scale
        for age in reversed(range(self.n_pairs)):
            slot = (self.newest + MEMORY - age) % MEMORY
            factor = self.add_then_dot(scale, factor, term, &self.changes[slot, 0])
            factor, term = shares[age] - factor / self.curvatures[slot], &self.moves[slot, 0]
            scale = 1
        add_multiple(factor, term, self.size, direction)

    cdef double add_then_dot(
        self, double scale, double factor, const double* term, const double* other
    ) noexcept nogil:
        """Set direction = scale * (direction + factor * term), and return its dot with `other`."""
        cdef double* direction = &self.direction[0]
        cdef Py_ssize_t index, first = 0, end
        cdef double total = 0
        while first < self.size:
            end = min(first + BLOCK, self.size)
            for index in range(first, end):
                direction[index] = scale * (direction[index] + factor * term[index])
            total += dot(direction + first, other + first, end - first)
            first = end
        return total

    cdef double place_trial(self, double length, double* penalty) noexcept nogil:
        """Go along the direction, and return the change of value that the slope promises."""
        cdef const double* point = &self.point[0]
        cdef const double* slope = &self.slope[0]
        cdef const double* direction = &self.direction[0]
        cdef double* trial = &self.trial[0]
        cdef double moves[BLOCK]
        cdef double signs[BLOCK]
        cdef double x, move, promise = 0, sum_of_sizes = 0, sum_of_squares = 0
        # Under L1 no weight moves uphill or past zero. Loops this simple vectorise.
        cdef double slack = 0 if self.l1 else INFINITY
        cdef Py_ssize_t i, count, left = self.size
        while left:
            count = min(left, BLOCK)
            for i in range(count):
                move = length * direction[i]
                moves[i] = move if move * slope[i] < slack else 0
            for i in range(count):
                x = point[i] + moves[i]
                trial[i] = x if x * point[i] >= -slack else 0
            for i in range(count):
                moves[i], signs[i] = trial[i] - point[i], copysign(1, trial[i])
            promise += dot(moves, slope, count)
            sum_of_sizes += dot(signs, trial, count)
            sum_of_squares += dot(trial, trial, count)
            point, slope, direction = point + count, slope + count, direction + count
            trial, left = trial + count, left - count
        penalty[0] = self.l1 * sum_of_sizes + self.l2 * sum_of_squares
        return promise

    cdef void accept(self, const double[::1] loss_gradient) noexcept:
        """Move to the trial point, and remember the curvature on the way."""
        cdef int slot = (self.newest + 1) % MEMORY
        cdef double* move = &self.moves[slot, 0]
        cdef double* change = &self.changes[slot, 0]
        cdef double x, gradient, pull, curvature = 0, squared_change = 0, l1 = self.l1, l2 = self.l2
        cdef Py_ssize_t i
        with nogil:
            for i in range(self.size):
                x = self.trial[i]
                gradient = loss_gradient[i] + 2 * l2 * x
                move[i], change[i] = x - self.point[i], gradient - self.gradient[i]
                curvature += move[i] * change[i]
                squared_change += change[i] * change[i]
                self.gradient[i] = gradient
                # At zero, the penalty cancels as much of the gradient as it can.
                pull = -max(-l1, min(l1, gradient))
                self.slope[i] = gradient + (x == 0) * pull + (x != 0) * copysign(l1, x)
        self.point, self.trial = self.trial, self.point
        if curvature > 0 and squared_change > 0:
            self.newest, self.n_pairs = slot, min(self.n_pairs + 1, MEMORY)
            self.curvatures[slot], self.scale = curvature, curvature / squared_change
        else:
            # Unknown labels make the loss non-convex. The slot may have held the oldest pair.
            self.n_pairs = min(self.n_pairs, MEMORY - 1)
