# cython: boundscheck=False, cdivision=True, initializedcheck=False, wraparound=False
"""How candidates bear on each other: as rivals for the same words, and as repeats in one text."""

import numpy as np

cimport cython
from libc.math cimport log, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from crsklearn._engine.model.keys cimport Key, KeyTable
from crsklearn._native.vector cimport vector
from crsklearn.spans._words cimport Place, Words

cdef enum:
    NONE = -1
    LONGEST_ABBREVIATION = 4  # tokens
    MOST_REPEATS = 20  # that are asked

# The kinds of key. A text is its last word and the text before that, which starts as its block.
cdef enum:
    BLOCK, TEXT, FIRST_WORD, LAST_WORD


# The fields of `Evidence` from `log_length` on.
cdef struct Row:
    double log_length, is_outer, has_rival, rival, rival_by_classifier
    double n_same, same_words, same_kind, first_word, last_word, definition, constant


# What is known of a key.
cdef struct Tally:
    double strength  # of all candidates with this edge, or the greatest that defines this text
    bint is_defined
    int first, last  # candidate with this text


cdef struct Candidate:
    double strength
    int text, next_repeat
    int first_option, end_options
    int first_overlapping  # or itself


def weigh_neighbours(
    Words words not None,
    const int64_t[::1] blocks,
    const int32_t[:, ::1] places,
    const double[:, ::1] totals,
    const Py_ssize_t[:] rows,
    const Py_ssize_t[:] kinds,
    const double[::1] votes,
):
    """Give each option a `Row`. It is the place in one of the `rows`, with one of the `kinds`.

    By place, `totals` has the probabilities by the tagger and the classifier. By option, `votes`
    adds up its shares of those two.
    """
    cdef double[:, ::1] table = np.zeros((rows.shape[0], sizeof(Row) // sizeof(double)))
    cdef Neighbours near = Neighbours()
    cdef Py_ssize_t at, first = 0
    if not rows.shape[0]:
        return np.asarray(table)
    near.words, near.blocks, near.totals = words, blocks, totals
    near.kinds, near.votes = kinds, votes
    near.places, near.keys = <const Place*>&places[0, 0], KeyTable()
    near.opening, near.closing = words.distinct.get("(", NONE), words.distinct.get(")", NONE)
    near.counts.resize(len(words.distinct))
    with nogil:
        near.index(places.shape[0], rows)
        for at in range(1, places.shape[0] + 1):
            if at == places.shape[0] or blocks[places[at, 0]] != blocks[places[first, 0]]:
                near.weigh_block(first, at, <Row*>&table[0, 0])
                first = at
    return np.asarray(table)


def take_compatible(
    const int32_t[:, ::1] places, const Py_ssize_t[:] kinds, const Py_ssize_t[:] order
):
    """Go through the options in `order`, and list those that can stand beside the ones before."""
    cdef vector[int] firsts
    cdef vector[char] is_taken
    cdef Py_ssize_t at, other, index
    cdef list taken = []
    if not order.shape[0]:
        return taken
    cdef const Place* table = <const Place*>&places[0, 0]
    is_taken.resize(places.shape[0])
    for at in range(places.shape[0]):
        firsts.push_back(first_overlapping(table, at, firsts.back() if at else 0))
    for index in range(order.shape[0]):
        at = order[index]
        for other in range(firsts[at], end_of_overlapping(table, at, places.shape[0])):
            if is_taken[other] and not (
                can_coexist(table[at], table[other])
                and (kinds[at] != kinds[other] or not is_same_span(table[at], table[other]))
            ):
                break
        else:
            is_taken[at] = True
            taken.append(at)
    return taken


@cython.final
cdef class Neighbours:
    cdef Words words
    cdef const int64_t[::1] blocks
    cdef const double[:, ::1] totals
    cdef const Py_ssize_t[:] kinds
    cdef const double[::1] votes
    cdef const Place* places
    cdef int opening, closing  # the codes of the brackets
    cdef KeyTable keys
    cdef vector[Tally] tallies  # by key
    cdef vector[Candidate] candidates
    cdef vector[int] counts  # by word, in the current block
    cdef vector[int] repeats  # of the current candidate

    cdef int index(self, int n_places, const Py_ssize_t[:] rows) except -1 nogil:
        cdef int at, option, side, first = 0
        cdef Place place
        cdef Candidate* own
        cdef Tally* tally
        self.candidates.resize(n_places)
        for at in range(n_places):
            place, own = self.places[at], &self.candidates[at]
            own.strength = sqrt(self.totals[at, 0] * self.totals[at, 1])
            own.first_overlapping = first = first_overlapping(self.places, at, first)
            own.text, own.next_repeat = self.text_of(place.sequence, place.start, place.end), NONE
            tally = &self.tallies[own.text]
            if tally.first == NONE:
                tally.first = at
            else:
                self.candidates[tally.last].next_repeat = at
            tally.last = at
            for side in range(FIRST_WORD, LAST_WORD + 1):
                self.edge_of(at, side).strength += own.strength
            self.note_definition(place, own.strength)
        for option in range(rows.shape[0]):
            own = &self.candidates[rows[option]]
            own.first_option = own.first_option if own.end_options else option
            own.end_options = option + 1
        return 0

    cdef int note_definition(self, Place place, double strength) except -1 nogil:
        cdef const int* words = self.words.of(place.sequence)
        cdef int at, text, length = self.words.length(place.sequence)
        if place.end == length or words[place.end] != self.opening:
            return 0
        for at in range(place.end + 1, min(place.end + LONGEST_ABBREVIATION + 2, length)):
            if words[at] == self.closing:
                text = self.text_of(place.sequence, place.end + 1, at)
                self.tallies[text].strength = max(self.tallies[text].strength, strength)
                self.tallies[text].is_defined = True
                break
        return 0

    cdef int weigh_block(self, int first, int end, Row* rows) except -1 nogil:
        cdef int at, option
        cdef Row row
        self.count_words(self.places[first].sequence, 1)
        for at in range(first, end):
            self.weigh_place(at, &row)
            for option in range(self.candidates[at].first_option, self.candidates[at].end_options):
                row.same_kind = self.vote(self.kinds[option])
                rows[option] = row
        self.count_words(self.places[first].sequence, -1)
        return 0

    cdef void count_words(self, int sequence, int change) noexcept nogil:
        cdef int at, block = self.blocks[sequence]
        while sequence and self.blocks[sequence - 1] == block:
            sequence -= 1
        while sequence < self.blocks.shape[0] and self.blocks[sequence] == block:
            for at in range(self.words.length(sequence)):
                self.counts[self.words.of(sequence)[at]] += change
            sequence += 1

    cdef int weigh_place(self, int at, Row* row) except -1 nogil:
        cdef Place place = self.places[at]
        cdef Tally text = self.tallies[self.candidates[at].text]
        cdef int other, end = end_of_overlapping(self.places, at, self.candidates.size())
        memset(row, 0, sizeof(Row))
        row.log_length, row.is_outer = log(place.end - place.start), place.layer > 0
        for other in range(self.candidates[at].first_overlapping, end):
            if other != at and not can_coexist(place, self.places[other]):
                row.has_rival, row.rival = True, max(row.rival, self.candidates[other].strength)
                row.rival_by_classifier = max(row.rival_by_classifier, self.totals[other, 1])
        self.list_repeats(at, text.first)
        if not self.repeats.empty():
            row.n_same, row.same_words = log(1 + self.repeats.size()), -1
        for other in self.repeats:
            row.same_words = max(row.same_words, self.candidates[other].strength - 0.5)
        row.first_word = self.weigh_edge(at, FIRST_WORD, end)
        row.last_word = self.weigh_edge(at, LAST_WORD, end)
        row.definition = text.strength - 0.5 if text.is_defined else 0
        row.constant = 1
        return 0

    cdef int list_repeats(self, int at, int other) except -1 nogil:
        cdef int n_asked = 0
        self.repeats.clear()
        while other != NONE and n_asked < MOST_REPEATS:
            if not overlap(self.places[at], self.places[other]):
                self.repeats.push_back(other)
            other, n_asked = self.candidates[other].next_repeat, n_asked + 1
        return 0

    cdef double vote(self, Py_ssize_t kind) noexcept nogil:
        cdef double share, votes = 0, total = 1
        cdef int repeat, option
        cdef Candidate other
        for repeat in self.repeats:
            other, share = self.candidates[repeat], 0
            for option in range(other.first_option, other.end_options):
                share += self.votes[option] * (self.kinds[option] == kind)
            votes, total = votes + other.strength * (share - 1) / 2, total + other.strength
        return votes / total

    cdef double weigh_edge(self, int at, int side, int end) except? -1 nogil:
        """Tell how often its first or last word is such elsewhere, beyond half of the time."""
        cdef int other, word = self.edge_word(at, side), count = self.counts[word]
        cdef double elsewhere = self.edge_of(at, side).strength
        for other in range(self.candidates[at].first_overlapping, end):
            if overlap(self.places[at], self.places[other]) and self.edge_word(other, side) == word:
                elsewhere -= self.candidates[other].strength
        return (elsewhere - (count - 1) / 2.0) / count

    cdef inline int edge_word(self, int at, int side) noexcept nogil:
        cdef Place place = self.places[at]
        return self.words.of(place.sequence)[place.start if side == FIRST_WORD else place.end - 1]

    cdef Tally* edge_of(self, int at, int side) except NULL nogil:
        cdef int block = self.blocks[self.places[at].sequence]
        cdef int key = self.number(side, block, self.edge_word(at, side))
        return &self.tallies[key]

    cdef int text_of(self, int sequence, int start, int end) except -1 nogil:
        cdef int at, text = self.number(BLOCK, self.blocks[sequence], 0)
        for at in range(start, end):
            text = self.number(TEXT, text, self.words.of(sequence)[at])
        return text

    cdef int number(self, int kind, int a, int b) except -1 nogil:
        cdef Key key = Key(kind, a, b, 0)
        cdef int number = self.keys.insert(&key)
        self.tallies.resize(self.keys.size, Tally(0, False, NONE, NONE))
        return number


cdef inline bint overlap(Place one, Place other) noexcept nogil:
    return one.sequence == other.sequence and one.start < other.end and other.start < one.end


cdef inline bint is_same_span(Place one, Place other) noexcept nogil:
    return one.start == other.start and one.end == other.end and one.sequence == other.sequence


cdef inline bint can_coexist(Place one, Place other) noexcept nogil:
    """Two candidates must lie apart, or else nest and be of different layers."""
    cdef bint is_nested = (one.start - other.start) * (one.end - other.end) <= 0
    return not overlap(one, other) or is_nested and one.layer != other.layer


cdef inline int first_overlapping(const Place* places, int at, int earliest) noexcept nogil:
    """Places are in order, so `earliest` may be what this gave for the one before."""
    while not overlap(places[earliest], places[at]):
        earliest += 1
    return earliest


cdef inline int end_of_overlapping(const Place* places, int at, int size) noexcept nogil:
    cdef int end = at + 1
    while end < size and overlap(places[at], places[end]):
        end += 1
    return end
