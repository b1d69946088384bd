from libcpp.vector cimport vector

from crsklearn._engine.candidates cimport Action
from crsklearn._engine.episodes cimport Actor


# A path of decisions, as its last one and a pointer to the rest.
cdef struct Path:
    int parent  # in `BeamSearch.paths`, or -1
    int state
    int row  # whose column scored the last decision, in training
    Action action
    double score
    double regret  # how much its decisions cost beyond the cheapest; 0 on a good path
    double reward
    double gradient


# A path that might join the beam: a new one, or else one that waits for the others.
cdef struct Contender:
    double rank
    int order  # of its listing, which settles ties
    int made  # its index in `paths`, or -1 until it is stepped to
    Path path


# Follows the best few paths through an episode. A learner overrides `review` and `flush`.
cdef class BeamSearch(Actor):
    cdef size_t width
    cdef bint normalises  # whether scores become log-probabilities before they are summed
    cdef str user  # the learner's name, or None in prediction
    cdef double margin  # paths are ranked by their score plus this times their regret
    cdef vector[Path] paths
    cdef vector[int] beam  # best first
    cdef vector[int] good  # the best good paths, in the beam or not
    cdef int first_unsettled  # earlier paths have been learned from
    cdef vector[Contender] _contenders
    cdef vector[Contender] _good_contenders
    cdef vector[int] _extended  # the good paths that this step has made

    # See the beam after each step. `is_last` if a flush follows.
    cdef int review(self, bint is_last) except -1 nogil
    cdef double rank(self, int path) noexcept nogil
    cdef bint has_good_path(self) noexcept nogil
    # Change the weights by the gradients that the paths have been given.
    cdef int update(self, int n_decisions) except -1 nogil
    # Go on from the good paths alone.
    cdef int restart(self) except -1 nogil

    cdef int _least_progress(self) noexcept nogil
    cdef int _list_contenders(self, int path, int progress, bint in_beam) except -1 nogil
    cdef int _enlist(self, Contender* contender, bint in_beam) except -1 nogil
    cdef int _make(self, Contender* contender) except -1 nogil
    cdef int _select(self, vector[Contender]& contenders, vector[int]& chosen) except -1 nogil
