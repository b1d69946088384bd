# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""The costs of a builder's options. They are exact until it errs, and a fair guess after."""

cimport cython
from libc.math cimport NAN
from libc.string cimport memcmp

from crsklearn.trees.build.task._builder cimport (
    CHOOSE_OPERATION, CHOOSE_ROOT, START_PLACING, STOP, Option
)
from crsklearn.trees.build.task._grammar cimport Move
from crsklearn.trees.build.task._tree cimport Item


@cython.final
cdef class Oracle:
    def __init__(self, truth):
        self.first_items, self.items = truth.first_items, truth.items
        self.first_applications, self.applications = truth.first_applications, truth.applications
        self.routes, self.steps, self.unlabelled = truth.routes, truth.steps, truth.unlabelled

    cdef int start(self, Builder builder, Py_ssize_t document) except -1 nogil:
        cdef int item
        self.root = self.items[self.first_items[document], 1]
        for item in range(self.first_items[document], self.first_items[document + 1]):
            builder.tree.add(
                Item(self.items[item, 0], self.items[item, 1], 0, 0, 0), self.items[item, 2]
            )
        return builder.tree.become_target()

    cdef void costs(self, Builder builder, float* costs) noexcept nogil:
        """Write a cost for each option: 0 if right, 1 if wrong, NaN if it does not matter."""
        cdef int index, due, wanted, depth, n_options = builder.options.size()
        cdef const int32_t* route
        cdef const int32_t* steps
        cdef const Move* move
        cdef Option option
        cdef bint is_open
        if builder.at.phase == CHOOSE_ROOT:
            for index in range(n_options):
                costs[index] = builder.grammar.roots[index] != self.root
            return
        if builder.at.phase == CHOOSE_OPERATION:
            due = self._next_application(builder, builder.at.n_operations)
            wanted = STOP if due < 0 else self.applications[due, 0]
            is_open = due < 0 and not builder.at.n_operations and self.unlabelled[builder.at.leaf]
            for index in range(n_options):
                option = builder.options[index]
                costs[index] = option.move != wanted
                if costs[index] and (is_open or self._is_alike(builder, option.move, wanted)):
                    costs[index] = NAN
            return

        for index in range(n_options):
            costs[index] = 1
        route = self._route(builder)
        if route == NULL:
            return
        steps = &self.steps[route[1]]
        depth = builder.open_nodes.size() - 1
        if builder.at.phase == START_PLACING:
            # Keep the open elements that the route keeps, as far as their labels are right.
            wanted = min(route[0] - 1, depth)
            depth = 0
            while depth < wanted and builder.label_at(depth + 1) == steps[depth + 1] >> 1:
                depth += 1
        elif route[1] + depth + 1 >= route[2] or builder.label_at(depth) != steps[depth] >> 1:
            return
        for index in range(n_options):
            option = builder.options[index]
            move = &builder.grammar.moves[option.move]
            if option.depth == depth and route[1] + depth + move.n_steps < route[2]:
                costs[index] = 0 != memcmp(
                    &builder.grammar.steps[move.first_step],
                    steps + depth + 1,
                    move.n_steps * sizeof(int32_t),
                )

    cdef int _next_application(self, Builder builder, int n_operations) noexcept nogil:
        """Find the leaf's first application that its first `n_operations` have not done, or -1."""
        cdef int index, done, due = self.first_applications[builder.at.leaf]
        cdef int end = self.first_applications[builder.at.leaf + 1]
        for index in range(n_operations):
            done = builder.operation_on_leaf(index)
            if due < end and self._is_alike(builder, done, self.applications[due, 0]):
                due += 1
        return due if due < end else -1

    cdef bint _is_alike(self, Builder builder, int one, int other) noexcept nogil:
        """Tell whether two operations take the same pieces out of the leaf, for the same fields."""
        cdef Py_ssize_t label
        if one == STOP or other == STOP:
            return one == other
        cdef int size = builder.first_piece(one + 1) - builder.first_piece(one)
        if size != builder.first_piece(other + 1) - builder.first_piece(other):
            return False
        if size and memcmp(
            &builder.text_ids[builder.first_piece(one)],
            &builder.text_ids[builder.first_piece(other)],
            size * sizeof(int32_t),
        ):
            return False
        for label in range(builder.takes.shape[0] if one != other else 0):
            if builder.takes[label, one] != builder.takes[label, other]:
                return False
        return True

    cdef const int32_t* _route(self, Builder builder) noexcept nogil:
        """Find the route of the piece being placed, if it belongs anywhere."""
        cdef int due = self._next_application(builder, builder.at.n_operations - 1)
        if due < 0 or not self._is_alike(builder, builder.at.operation, self.applications[due, 0]):
            return NULL
        cdef int route = self.applications[due, 1] + builder.at.piece - builder.at.first_piece
        return &self.routes[route, 0] if self.routes[route, 0] else NULL
