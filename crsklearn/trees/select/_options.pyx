"""Listing a page's options: each is a candidate, and a rule that gives one or more pieces of it."""

import numpy as np

cimport cython
from libc.math cimport exp

from crsklearn._documents.source cimport Source
from crsklearn._documents.values.operations cimport Operation
from crsklearn._native.vector cimport vector
from crsklearn.trees.select._groups cimport CandidateRow

from crsklearn._documents.values.operations import Copy
from crsklearn.trees.select._candidates import selector_of

cdef enum:
    NONE = -1
    UNTRIED = -2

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
    list rules_by_field not None,
    list fields not None,
):
    """Return where each field's options start, their table, and the results that those number.

    `rules_by_field` maps, for each field, a selector to the (number, operation) of its rules.
    """
    cdef vector[Option] own
    cdef bytearray table = bytearray()  # which grows without a copy
    cdef list firsts = [0]
    cdef Results results = Results(candidates, rows)
    for rules, field in zip(rules_by_field, fields):
        own.clear()
        results.apply_rules(rules, field.is_list, field.repeats, own)
        if not field.is_list:
            drop_enclosing(own, results.sizes.size(), rows)
        count_votes(own, results.sizes.size())
        table += (<char*>own.data())[:own.size() * sizeof(Option)]
        firsts.append(len(table) // sizeof(Option))
    return np.array(firsts, np.int32), np.frombuffer(table, OPTION), list(results.values)


cdef struct Size:
    int n_pieces
    int length  # of the first


cdef struct Use:
    int rule
    int column  # of its operation in `Results.known`


@cython.final
cdef class Results:
    """What operations give on a page's candidates. Each is applied once, for all fields."""

    cdef Source source
    cdef const CandidateRow[::1] rows
    cdef dict selectors, values, columns  # these number their keys. The last has operations.
    cdef list operations
    cdef vector[int] selector_of  # by candidate
    cdef vector[int] known  # by operation and candidate: a value, NONE or UNTRIED
    cdef vector[Size] sizes  # by value

    def __init__(self, Source source, const CandidateRow[::1] rows):
        self.source, self.selectors, self.values, self.columns = source, {}, {}, {}
        self.rows, self.operations = rows, []
        for candidate in range(len(source.texts)):
            selector = selector_of(source, candidate)
            self.selector_of.push_back(self.selectors.setdefault(selector, len(self.selectors)))

    cdef int apply_rules(
        self, dict rules, bint is_list, bint repeats, vector[Option]& options
    ) except -1:
        """Add an option for each different result of each candidate.

        A piece or a run is only ever copied, and into a field of one value.
        """
        cdef vector[Use] uses
        cdef vector[int] first_uses  # by selector
        cdef int candidate, selector, at, value, first, index
        cdef Use use
        cdef Size size
        for key in self.selectors:
            first_uses.push_back(uses.size())
            for rule, operation in rules.get(key, ()):
                uses.push_back(Use(rule, self.column_of(operation)))
        first_uses.push_back(uses.size())
        cdef int copying = NONE if is_list else self.columns.get(Copy(), NONE)
        for candidate in range(self.rows.shape[0]):
            if self.rows[candidate].is_crowded and not repeats:
                continue
            first, selector = options.size(), self.selector_of[candidate]
            for at in range(first_uses[selector], first_uses[selector + 1]):
                use = uses[at]
                if self.rows[candidate].is_extra and use.column != copying:
                    continue
                if (value := self.value_of(use.column, candidate)) == NONE:
                    continue
                for index in range(first, options.size()):
                    if options[index].value == value:
                        break
                else:
                    size = self.sizes[value]
                    options.push_back(
                        Option(candidate, use.rule, size.n_pieces, value, size.length, 0)
                    )
        return 0

    cdef int column_of(self, Operation operation) except -1:
        if operation not in self.columns:
            self.columns[operation] = len(self.operations)
            self.operations.append(operation)
            self.known.resize(self.known.size() + self.selector_of.size(), UNTRIED)
        return self.columns[operation]

    cdef int value_of(self, int column, int candidate) except -3:
        cdef int* value = &self.known[column * self.selector_of.size() + candidate]
        cdef tuple pieces
        if value[0] != UNTRIED:
            return value[0]
        cdef Operation operation = self.operations[column]
        cdef int first = self.rows[candidate].text
        if operation.is_for_numerals and first < candidate and self.read_alike(first, candidate):
            value[0] = self.value_of(column, first)
            return value[0]
        pieces = operation.try_on(self.source, candidate)
        value[0] = self.values.setdefault(pieces, len(self.values)) if pieces else NONE
        if value[0] == <int>self.sizes.size():
            self.sizes.push_back(Size(len(pieces), len(pieces[0])))
        return value[0]

    cdef bint read_alike(self, int one, int other) except -1:
        """Tell whether two copies of a text have the same numbers."""
        cdef set of_json = self.source.json_numbers
        cdef list nodes = self.source.nodes, raws = self.source.raws
        return raws[one] == raws[other] and (nodes[one] in of_json) == (nodes[other] in of_json)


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


cdef int count_votes(vector[Option]& options, int n_values) except -1:
    """Also remove the options that have been dropped."""
    cdef vector[int] n_votes
    cdef Option option
    cdef size_t size = 0
    n_votes.assign(n_values, 0)
    for option in options:
        n_votes[option.value] += option.candidate != NONE
    for option in options:
        option.n_votes = n_votes[option.value]
        options[size] = option
        size += option.candidate != NONE
    options.resize(size)
    return 0
