# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""Filling templates in with feature values, and numbering the features that this gives."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy
from libcpp.algorithm cimport fill_n

from crsklearn._engine.model.keys cimport Key, KeyTable
from crsklearn._native.vector cimport vector

cpdef enum:
    UNSEEN = -1
    NOTHING = -2  # the value of a neighbour that does not exist, and of a template's unused part
    FIRST_BAG = 1 << 16


cdef struct Parts:
    int32_t a, b, c


def combine(
    KeyTable table not None,
    templates,
    const int32_t[:, ::1] cells,
    const int32_t[:, ::1] neighbours,
    const int32_t[:, ::1] owners,
    const int32_t[::1] bagged,
    bint grow,
    const uint8_t[::1] is_skipped=None,
):
    """Return how many features each leaf has, and their ids. One that `is_skipped` has none.

    A template has three parts, each a column of `neighbours` and one of `cells`, or -1 twice.
    """
    cdef Py_ssize_t leaf, index, first, n_keys, item = 0, size = 0, n_templates = len(templates)
    # The cells of a leaf's neighbours, end to end, come after one for the unused parts.
    steps, columns = templates[..., 0], templates[..., 1]
    cdef const int32_t[:, ::1] places = np.where(steps < 0, 0, 1 + steps * cells.shape[1] + columns)
    cdef vector[int32_t] around
    around.resize(1 + neighbours.shape[1] * cells.shape[1], NOTHING)
    found = np.empty(cells.shape[0] * n_templates + len(bagged), np.int32)
    cdef int32_t[::1] ids = found
    cdef int64_t[::1] counts = np.empty(cells.shape[0], np.int64)
    cdef vector[Key] keys
    cdef bint skips
    keys.resize(n_templates + 1)
    with nogil:
        for leaf in range(cells.shape[0]):
            n_keys, skips = 0, is_skipped is not None and is_skipped[leaf]
            if n_templates and not skips:
                gather(cells, &neighbours[leaf, 0], neighbours.shape[1], around.data() + 1)
                n_keys = fill(<const Parts*>&places[0, 0], n_templates, around.data(), keys.data())
            while item < bagged.shape[0] and owners[item, 0] == leaf:
                if <size_t>n_keys == keys.size():
                    keys.resize(2 * n_keys)
                keys[n_keys] = Key(FIRST_BAG + owners[item, 1], bagged[item], 0, 0)
                n_keys += bagged[item] != UNSEEN and not skips
                item += 1

            first = size
            table.find_all(keys.data(), n_keys, &ids[first])
            for index in range(n_keys):
                ids[size] = ids[first + index]
                if grow and ids[size] < 0:
                    ids[size] = table.insert(&keys[index])
                size += ids[size] >= 0
            counts[leaf] = size - first
    ids = None
    found.resize(size, refcheck=False)  # without a copy
    return np.asarray(counts), found


cdef inline void gather(
    const int32_t[:, ::1] cells, const int32_t* leaves, Py_ssize_t n_leaves, int32_t* out
) noexcept nogil:
    cdef Py_ssize_t width = cells.shape[1]
    cdef int32_t leaf
    for leaf in leaves[:n_leaves]:
        if leaf < 0:
            fill_n(out, width, <int32_t>NOTHING)
        else:
            memcpy(out, &cells[leaf, 0], width * sizeof(int32_t))
        out += width


cdef inline Py_ssize_t fill(
    const Parts* places, Py_ssize_t n_templates, const int32_t* cells, Key* keys
) noexcept nogil:
    """Write the keys whose values are all known, and return how many they are."""
    cdef Py_ssize_t template, size = 0
    cdef int32_t a, b, c
    for template in range(n_templates):
        a, b, c = cells[places[template].a], cells[places[template].b], cells[places[template].c]
        keys[size].kind, keys[size].a, keys[size].b, keys[size].c = template, a, b, c
        size += (a != UNSEEN) & (b != UNSEEN) & (c != UNSEEN)
    return size
