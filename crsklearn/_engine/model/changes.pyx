# cython: boundscheck=False, cdivision=True, wraparound=False
"""Keeping copies of an optimizer alike while they learn from different examples.

The copies' changes to a feature's weights are added up where they point in different directions,
and averaged where they agree, since each copy has then mended the same mistake. This follows Maleki
and others, "Scaling Distributed Training with Adaptive Summation".
"""

from typing import NamedTuple

cimport cython
from libc.stdint cimport int32_t, uint32_t

from crsklearn._engine.model.keys cimport Key
from crsklearn._engine.model.matrix cimport Extent
from crsklearn._engine.model.optimizer cimport Changed, Optimizer, Statistics
from crsklearn._native.prefetch cimport prefetch
from crsklearn._native.vector cimport vector

cdef enum:
    AHEAD = 8  # how many rows ahead are prefetched
    BATCH = 64  # how many keys are looked up together
    UNCHANGED = -2
    CHANGED_ONCE = -1


cdef struct RowChange:
    int32_t feature  # in the copy that changed it. If it is keyed, it has the next of the keys.
    uint32_t n_cells
    float squares  # what was added to its squared gradients
    float scale


cdef struct CellChange:
    uint32_t column
    float amount  # times the row's scale, so that it holds under any other


class Changes(NamedTuple):
    """What a copy has learned in a round: arrays of `RowChange`, `Key` and `CellChange`."""

    rows: bytes
    keys: bytes
    cells: bytes
    n_steps: int


# A `Changes` to read without the GIL.
cdef struct Source:
    const RowChange* rows
    size_t n_rows
    const Key* keys
    size_t n_keys
    const CellChange* cells
    bint is_own


# The changes to a feature that several copies have changed.
cdef struct Overlap:
    int32_t feature
    float apart  # the sum of their squared lengths
    float share  # how much of their sum is taken


@cython.final
cdef class Mixer:
    """Takes the changes that an optimizer makes, and gives it those of its copies."""

    cdef Optimizer optimizer
    cdef vector[RowChange] rows  # what `take` gathers, like the next two
    cdef vector[Key] keys
    cdef vector[CellChange] cells
    cdef vector[vector[int32_t]] features  # by source and row
    cdef vector[int32_t] numbers  # of a source's keys
    cdef vector[Overlap] overlaps
    cdef vector[int32_t] places  # by feature: where it is in those, UNCHANGED or CHANGED_ONCE

    def __init__(self, Optimizer optimizer not None):
        self.optimizer = optimizer
        optimizer.log_changes()

    def take(self):
        """Return what the optimizer has learned since the last call."""
        cdef Optimizer optimizer = self.optimizer
        with nogil:
            self._list_changes(optimizer)
        n_steps, optimizer.n_logged_steps = optimizer.n_logged_steps, 0
        return Changes(
            (<char*>self.rows.data())[:self.rows.size() * sizeof(RowChange)],
            (<char*>self.keys.data())[:self.keys.size() * sizeof(Key)],
            (<char*>self.cells.data())[:self.cells.size() * sizeof(CellChange)],
            n_steps,
        )

    def give(self, changes, Py_ssize_t own):
        """Mix in what all copies have learned in a round. That at `own` is this optimizer's."""
        cdef Optimizer optimizer = self.optimizer
        cdef vector[Source] sources
        cdef bytes rows, keys, cells
        cdef size_t index
        cdef int32_t feature
        for index, (rows, keys, cells, _) in enumerate(changes):
            sources.push_back(
                Source(
                    <const RowChange*><char*>rows, len(rows) // sizeof(RowChange),
                    <const Key*><char*>keys, len(keys) // sizeof(Key),
                    <const CellChange*><char*>cells, index == <size_t>own,
                )
            )
        cdef double n_steps = sum([each.n_steps for each in changes])
        with nogil:
            self.features.resize(sources.size())
            for index in range(sources.size()):
                self._find_features(optimizer, &sources[index], self.features[index])
            self._find_overlaps(optimizer.n_features)
            for index in range(sources.size()):
                self._add_up(optimizer, &sources[index], self.features[index].data())
            for index in range(self.overlaps.size()):
                find_share(optimizer, &self.overlaps[index])
            for index in range(sources.size()):
                self._apply(optimizer, &sources[index], self.features[index].data())
            for index in range(sources.size()):
                for feature in self.features[index]:
                    self.places[feature] = UNCHANGED
            optimizer.count_steps(n_steps)

    cdef int _list_changes(self, Optimizer optimizer) except -1 nogil:
        cdef Statistics* statistics
        cdef Changed changed
        cdef RowChange row
        cdef Extent extent
        cdef size_t index, cell
        self.rows.clear()
        self.keys.clear()
        self.cells.clear()
        for index in range(optimizer.changed.size()):
            if index + 2 * AHEAD < optimizer.changed.size():
                prefetch_feature(optimizer, optimizer.changed[index + 2 * AHEAD].feature)
                prefetch_row(optimizer, optimizer.changed[index + AHEAD].feature, optimizer.changes)
            changed = optimizer.changed[index]
            statistics = &optimizer.statistics[changed.feature]
            statistics.is_logged = False
            row = RowChange(
                changed.feature, 0, statistics.squares - changed.squares, statistics.scale
            )
            extent = optimizer.extents[changed.feature]
            for cell in range(extent.start, extent.start + extent.size):
                if optimizer.changes[cell] != 0:
                    self.cells.push_back(
                        CellChange(
                            optimizer.column_of(extent, cell), optimizer.changes[cell] * row.scale
                        )
                    )
                    optimizer.changes[cell] = 0
                    row.n_cells += 1
            if row.feature >= optimizer.n_inputs:
                self.keys.push_back(optimizer.keys.keys[row.feature - optimizer.n_inputs])
            self.rows.push_back(row)
        optimizer.changed.clear()
        return 0

    cdef int _find_features(
        self, Optimizer optimizer, const Source* source, vector[int32_t]& features
    ) except -1 nogil:
        """Write the feature of each row, and add the keys that are new."""
        cdef size_t index, first = 0, n_keys = 0
        self.numbers.resize(source.n_keys)
        while first < source.n_keys and not source.is_own:
            optimizer.keys.find_all(
                source.keys + first, min(source.n_keys - first, BATCH), &self.numbers[first]
            )
            first += BATCH
        features.resize(source.n_rows)
        for index in range(source.n_rows):
            features[index] = source.rows[index].feature
            if features[index] >= optimizer.n_inputs and not source.is_own:
                features[index] = optimizer.n_inputs + self.numbers[n_keys]
                if self.numbers[n_keys] < 0:
                    features[index] = optimizer.insert(source.keys + n_keys)
                n_keys += 1
        return 0

    cdef int _find_overlaps(self, size_t n_features) except -1 nogil:
        cdef size_t index
        cdef int32_t feature
        self.places.resize(n_features, UNCHANGED)
        self.overlaps.clear()
        for index in range(self.features.size()):
            for feature in self.features[index]:
                if self.places[feature] == CHANGED_ONCE:
                    self.places[feature] = self.overlaps.size()
                    self.overlaps.push_back(Overlap(feature, 0, 1))
                self.places[feature] = max(self.places[feature], CHANGED_ONCE)
        return 0

    cdef int _add_up(
        self, Optimizer optimizer, const Source* source, const int32_t* features
    ) except -1 nogil:
        """Sum overlapping changes in the optimizer's gradient, which is unused between steps."""
        cdef const CellChange* changes = source.cells
        cdef CellChange change
        cdef Overlap* overlap
        cdef size_t index, cell
        for index in range(source.n_rows):
            if index + AHEAD < source.n_rows and self.places[features[index + AHEAD]] >= 0:
                prefetch_row(optimizer, features[index + AHEAD], optimizer.gradient)
            if self.places[features[index]] >= 0:
                overlap = &self.overlaps[self.places[features[index]]]
                for change in changes[:source.rows[index].n_cells]:
                    cell = optimizer.cell_of(features[index], change.column)
                    optimizer.gradient[cell] += change.amount
                    overlap.apart += change.amount * change.amount
            changes += source.rows[index].n_cells
        return 0

    cdef int _apply(
        self, Optimizer optimizer, const Source* source, const int32_t* features
    ) except -1 nogil:
        """Add another copy's changes, or take back the part of its own that is too much."""
        cdef const CellChange* changes = source.cells
        cdef const RowChange* row
        cdef CellChange change
        cdef Statistics* statistics
        cdef size_t index, cell
        cdef int32_t feature, place
        cdef float share
        for index in range(source.n_rows):
            if index + 2 * AHEAD < source.n_rows and not source.is_own:
                prefetch_feature(optimizer, features[index + 2 * AHEAD])
                prefetch_row(optimizer, features[index + AHEAD], optimizer.current)
                prefetch_row(optimizer, features[index + AHEAD], optimizer.drift)
            row, feature = source.rows + index, features[index]
            statistics, place = &optimizer.statistics[feature], self.places[feature]
            share = (1 if place < 0 else self.overlaps[place].share) - source.is_own
            if not source.is_own:
                statistics.squares += row.squares
                if row.scale > statistics.scale:
                    optimizer.rescale(feature, row.scale)
            if share != 0:
                share /= statistics.scale
                for change in changes[:row.n_cells]:
                    cell = optimizer.cell_of(feature, change.column)
                    optimizer.current[cell] += share * change.amount
                    optimizer.drift[cell] += optimizer.clock * share * change.amount
            changes += row.n_cells
        return 0


cdef void find_share(Optimizer optimizer, Overlap* overlap) noexcept nogil:
    """It is 1 for changes at right angles, and 1 / n for n equal ones. This clears their sum."""
    cdef Extent extent = optimizer.extents[overlap.feature]
    cdef float together = 0
    cdef size_t cell
    for cell in range(extent.start, extent.start + extent.size):
        together += optimizer.gradient[cell] * optimizer.gradient[cell]
        optimizer.gradient[cell] = 0
    if together > overlap.apart:
        overlap.share = overlap.apart / together


cdef inline void prefetch_feature(Optimizer optimizer, int32_t feature) noexcept nogil:
    prefetch(&optimizer.extents[feature])
    prefetch(&optimizer.statistics[feature])


cdef inline void prefetch_row(
    Optimizer optimizer, int32_t feature, vector[float]& cells
) noexcept nogil:
    cdef Extent extent = optimizer.extents[feature]
    prefetch(cells.data() + extent.start)
    prefetch(cells.data() + extent.start + extent.size)
