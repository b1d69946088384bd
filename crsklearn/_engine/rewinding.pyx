"""Lasting states for tasks that would find them costly to copy."""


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
