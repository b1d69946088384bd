# cython: cdivision=True
"""Learning from rewards alone."""

cimport cython
from libc.math cimport exp, fabs, isfinite, sqrt
from libc.stdint cimport uint64_t

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.episodes cimport Actor, Environment
from crsklearn._native.random cimport mix, random_fraction
from crsklearn._native.vector cimport vector
from crsklearn.learners._returns cimport UsualReturns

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
    double value  # the score of the candidate taken, perhaps less the mean
    double reward  # from here to this actor's next decision, and not yet learned from


cdef class RewardActor(Actor):
    """Explores, and keeps a record of its episode."""

    cdef double discount
    cdef double temperature  # 0 for epsilon-greedy exploration
    cdef double epsilon
    cdef bint defers_rewards
    cdef double scale  # what it divides rewards by
    cdef uint64_t random_state
    cdef vector[TakenDecision] decisions
    cdef vector[Cell] cells
    cdef vector[double] probabilities  # of the latest candidates
    cdef double deferred

    def __init__(
        self, Environment env, heads, *, seed, discount=1, temperature=1, epsilon=0,
        defers_rewards=False, scale=1,
    ):
        super().__init__(env, heads)
        self.discount, self.temperature, self.epsilon = discount, temperature, epsilon
        self.defers_rewards, self.scale, self.random_state = defers_rewards, scale, seed

    cdef int observe(self, double reward) except -1 nogil:
        reward = self.env.task.shape_reward(reward) / self.scale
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

    cdef double mean_score(self, Candidates candidates) noexcept nogil:
        """The entropy falls by p * (score - mean) as the score of a candidate rises."""
        cdef double mean = 0
        cdef int index
        for index in range(candidates.size):
            if self.probabilities[index] > 0:
                mean += self.probabilities[index] * candidates.scores[index]
        return mean

    cdef int record(self, Candidates candidates, int choice) except -1 nogil:
        """Note a decision, with the cell of the candidate taken first."""
        self.rows.keep()
        self.decisions.push_back(TakenDecision(self.cells.size(), candidates.scores[choice], 0))
        return self.add_cell(candidates, choice, 1)

    cdef int add_cell(self, Candidates candidates, int index, float slope) except -1 nogil:
        self.cells.push_back(Cell(candidates.row(index), candidates.action(index).column, slope))
        return 0

    cdef int subtract_mean(self, Candidates candidates) except -1 nogil:
        """Take the policy's mean score off the latest decision's value."""
        cdef int index
        for index in range(candidates.size):
            if self.probabilities[index] > NEGLIGIBLE:
                self.add_cell(candidates, index, -self.probabilities[index])
                self.latest().value -= self.probabilities[index] * candidates.scores[index]
        return 0

    cdef int add_gradient(self, size_t decision, double amount) except -1 nogil:
        """Add to the derivative of the loss by a decision's value."""
        cdef size_t index, end = self.cells.size()
        cdef Cell cell
        if decision + 1 < self.decisions.size():
            end = self.decisions[decision + 1].first_cell
        for index in range(self.decisions[decision].first_cell, end if amount != 0 else 0):
            cell = self.cells[index]
            self.rows.add_gradient(cell.row, cell.column, amount * cell.slope)
        return 0

    cdef int regress(self, size_t decision, double target) except -1 nogil:
        """Add the gradient of half the squared error of a decision's value."""
        cdef double error = self.decisions[decision].value - target
        if not isfinite(error):
            return 0
        error = min(max(error, -LARGEST_ERROR), LARGEST_ERROR)
        self.loss += error * error / 2
        return self.add_gradient(decision, error)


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
        self.regress(self.decisions.size() - 1, self.latest().reward + future)
        return self.rows.step(self.heads, 1)


@cython.final
cdef class MonteCarloActor(RewardActor):
    """With `usual`, scores fit only how a return differs from the usual one.

    They are then free to rank the choices, and need not also tell how good the state is.
    """

    cdef public UsualReturns usual

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        cdef int choice = self.explore(candidates)
        self.record(candidates, choice)
        if self.usual is not None:
            self.subtract_mean(candidates)
        return choice

    cdef int learn(self, int n_decisions, bint has_ended) except -1 nogil:
        cdef double usual = 0, total = 0
        cdef int index
        if not has_ended:
            return 0
        for index in range(self.decisions.size() - 1, -1, -1):
            total = self.decisions[index].reward + self.discount * total
            if self.usual is not None:
                usual = self.usual.get(self.env.example, index)
                self.usual.add(self.env.example, index, total)
            self.regress(index, total - usual)
        return self.rows.step(self.heads, self.decisions.size())


@cython.final
cdef class EligibilityActor(RewardActor):
    """Adds up each reward times the eligibility trace, as one backward sweep at each flush."""

    cdef public bint uses_baseline
    cdef public double entropy
    # The recent mean return from each place in an episode. Subtracting a mean from each reward
    # instead would charge for decisions, and so favour episodes that end early.
    cdef double[N_PLACES] baselines, n_returns
    cdef size_t n_learned  # the decisions of this episode whose rewards an earlier flush has used

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        cdef int choice = self.explore(candidates)
        if self.decisions.empty():
            self.n_learned = 0
        self.record(candidates, choice)
        self.subtract_mean(candidates)
        if self.entropy > 0:
            self.favour_entropy(candidates)
        return choice

    cdef int favour_entropy(self, Candidates candidates) except -1 nogil:
        cdef double p, mean = self.mean_score(candidates)
        cdef int index
        for index in range(candidates.size):
            p = self.probabilities[index]
            if p > NEGLIGIBLE:
                candidates.add_gradient(index, self.entropy * p * (candidates.scores[index] - mean))
        return 0

    cdef int learn(self, int n_decisions, bint has_ended) except -1 nogil:
        cdef size_t index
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
            self.add_gradient(index - 1, -credit)
        self.n_learned = self.decisions.size()
        self.loss -= total
        for place in range(N_PLACES if self.uses_baseline else 0):
            if n_gains[place]:
                self.n_returns[place] = min(self.n_returns[place], 1000) + n_gains[place]
                gain = gains[place] - n_gains[place] * self.baselines[place]
                self.baselines[place] += gain / self.n_returns[place]
        return self.rows.step(self.heads, n_decisions)


# A score, with the derivatives by it of its decision's log-probability and entropy.
cdef struct Slopes:
    int row
    int column
    float log_probability
    float entropy


# Some decisions that are judged by one return.
cdef struct Stretch:
    size_t end  # of its slopes
    double total  # of its rewards
    Py_ssize_t episode_length


# Totals that differ by less than this share of their rewards differ only by rounding.
cdef double ROUNDING = 1e-9


@cython.final
cdef class GroupActor(RewardActor):
    """Samples several episodes of an example, and makes the better ones more likely.

    With `by_decision` it compares single decisions instead, each by its own reward.
    """

    cdef int n_samples
    cdef double entropy
    cdef bint by_decision
    cdef vector[Stretch] stretches
    cdef vector[Slopes] slopes
    cdef double magnitude  # the sum of the sizes of all samples' rewards

    def __init__(self, Environment env, heads, *, n_samples, entropy, by_decision, seed):
        super().__init__(env, heads, seed=seed)
        self.n_samples, self.entropy, self.by_decision = n_samples, entropy, by_decision

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        self.rows.clear()
        self.stretches.clear()
        self.slopes.clear()
        self.magnitude = 0
        for _ in range(self.n_samples):
            self.sample(example)
        self.learn(max(self.n_decisions, 1), True)
        self.reward /= self.n_samples
        self.n_decisions = (self.n_decisions + self.n_samples - 1) // self.n_samples
        self.loss = -self.reward
        return 0

    cdef int sample(self, Py_ssize_t example) except -1 nogil:
        cdef int state = self.env.start_again(example)
        cdef size_t index, first = self.stretches.size()
        cdef Py_ssize_t length = 0
        cdef Action action
        cdef double reward, total = 0
        while not self.env.task.is_final(state):
            self.decide(state, &action)
            reward = 0
            state = self.env.step(state, action, &reward)
            self.reward += reward
            reward = self.env.task.shape_reward(reward)
            self.magnitude += fabs(reward)
            total += reward
            length += 1
            if self.by_decision or self.env.task.is_final(state):
                self.stretches.push_back(Stretch(self.slopes.size(), total, 0))
                total = 0
        for index in range(first, self.stretches.size()):
            self.stretches[index].episode_length = length
        self.n_decisions += length
        return self.env.finish(state)

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        cdef int index, choice = self.explore(candidates)
        cdef double p, mean = self.mean_score(candidates)
        cdef Slopes slopes
        if self.probabilities[choice] > 1 - NEGLIGIBLE:
            return choice
        self.rows.keep()
        for index in range(candidates.size):
            p = self.probabilities[index]
            if p > NEGLIGIBLE or index == choice:
                slopes.row, slopes.column = candidates.row(index), candidates.action(index).column
                slopes.log_probability = (index == choice) - p
                slopes.entropy = -p * (candidates.scores[index] - mean) if p > 0 else 0
                self.slopes.push_back(slopes)
        return choice

    cdef int learn(self, int n_decisions, bint has_ended) except -1 nogil:
        cdef double advantage, bonus, mean = 0, variance = 0, weight = self.env.task.sample_weight()
        cdef size_t index, first = 0
        cdef Stretch stretch
        cdef Slopes slopes
        for stretch in self.stretches:
            mean += stretch.total / self.stretches.size()
        for stretch in self.stretches:
            variance += (stretch.total - mean) * (stretch.total - mean) / self.stretches.size()
        cdef bint is_tie = not sqrt(variance) > ROUNDING * self.magnitude
        for stretch in self.stretches:
            advantage = 0 if is_tie else (stretch.total - mean) / sqrt(variance)
            bonus = self.entropy / stretch.episode_length
            for index in range(first, stretch.end):
                slopes = self.slopes[index]
                self.rows.add_gradient(
                    slopes.row,
                    slopes.column,
                    -weight * (advantage * slopes.log_probability + bonus * slopes.entropy),
                )
            first = stretch.end
        return self.rows.step(self.heads, n_decisions)


@cython.final
cdef class RandomActor(Actor):
    """Takes any valid candidate. At the step `deviation` it draws once more than it would."""

    cdef uint64_t random_state
    cdef Py_ssize_t deviation
    cdef readonly list rewards  # by step

    def __init__(self, Environment env, uint64_t seed, Py_ssize_t deviation=-1):
        super().__init__(env)
        self.random_state, self.deviation, self.rewards = mix(seed), deviation, []

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        cdef int choice = candidates.any_valid(&self.random_state)
        cdef uint64_t other_state = mix(self.random_state)
        return candidates.any_valid(&other_state) if self.n_decisions == self.deviation else choice

    cdef int observe(self, double reward) except -1 nogil:
        with gil:
            self.rewards.append(reward)
        return 0
