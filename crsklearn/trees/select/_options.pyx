"""Listing a page's options: each is a candidate, and a rule that gives one or more pieces of it."""

import numpy as np

cimport cython
from libc.math cimport exp
from libc.string cimport memcpy

from crsklearn._native.vector cimport vector
from crsklearn.trees.select._groups cimport CandidateRow
from crsklearn._documents.source cimport Source
from crsklearn._documents.values.operations cimport Operation

from crsklearn._documents.values.operations import Copy

cdef enum:
    NONE = -1

cdef Option BLANK_OPTION
OPTION = np.dtype([(name, np.int32) for name in <object>BLANK_OPTION])


@cython.final
cdef class Pools:
    cdef int add(self, int value, int option, double score) except -1 nogil:
        self._places.resize(max(self._places.size(), <size_t>value + 1))
        cdef size_t place = self._places[value]
        cdef Pool* pool = &self.pools[place] if place < self.pools.size() else NULL
        if pool == NULL or pool.value != value:
            self._places[value] = self.pools.size()
            self.pools.push_back(Pool(value, option, score, 1))
        elif score > pool.score:
            pool.odds = 1 + pool.odds * exp(pool.score - score)
            pool.best, pool.score = option, score
        else:
            pool.odds += exp(score - pool.score)
        return 0


def list_options(
    Source candidates not None,
    const CandidateRow[::1] rows,
    list selectors not None,
    list rules_by_field not None,
    list is_list not None,
):
    """Return where each field's options start, their table, and their pieces.

    `rules_by_field` maps, for each field, a selector to the (number, operation) of its rules.
    """
    cdef vector[Option] options, own
    cdef list firsts = [0], pieces = []
    for rules, takes_several in zip(rules_by_field, is_list):
        own.clear()
        n_values = apply_rules(candidates, rows, selectors, rules, takes_several, own, pieces)
        if not takes_several:
            drop_enclosing(own, n_values, rows)
        add_with_votes(own, n_values, options)
        firsts.append(options.size())
    table = np.empty(options.size(), OPTION)
    cdef Option[::1] view = table
    if options.size():
        memcpy(&view[0], options.data(), options.size() * sizeof(Option))
    return np.array(firsts, np.int32), table, pieces


cdef int apply_rules(
    Source candidates,
    const CandidateRow[::1] rows,
    list selectors,
    dict rules,
    bint is_list,
    vector[Option]& options,
    list pieces,
) except -1:
    """Add an option for each different result of each candidate. Return the number of values.

    A piece or a run is only ever copied, and into a field of one value.
    """
    cdef dict values = {}
    cdef Operation operation
    cdef int candidate, rule, value, first, index
    cdef tuple found
    for candidate, selector in enumerate(selectors):
        first = options.size()
        for rule, operation in <tuple>rules.get(selector, ()):
            if rows[candidate].is_extra and (is_list or type(operation) is not Copy):
                continue
            if not (found := operation.apply(candidates, candidate)):
                continue
            value = values.setdefault(found, len(values))
            for index in range(first, options.size()):
                if options[index].value == value:
                    break
            else:
                options.push_back(
                    Option(candidate, rule, len(pieces), len(found), value, len(found[0]), 0)
                )
                pieces += found
    return len(values)


cdef int drop_enclosing(
    vector[Option]& options, int n_values, const CandidateRow[::1] rows
) except -1:
    """Keep only the smallest candidate that gives a value.

    Otherwise a model could learn to read the first date of the whole page, whatever its label.
    """
    cdef vector[int] latest  # by value
    cdef int index, outer, candidate
    latest.assign(n_values, NONE)
    for index in range(options.size()):
        candidate = options[index].candidate
        if rows[candidate].start < rows[candidate].end:  # an attribute is not among the texts
            outer, latest[options[index].value] = latest[options[index].value], index
            if outer != NONE and rows[candidate].end <= rows[options[outer].candidate].end:
                options[outer].candidate = NONE
    return 0


cdef int add_with_votes(vector[Option]& own, int n_values, vector[Option]& options) except -1:
    cdef vector[int] n_votes
    cdef Option option
    n_votes.assign(n_values, 0)
    for option in own:
        n_votes[option.value] += option.candidate != NONE
    for option in own:
        if option.candidate != NONE:
            option.n_votes = n_votes[option.value]
            options.push_back(option)
    return 0
