# cython: boundscheck=False, cdivision=True, wraparound=False
"""The spans of a beam's best labellings, each with its probability."""

import numpy as np

from libc.math cimport exp
from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair

from crsklearn._native.vector cimport vector

cdef enum:
    BITS = 20  # for each of a span's start, end and kind


cdef struct Proposal:
    int32_t sequence, start, end, kind
    int64_t is_best
    double probability

PROPOSAL = np.dtype(
    [(name, np.int32) for name in ("sequence", "start", "end", "kind")]
    + [("is_best", np.int64), ("probability", np.float64)]
)


def weigh_spans(paths, lengths, kinds, opens, closes, double temperature, double least):
    """Give a `PROPOSAL` for each span that reaches `least` or that the best path has, in order.

    `paths` label sequences of these `lengths`. By label, `kinds` has a number, or -1 outside spans,
    and `opens` and `closes` tell whether it is the first or the last of its span.
    """
    cdef const int64_t[::1] examples = paths.examples, firsts = paths.firsts, sizes = lengths
    cdef const double[::1] scores = paths.scores
    cdef const int32_t[::1] labels = paths.columns, kind_of = kinds
    cdef const uint8_t[::1] is_first = opens, is_last = closes
    cdef Py_ssize_t path, best = 0, n_paths = examples.shape[0]
    cdef int64_t at, start, code, size
    cdef int label, kind
    cdef double weight, total = 0
    cdef vector[pair[int64_t, double]] found
    cdef vector[Proposal] listed
    with nogil:
        for path in range(n_paths):
            weight, size = exp((scores[path] - scores[best]) / temperature), sizes[examples[path]]
            total, start = total + weight, 0
            for at in range(size):
                label = labels[firsts[path] + at]
                kind = kind_of[label]
                if at + 1 < size and not is_last[label]:
                    label = labels[firsts[path] + at + 1]
                    if kind_of[label] == kind and not is_first[label]:
                        continue
                if kind >= 0:
                    code = ((start << BITS | at + 1) << BITS | kind) << 1 | (path == best)
                    found.push_back(pair[int64_t, double](code, weight))
                start = at + 1
            if path + 1 == n_paths or examples[path + 1] != examples[path]:
                add_up(found, examples[path], total, least, listed)
                best, total = path + 1, 0
    return np.frombuffer((<char*>listed.data())[:listed.size() * sizeof(Proposal)], PROPOSAL)


cdef int add_up(
    vector[pair[int64_t, double]]& found, int64_t sequence, double total, double least,
    vector[Proposal]& listed,
) except -1 nogil:
    cdef int64_t code, mask = (1 << BITS) - 1
    cdef double probability = 0
    cdef size_t index
    sort(found.begin(), found.end())
    for index in range(found.size()):
        code, probability = found[index].first >> 1, probability + found[index].second / total
        if index + 1 == found.size() or found[index + 1].first >> 1 != code:
            if found[index].first & 1 or probability >= least:
                listed.push_back(Proposal(
                    sequence, code >> 2 * BITS, code >> BITS & mask, code & mask,
                    found[index].first & 1, probability,
                ))
            probability = 0
    found.clear()
    return 0
