# cython: boundscheck=False, wraparound=False
"""Numbering combinations of atoms as input features."""

import numpy as np

from libc.stdint cimport int32_t, int64_t

from crsklearn._engine.keys cimport Key, KeyTable

cdef enum:
    UNSEEN = -1
    NOTHING = -2  # the atom of a neighbour that does not exist, and of a template's unused part
    FIRST_BAG = 1 << 16


def combine(
    KeyTable table not None,
    const int32_t[:, :, ::1] templates,
    const int32_t[:, ::1] atoms,
    const int32_t[:, ::1] neighbours,
    const int32_t[:, ::1] owners,
    const int32_t[::1] bagged,
    bint grow,
):
    """Return how many features each leaf has, and their ids.

    A template has three parts, each a column of `neighbours` and one of `atoms`, or -1 twice.
    """
    cdef Py_ssize_t leaf, template, part, first, n_leaves = atoms.shape[0], item = 0, size = 0
    cdef int32_t[::1] ids = np.empty(n_leaves * templates.shape[0] + bagged.shape[0], np.int32)
    cdef int64_t[::1] counts = np.empty(n_leaves, np.int64)
    cdef int32_t[3] parts
    cdef int other
    with nogil:
        for leaf in range(n_leaves):
            first = size
            for template in range(templates.shape[0]):
                for part in range(3):
                    other = templates[template, part, 0]
                    if other >= 0:
                        other = neighbours[leaf, other]
                    parts[part] = NOTHING if other < 0 else atoms[other, templates[template, part, 1]]
                if parts[0] != UNSEEN and parts[1] != UNSEEN and parts[2] != UNSEEN:
                    size += number(table, template, parts[0], parts[1], parts[2], grow, &ids[size])
            while item < bagged.shape[0] and owners[item, 0] == leaf:
                if bagged[item] != UNSEEN:
                    size += number(
                        table, FIRST_BAG + owners[item, 1], bagged[item], 0, 0, grow, &ids[size]
                    )
                item += 1
            counts[leaf] = size - first
    return np.asarray(counts), np.array(ids[:size])


cdef inline int number(
    KeyTable table, int kind, int a, int b, int c, bint grow, int32_t* id
) except -1 nogil:
    """Write a feature's id, and return whether it has one."""
    cdef Key key = Key(kind, a, b, c)
    id[0] = table.insert(&key) if grow else table.find(&key)
    return id[0] >= 0
