cimport cython
from libc.stdint cimport int32_t, int64_t

from crsklearn._native.vector cimport vector
from crsklearn.trees.select._groups cimport CandidateRow
from crsklearn.trees.select._lists cimport Item
from crsklearn.trees.select._options cimport Option


# An option as it stands in its row. Shares are in quarters, and `row` is -1 outside all rows.
cdef struct Cell:
    int row
    int filled  # the share of the rows that have its column
    int per_row  # how many options its column usually has in one of those, up to 3
    int distinct  # the share of its column's values that differ
    int spread  # of their lengths, as a share of the mean
    int nth  # among its column's options in this row, up to 2
    int length  # as a share of its row's text
    int place  # the share of its row's options that come before it


# The options of one field that have the same place in different rows.
cdef struct Column:
    int size
    int n_rows
    int n_values
    int latest_row
    int n_in_row
    double sum  # of their lengths
    double sum_of_squares


@cython.final
cdef class CellFinder:
    cdef vector[Cell] cells
    cdef vector[Column] _columns
    cdef vector[int64_t] _values  # of each option, after its column

    cdef int list_items(
        self,
        const int32_t[:, ::1] rows,
        const CandidateRow[::1] candidates,
        const Option[::1] options,
        int first,
        int end,
        vector[Item]& items,
    ) except -1 nogil
