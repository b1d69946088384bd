"""The interface that every task implements. Its contract is in `task.pxd`."""


cdef class Task:
    def best_rewards(self):
        """Return the total reward of each example's correct output."""
        raise NotImplementedError

    def input_counts(self):
        """Return how often each input feature occurs, and in how many inputs."""
        raise NotImplementedError

    cdef int start(self, Py_ssize_t example) except -1 nogil:
        raise NotImplementedError

    cdef bint is_final(self, int state) noexcept nogil:
        return True

    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil:
        raise NotImplementedError

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        raise NotImplementedError

    cdef int step(self, int state, Action action, double* reward) except -1 nogil:
        raise NotImplementedError

    cdef int finish(self, int state) except -1 nogil:
        return 0
