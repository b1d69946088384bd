# cython: cdivision=True
"""Losses that say how badly scores rank candidates of known costs.

A decomposition picks pairs of a cheaper and a dearer candidate. Each pair adds the discriminant
loss of its score margin, weighted by its difference in cost.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, exp, isfinite, isnan, log, log1p
from libc.string cimport memset

DISCRIMINANTS = {
    "hinge": HINGE, "perceptron": PERCEPTRON, "logistic": LOGISTIC, "exponential": EXPONENTIAL
}
DECOMPOSITIONS = {
    "all_pairs": ALL_PAIRS,
    "most_violated_pair": MOST_VIOLATED_PAIR,
    "best_against_all": BEST_AGAINST_ALL,
}

# Below this margin the exponential loss goes on as its tangent, so no step can be unbounded.
cdef double STEEPEST_MARGIN = -3
# A smaller probability is not worth the weights that its gradient would bring into being.
cdef double NEGLIGIBLE = 1e-6
# Among very many candidates, small slopes are gathered on a sample of them, in equal steps. That
# spares most of the time of an update. A step is at most this large, and this share of them all.
cdef double LARGEST_STEP = 0.004, STEP_SHARE = 1 / 32.0
cdef int VERY_MANY = 128


cdef struct Term:
    double loss
    double slope  # by the margin


@cython.final
cdef class RankingLoss:
    def __init__(self, str loss, str decomposition):
        if loss == "softmax":
            self.decomposition = SOFTMAX
        else:
            self.discriminant = DISCRIMINANTS[loss]
            self.decomposition = DECOMPOSITIONS[decomposition]

    def __call__(self, const float[::1] scores, const float[::1] costs):
        """Return the loss and its gradient."""
        cdef float[::1] gradient = np.empty_like(scores)
        if scores.shape[0] != costs.shape[0]:
            raise ValueError("Each score needs a cost.")
        loss = self.evaluate(Ranking(&scores[0], &costs[0], &gradient[0], scores.shape[0]))
        return loss, np.asarray(gradient)

    cdef double evaluate(self, Ranking ranking) noexcept nogil:
        cdef float lowest = INFINITY, highest = -INFINITY
        cdef int index
        memset(ranking.gradient, 0, ranking.size * sizeof(float))
        for index in range(ranking.size):
            if not isfinite(ranking.scores[index]):
                return 0  # a feature near the end of the float range: nothing to learn
            if ranking.costs[index] < lowest:
                lowest = ranking.costs[index]
            if ranking.costs[index] > highest:
                highest = ranking.costs[index]
        if not lowest < highest:
            return 0
        if self.decomposition == MOST_VIOLATED_PAIR:
            return most_violated_pair(ranking, self.discriminant, highest)
        if self.decomposition == ALL_PAIRS:
            return all_pairs(ranking, self.discriminant, highest)
        if self.decomposition == BEST_AGAINST_ALL:
            return best_against_all(ranking, self.discriminant)
        return softmax(ranking, lowest)


cdef inline Term discriminant_term(Discriminant discriminant, double margin) noexcept nogil:
    cdef double odds
    if discriminant == HINGE:
        return Term(1 - margin, -1) if margin < 1 else Term(0, 0)
    if discriminant == PERCEPTRON:
        return Term(-margin, -1) if margin <= 0 else Term(0, 0)
    if discriminant == EXPONENTIAL and margin < STEEPEST_MARGIN:
        odds = exp(-STEEPEST_MARGIN)
        return Term(odds * (1 + STEEPEST_MARGIN - margin), -odds)
    if discriminant == LOGISTIC and margin < 0:
        odds = exp(margin)
        return Term(log1p(odds) - margin, -1 / (1 + odds))
    odds = exp(-margin)
    if odds < NEGLIGIBLE:
        return Term(0, 0)
    if discriminant == EXPONENTIAL:
        return Term(odds, -odds)
    return Term(log1p(odds), -odds / (1 + odds))


cdef inline Term pair_term(
    Ranking ranking, Discriminant discriminant, int cheaper, int dearer
) noexcept nogil:
    cdef double importance = ranking.costs[dearer] - ranking.costs[cheaper]
    cdef double margin = <double>ranking.scores[cheaper] - ranking.scores[dearer]
    cdef Term term = discriminant_term(discriminant, margin)
    return Term(importance * term.loss, importance * term.slope)


cdef inline double add_pair(
    Ranking ranking, Discriminant discriminant, int cheaper, int dearer
) noexcept nogil:
    cdef Term term = pair_term(ranking, discriminant, cheaper, dearer)
    ranking.gradient[cheaper] += term.slope
    ranking.gradient[dearer] -= term.slope
    return term.loss


cdef double all_pairs(Ranking ranking, Discriminant discriminant, float highest) noexcept nogil:
    cdef double loss = 0
    cdef int cheaper, dearer
    for cheaper in range(ranking.size):
        if ranking.costs[cheaper] < highest:
            for dearer in range(ranking.size):
                if ranking.costs[cheaper] < ranking.costs[dearer]:
                    loss += add_pair(ranking, discriminant, cheaper, dearer)
    return loss


cdef double most_violated_pair(
    Ranking ranking, Discriminant discriminant, float highest
) noexcept nogil:
    cdef double worst = -1
    cdef int cheaper, dearer, worst_cheaper = 0, worst_dearer = 0
    cdef Term term
    for cheaper in range(ranking.size):
        if ranking.costs[cheaper] < highest:
            for dearer in range(ranking.size):
                if ranking.costs[cheaper] < ranking.costs[dearer]:
                    term = pair_term(ranking, discriminant, cheaper, dearer)
                    if term.slope != 0 and term.loss > worst:
                        worst, worst_cheaper, worst_dearer = term.loss, cheaper, dearer
    return add_pair(ranking, discriminant, worst_cheaper, worst_dearer) if worst >= 0 else 0


cdef double best_against_all(Ranking ranking, Discriminant discriminant) noexcept nogil:
    cdef double loss = 0
    cdef int other, top = top_ranked(ranking, INFINITY)
    for other in range(ranking.size):
        if ranking.costs[other] < ranking.costs[top]:
            loss += add_pair(ranking, discriminant, other, top)
        elif ranking.costs[top] < ranking.costs[other]:
            loss += add_pair(ranking, discriminant, top, other)
    return loss


cdef double softmax(Ranking ranking, float lowest) noexcept nogil:
    """The negative log-probability of the cheapest candidates, times the others' mean regret."""
    # Each sum is relative to its own top score, so neither can vanish or overflow.
    cdef double top = ranking.scores[top_ranked(ranking, INFINITY)]
    cdef double cheapest_top = ranking.scores[top_ranked(ranking, lowest)]
    cdef double mass = 0, cheapest_mass = 0, dearer_mass = 0, regret = 0, slope
    cdef int index, n_dearer = 0
    for index in range(ranking.size):
        if isnan(ranking.costs[index]):
            continue
        ranking.gradient[index] = exp(ranking.scores[index] - top)
        mass += ranking.gradient[index]
        if ranking.costs[index] == lowest:
            cheapest_mass += exp(ranking.scores[index] - cheapest_top)
        else:
            regret += ranking.costs[index] - lowest
            dearer_mass += ranking.gradient[index]
            n_dearer += 1
    regret /= n_dearer
    cdef double step = min(LARGEST_STEP, STEP_SHARE * dearer_mass / mass), gathered = step / 2
    for index in range(ranking.size):
        slope = ranking.gradient[index] / mass
        if ranking.costs[index] == lowest:
            slope -= exp(ranking.scores[index] - cheapest_top) / cheapest_mass
        elif ranking.size > VERY_MANY and slope < step:
            gathered += slope
            slope = step if gathered >= step else 0
            gathered -= slope
        ranking.gradient[index] = 0 if -NEGLIGIBLE < slope < NEGLIGIBLE else regret * slope
    return regret * (top - cheapest_top + log(mass / cheapest_mass))


cdef inline int top_ranked(Ranking ranking, float max_cost) noexcept nogil:
    cdef int index, top = -1
    for index in range(ranking.size):
        if ranking.costs[index] <= max_cost:
            if top < 0 or ranking.scores[index] > ranking.scores[top]:
                top = index
    return top
