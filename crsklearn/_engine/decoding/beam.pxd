from libc.stdint cimport uint64_t

from crsklearn._engine.decoding.candidates cimport Action
from crsklearn._engine.decoding.episodes cimport Actor
from crsklearn._engine.decoding.expansions cimport Expansion, Expansions, Places
from crsklearn._native.vector cimport vector


# A path of decisions, as its last one and a pointer to the rest.
cdef struct Path:
    int parent  # in `BeamSearch.paths`, or -1
    int state
    int row  # whose column scored the last decision, in training
    Action action
    uint64_t key  # of its state
    double score
    double regret  # how much its decisions cost beyond the cheapest; 0 on a good path
    double reward
    double gradient


# Follows the best few paths through an episode. A learner overrides `review` and `flush`.
cdef class BeamSearch(Actor):
    cdef size_t width
    cdef bint normalises  # whether scores become log-probabilities before they are summed
    cdef str user  # the learner's name, or None in prediction
    cdef double margin  # paths are ranked by their score plus this times their regret
    cdef bint merges_all  # whether expansions that are too poor for the beam are merged into it
    cdef vector[Path] paths
    cdef vector[int] beam  # best first
    cdef vector[int] good  # the best good paths, in the beam or not
    cdef int first_unsettled  # earlier paths have been learned from
    cdef Expansions expansions
    cdef Expansions good_expansions
    cdef vector[float] regrets  # what each candidate adds to a path's; 0 if it is not known
    cdef Places _places  # of the paths that are being chosen
    cdef vector[int] _extended  # the good paths that this step has made

    # Return how far a path may fall behind the best before a search with these weights drops it.
    cpdef double lag_in_prediction(self)
    # Leave the best complete paths in the beam.
    cdef int search(self, Py_ssize_t example) except -1 nogil
    # Take the paths that have come no further than `progress` one decision on.
    cdef int advance(self, int progress) except -1 nogil
    # List the ways in which a path can go on.
    cdef int extend(self, int path, bint in_beam) except -1 nogil
    # Return what a path's expansions add their scores to, once its candidates are described.
    cdef double base_rank(self, int path) noexcept nogil
    # Fill in `regrets`, for a path whose candidates have just been described.
    cdef int find_regrets(self, int path) except -1 nogil
    # Fill `beam` and `good` from the expansions.
    cdef int select(self) except -1 nogil
    # Two paths have reached equal states. Return the one that goes on for both.
    cdef int merge(self, int better, int worse) except -1 nogil
    # See the beam after each step. `is_last` if a flush follows.
    cdef int review(self, bint is_last) except -1 nogil
    # Go on from the good paths alone.
    cdef int restart(self) except -1 nogil

    cdef double rank(self, int path) noexcept nogil
    cdef bint has_good_path(self) noexcept nogil
    # Change the weights by the gradients that the paths have been given.
    cdef int update(self, int n_decisions) except -1 nogil
    # Choose the best expansions that lead to distinct states.
    cdef int choose(self, Expansions expansions, vector[int]& chosen) except -1 nogil
    # Take an expansion's decision, unless this step has already, and return its path.
    cdef int make(self, const Expansion* expansion) except -1 nogil
    # Find which of `paths` has a state equal to this one's, or NULL.
    cdef int* find_equal(self, vector[int]& paths, int path) noexcept nogil

    cdef int _least_progress(self) noexcept nogil
    cdef int _list_expansions(self, int path, int progress, bint in_beam) except -1 nogil
