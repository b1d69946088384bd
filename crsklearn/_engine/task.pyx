"""The interface that every task implements. Its contract is in `task.pxd`."""


cdef class Task:
    def __cinit__(self, *args, **kwargs):
        self._arguments = args, kwargs
        self.sites = ()
        self.reward_unit = 1
        self.subject = -1

    def twin(self):
        """Return a task on the same examples that can be in another episode at the same time."""
        args, kwargs = self._arguments
        return type(self)(*args, **kwargs)

    def name_decision(self):
        """Say which decision was described last, for an error message."""
        return "a decision"

    def best_rewards(self):
        """Return the total reward of each example's correct output, or None if it is unknown."""
        return None

    def rewards_lag(self):
        """Tell whether a decision's reward may come well after it."""
        return True

    def calls_python(self):
        """Tell whether every step needs the GIL, so that an episode had better keep it."""
        return False

    def steps_unseen(self):
        """Tell whether a learner may repeat an earlier episode's step without `describe`."""
        return False

    def usual_dropout(self):
        """Return the dropout that suits its features, or None to let their density decide."""
        return None

    def input_counts(self):
        """Return how often each input feature occurs, and in how many inputs."""
        raise NotImplementedError

    def density(self):
        """Return how many input features an input has on average, and how many there are."""
        counts, n_inputs = self.input_counts()
        return counts.sum() / max(n_inputs, 1), len(counts)

    def usual_size(self):
        """Return how many features an input has on average, or 0 if that is not known."""
        return self.density()[0]

    cdef int start(self, Py_ssize_t example) except -1 nogil:
        raise NotImplementedError

    cdef bint expect(self, Py_ssize_t example, size_t decision) noexcept nogil:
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
