# cython: cdivision=True
"""What usually follows each step of an example, so that a score need only tell the difference."""

cimport cython

# The means follow about so many of the latest returns, since the policy keeps changing.
cdef float EXAMPLE_MEMORY = 3, STEP_MEMORY = 100


@cython.final
cdef class UsualReturns:
    """An example's own mean return from a step on, or at first that of all examples."""

    cdef double get(self, size_t example, size_t step) noexcept nogil:
        if example < self.by_example.size() and step < self.by_example[example].size():
            return self.by_example[example][step].value
        return self.by_step[step].value if step < self.by_step.size() else 0

    cdef int add(self, size_t example, size_t step, double value) except -1 nogil:
        if example >= self.by_example.size():
            self.by_example.resize(example + 1)
        update(self.by_example[example], step, value, EXAMPLE_MEMORY)
        return update(self.by_step, step, value, STEP_MEMORY)


cdef int update(vector[Mean]& means, size_t step, double value, float memory) except -1 nogil:
    if step >= means.size():
        means.resize(step + 1)
    cdef Mean* mean = &means[step]
    mean.count = min(mean.count + 1, memory)
    mean.value += (value - mean.value) / mean.count
    return 0
