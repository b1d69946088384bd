"""The part of a search space that has been explored: all that asks the user's problem."""

cimport cython

from crsklearn._engine.decoding.rows cimport NO_ROW
from crsklearn.features._named cimport TokenRow

from crsklearn.features._checks import InputError


@cython.final
cdef class SearchTree:
    def __init__(self, space):
        self.space = space
        self.reader = FeatureReader(space.symbols, space.counts, grow=space.is_training)

    def score(self, value, Rows rows not None):
        """Score a node outside any episode."""
        self.rows = rows
        return rows.scores(self._open_row(value, self.space.features([value])[0]))[0]

    cdef int reset(self, Py_ssize_t example, Rows rows) except -1:
        self.example, self.rows = example, rows
        self.is_new = example not in self.space.counted
        self.space.counted.add(example)
        self.nodes.clear()
        self.values, self.states, self.n_states = [], {}, 0
        return self._add(self.space.starts[example], NO_NODE)

    cdef int expand(self, int node) except -1:
        if self.nodes[node].first_child == NO_NODE:
            self.nodes[node].first_child = self.nodes.size()
            for value in self.space.successors(self.values[node]):
                self._add(value, node)
            self.nodes[node].end_child = self.nodes.size()
        return 0

    cdef double test(self, int node) except -1:
        if self.nodes[node].quality < 0:
            self.nodes[node].quality = self.space.quality(self.values[node])
        return self.nodes[node].quality

    cdef int describe(self, vector[int]& nodes) except -1:
        cdef int node
        new = [node for node in nodes if self.nodes[node].row == NO_ROW]
        if new:
            for node, features in zip(new, self.space.features([self.values[i] for i in new])):
                self.nodes[node].row = self._open_row(self.values[node], features)
            self.rows.keep()
        return 0

    cdef list path(self, int node):
        backwards = []
        while node != NO_NODE:
            backwards.append(self.values[node])
            node = self.nodes[node].parent
        return backwards[::-1]

    cdef int _add(self, value, int parent) except -1:
        cdef int state = self.n_states
        key = self.space.problem.key(value)
        if key is not None:
            try:
                state = self.states.setdefault(key, state)
            except TypeError as error:
                raise self.space.bad_key(value) from error
        self.n_states += state == self.n_states
        self.nodes.push_back(Node(parent, NO_NODE, NO_NODE, state, NO_ROW, -1))
        self.values.append(value)
        return 0

    cdef int _open_row(self, value, features) except -1:
        """Weights are keyed as a program's are: by 1 + feature, with 0 for the bias."""
        cdef TokenRow found
        try:
            found = self.reader.read(features)
        except InputError as error:
            raise self.space.bad_features(value, error) from None
        cdef int row = self.rows.open(0, NO_ROW)
        found = self.reader.drop_some(found, self.rows, self.is_new)
        self.rows.add_keyed(0, 0, 0, 0, 1)
        self.rows.add_numbered(0, 0, found.ids, found.values, found.size)
        return row
