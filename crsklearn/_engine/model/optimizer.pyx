# cython: cdivision=True
"""Stochastic gradient descent on weights that exist only once they are updated.

Every feature is learned as if divided by its largest magnitude so far, after Ross, Mineiro and
Langford, "Normalized Online Learning". Penalties are applied to all weights at intervals, after
Langford, Li and Zhang, "Sparse Online Learning via Truncated Gradient".
"""

import numpy as np

cimport cython
from libc.math cimport copysign, fabs, fmax, pow, sqrt
from libc.stdint cimport INT32_MAX, UINT32_MAX, uint32_t

from crsklearn._engine.model.keys cimport KeyTable
from crsklearn._engine.model.matrix cimport MAX_WIDTH, PADDING, extent_of
from crsklearn._native.prefetch cimport prefetch

from crsklearn._engine.model.weights import Weights

cdef enum:
    # Up to this width a full row is hardly larger than a sparse one, and faster.
    NARROW = 32
    # A sparse row becomes full when it would take more than 1 / FULL_SHARE of the width.
    FULL_SHARE = 4
    PENALTY_INTERVAL = 256


@cython.final
cdef class Optimizer(WeightMatrix):
    def __init__(self, int n_inputs, int width):
        if not 0 < width <= MAX_WIDTH:
            raise ValueError(f"A decision has {width:,} choices; the limit is {<int>MAX_WIDTH:,}.")
        self.n_inputs, self.width, self.keys = n_inputs, width, KeyTable()
        self._resize(n_inputs)
        self.current.resize(PADDING)
        self.cells = self.current.data()

    def configure(self, Settings settings, float least_scale=1):
        self._penalise()
        self.settings, self.least_scale = settings, least_scale

    def restart(self, float factor=1):
        """Go on from `factor` times the weights of `snapshot`, with nothing else remembered."""
        cdef size_t index
        self._penalise()
        for index in range(self.n_cells):
            self.current[index] = factor * self._result(index, self.current[index])
            self.drift[index] = 0
        for index in range(self.statistics.size()):
            self.statistics[index].squares = 0
        self.n_steps = self.clock = 0

    @cython.boundscheck(False)
    def snapshot(self):
        """Return the weights to predict with, and under "progress" what `resume` also needs."""
        cdef size_t feature, cell, total = 0, written = 0, n_features = self.extents.size()
        cdef Extent extent
        cdef Penalty due
        for extent in self.extents:
            total += extent.size
        progress = {
            "n_steps": self.n_steps,
            "current": np.zeros(total, np.float32),
            "squares": np.zeros(n_features, np.float32),
            "scales": np.zeros(n_features, np.float32),
        }
        state = {
            "width": self.width,
            "keys": self.keys.to_state(),
            "starts": np.zeros(n_features + 1, np.uint32),
            "cells": np.zeros(total + PADDING, np.float32),
            "columns": np.zeros(total if self.width > NARROW else 0, np.uint16),
            "progress": progress,
        }
        cdef uint32_t[::1] starts = state["starts"]
        cdef uint16_t[::1] columns = state["columns"]
        cdef float[::1] cells = state["cells"], current = progress["current"]
        cdef float[::1] squares = progress["squares"], scales = progress["scales"]
        for feature in range(n_features):
            extent = self.extents[feature]
            due = self._penalty(feature)
            for cell in range(extent.start, extent.start + extent.size):
                current[written] = shrink(self.current[cell], due)
                cells[written] = self._result(cell, current[written])
                if self.width > NARROW:
                    columns[written] = self.cell_columns[cell]
                written += 1
            starts[feature + 1] = written
            squares[feature] = self.statistics[feature].squares
            scales[feature] = self.statistics[feature].scale
        return Weights.from_state(state)

    def resume(self, WeightMatrix earlier not None):
        """Take up a snapshot, which may have fewer inputs and columns. Nothing else came before."""
        progress = earlier.progress()
        cdef const float[::1] current = progress["current"]
        cdef const float[::1] squares = progress["squares"], scales = progress["scales"]
        cdef int source, target, column, n_new = self.n_inputs - earlier.n_inputs
        cdef size_t index, cell, new_cell
        cdef Extent extent
        if n_new < 0 or self.width < earlier.width:
            raise ValueError("This model is damaged: its weights do not match its other parts.")
        # In a long average, a new column would stay near zero. So a new one starts from its end.
        cdef bint restarts = self.width > earlier.width
        self.n_steps = 0 if restarts else progress["n_steps"]
        self.clock = self.n_steps * (self.n_steps + 1) / 2
        for index in range(earlier.keys.size):
            self.insert(&earlier.keys.keys[index])
        for source in range(earlier.n_features):
            target = source if source < earlier.n_inputs else source + n_new
            self.statistics[target] = Statistics(squares[source], scales[source], False, False)
            extent = extent_of(earlier, source)
            for index in range(extent.size):
                cell = extent.start + index
                if current[cell] == 0 and earlier.cells[cell] == 0:
                    continue
                column = index if extent.size == <size_t>earlier.width else earlier.columns[cell]
                new_cell = self.cell_of(target, column)
                self.current[new_cell] = earlier.cells[cell] if restarts else current[cell]
                self.drift[new_cell] = self.clock * (current[cell] - earlier.cells[cell])

    def mix(self, copies, inputs):
        """Move to a weighted mean of `copies`: snapshots that set out from these weights.

        `inputs` has for each copy the id here of each of its input features. In a feature's row, a
        copy counts for what it added to the squared gradients, or all equally if none added any.
        """
        cdef vector[double] totals, mean_gains
        cdef const float[::1] current, squares, scales
        cdef const int[::1] targets
        cdef WeightMatrix copy
        cdef Extent extent
        cdef Py_ssize_t source, target, index, cell, new_cell, column
        cdef double gained, share
        located = [feature_ids(self, copy, ids) for copy, ids in zip(copies, inputs, strict=True)]
        progresses = [copy.progress() for copy in copies]
        self.n_steps = sum([progress["n_steps"] for progress in progresses]) // len(copies)
        self.clock = self.n_steps * (self.n_steps + 1) / 2

        totals.resize(self.extents.size())
        mean_gains.resize(self.extents.size())
        for targets, progress in zip(located, progresses):
            squares, scales = progress["squares"], progress["scales"]
            for source in range(targets.shape[0]):
                target = targets[source]
                totals[target] += gain(&self.statistics[target], squares[source])
                self.statistics[target].scale = fmax(self.statistics[target].scale, scales[source])
                extent = self.extents[target]
                for cell in range(extent.start, extent.start + extent.size):
                    self.current[cell] = self.drift[cell] = 0

        for copy, targets, progress in zip(copies, located, progresses):
            current, squares, scales = progress["current"], progress["squares"], progress["scales"]
            for source in range(targets.shape[0]):
                target, extent = targets[source], extent_of(copy, source)
                gained = gain(&self.statistics[target], squares[source])
                share = gained / totals[target]
                mean_gains[target] += share * gained
                share *= scales[source] / self.statistics[target].scale
                for index in range(extent.size):
                    cell = extent.start + index
                    if current[cell] == 0 and copy.cells[cell] == 0:
                        continue
                    column = index if extent.size == <size_t>copy.width else copy.columns[cell]
                    new_cell = self.cell_of(target, column)
                    self.current[new_cell] += share * current[cell]
                    self.drift[new_cell] += share * self.clock * (current[cell] - copy.cells[cell])
        # The weights have moved as far as one copy's, so the sum would slow them down too soon.
        for target in range(<Py_ssize_t>totals.size()):
            self.statistics[target].squares += mean_gains[target]

    cdef int insert(self, const Key* key) except -1 nogil:
        cdef size_t feature = self.n_inputs + self.keys.insert(key)
        if feature == self.extents.size():
            self._resize(feature + 1)
        return feature

    cdef int add_gradient(
        self, const Feature* features, size_t n_features, const int* columns, const float* amounts,
        int n_columns,
    ) except -1 nogil:
        """Add each feature's value times `amounts[i]` to its gradient in `columns[i]`."""
        cdef Statistics* statistics
        cdef Py_ssize_t cell
        cdef size_t index
        cdef int feature, column
        cdef float value, magnitude
        for index in range(n_features):
            feature = features[index].id
            cell = self.extents[feature].start
            prefetch(&self.statistics[feature])
            prefetch(self.gradient.data() + cell)
            prefetch(self.drift.data() + cell)
            if self.is_logging:
                prefetch(self.changes.data() + cell)
        for index in range(n_features):
            feature, value = features[index].id, features[index].value
            statistics, magnitude = &self.statistics[feature], max(abs(value), self.least_scale)
            if magnitude > statistics.scale:
                self.rescale(feature, magnitude)
            if not statistics.pending:
                statistics.pending = True
                self.pending.push_back(feature)
            for column in range(n_columns):
                cell = self.cell_of(feature, columns[column])
                self.gradient[cell] += amounts[column] * (value / statistics.scale)
        return 0

    cdef int step(self, int n_decisions) except -1 nogil:
        """Apply the gradient, which `n_decisions` decisions have added up."""
        cdef Statistics* statistics
        cdef Extent extent
        cdef float* gradient = self.gradient.data()
        cdef size_t index, cell
        cdef double rate
        cdef float change, squares
        # Apart from the changes, so that no feature waits for its root and its divisions.
        self.rates.resize(self.pending.size())
        for index in range(self.pending.size()):
            statistics = &self.statistics[self.pending[index]]
            extent, squares = self.extents[self.pending[index]], statistics.squares
            if self.is_logging and not statistics.is_logged:
                statistics.is_logged = True
                self.changed.push_back(Changed(self.pending[index], squares))
            for cell in range(extent.start, extent.start + extent.size):
                squares += gradient[cell] * gradient[cell]
            statistics.squares, statistics.pending = squares, False
            rate = feature_rate(&self.settings, statistics) / statistics.scale
            self.rates[index] = rate if self.settings.adaptive else rate / n_decisions
        for index in range(self.pending.size()):
            extent, rate = self.extents[self.pending[index]], self.rates[index]
            if self.is_logging:
                for cell in range(extent.start, extent.start + extent.size):
                    self.changes[cell] -= <float>(rate * gradient[cell])
            for cell in range(extent.start, extent.start + extent.size):
                change = -rate * gradient[cell]
                self.current[cell] += change
                self.drift[cell] += self.clock * change
                gradient[cell] = 0
        self.pending.clear()
        if self.is_logging:
            self.n_logged_steps += 1
        else:
            self.count_steps(1)
        return 0

    cdef void count_steps(self, double n_steps) noexcept nogil:
        self.unpenalised_steps += n_steps
        if self.unpenalised_steps >= PENALTY_INTERVAL:
            self._penalise()
        # The weights after step t count t times, so the average soon forgets the poor early ones.
        self.n_steps += n_steps
        self.clock = self.n_steps * (self.n_steps + 1) / 2

    cdef int log_changes(self) except -1:
        self.changes.resize(self.n_cells)
        self.is_logging = True
        return 0

    cdef int _resize(self, size_t n_features) except -1 nogil:
        if n_features > <size_t>INT32_MAX:
            raise MemoryError("There are more than 2,147,483,647 input and combined features.")
        self.statistics.resize(n_features)
        self.extents.resize(n_features)
        self.n_features, self.places = n_features, self.extents.data()
        return 0

    cdef float _result(self, size_t cell, float latest) noexcept nogil:
        # An average would bring back every weight that L1 has removed.
        if self.settings.average and self.clock > 0 and (latest != 0 or self.settings.l1 == 0):
            return self.current[cell] - self.drift[cell] / self.clock
        return latest

    cdef void rescale(self, int feature, float scale) noexcept nogil:
        """Carry on as if the feature had always had this scale."""
        cdef Extent extent = self.extents[feature]
        cdef float ratio = self.statistics[feature].scale / scale
        cdef size_t cell
        for cell in range(extent.start, extent.start + extent.size):
            self.current[cell] *= ratio
            self.drift[cell] *= ratio
            self.gradient[cell] *= ratio
            if self.is_logging:
                self.changes[cell] *= ratio
        self.statistics[feature].scale = scale

    cdef Py_ssize_t _sparse_cell(self, int feature, int column) except -1 nogil:
        cdef Extent* extent = &self.extents[feature]
        cdef size_t cell, capacity, width = self.width
        for cell in range(extent.start, extent.start + extent.size):
            if self.cell_columns[cell] == column:
                return cell
        # Capacities are 2, 4, 8, ..., so the size tells when a row has no room left.
        if extent.size != 1 and extent.size & (extent.size - 1) == 0:
            capacity = max(2, 2 * extent.size)
            if width <= NARROW or FULL_SHARE * capacity > width:
                self._move_row(feature, width)
                return extent.start + column
            self._move_row(feature, capacity)
        cell = extent.start + extent.size
        self.cell_columns[cell] = column
        extent.size += 1
        return cell

    cdef int _move_row(self, int feature, size_t capacity) except -1 nogil:
        """Move a row to new cells. Those left behind are never more than those in use."""
        cdef Extent* extent = &self.extents[feature]
        cdef size_t index, source, target, start = self.n_cells
        cdef bint full = capacity == <size_t>self.width
        if start + capacity > UINT32_MAX:
            raise MemoryError(
                "The model needs more than 4 billion weights (16 GB). "
                "Use fewer features or labels, or the hinge loss on the most violated pair."
            )
        self.n_cells += capacity
        self.current.resize(self.n_cells + PADDING)
        self.gradient.resize(self.n_cells)
        self.drift.resize(self.n_cells)
        self.changes.resize(self.n_cells if self.is_logging else 0)
        self.cells = self.current.data()
        if self.width > NARROW:
            self.cell_columns.resize(self.n_cells)
            self.columns = self.cell_columns.data()
            for index in range(capacity):
                self.cell_columns[start + index] = index
        for index in range(extent.size):
            source = extent.start + index
            target = start + (self.cell_columns[source] if full else index)
            self.current[target] = self.current[source]
            self.gradient[target] = self.gradient[source]
            self.drift[target] = self.drift[source]
            if self.is_logging:
                self.changes[target] = self.changes[source]
            self.cell_columns[target] = self.cell_columns[source]
        extent.start = start
        if full:
            extent.size = capacity
        return 0

    cdef void _penalise(self) noexcept nogil:
        """Shrink every weight by the penalties of the steps since the last call."""
        cdef size_t feature, cell
        cdef Extent extent
        cdef Penalty due
        cdef float shrunk
        if self.settings.l1 or self.settings.l2:
            for feature in range(self.extents.size()):
                extent, due = self.extents[feature], self._penalty(feature)
                for cell in range(extent.start, extent.start + extent.size):
                    shrunk = shrink(self.current[cell], due)
                    self.drift[cell] += self.clock * (shrunk - self.current[cell])
                    self.current[cell] = shrunk
        self.unpenalised_steps = 0

    cdef Penalty _penalty(self, size_t feature) noexcept nogil:
        if self.extents[feature].size == 0 or not (self.settings.l1 or self.settings.l2):
            return Penalty(0, 1)
        cdef double rate = feature_rate(&self.settings, &self.statistics[feature])
        return Penalty(
            self.unpenalised_steps * rate * self.settings.l1 / self.statistics[feature].scale,
            pow(1 + rate * self.settings.l2, -self.unpenalised_steps),
        )


cdef object feature_ids(Optimizer optimizer, WeightMatrix copy, inputs):
    """Return the optimizer's id for each feature of `copy`, adding the keys that are new."""
    cdef Py_ssize_t index
    if copy.width != optimizer.width or not np.all((inputs >= 0) & (inputs < optimizer.n_inputs)):
        raise ValueError("These weights are not for the same task.")
    ids = np.empty(copy.n_features, np.int32)
    ids[:copy.n_inputs] = inputs
    cdef int[::1] of_keys = ids[copy.n_inputs:]
    for index in range(of_keys.shape[0]):
        of_keys[index] = optimizer.insert(&copy.keys.keys[index])
    return ids


cdef inline double gain(const Statistics* before, float squares) noexcept nogil:
    """What a copy added to a feature's squared gradients, or next to nothing if it added none."""
    return fmax(squares - before.squares, 1e-60)


cdef inline float shrink(float weight, Penalty penalty) noexcept nogil:
    cdef double magnitude = fabs(weight) - penalty.cut
    return copysign(penalty.decay * magnitude, weight) if magnitude > 0 else 0


cdef inline double feature_rate(
    const Settings* settings, const Statistics* statistics
) noexcept nogil:
    if settings.adaptive:
        return settings.rate / sqrt(settings.damping + statistics.squares)
    return settings.rate
