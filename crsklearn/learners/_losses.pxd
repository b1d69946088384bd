cimport cython


cdef enum Discriminant:
    HINGE
    PERCEPTRON
    LOGISTIC
    EXPONENTIAL


cdef enum Decomposition:
    ALL_PAIRS
    MOST_VIOLATED_PAIR
    BEST_AGAINST_ALL
    SOFTMAX


# The scores and costs of some candidates. A candidate whose cost is NaN takes no part.
cdef struct Ranking:
    const float* scores
    const float* costs
    float* gradient
    int size


@cython.final
cdef class RankingLoss:
    cdef Discriminant discriminant
    cdef Decomposition decomposition

    # Return the loss, and write its derivative by each score.
    cdef double evaluate(self, Ranking ranking) noexcept nogil
