# cython: cdivision=True
"""Learning from rewards alone."""

cimport cython
from libc.math cimport exp, fabs, isfinite, log
from libc.stdint cimport uint64_t

from crsklearn._engine.decoding.candidates cimport Candidates
from crsklearn._engine.decoding.episodes cimport Actor, Environment
from crsklearn._native.random cimport random_fraction
from crsklearn._native.vector cimport vector

cdef enum:
    N_PLACES = 16  # the last stands for all later ones

cdef double NEGLIGIBLE = 1e-6
# An error beyond this counts as this, so that too high a rate cannot run off to infinity.
cdef double LARGEST_ERROR = 1e6


# A score, and what its gradient is multiplied by.
cdef struct Cell:
    int row
    int column
    float slope


cdef struct TakenDecision:
    size_t first_cell
    double value  # the score of the candidate taken
    double reward  # from here to this actor's next decision, and not yet learned from


cdef class RewardActor(Actor):
    """Explores, and keeps a record of its episode."""

    cdef double discount
    cdef double temperature  # 0 for epsilon-greedy exploration
    cdef double epsilon
    cdef bint defers_rewards
    cdef uint64_t random_state
    cdef vector[TakenDecision] decisions
    cdef vector[Cell] cells
    cdef vector[double] probabilities  # of the latest candidates
    cdef double deferred

    def __init__(
        self, Environment env, heads, *, discount, temperature, epsilon, defers_rewards, seed
    ):
        super().__init__(env, heads)
        self.discount, self.temperature, self.epsilon = discount, temperature, epsilon
        self.defers_rewards, self.random_state = defers_rewards, seed

    cdef int observe(self, double reward) except -1 nogil:
        reward /= self.env.task.reward_unit
        if self.defers_rewards:
            self.deferred += reward
        elif not self.decisions.empty():
            self.latest().reward += reward
        return 0

    cdef int flush(self, int n_decisions, bint has_ended) except -1 nogil:
        if not self.decisions.empty():
            if has_ended:
                self.latest().reward += self.deferred
            self.learn(n_decisions, has_ended)
        if has_ended:
            self.decisions.clear()
            self.cells.clear()
            self.deferred = 0
        return 0

    cdef int learn(self, int n_decisions, bint has_ended) except -1 nogil:
        raise NotImplementedError

    cdef TakenDecision* latest(self) noexcept nogil:
        return &self.decisions.back()

    cdef int explore(self, Candidates candidates) except -1 nogil:
        cdef int index, best = candidates.best()
        cdef double total = 0, draw = random_fraction(&self.random_state)
        if self.temperature == 0:
            return candidates.any_valid(&self.random_state) if draw < self.epsilon else best
        self.probabilities.assign(candidates.size, 0)
        for index in range(candidates.size):
            if candidates.valid[index]:
                self.probabilities[index] = exp(
                    (candidates.scores[index] - candidates.scores[best]) / self.temperature
                )
                total += self.probabilities[index]
        for index in range(candidates.size):
            self.probabilities[index] /= total
        for index in range(candidates.size):
            draw -= self.probabilities[index]
            if draw < 0:
                return index
        return best

    cdef int record(self, Candidates candidates, int choice) except -1 nogil:
        """Note a decision, with the cell of the candidate taken first."""
        self.rows.keep()
        self.decisions.push_back(TakenDecision(self.cells.size(), candidates.scores[choice], 0))
        return self.add_cell(candidates, choice, 1)

    cdef int add_cell(self, Candidates candidates, int index, float slope) except -1 nogil:
        self.cells.push_back(Cell(candidates.row(index), candidates.action(index).column, slope))
        return 0

    cdef int regress(self, const TakenDecision* decision, double target) except -1 nogil:
        """Add the gradient of half the squared error of a decision's value."""
        cdef const Cell* cell = &self.cells[decision.first_cell]
        cdef double error = decision.value - target
        if isfinite(error):
            error = min(max(error, -LARGEST_ERROR), LARGEST_ERROR)
            self.loss += error * error / 2
            self.rows.add_gradient(cell.row, cell.column, error)
        return 0


@cython.final
cdef class TemporalDifferenceActor(RewardActor):
    """SARSA, or Q-learning if `is_off_policy`."""

    cdef public bint is_off_policy

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        cdef int choice = self.explore(candidates)
        cdef double ahead = candidates.scores[candidates.best() if self.is_off_policy else choice]
        cdef const Cell* cell
        if not self.decisions.empty():
            self.back_up(self.discount * ahead)
        self.record(candidates, choice)
        # The step just taken has changed the value that the next one will correct.
        cell = &self.cells.back()
        self.latest().value = self.rows.scores(cell.row)[cell.column]
        return choice

    cdef int learn(self, int n_decisions, bint has_ended) except -1 nogil:
        return self.back_up(0) if has_ended else 0

    cdef int back_up(self, double future) except -1 nogil:
        self.regress(self.latest(), self.latest().reward + future)
        return self.rows.step(self.heads, 1)


@cython.final
cdef class MonteCarloActor(RewardActor):
    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        cdef int choice = self.explore(candidates)
        self.record(candidates, choice)
        return choice

    cdef int learn(self, int n_decisions, bint has_ended) except -1 nogil:
        cdef double total = 0
        cdef int index
        if not has_ended:
            return 0
        for index in range(self.decisions.size() - 1, -1, -1):
            total = self.decisions[index].reward + self.discount * total
            self.regress(&self.decisions[index], total)
        return self.rows.step(self.heads, self.decisions.size())


@cython.final
cdef class PolicyGradientActor(RewardActor):
    """Adds up each reward times the eligibility trace, as one backward sweep at each flush."""

    cdef public bint uses_baseline
    cdef public double entropy
    # The recent mean return from each place in an episode. Subtracting a mean from each reward
    # instead would charge for decisions, and so favour episodes that end early.
    cdef double[N_PLACES] baselines, n_returns
    cdef size_t n_learned  # the decisions of this episode whose rewards an earlier flush has used

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        cdef int index, choice = self.explore(candidates)
        if self.decisions.empty():
            self.n_learned = 0
        self.record(candidates, choice)
        for index in range(candidates.size):
            if self.probabilities[index] > NEGLIGIBLE:
                self.add_cell(candidates, index, -self.probabilities[index])
        if self.entropy > 0:
            self.favour_entropy(candidates)
        return choice

    cdef int favour_entropy(self, Candidates candidates) except -1 nogil:
        cdef double p, entropy = 0
        cdef int index
        for p in self.probabilities:
            if p > NEGLIGIBLE:
                entropy -= p * log(p)
        for index in range(candidates.size):
            p = self.probabilities[index]
            if p > NEGLIGIBLE:
                candidates.add_gradient(index, self.entropy * p * (log(p) + entropy))
        return 0

    cdef int learn(self, int n_decisions, bint has_ended) except -1 nogil:
        cdef size_t index, cell, end = self.cells.size()
        cdef double credit, gain = 0, total = 0
        cdef double[N_PLACES] gains, n_gains
        cdef int place
        cdef TakenDecision* decision
        for place in range(N_PLACES):
            gains[place] = n_gains[place] = 0
        for index in range(self.decisions.size(), 0, -1):
            decision = &self.decisions[index - 1]
            credit = gain = self.discount * gain + decision.reward
            total, decision.reward = total + decision.reward, 0
            if index > self.n_learned:
                place = min(index, N_PLACES) - 1 if self.discount else 0
                credit -= self.baselines[place]
                gains[place] += gain
                n_gains[place] += 1
            elif fabs(credit) < NEGLIGIBLE:
                break
            for cell in range(decision.first_cell, end if credit != 0 else 0):
                self.rows.add_gradient(
                    self.cells[cell].row, self.cells[cell].column, -credit * self.cells[cell].slope
                )
            end = decision.first_cell
        self.n_learned = self.decisions.size()
        self.loss -= total
        for place in range(N_PLACES if self.uses_baseline else 0):
            if n_gains[place]:
                self.n_returns[place] = min(self.n_returns[place], 1000) + n_gains[place]
                gain = gains[place] - n_gains[place] * self.baselines[place]
                self.baselines[place] += gain / self.n_returns[place]
        return self.rows.step(self.heads, n_decisions)
