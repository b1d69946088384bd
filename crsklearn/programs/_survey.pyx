"""A short trial of a program, to see how many features it gives a decision."""

from libcpp.algorithm cimport min_element

from crsklearn._user_code.reader cimport FeatureReader
from crsklearn._vector cimport vector
from crsklearn.programs._run cimport Run

from crsklearn._user_code.lexicon import Lexicon

cdef enum:
    MOST_EXAMPLES = 25
    MOST_DECISIONS = 500


def usual_size(problem):
    """Return the mean number of features behind a choice, early in some of the examples."""
    cdef FeatureReader reader = FeatureReader(Lexicon(), bytearray(), grow=True)
    cdef Run run
    cdef double reward = 0, total = 0
    cdef Py_ssize_t n_decisions = 0
    examples = [example for example, given in enumerate(problem.arguments) if given is not None]
    examples = examples[::len(examples) // MOST_EXAMPLES + 1]
    for example in examples:
        run = Run(problem.program, problem.arguments[example], example, problem.max_steps)
        while run.request is not None and run.n_steps < MOST_DECISIONS // len(examples):
            total += count_features(run, reader)
            n_decisions += 1
            run.take(cheapest(run), &reward)
    return total / max(n_decisions, 1)


cdef double count_features(Run run, FeatureReader reader) except -1:
    cdef double total = 0
    of_state, of_choices = run.request.features, run.request.choice_features
    if of_choices is not None:
        for features in run.by_choice(of_choices, "choice_features"):
            total += run.read(reader, features).size
        total /= len(run.request.choices)
    return total + run.read(reader, of_state() if callable(of_state) else of_state).size


cdef int cheapest(Run run) except -1:
    cdef vector[float] costs
    costs.resize(len(run.request.choices))
    try:
        run.costs(1, costs.data())
    except Exception:  # a fault only to a learner that reads them, and that one will report it
        return 0
    return min_element(costs.data(), costs.data() + costs.size()) - costs.data()
