"""Telling each cell of an HTML table its column and its heading."""

cimport cython

from crsklearn._documents.source cimport Source
from crsklearn._native.vector cimport vector

from crsklearn._documents.semantics import COLUMN, HEADING
from crsklearn._documents.source import TEXT

cdef enum:
    MOST_COLUMNS = 1000
    LONGEST_HEADING = 48


def describe_cells(Source source not None):
    if "table" not in source.tags:
        return
    cdef list tags = source.tags, parents = source.parents, cells
    cdef dict tables = {}, texts = {}, rows = {}
    cdef vector[int] cell_of
    cdef int node, parent
    cdef Table table
    cell_of.resize(len(tags), -1)
    for node in range(1, len(tags)):
        tag, parent = tags[node], parents[node]
        is_cell = (tag == "td" or tag == "th") and tags[parent] == "tr"
        cell_of[node] = node if is_cell else cell_of[parent]
        if is_cell:
            rows.setdefault(parent, []).append(node)
        elif tag == "tr":
            rows[node] = []
    for text, kind, node in zip(source.texts, source.kinds, source.nodes):
        if kind == TEXT and (node := cell_of[node]) >= 0:
            if node not in texts:
                texts[node] = text
            elif len(texts[node]) < LONGEST_HEADING:
                texts[node] += " " + text
    for node, cells in rows.items():
        if (parent := parents[node]) > 0:
            if (table := tables.get(parents[parent])) is None:
                table = tables[parents[parent]] = Table()
            table.add_row(source, parent, cells, texts)


@cython.final
cdef class Table:
    cdef int n_rows, group  # so far, and that of the latest row
    cdef dict headings  # by column, like the next
    cdef dict busy_until  # the row from which it is free of a `rowspan`
    cdef dict descriptions  # by column and heading. The cells that have the same share them.

    def __cinit__(self):
        self.headings, self.busy_until, self.descriptions = {}, {}, {}

    cdef int add_row(self, Source source, int group, list cells, dict texts) except -1:
        cdef Py_ssize_t start = 0, end, height
        cdef tuple attributes
        if group != self.group:
            self.busy_until.clear()  # a `rowspan` ends with its group of rows
        # A single cell across the table is the title of a section.
        cdef bint is_header = len(cells) > 1 and (
            source.tags[group] == "thead"
            or all([source.tags[cell] == "th" or cell not in texts for cell in cells])
        )
        for cell in cells:
            while self.busy_until.get(start, 0) > self.n_rows:
                start += 1
            attributes, heading = source.attributes[cell], self.headings.get(start)
            end, height = start + span(attributes, "colspan"), span(attributes, "rowspan")
            for column in range(start, min(end, MOST_COLUMNS)):
                if height > 1:
                    self.busy_until[column] = self.n_rows + height
                if is_header and cell in texts:
                    self.headings[column] = texts[cell][:LONGEST_HEADING]
            source.attributes[cell] = attributes + self.describe(
                start, None if is_header and cell in texts else heading
            )
            start = end
        self.n_rows, self.group = self.n_rows + 1, group
        return 0

    cdef tuple describe(self, Py_ssize_t column, str heading):
        if (found := self.descriptions.get((column, heading))) is None:
            found = ((COLUMN, str(column + 1)),) + ((HEADING, heading),) * (heading is not None)
            self.descriptions[column, heading] = found
        return found


cdef int span(tuple attributes, str name) except -1:
    for key, value in attributes:
        if key == name and (value := value.strip()).isdecimal() and len(value) < 6:
            return max(int(value), 1)
    return 1
