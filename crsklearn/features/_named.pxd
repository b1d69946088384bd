cimport cython
from libc.stdint cimport int32_t

from crsklearn.features._buffers cimport Buffer, Names
from crsklearn.features._vocabulary cimport Vocabulary


# The known features of one token. They last until the reader's next call.
cdef struct TokenRow:
    const int32_t* ids
    const float* values  # NULL if all are 1
    Py_ssize_t size


@cython.final
cdef class NamedReader:
    cdef Vocabulary vocabulary
    cdef bint grow, keeps_zeros
    cdef dict widths

    # The result so far. `values` stays empty until one of them is not 1.
    cdef Buffer offsets, indptr, indices, values
    cdef dict blocks
    cdef Py_ssize_t n_tokens

    # Whole tokens, whose names wait to be looked up together.
    cdef Names pending
    cdef Buffer pending_values, pending_ends, pending_ids

    cdef Buffer path  # "outer:inner:" while inside nested values
    cdef dict column_ids  # of the blocks that `read_alone` has met, by key

    # Read one token, in place of `read` and `finish`. With `grow`, new blocks enter `widths`.
    cdef int read_alone(self, token, TokenRow* row) except -1

    cdef int spread_blocks(self) except -1
    cdef int read_token(self, token) except -1
    cdef int read_mapping(self, mapping, int depth) except -1
    cdef int read_item(self, key, value, int depth) except -1
    cdef int read_value(self, value, int depth) except -1
    cdef int read_names(self, names) except -1
    cdef int read_list(self, list names) except -1
    cdef int read_name(self, name) except -1
    cdef int read_number(self, value) except -1
    cdef int read_block(self, array) except -1
    cdef int emit(self, float value) except -1
    cdef int flush(self) except -1
    cdef int flush_values(self, const int32_t* ids) except -1
    cdef int put_value(self, float value) except -1
    cdef object refuse(self, kind, problem)
