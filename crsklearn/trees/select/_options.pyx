"""Listing a page's options: each is a run, and a rule that gives one or more pieces of it."""

import numpy as np

from libc.stdint cimport int32_t
from libc.string cimport memcpy

from crsklearn._native.vector cimport vector
from crsklearn._documents.source cimport Source
from crsklearn._documents.values.operations cimport Operation

cdef enum:
    NONE = -1


def list_options(
    Source runs not None,
    const int32_t[:, :] bounds,
    list slots not None,
    list rules_by_field not None,
    list is_list not None,
):
    """Return where each field's options start, their table, and their pieces.

    `bounds` has each run's start and end. `rules_by_field` maps, for each field, a slot to the
    (number, operation) of its rules.
    """
    cdef vector[Option] options, own
    cdef list firsts = [0], pieces = []
    for rules, takes_several in zip(rules_by_field, is_list):
        own.clear()
        n_values = apply_rules(runs, slots, rules, own, pieces)
        if not takes_several:
            drop_enclosing(own, n_values, bounds)
        add_with_votes(own, n_values, options)
        firsts.append(options.size())
    cdef int32_t[:, ::1] table = np.empty((options.size(), sizeof(Option) // 4), np.int32)
    if options.size():
        memcpy(&table[0, 0], options.data(), options.size() * sizeof(Option))
    return np.array(firsts, np.int32), np.asarray(table), pieces


cdef int apply_rules(
    Source runs, list slots, dict rules, vector[Option]& options, list pieces
) except -1:
    """Add an option for each different result of each run. Return the number of values."""
    cdef dict values = {}
    cdef Operation operation
    cdef int run, rule, value, first, index
    cdef tuple found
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
    return len(values)


cdef int drop_enclosing(
    vector[Option]& options, int n_values, const int32_t[:, :] bounds
) except -1:
    """Keep only the smallest run that gives a value.

    Otherwise a model could learn to read the first date of the whole page, whatever its label.
    """
    cdef vector[int] latest  # by value
    cdef int index, outer, run
    latest.assign(n_values, NONE)
    for index in range(options.size()):
        run = options[index].run
        if bounds[run, 0] < bounds[run, 1]:  # an attribute has no place among the texts
            outer, latest[options[index].value] = latest[options[index].value], index
            if outer != NONE and bounds[run, 1] <= bounds[options[outer].run, 1]:
                options[outer].run = NONE
    return 0


cdef int add_with_votes(vector[Option]& own, int n_values, vector[Option]& options) except -1:
    cdef vector[int] n_votes
    cdef Option option
    n_votes.assign(n_values, 0)
    for option in own:
        n_votes[option.value] += option.run != NONE
    for option in own:
        if option.run != NONE:
            option.n_votes = n_votes[option.value]
            options.push_back(option)
    return 0
