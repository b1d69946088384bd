from libc.stdint cimport uint8_t, uint64_t

from crsklearn._engine.agenda cimport Agenda
from crsklearn._engine.candidates cimport Action, Candidates
from crsklearn._engine.rows cimport Rows

cdef enum:
    NOTICE = 3  # how many decisions ahead a learner calls `expect`


# A deterministic decision process over a set of examples, one episode at a time.
#
# A state is an integer slot that the task owns until the next `start`. If `forks` is set, the
# engine may go back to any of them, and calls `seek` first. A state's candidates come in groups of
# one row each. Most tasks have the single group 0. A task whose groups outlive a decision sets
# `uses_agenda`, and tells `agenda` which ones each step adds, changes or withdraws.
#
# Only `costs` and rewards may depend on the correct output, which prediction is not given.
cdef class Task:
    cdef readonly Py_ssize_t n_examples
    cdef readonly tuple heads  # the number of input features and the width of each set of weights
    # The names of the choice sites that have learners of their own. They share `heads` evenly.
    cdef readonly tuple sites
    cdef readonly bint always_has_costs  # if not, `costs` tells at each decision
    cdef readonly bint knows_every_state  # whether its costs are exact after a mistake too
    cdef readonly bint has_hindsight  # whether `look_back` gives costs after the episode
    cdef int flush_interval  # how many decisions of a long episode one update may span
    cdef double reward_unit  # about what one good decision earns in this episode
    cdef bint uses_agenda
    cdef bint is_forewarned  # whether a learner calls `expect`
    cdef Py_ssize_t subject  # the part of the input that the last `describe` was about, or -1
    cdef Rows rows  # set by the engine, like the next two
    cdef Agenda agenda
    cdef bint forks
    cdef tuple _arguments

    # Return the first state of an example.
    cdef int start(self, Py_ssize_t example) except -1 nogil
    # Start to fetch what `describe` will need at a decision of an example, NOTICE calls from now.
    # Return whether it has so many decisions. A task that cannot tell says no.
    cdef bint expect(self, Py_ssize_t example, size_t decision) noexcept nogil
    cdef int seek(self, int state) except -1 nogil
    cdef bint is_final(self, int state) noexcept nogil
    # Offer the row of a group, with at least one valid column.
    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil
    # Write the reward that each column gives up for good, or NaN to leave it out of the ranking.
    # Return whether there is an oracle to say so.
    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil
    # Once an episode has ended, offer the `index`th set of candidates that it has shown how to
    # rank, and write their costs. Return whether there are so many sets.
    cdef int look_back(self, int index, Candidates candidates) except -1 nogil
    # Add the action's reward to `reward` and return the next state.
    cdef int step(self, int state, Action action, double* reward) except -1 nogil
    # Record the output of a final state.
    cdef int finish(self, int state) except -1 nogil
    # States with the same future features and choices have the same key. 0 is like no other.
    cdef uint64_t key(self, int state) noexcept nogil
    # How much of the input is used up. A beam extends only those of its states that lag.
    # Always 0 if every decision uses up as much.
    cdef int progress(self, int state) noexcept nogil
