cimport cython

from crsklearn._user_code.reader cimport FeatureReader
from crsklearn.features._named cimport TokenRow
from crsklearn.programs._requests cimport Choose


# One call of a program, paused at a `choose` or ended.
@cython.final
cdef class ProgramRun:
    cdef object generator
    cdef Py_ssize_t example
    cdef Py_ssize_t max_steps
    cdef Py_ssize_t n_steps  # how many choices have been made
    cdef Choose request  # None once it has ended
    cdef object result
    cdef double total  # of its rewards
    cdef bint has_rewards
    cdef double agreement  # the sum of what `judge` gave for its choices

    # Answer the request, go on to the next or the end, and add the rewards on the way to `reward`.
    cdef int resume(self, answer, double* reward) except -1
    cdef int take(self, int index, double* reward) except -1
    # Raise an error unless it stands where an earlier run did after the same choices.
    cdef int check_replay(self, Choose earlier) except -1
    # Number some features of the request, which may be None.
    cdef TokenRow read(self, FeatureReader reader, features) except *
    # Write each choice's cost, times `weight`. Return whether the request has an oracle or costs.
    cdef int costs(self, float weight, float* costs) except -1
    # Return 1 for the oracle's choice and 0 for another, or else minus the choice's cost.
    cdef double judge(self, int index) except? -1
    cdef int ask_oracle(self, float weight, float* costs) except -1
    cdef int read_costs(self, float weight, float* costs) except -1
    cdef list by_choice(self, given, str name)
    cdef str place(self)
