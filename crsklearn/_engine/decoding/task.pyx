"""The base classes of tasks. `task.pxd` says what a task must do."""

import numpy as np

cimport cython


@cython.final
cdef class Traits:
    def __cinit__(self):
        self.sites, self.initial_weights = (), {}


cdef class Task:
    def __cinit__(self, *args, **kwargs):
        self._arguments = args, kwargs
        self.traits = Traits()
        self.reward_unit = 1

    def __copy__(self):
        """Return a task on the same examples that can be in another episode at the same time."""
        args, kwargs = self._arguments
        return type(self)(*args, **kwargs)

    cpdef object input_counts(self):
        n_inputs = max([n for n, _ in self.traits.heads], default=0)
        return np.full(n_inputs, np.iinfo(np.int32).max)  # so none counts as rare

    cpdef tuple density(self):
        return 0, 0

    cpdef list reward_probes(self):
        return []

    cpdef str name_decision(self):
        return "a decision"

    cdef int start(self, Py_ssize_t example) except -1 nogil:
        raise NotImplementedError

    cdef double score(self, double rewards) noexcept nogil:
        return rewards

    cdef double sample_weight(self) noexcept nogil:
        return 1

    @cython.cdivision(True)
    cdef double shape_reward(self, double reward) noexcept nogil:
        return reward / self.reward_unit

    cdef bint prefetch_decision(self, Py_ssize_t example, size_t decision) noexcept nogil:
        return False

    cdef int seek(self, int state) except -1 nogil:
        return 0

    cdef bint is_final(self, int state) noexcept nogil:
        return True

    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil:
        raise NotImplementedError

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        raise NotImplementedError

    cdef int look_back(self, int index, Candidates candidates) except -1 nogil:
        return False

    cdef int step(self, int state, Action action, double* reward) except -1 nogil:
        raise NotImplementedError

    cdef int finish(self, int state) except -1 nogil:
        return 0

    cdef uint64_t key(self, int state) noexcept nogil:
        return 0

    cdef int progress(self, int state) noexcept nogil:
        return 0


cdef class RewindingTask(Task):
    cdef int start(self, Py_ssize_t example) except -1 nogil:
        self.visits.clear()
        self.is_replaying = False
        self.begin(example)
        return self._visit(-1, 0, Action(0, 0))

    cdef int seek(self, int state) except -1 nogil:
        cdef int depth, target = state, here = self.current
        cdef double reward = 0
        if state == self.current:
            return 0
        while here != target:
            if self.visits[here].depth > self.visits[target].depth:
                here = self.visits[here].parent
            else:
                target = self.visits[target].parent
        self.is_replaying = True
        depth = self.visits[here].depth
        if here != self.current:
            depth = self.rewind(depth)
        self._path.clear()
        target = state
        while self.visits[target].depth > depth:
            self._path.push_back(target)
            target = self.visits[target].parent
        self.current = target
        while not self._path.empty():
            self.advance(self.visits[self._path.back()].action, &reward)
            self.current = self._path.back()
            self._path.pop_back()
        self.is_replaying = False
        return 0

    cdef int step(self, int state, Action action, double* reward) except -1 nogil:
        self.advance(action, reward)
        return self._visit(state, self.visits[state].depth + 1, action)

    cdef bint is_final(self, int state) noexcept nogil:
        return self.visits[state].is_final

    cdef uint64_t key(self, int state) noexcept nogil:
        return self.visits[state].key

    cdef int progress(self, int state) noexcept nogil:
        return self.visits[state].progress

    cdef int _visit(self, int parent, int depth, Action action) except -1 nogil:
        self.current = self.visits.size()
        self.visits.push_back(Visit(parent, depth, action, False, 0, 0))
        self.inspect(&self.visits.back())
        return self.current

    cdef int begin(self, Py_ssize_t example) except -1 nogil:
        raise NotImplementedError

    cdef int advance(self, Action action, double* reward) except -1 nogil:
        raise NotImplementedError

    cdef int rewind(self, int depth) except -1 nogil:
        raise NotImplementedError

    cdef int inspect(self, Visit* visit) except -1 nogil:
        raise NotImplementedError
