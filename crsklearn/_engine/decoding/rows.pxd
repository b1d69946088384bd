cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t, uint8_t

from crsklearn._engine.model.keys cimport Key
from crsklearn._engine.model.matrix cimport COLUMNS_PER_STRIP, Feature
from crsklearn._native.vector cimport vector

cdef enum:
    NO_ROW = -1
    SUMS = -1  # the head of a row that has no features, but adds up scores of earlier rows


# One score of an earlier row, times a factor, added to a column of a row of sums.
cdef struct Term:
    int row
    int column
    int target
    float factor


# A head's two rates of dropout: the parameters `dropout` and `rare_dropout`.
cdef struct Dropout:
    double rate
    double rare


# Each `first_` and `end_` bounds the row's part of the array of that name in `Rows`.
cdef struct Row:
    int head  # which of the policy's weights score it, and so how wide it is
    int width
    int base  # an earlier row of the same width whose scores it adds to, or NO_ROW
    int addend  # a second such row, which needs a first
    const int32_t* borrowed  # input features of the value 1, which stay where the task has them
    const float* borrowed_scores  # of features that were scored ahead, in place of an addend
    size_t first_input
    size_t end_input
    size_t first_keyed
    size_t end_keyed
    size_t first_term
    size_t end_term
    size_t first_cell  # of its `width` scores and gradients
    long long scored_at  # the `version` of its scores
    uint32_t n_borrowed
    uint8_t has_gradient
    uint8_t knows_keys  # whether all of its keys have been found, which is for good
    uint8_t is_partial  # whether only the `strips` are scored


# A feature behind a score. It adds `value` times its weight in this head and column.
cdef struct Addend:
    int head
    int column
    int32_t input  # its id, or -1 if it has a key
    Key key
    float value


# The feature rows of an episode, with their scores and gradients.
#
# A task opens a row and then adds its features. Rows last until `release`, unless `keep` made
# them last for the episode, or `keep_as` longer. Scores are computed when asked for, and again
# once the weights have changed. Pointers to them hold until the next row is opened.
@cython.final
cdef class Rows:
    cdef tuple policy  # a `WeightMatrix` for each head
    cdef vector[PyObject*] heads  # the same, for use without the GIL
    cdef vector[Row] rows

    # The contents of all rows, end to end. These arrays only grow: `n_` says how much is in use.
    cdef vector[Feature] inputs
    cdef size_t n_inputs
    cdef vector[Key] keys
    cdef vector[float] key_values
    cdef vector[int32_t] key_numbers  # in their table, when their row was last scored
    cdef size_t n_keyed
    cdef vector[Term] terms
    cdef size_t n_terms
    cdef vector[float] cell_scores  # one for each column of each row
    cdef vector[float] cell_gradients
    cdef size_t n_cells

    cdef vector[int] strips  # of the columns to score in the one row that `is_partial`
    cdef vector[uint8_t] is_wanted  # by strip
    cdef size_t n_kept  # the first so many rows last until the episode ends,
    cdef size_t n_lasting  # and the first so many of those for good
    cdef vector[int] lasting  # by the number that `keep_as` was given: a row, or NO_ROW
    cdef vector[size_t] passing  # those numbers whose rows last only for the episode
    cdef vector[int] with_gradient  # a max-heap of rows
    cdef long long version  # counts the changes of the weights
    cdef bint prefetches  # whether the learner says which decisions to prefetch

    cdef const uint16_t[::1] drop_rates  # by input feature, in 65,536ths; None drops nothing
    cdef vector[Dropout] dropouts  # by head; empty outside training
    cdef uint64_t random_state

    # Scratch space: a row's features that have weights, and its gradients that are not 0.
    cdef vector[Feature] _found
    cdef vector[int] _columns
    cdef vector[float] _amounts

    # For tasks
    cdef int open(self, int head, int base) except -1 nogil
    cdef int open_pair(self, int base, int addend) except -1 nogil
    cdef int add_inputs(self, const int32_t* ids, const float* values, size_t size) except -1 nogil
    cdef bint borrow_inputs(self, const int32_t* ids, size_t size) noexcept nogil

    cdef inline void borrow_scores(self, const float* scores) noexcept nogil:
        self.rows.back().borrowed_scores = scores

    cdef void prefetch_inputs(self, int head, const int32_t* ids, size_t size) noexcept nogil
    cdef void prefetch_weights(self, int head, const int32_t* ids, size_t size) noexcept nogil
    cdef bint survives(self, double count) noexcept nogil
    cdef bint happens(self, double probability) noexcept nogil
    cdef Key* new_keys(self, size_t size) except NULL nogil
    cdef int add_keyed(
        self, uint32_t kind, uint32_t a, uint32_t b, uint32_t c, float value
    ) except -1 nogil
    cdef int add_numbered(
        self, uint32_t kind, uint32_t a, const int32_t* ids, const float* values, size_t size
    ) except -1 nogil
    cdef int make_partial(self) except -1 nogil

    cdef inline void want(self, size_t column) noexcept nogil:
        """Name a column that the partial row must score."""
        self.is_wanted.data()[column // COLUMNS_PER_STRIP] = True

    cdef int open_sums(self, int width) except -1 nogil
    cdef Term* new_terms(self, size_t size) except NULL nogil
    cdef int add_term(self, int target, int row, int column, float factor=*) except -1 nogil
    cdef int add_terms(self, const vector[Term]& terms, int first_row) except -1 nogil
    cdef void keep(self) noexcept nogil
    cdef int keep_as(self, size_t number) except -1 nogil

    cdef inline int kept_as(self, size_t number) noexcept nogil:
        return self.lasting[number] if number < self.lasting.size() else NO_ROW

    # For the engine and learners
    cdef void clear(self) noexcept nogil
    cdef void release(self) noexcept nogil
    cdef const float* scores(self, int row) except NULL nogil
    cdef int add_gradient(self, int row, int column, float amount) except -1 nogil
    cdef int gather(self, int row, int column, vector[Addend]& found) except -1
    cdef int backpropagate(self, int first_row=*) except -1 nogil
    cdef int step(self, const vector[int]& heads, int n_decisions) except -1 nogil

    cdef int _open(self, int head, int width, int base) except -1 nogil
    cdef int _reserve_keys(self, size_t size) except -1 nogil
    cdef int _list_strips(self) except -1 nogil
    cdef int _add_feature_scores(self, Row* row, float* scores) except -1 nogil
    cdef int _backpropagate_sums(self, const Row* row) except -1 nogil
    cdef int _backpropagate_row(self, const Row* row) except -1 nogil
