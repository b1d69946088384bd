cimport cython
from libc.stdint cimport uint64_t, uint8_t

from crsklearn._engine.decoding.candidates cimport Action, Agenda, Candidates
from crsklearn._engine.decoding.rows cimport Rows
from crsklearn._native.vector cimport vector

cdef enum:
    PREFETCH_DISTANCE = 3  # how many decisions ahead a learner calls `prefetch_decision`


# What a task is like. It sets these in its `__init__`; those that it leaves out are 0 or empty.
@cython.final
cdef class Traits:
    cdef readonly Py_ssize_t n_examples
    cdef readonly tuple heads  # the number of input features and the width of each set of weights
    # The names of the choice sites that have learners of their own. They share `heads` evenly.
    cdef readonly tuple sites
    # By head without inputs, the keys that do not start at 0, each with its first weight.
    cdef readonly dict initial_weights
    cdef readonly bint always_has_costs  # if not, `costs` tells at each decision
    cdef readonly bint knows_every_state  # its costs are exact after a mistake too
    cdef readonly bint has_hindsight  # `look_back` gives costs after the episode
    cdef readonly bint rewards_at_once  # no reward comes later than the decision that earns it
    cdef readonly bint uses_agenda  # its groups of candidates outlive a decision
    cdef readonly bint can_skip_describe  # `step` works on a state that was not described
    # If it is not 0, greedy training may skip `describe` for a decision that has won by more.
    cdef readonly double safe_lead
    cdef readonly bint wants_probabilities  # it reads the softmax of its scores as such
    cdef readonly bint calls_python  # every step needs the GIL, so an episode had better keep it
    cdef readonly double n_states  # how many with distinct keys one step can reach, if it knows
    cdef readonly int flush_interval  # the most decisions that one update spans; 0 for any number
    cdef readonly object dropout  # the rate that suits its features; None lets `density` decide
    cdef readonly double embedding_size  # how large the values of its inputs' embeddings get, or 0


# A deterministic decision process over a set of examples, one episode at a time.
#
# A state is an integer that the task gives out, and that holds until the next `start`. A state's
# candidates come in groups of one row each. Most tasks have the single group 0. A task with the
# trait `uses_agenda` tells `agenda` which groups each step adds, changes or withdraws.
#
# Only `costs` and rewards may depend on the correct output, which prediction is not given.
cdef class Task:
    cdef readonly Traits traits
    cdef double reward_unit  # about what one good decision earns in this episode; 1 unless set
    cdef Rows rows  # set by the engine, like the next two
    cdef Agenda agenda
    cdef bint forks  # whether the engine may go back to an earlier state
    cdef tuple _arguments  # of `__init__`, so that `copy.copy` can make an independent task

    # Every task implements these six.

    # Return the first state of an example.
    cdef int start(self, Py_ssize_t example) except -1 nogil
    cdef bint is_final(self, int state) noexcept nogil
    # Offer the row of a group, with at least one valid column.
    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil
    # Write the reward that each column gives up for good, or NaN to leave it out of the ranking.
    # Return whether there is an oracle to say so.
    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil
    # Add the action's reward to `reward` and return the next state.
    cdef int step(self, int state, Action action, double* reward) except -1 nogil
    # Record the output of a final state.
    cdef int finish(self, int state) except -1 nogil

    # The rest are optional. For beams and rollouts:

    # Called before a state is used, for a task that holds only one at a time.
    cdef int seek(self, int state) except -1 nogil
    # States with the same future features and choices have the same key. 0 is like no other.
    cdef uint64_t key(self, int state) noexcept nogil
    # How much of the input is used up. A beam extends only those of its states that lag.
    # Always 0 if every decision uses up as much.
    cdef int progress(self, int state) noexcept nogil

    # For learners:

    # Once an episode has ended, offer the `index`th set of candidates that it has shown how to
    # rank, and write their costs. Return whether there are so many sets.
    cdef int look_back(self, int index, Candidates candidates) except -1 nogil
    # Return what the finished episode scores. By default that is its rewards.
    cdef double score(self, double rewards) noexcept nogil
    # Return the sample weight of this episode's example, by which its rewards are multiplied.
    cdef double sample_weight(self) noexcept nogil
    # Return what a learner that explores should take for the latest step's reward: by default,
    # that in units of `reward_unit`.
    cdef double shape_reward(self, double reward) noexcept nogil
    # Start to fetch what `describe` will need at a decision, PREFETCH_DISTANCE calls from now.
    # Return whether the example has so many decisions. A task that cannot tell says no.
    cdef bint prefetch_decision(self, Py_ssize_t example, size_t decision) noexcept nogil
    # Return how often each input feature occurs in training. Rare ones are dropped more often.
    # By default none is rare. One with a negative count is never dropped.
    cpdef object input_counts(self)
    # Return the mean number of features of an input, or 0 if it is not known, and the number of
    # distinct features. They set the "auto" learning rate and dropout.
    cpdef tuple density(self)
    # If the task does not know the scale of its rewards, list some examples to measure it on.
    cpdef list reward_probes(self)
    # Say which decision was described last, for an error message.
    cpdef str name_decision(self)


# A state of a `RewindingTask`.
cdef struct Visit:
    int parent
    int depth  # how many steps lead to it
    Action action  # the one that led here
    bint is_final
    int progress
    uint64_t key


# A task that changes one state in place. It goes to another by rewinding and replaying actions.
# A subclass implements the hooks below, and `describe`, `costs` and `finish` for where it stands.
cdef class RewindingTask(Task):
    cdef vector[Visit] visits  # by state
    cdef int current  # the state that it stands in
    cdef bint is_replaying  # whether `advance` is repeating a step
    cdef vector[int] _path  # the states that are still to be replayed, the next one last

    cdef int begin(self, Py_ssize_t example) except -1 nogil
    cdef int advance(self, Action action, double* reward) except -1 nogil
    # Go back to after `depth` steps or fewer, and return how many.
    cdef int rewind(self, int depth) except -1 nogil
    # Fill in `is_final`, and `progress` and `key` if they mean anything.
    cdef int inspect(self, Visit* visit) except -1 nogil

    cdef int _visit(self, int parent, int depth, Action action) except -1 nogil
