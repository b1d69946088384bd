"""Listing a page's options: each is a run, and a rule that gives one or more pieces of it."""

import numpy as np

from libc.stdint cimport int32_t
from libc.string cimport memcpy

from crsklearn._native.vector cimport vector
from crsklearn.trees.reading._source cimport Source
from crsklearn.trees.values._operations cimport Operation


def list_options(Source runs not None, list slots not None, list rules_by_field not None):
    """Return where each field's options start, their table, and their pieces.

    `rules_by_field` maps, for each field, a slot to the (number, operation) of its rules.
    """
    cdef vector[Option] options
    cdef vector[int] n_votes  # by value
    cdef list firsts = [0], pieces = []
    cdef dict rules, values
    cdef Operation operation
    cdef int run, rule, value, first, index
    cdef tuple found
    for rules in rules_by_field:
        values = {}
        n_votes.clear()
        for run, slot in enumerate(slots):
            first = options.size()
            for rule, operation in <tuple>rules.get(slot, ()):
                if not (found := operation.apply(runs, run)):
                    continue
                value = values.setdefault(found, len(values))
                for index in range(first, options.size()):
                    if options[index].value == value:
                        break
                else:
                    options.push_back(
                        Option(run, rule, len(pieces), len(found), value, len(found[0]), 0)
                    )
                    pieces += found
                    n_votes.resize(len(values))
                    n_votes[value] += 1
        for index in range(firsts[-1], options.size()):
            options[index].n_votes = n_votes[options[index].value]
        firsts.append(options.size())
    cdef int32_t[:, ::1] table = np.empty((options.size(), sizeof(Option) // 4), np.int32)
    if options.size():
        memcpy(&table[0, 0], options.data(), options.size() * sizeof(Option))
    return np.array(firsts, np.int32), np.asarray(table), pieces
