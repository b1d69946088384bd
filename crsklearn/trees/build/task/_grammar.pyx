"""A `Schema` as tables. Every index is checked here, so that the task need not."""

cimport cython

from crsklearn._documents.targets.element import MAX_TARGET_DEPTH

PUT_TEXT = TEXT_STEP
PUT_NOTHING = NOTHING_STEP


@cython.final
cdef class Grammar:
    def __init__(self, *, tags, roots, moves, unique, ranks, joining, int max_depth):
        self.n_tags = len(moves)
        if not (
            roots
            and all(0 <= root < len(tags) for root in roots)
            and all(0 <= tag < len(moves) for tag in tags)
            and unique.shape == ranks.shape == (len(joining), len(tags)) == (len(moves), len(tags))
            and 0 < max_depth <= MAX_TARGET_DEPTH + 1  # an attribute counts as a level
        ):
            raise ValueError("This model is damaged: the parts of its schema do not match.")
        for tag in tags:
            self.tags.push_back(tag)
        for root in roots:
            self.roots.push_back(root)
        for joins in joining:
            self.joining.push_back(joins)
        self.unique, self.ranks, self.max_depth = unique, ranks, max_depth
        self.most_moves = max(1, *map(len, moves))
        for of_tag in moves:
            self.first_moves.push_back(self.moves.size())
            for steps in of_tag:
                self._add_move(steps)
        self.first_moves.push_back(self.moves.size())
        self._measure_reach()

    cdef int _add_move(self, steps) except -1:
        cdef Move move
        labels = [step // 2 for step in steps if step >= 0]
        if (
            not steps
            or min(steps) < NOTHING_STEP
            or min(steps[:-1], default=0) < 0
            or max(labels, default=0) >= self.tags.size()
        ):
            raise ValueError("This model is damaged: its schema has an impossible move.")
        move.first_step, move.n_steps = self.steps.size(), len(steps)
        move.local_column = self.moves.size() - self.first_moves.back()
        move.first_tag = self.tags[labels[0]] if labels else self.n_tags
        move.last_tag = self.tags[labels[-1]] if labels else self.n_tags
        move.reach[0] = len(labels) if steps[-1] == TEXT_STEP else NEVER
        move.reach[1] = len(labels) if steps[-1] == NOTHING_STEP else NEVER
        self.moves.push_back(move)
        for step in steps:
            self.steps.push_back(step)
        return 0

    cdef void _measure_reach(self) noexcept:
        """Extend the reach of unfinished moves by those that can follow, until none shortens."""
        cdef Move* move
        cdef size_t index
        cdef int following, kind, reach
        cdef bint changed = True
        while changed:
            changed = False
            for index in range(self.moves.size()):
                move = &self.moves[index]
                if self.steps[move.first_step + move.n_steps - 1] < 0:
                    continue
                for following in range(
                    self.first_moves[move.last_tag], self.first_moves[move.last_tag + 1]
                ):
                    for kind in range(2):
                        reach = move.n_steps + self.moves[following].reach[kind]
                        if reach < move.reach[kind]:
                            move.reach[kind], changed = reach, True
