# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""Feature rows: the one place where tasks' features meet the weights."""

import numpy as np

cimport cython
from libc.string cimport memcpy, memset
from libcpp.algorithm cimport fill_n, pop_heap, push_heap

from crsklearn._engine.model.matrix cimport WeightMatrix, extent_address
from crsklearn._engine.model.optimizer cimport Optimizer
from crsklearn._native.prefetch cimport prefetch
from crsklearn._native.random cimport mix, random_short

cdef Row BLANK_ROW


@cython.final
cdef class Rows:
    """Rows scored by `policy`, a `WeightMatrix` for each head. Only optimizers take gradients.

    `drop_rates` gives each input feature's probability of being left out of a row. `dropouts`
    gives each head's two rates, for a task that counts its own features.
    """

    def __init__(self, policy, drop_rates=None, dropouts=(), uint64_t seed=0):
        self.policy = tuple(policy)
        for weights in self.policy:
            self.heads.push_back(<PyObject*><WeightMatrix?>weights)
        self.drop_rates = None if drop_rates is None else (drop_rates * 65535).astype(np.uint16)
        for rate, rare in dropouts:
            self.dropouts.push_back(Dropout(rate, rare))
        self.random_state = mix(seed)

    cdef int open(self, int head, int base) except -1 nogil:
        return self._open(head, (<WeightMatrix>self.heads[head]).width, base)

    cdef int open_pair(self, int base, int addend) except -1 nogil:
        """Open a row that adds up two earlier ones of one head."""
        cdef int row = self.open(self.rows[base].head, base)
        self.rows[row].addend = addend
        return row

    cdef int open_sums(self, int width) except -1 nogil:
        return self._open(SUMS, width, NO_ROW)

    cdef int _open(self, int head, int width, int base) except -1 nogil:
        # Filled in place: copying a struct that was just written waits for those writes.
        self.rows.push_back(BLANK_ROW)
        cdef Row* row = &self.rows.back()
        row.head = head
        row.width = width
        row.base, row.addend = base, NO_ROW
        row.first_input = row.end_input = self.n_inputs
        row.first_keyed = row.end_keyed = self.n_keyed
        row.first_term = row.end_term = self.n_terms
        row.first_cell = self.n_cells
        row.scored_at = -1
        row.has_gradient = row.knows_keys = row.is_partial = False
        self.n_cells += width
        if self.n_cells > self.cell_scores.size():
            self.cell_scores.resize(self.n_cells)
        return self.rows.size() - 1

    cdef int add_inputs(self, const int32_t* ids, const float* values, size_t size) except -1 nogil:
        """Add input features to the open row. Without `values`, each is 1."""
        if self.n_inputs + size > self.inputs.size():
            self.inputs.resize(self.n_inputs + size)
        cdef Feature* end = self.inputs.data() + self.n_inputs
        cdef const uint16_t* drop_rates = NULL
        if self.drop_rates is not None and size:
            drop_rates = &self.drop_rates[0]
        cdef uint64_t random_state = self.random_state
        cdef size_t index
        cdef int32_t feature
        cdef float value
        cdef bint kept
        if values == NULL and drop_rates == NULL:
            for index in range(size):
                end[index].id, end[index].value = ids[index], 1
            self.n_inputs += size
            self.rows.back().end_input = self.n_inputs
            return 0
        for index in range(size):
            feature = ids[index]
            value = 1 if values == NULL else values[index]
            kept = value != 0
            if drop_rates != NULL:
                kept &= random_short(&random_state) >= drop_rates[feature]
            # Written whether kept or not: a branch here would be unpredictable.
            end.id, end.value = feature, value
            end += kept
        self.random_state = random_state
        self.n_inputs = end - self.inputs.data()
        self.rows.back().end_input = self.n_inputs
        return 0

    cdef bint borrow_inputs(self, const int32_t* ids, size_t size) noexcept nogil:
        """Offer the open row inputs of the value 1 without a copy. An optimizer refuses them."""
        cdef Row* row = &self.rows.back()
        if (<WeightMatrix>self.heads[row.head]).starts == NULL:
            return False
        row.borrowed, row.n_borrowed = ids, size
        return True

    cdef void prefetch_inputs(self, int head, const int32_t* ids, size_t size) noexcept nogil:
        """Start to fetch what these input features will need in a later row."""
        cdef PyObject* weights = self.heads[head]
        cdef size_t index
        for index in range(size):
            prefetch(extent_address(<WeightMatrix>weights, ids[index]))
        if self.drop_rates is not None:
            for index in range(size):
                prefetch(&self.drop_rates[ids[index]])

    cdef void prefetch_weights(self, int head, const int32_t* ids, size_t size) noexcept nogil:
        """Go on to fetch the weights themselves, of features that `prefetch_inputs` was given."""
        (<WeightMatrix>self.heads[head]).prefetch_rows(ids, size)

    cdef bint survives(self, double count) noexcept nogil:
        """Draw whether dropout leaves in the open row a keyed feature that occurs `count` times."""
        cdef Dropout dropout
        if self.dropouts.empty():
            return True
        dropout = self.dropouts[self.rows.back().head]
        return random_short(&self.random_state) * (count + dropout.rare) < (
            65536 * (1 - dropout.rate) * count
        )

    cdef bint happens(self, double probability) noexcept nogil:
        """Draw whether a task makes an example harder in a way of its own. Only training does."""
        return not self.dropouts.empty() and random_short(&self.random_state) < 65536 * probability

    cdef Key* new_keys(self, size_t size) except NULL nogil:
        """Add so many features of the value 1 to the open row, for the task to write their keys."""
        if self.n_keyed + size >= self.keys.size():
            self._reserve_keys(size + 1)
        fill_n(self.key_values.data() + self.n_keyed, size, <float>1)
        self.n_keyed += size
        self.rows.back().end_keyed = self.n_keyed
        return self.keys.data() + self.n_keyed - size

    cdef int add_keyed(
        self, uint32_t kind, uint32_t a, uint32_t b, uint32_t c, float value
    ) except -1 nogil:
        """Add a feature made on the fly to the open row."""
        if self.n_keyed == self.keys.size():
            self._reserve_keys(1)
        cdef Key* key = &self.keys[self.n_keyed]
        key.kind, key.a, key.b, key.c = kind, a, b, c
        self.key_values[self.n_keyed] = value
        self.n_keyed += 1
        self.rows.back().end_keyed = self.n_keyed
        return 0

    cdef int add_numbered(
        self, uint32_t kind, uint32_t a, const int32_t* ids, const float* values, size_t size
    ) except -1 nogil:
        """Add the key (kind, a, 1 + id, 0) for each of `ids`. Without `values`, each is 1."""
        cdef Key* keys = self.new_keys(size)
        cdef size_t index
        for index in range(size):
            keys[index] = Key(kind, a, 1 + ids[index], 0)
        if values != NULL:
            memcpy(self.key_values.data() + self.n_keyed - size, values, size * sizeof(float))
        return 0

    cdef int _reserve_keys(self, size_t size) except -1 nogil:
        size += 2 * self.n_keyed
        self.key_numbers.resize(size)
        self.key_values.resize(size)
        self.keys.resize(size)
        return 0

    cdef int make_partial(self) except -1 nogil:
        """Let the open row score only the columns that are given to `want` from now on.

        Only one row that is in use may be partial.
        """
        self.rows.back().is_partial = True
        self.is_wanted.assign(self.rows.back().width // COLUMNS_PER_STRIP + 1, False)
        return 0

    cdef int _list_strips(self) except -1 nogil:
        cdef size_t strip, size = 0
        self.strips.resize(self.is_wanted.size())
        for strip in range(self.is_wanted.size()):
            self.strips[size] = strip
            size += self.is_wanted[strip]
        self.strips.resize(size)
        return 0

    cdef Term* new_terms(self, size_t size) except NULL nogil:
        """Add so many terms to the open row of sums, for the task to write."""
        if self.n_terms + size >= self.terms.size():
            self.terms.resize(self.n_terms + size + 256)  # its capacity doubles all the same
        self.n_terms += size
        self.rows.back().end_term = self.n_terms
        return self.terms.data() + self.n_terms - size

    cdef int add_term(self, int target, int row, int column, float factor=1) except -1 nogil:
        """Add a score of an earlier row to column `target` of the open row of sums."""
        cdef Term* added = self.new_terms(1)
        added.row, added.column, added.target, added.factor = row, column, target, factor
        return 0

    cdef int add_terms(self, const vector[Term]& terms, int first_row) except -1 nogil:
        """Add several at once, whose rows count from `first_row`."""
        cdef Term* added = self.new_terms(terms.size())
        cdef size_t index
        for index in range(terms.size()):
            added[index] = terms[index]
            added[index].row += first_row
        return 0

    cdef void keep(self) noexcept nogil:
        """Make all rows so far last until the episode ends."""
        self.n_kept = self.rows.size()

    cdef int keep_as(self, size_t number) except -1 nogil:
        """Make the open row last for good, and let `kept_as` find it by `number`.

        Rows are a stack, so behind rows that will be forgotten it lasts only for the episode.
        """
        if number >= self.lasting.size():
            self.lasting.resize(number + 1, NO_ROW)
        if self.rows.size() > self.n_lasting + 1:
            self.passing.push_back(number)
        else:
            self.n_lasting += 1
        self.lasting[number] = self.rows.size() - 1
        self.keep()
        return 0

    cdef void clear(self) noexcept nogil:
        cdef size_t number
        for number in self.passing:
            self.lasting[number] = NO_ROW
        self.passing.clear()
        self.n_kept = self.n_lasting
        self.release()

    cdef void release(self) noexcept nogil:
        """Forget the rows that were not kept. None may hold a gradient."""
        cdef Row* first
        if self.n_kept < self.rows.size():
            first = &self.rows[self.n_kept]
            self.n_inputs = first.first_input
            self.n_terms = first.first_term
            self.n_cells = first.first_cell
            self.n_keyed = first.first_keyed
            self.rows.erase(self.rows.begin() + self.n_kept, self.rows.end())

    cdef const float* scores(self, int index) except NULL nogil:
        cdef Row* row = &self.rows[index]
        cdef float* scores = &self.cell_scores[row.first_cell]
        cdef const Term* term
        cdef const Row* source
        cdef size_t position
        if row.scored_at == self.version:
            return scores
        cdef const float* first = NULL
        cdef const float* second = row.borrowed_scores
        if row.base != NO_ROW:
            first = self.scores(row.base)
        if row.addend != NO_ROW:
            second = self.scores(row.addend)
        write_sum(first, second, row.width, scores)
        if row.head != SUMS:
            self._add_feature_scores(row, scores)
        for position in range(row.first_term, row.end_term):
            term = &self.terms[position]
            source = &self.rows[term.row]
            if source.scored_at != self.version:
                self.scores(term.row)
            scores[term.target] += term.factor * self.cell_scores[source.first_cell + term.column]
        row.scored_at = self.version
        return scores

    cdef int _add_feature_scores(self, Row* row, float* scores) except -1 nogil:
        cdef PyObject* weights = self.heads[row.head]
        cdef size_t index, n_keyed = row.end_keyed - row.first_keyed
        cdef const vector[int]* strips = NULL
        if row.is_partial:
            self._list_strips()
            strips = &self.strips
        if row.n_borrowed:
            (<WeightMatrix>weights).add_ones(row.borrowed, row.n_borrowed, scores)
        if row.end_input > row.first_input:
            (<WeightMatrix>weights).add_scores(
                &self.inputs[row.first_input], row.end_input - row.first_input, strips, scores
            )
        if n_keyed == 0:
            return 0
        cdef int32_t* numbers = &self.key_numbers[row.first_keyed]
        if not row.knows_keys:
            (<WeightMatrix>weights).keys.find_all(&self.keys[row.first_keyed], n_keyed, numbers)
        if self._found.size() < n_keyed:
            self._found.resize(n_keyed)
        cdef Feature* found = self._found.data()
        cdef Feature* end = found
        cdef const float* values = &self.key_values[row.first_keyed]
        cdef int n_inputs = (<WeightMatrix>weights).n_inputs
        for index in range(n_keyed):
            end.id, end.value = n_inputs + numbers[index], values[index]
            end += numbers[index] >= 0
        row.knows_keys = end == found + n_keyed
        (<WeightMatrix>weights).add_scores(found, end - found, strips, scores)
        return 0

    cdef int gather(self, int index, int column, vector[Addend]& found) except -1:
        """Add the features behind one score of a row, with those of the rows that it builds on."""
        cdef const Row* row = &self.rows[index]
        cdef Addend addend = Addend(row.head, column, -1, Key(0, 0, 0, 0), 1)
        cdef size_t at, first, each
        for at in range(row.n_borrowed):
            addend.input = row.borrowed[at]
            found.push_back(addend)
        for at in range(row.first_input, row.end_input):
            addend.input, addend.value = self.inputs[at].id, self.inputs[at].value
            found.push_back(addend)
        for at in range(row.first_keyed, row.end_keyed):
            addend.input, addend.key, addend.value = -1, self.keys[at], self.key_values[at]
            found.push_back(addend)
        for at in range(row.first_term, row.end_term):
            if self.terms[at].target == column:
                first = found.size()
                self.gather(self.terms[at].row, self.terms[at].column, found)
                for each in range(first, found.size()):
                    found[each].value *= self.terms[at].factor
        if row.addend != NO_ROW:
            self.gather(row.addend, column, found)
        return 0 if row.base == NO_ROW else self.gather(row.base, column, found)

    cdef int add_gradient(self, int index, int column, float amount) except -1 nogil:
        """Add to the derivative of the loss by one score."""
        cdef Row* row = &self.rows[index]
        if not row.has_gradient:
            if self.n_cells > self.cell_gradients.size():
                self.cell_gradients.resize(self.n_cells)
            row.has_gradient = True
            self.with_gradient.push_back(index)
            push_heap(self.with_gradient.begin(), self.with_gradient.end())
        self.cell_gradients[row.first_cell + column] += amount
        return 0

    cdef int backpropagate(self, int first_row=0) except -1 nogil:
        """Hand the scores' gradients to the weights, latest row first so that each goes once.

        The rows before `first_row` keep theirs.
        """
        cdef Row* row
        while not self.with_gradient.empty() and self.with_gradient[0] >= first_row:
            pop_heap(self.with_gradient.begin(), self.with_gradient.end())
            row = &self.rows[self.with_gradient.back()]
            self.with_gradient.pop_back()
            row.has_gradient = False
            if row.head == SUMS:
                self._backpropagate_sums(row)
            else:
                self._backpropagate_row(row)
        return 0

    cdef int _backpropagate_sums(self, const Row* row) except -1 nogil:
        cdef size_t position
        cdef Term term
        cdef float amount
        for position in range(row.first_term, row.end_term):
            term = self.terms[position]
            amount = self.cell_gradients[row.first_cell + term.target]
            if amount != 0:
                self.add_gradient(term.row, term.column, term.factor * amount)
        memset(&self.cell_gradients[row.first_cell], 0, row.width * sizeof(float))
        return 0

    cdef int _backpropagate_row(self, const Row* row) except -1 nogil:
        cdef PyObject* optimizer = self.heads[row.head]
        cdef int column
        cdef size_t position
        cdef float amount
        cdef Feature* feature
        self._columns.clear()
        self._amounts.clear()
        for column in range(row.width):
            amount = self.cell_gradients[row.first_cell + column]
            if amount != 0:
                self.cell_gradients[row.first_cell + column] = 0
                self._columns.push_back(column)
                self._amounts.push_back(amount)
                if row.base != NO_ROW:
                    self.add_gradient(row.base, column, amount)
                if row.addend != NO_ROW:
                    self.add_gradient(row.addend, column, amount)
        if self._columns.empty():
            return 0

        cdef size_t n_inputs = row.end_input - row.first_input
        cdef size_t n_keyed = row.end_keyed - row.first_keyed
        if self._found.size() < n_inputs + n_keyed:
            self._found.resize(n_inputs + n_keyed)
        cdef Feature* features = self._found.data()
        if n_inputs:
            memcpy(features, &self.inputs[row.first_input], n_inputs * sizeof(Feature))
        feature = features + n_inputs
        for position in range(row.first_keyed, row.end_keyed):
            if row.knows_keys:
                feature.id = (<Optimizer>optimizer).n_inputs + self.key_numbers[position]
            else:
                feature.id = (<Optimizer>optimizer).insert(&self.keys[position])
            feature.value = self.key_values[position]
            feature += 1
        (<Optimizer>optimizer).add_gradient(
            features, n_inputs + n_keyed, self._columns.data(), self._amounts.data(),
            self._columns.size(),
        )
        return 0

    cdef int step(self, const vector[int]& heads, int n_decisions) except -1 nogil:
        """Change some heads' weights by the gradient of the last `n_decisions` decisions."""
        cdef size_t index
        self.backpropagate()
        for index in range(heads.size()):
            (<Optimizer>self.heads[heads[index]]).step(n_decisions)
        self.version += 1
        return 0


cdef inline void write_sum(
    const float* one, const float* other, size_t size, float* out
) noexcept nogil:
    """NULL stands for zeros. Adding to a fresh copy instead would wait for that to be written."""
    cdef size_t index
    if one != NULL and other != NULL:
        for index in range(size):
            out[index] = one[index] + other[index]
    elif one != NULL:
        memcpy(out, one, size * sizeof(float))
    elif other != NULL:
        memcpy(out, other, size * sizeof(float))
    else:
        memset(out, 0, size * sizeof(float))
