# cython: boundscheck=False, cdivision=True, initializedcheck=False, wraparound=False
"""How a field's options stand in the rows of a list of records, and in the columns across those."""

cimport cython
from libc.math cimport sqrt
from libcpp.algorithm cimport sort


@cython.final
cdef class CellFinder:
    cdef int list_items(
        self,
        const int32_t[:, ::1] rows,
        const CandidateRow[::1] candidates,
        const Option[::1] options,
        int first,
        int end,
        vector[Item]& items,
    ) except -1 nogil:
        """Add a cell for each option from `first` to `end`, and an item for each row with any."""
        cdef int option, row, index, shift = self.cells.size() - first
        cdef size_t first_item = items.size()
        cdef Column* column
        cdef Cell* cell
        cdef Item item = Item(-1, 0, 0, 0, 0, 0, 0, False, False, -1, 0)
        self.cells.resize(shift + end)
        self._columns.assign(candidates.shape[0], Column(0, 0, 0, -1, 0, 0, 0))
        self._values.clear()
        for option in range(first, end):
            cell, index = &self.cells[shift + option], candidates[options[option].candidate].column
            cell.row = row = row_of(candidates[options[option].candidate].outer, rows)
            # What a row holds after the rows within it is not its own.
            if row < max(item.row, 0):
                cell.row = -1
                continue
            if row > item.row:
                item.candidate, item.row = options[option].candidate, row
                item.first_option, item.first_cell = option, shift + option
                items.push_back(item)
            items.back().n_options = option + 1 - item.first_option
            column = &self._columns[index]
            count(column, row, options[option].length)
            self._values.push_back(<int64_t>index << 32 | options[option].value)
            cell.nth = min(column.n_in_row - 1, 2)
            cell.length = quarters(options[option].length, rows[row, 2])
        sort(self._values.begin(), self._values.end())
        for index in range(self._values.size()):
            if index == 0 or self._values[index] != self._values[index - 1]:
                self._columns[self._values[index] >> 32].n_values += 1
        for index in range(first_item, items.size()):
            item = items[index]
            for option in range(item.first_option, item.first_option + item.n_options):
                cell = &self.cells[shift + option]
                if cell.row >= 0:
                    column = &self._columns[candidates[options[option].candidate].column]
                    describe_column(cell, column, rows.shape[0])
                    cell.place = quarters(option - item.first_option, item.n_options)
        return 0


cdef inline void count(Column* column, int row, double length) noexcept nogil:
    if row != column.latest_row:
        column.n_rows, column.latest_row, column.n_in_row = column.n_rows + 1, row, 0
    column.size, column.n_in_row = column.size + 1, column.n_in_row + 1
    column.sum += length
    column.sum_of_squares += length * length


cdef inline void describe_column(Cell* cell, const Column* column, int n_rows) noexcept nogil:
    cdef double variation = column.size * column.sum_of_squares - column.sum * column.sum
    cell.filled = quarters(column.n_rows, n_rows)
    cell.per_row = min((2 * column.size + column.n_rows) // (2 * column.n_rows), 3)
    cell.distinct = quarters(column.n_values, column.size)
    cell.spread = quarters(sqrt(max(variation, 0)), column.sum)


cdef inline int quarters(double part, double whole) noexcept nogil:
    return <int>(4 * min(part / max(whole, 1), 1) + 0.5)


cdef int row_of(int node, const int32_t[:, ::1] rows) noexcept nogil:
    cdef int middle, low = 0, high = rows.shape[0]
    while low < high:
        middle = (low + high) // 2
        if rows[middle, 0] <= node:
            low = middle + 1
        else:
            high = middle
    return low - 1 if low and node < rows[low - 1, 1] else -1
