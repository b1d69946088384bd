"""Episodes that leave a record of their decisions."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from crsklearn._engine.candidates cimport Candidates
from crsklearn._engine.episodes cimport Actor

from crsklearn._engine.decisions import Decisions
from crsklearn._engine.episodes import run


@cython.final
cdef class Recorder(Actor):
    """Takes the top-scored candidates, and notes them."""

    cdef vector[int64_t] subjects, columns, widths
    cdef vector[float] scores

    def record(self, examples):
        n_decisions = run(self, examples).n_decisions
        scores = <float[:self.scores.size()]>self.scores.data() if self.scores.size() else ()
        return Decisions.from_sizes(n_decisions, self.subjects, self.columns, self.widths, scores)

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        cdef int index, best = candidates.best()
        self.subjects.push_back(self.walker.task.subject)
        self.columns.push_back(best)
        self.widths.push_back(candidates.size)
        for index in range(candidates.size):
            self.scores.push_back(
                candidates.scores[index] if candidates.valid[index] else -INFINITY
            )
        return best
