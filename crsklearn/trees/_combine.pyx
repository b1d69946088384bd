# cython: boundscheck=False, wraparound=False
"""Numbering combinations of atoms as input features."""

import numpy as np

from libc.stdint cimport int32_t, int64_t

from crsklearn._engine.keys cimport Key, KeyTable
from crsklearn._vector cimport vector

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
    cdef Py_ssize_t leaf, template, part, index, first, item = 0, size = 0
    cdef int32_t[::1] ids = np.empty(atoms.shape[0] * templates.shape[0] + len(bagged), np.int32)
    cdef int64_t[::1] counts = np.empty(atoms.shape[0], np.int64)
    cdef vector[Key] keys
    cdef Py_ssize_t n_keys
    cdef int32_t* parts
    cdef int other, column
    keys.resize(templates.shape[0] + bagged.shape[0])
    with nogil:
        for leaf in range(atoms.shape[0]):
            n_keys = 0
            for template in range(templates.shape[0]):
                keys[n_keys].kind = template
                parts = <int32_t*>&keys[n_keys].a
                for part in range(3):
                    other, column = templates[template, part, 0], templates[template, part, 1]
                    if other >= 0:
                        other = neighbours[leaf, other]
                    parts[part] = NOTHING if other < 0 else atoms[other, column]
                n_keys += parts[0] != UNSEEN and parts[1] != UNSEEN and parts[2] != UNSEEN
            while item < bagged.shape[0] and owners[item, 0] == leaf:
                keys[n_keys] = Key(FIRST_BAG + owners[item, 1], bagged[item], 0, 0)
                n_keys += bagged[item] != UNSEEN
                item += 1

            first = size
            table.find_all(keys.data(), n_keys, &ids[first])
            for index in range(n_keys):
                ids[size] = ids[first + index]
                if ids[size] < 0 and grow:
                    ids[size] = table.insert(&keys[index])
                size += ids[size] >= 0
            counts[leaf] = size - first
    return np.asarray(counts), np.array(ids[:size])
