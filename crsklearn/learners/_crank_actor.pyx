# cython: cdivision=True
"""CRank's work at each decision: find the costs, rank the candidates by them, and move on."""

cimport cython
from libc.math cimport INFINITY, NAN, fabs, sqrt
from libc.stdint cimport UINT16_MAX, int64_t, uint16_t, uint64_t
from libc.string cimport memcpy

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.episodes cimport Actor, Environment
from crsklearn._engine.decoding.task cimport PREFETCH_DISTANCE
from crsklearn._native.prefetch cimport prefetch
from crsklearn._native.random cimport mix, random_bits, random_fraction
from crsklearn._native.vector cimport vector
from crsklearn.learners._losses cimport Ranking, RankingLoss

# Returns that differ by less than this share of a decision's reward differ only by rounding.
cdef double ROUNDING = 1e-6
# What remains of `Rollouts.vigilance` after each decision.
cdef double FADING = 0.998


@cython.final
cdef class Rollouts:
    """Finds costs from rewards alone, by trying each candidate.

    It plays on greedily, or by the oracle, for `horizon` decisions after the one in question. Some
    rollouts go on up to `farthest`, and all do for a while once that has changed the ranking.
    """

    cdef Environment env
    cdef Candidates ahead  # of the decisions within a rollout
    cdef int horizon, farthest
    cdef int length  # of the latest rollout that went on
    cdef double vigilance  # 1 when late rewards have just mattered, and then less and less
    cdef size_t max_candidates
    cdef bint follows_oracle
    cdef uint64_t random_state
    cdef vector[int] tried
    cdef vector[double] returns  # of those
    cdef vector[double] late_returns  # the same, beyond the horizon
    cdef double[2] peaks  # the largest reward within the horizon, and beyond it

    def __init__(
        self, Environment env, int horizon, int farthest, size_t max_candidates,
        bint follows_oracle, seed
    ):
        self.env = env
        self.ahead = Candidates(env.rows)
        self.horizon, self.farthest, self.max_candidates = horizon, farthest, max_candidates
        self.follows_oracle = follows_oracle
        self.random_state = mix(seed)
        env.forks = True

    cdef int fill_costs(self, int state, Candidates candidates) except -1 nogil:
        cdef double cost, best = -INFINITY, regret = 0
        cdef double rounding = ROUNDING * self.env.task.reward_unit
        cdef size_t index, n_losers = 0
        self.env.rows.keep()
        self._choose_tried(state, candidates)
        self.returns.assign(self.tried.size(), 0)
        self.late_returns.assign(self.tried.size(), 0)
        self.peaks[0] = self.peaks[1] = 0
        cdef int reach = self.farthest if self._looks_far() else self.horizon
        for index in range(self.tried.size() if self.tried.size() > 1 else 0):
            self._roll_out(state, candidates.action(self.tried[index]), index, reach)
        # Late rewards often differ by chance, which adds up as the root of their number.
        cdef double early = spread(self.returns), late = spread(self.late_returns)
        cdef bint is_large = late > early + 2 * sqrt(self.length) * self.peaks[1]
        if late > rounding and (early <= rounding or self.peaks[1] > self.peaks[0] or is_large):
            self.vigilance = 1
            for index in range(self.tried.size()):
                self.returns[index] += self.late_returns[index]
        for cost in self.returns:
            best = max(best, cost)
        for index in range(<size_t>candidates.size):
            candidates.costs[index] = NAN
        # One rollout is a poor guide to the order among the losers, so they share their mean.
        for cost in self.returns:
            if best - cost > rounding:
                regret += (best - cost) / self.env.task.reward_unit
                n_losers += 1
        for index in range(self.tried.size()):
            cost = regret / n_losers if best - self.returns[index] > rounding else 0
            candidates.costs[self.tried[index]] = cost
        return 0

    cdef int _choose_tried(self, int state, Candidates candidates) except -1 nogil:
        """Take the best-scored half of the quota, and the rest at random."""
        cdef int candidate, oracle_choice = -1
        cdef size_t place, other, chosen
        if self.follows_oracle:
            self.env.require_costs(state, candidates, "CRank(supervision='heuristic')")
            oracle_choice = candidates.cheapest()
        self.tried.clear()
        for candidate in range(candidates.size):
            if candidates.valid[candidate]:
                self.tried.push_back(candidate)
        if self.tried.size() <= self.max_candidates:
            return 0
        for place in range(self.max_candidates):
            chosen = place
            if 2 * place < self.max_candidates:
                for other in range(place + 1, self.tried.size()):
                    if candidates.scores[self.tried[other]] > candidates.scores[self.tried[chosen]]:
                        chosen = other
            else:
                chosen += random_bits(&self.random_state) % (self.tried.size() - place)
                for other in range(place, self.tried.size()):
                    if self.tried[other] == oracle_choice:
                        chosen = other
            self.tried[place], self.tried[chosen] = self.tried[chosen], self.tried[place]
        self.tried.resize(self.max_candidates)
        return 0

    cdef bint _looks_far(self) noexcept nogil:
        """Do so often enough to add half to the time of rollouts."""
        if self.farthest == self.horizon:
            return False
        self.vigilance *= FADING
        cdef double chance = max(self.vigilance, self.horizon / (2.0 * max(self.length, 1)))
        return chance >= 1 or random_fraction(&self.random_state) < chance

    cdef int _roll_out(self, int state, Action action, size_t index, int reach) except -1 nogil:
        cdef int choice, n_steps = 0
        cdef double reward
        cdef bint is_late
        while True:
            reward, is_late = 0, n_steps > self.horizon
            state = self.env.step(state, action, &reward)
            (self.late_returns.data() if is_late else self.returns.data())[index] += reward
            self.peaks[is_late] = max(self.peaks[is_late], fabs(reward))
            if n_steps == reach or self.env.task.is_final(state):
                break
            self.env.describe(state, self.ahead)
            if self.follows_oracle and self.env.ask_costs(state, self.ahead):
                choice = self.ahead.cheapest()
            else:
                choice = self.ahead.best()
            action, n_steps = self.ahead.action(choice), n_steps + 1
        if is_late:
            self.length = n_steps
        return 0


cdef double spread(vector[double]& values) noexcept nogil:
    cdef double value, lowest = INFINITY, highest = -INFINITY
    for value in values:
        lowest, highest = min(lowest, value), max(highest, value)
    return highest - lowest


cdef double SKIPS_PER_MARGIN = 4, MOST_SKIPS = 20
cdef Py_ssize_t FARTHEST_EPISODE = 4  # that is prefetched


cdef class CRankActor(Actor):
    """Takes costs from the task if `asks_task`, and from `rollouts`, if any, where it gets none.

    With `looks_back` it takes them only after the episode.
    """

    cdef RankingLoss ranking_loss
    cdef Rollouts rollouts
    cdef bint asks_task
    cdef bint looks_back
    cdef bint is_binary  # whether costs only tell optimal candidates from the rest
    cdef bint follows_costs
    cdef double epsilon
    cdef public double least_loss  # a decision with less is not worth an update
    cdef uint64_t random_state
    cdef vector[float] gradient

    def __init__(
        self,
        Environment env,
        heads,
        RankingLoss loss not None,
        *,
        Rollouts rollouts,
        bint asks_task,
        bint looks_back,
        bint is_binary,
        bint follows_costs,
        double epsilon,
        uint64_t seed,
    ):
        super().__init__(env, heads)
        self.ranking_loss, self.rollouts, self.looks_back = loss, rollouts, looks_back
        self.asks_task, self.is_binary, self.follows_costs = asks_task, is_binary, follows_costs
        self.epsilon, self.random_state = epsilon, seed

    cdef int act(self, int state, Candidates candidates) except -1 nogil:
        if not self.looks_back:
            self.find_costs(state, candidates)
            self.learn(candidates)
        if self.epsilon > 0 and random_fraction(&self.random_state) < self.epsilon:
            return candidates.any_valid(&self.random_state)
        return candidates.cheapest() if self.follows_costs else candidates.best()

    cdef int flush(self, int n_decisions, bint has_ended) except -1 nogil:
        cdef int index = 0
        while self.looks_back and has_ended and self.env.look_back(index, self.candidates):
            self.learn(self.candidates)
            index += 1
        return self.rows.step(self.heads, n_decisions)

    cdef int find_costs(self, int state, Candidates candidates) except -1 nogil:
        if self.rollouts is None:
            self.env.require_costs(state, candidates, "CRank with this supervision")
        elif not (self.asks_task and self.env.ask_costs(state, candidates)):
            self.rollouts.fill_costs(state, candidates)
        if self.is_binary:
            binarise_costs(candidates)
        return 0

    cdef int learn(self, Candidates candidates) except -1 nogil:
        cdef int index
        self.gradient.resize(candidates.size)
        cdef double loss = self.ranking_loss.evaluate(
            Ranking(
                candidates.scores.data(),
                candidates.costs.data(),
                self.gradient.data(),
                candidates.size,
            )
        )
        self.loss += loss
        for index in range(candidates.size if loss >= self.least_loss else 0):
            if self.gradient[index] != 0:
                candidates.add_gradient(index, self.gradient[index])
        # Rows that last gather the gradients of many decisions, and hand them on together.
        return self.rows.backpropagate(self.rows.n_kept)


cdef struct CachedDecision:
    uint16_t column
    uint16_t n_skips  # in how many more episodes it is repeated without scoring


@cython.final
cdef class SkippingActor(CRankActor):
    """Skips the scoring of a decision for some episodes, once it has won by more than the margin.

    It repeats the last choice, which is safe only while all earlier choices are as they were.
    """

    cdef vector[vector[CachedDecision]] episodes  # by example
    cdef vector[CachedDecision]* episode  # that of the current example
    # Most decisions are skipped, so only this actor knows which ones the task should prefetch.
    cdef const int64_t* next_example  # in `queue`: where the search for the next one goes on
    cdef size_t next_step
    cdef int n_prefetched  # and not yet taken

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        self.episodes.resize(self.env.task.traits.n_examples)
        self.episode = &self.episodes[example]
        self.rows.prefetches = True
        if self.n_prefetched == 0 or not self.queue <= self.next_example <= self.queue_end:
            self.prefetch_from(0)
        CRankActor.play(self, example)
        self.rows.prefetches = False
        return 0

    cdef void prefetch_from(self, size_t step) noexcept nogil:
        self.next_example, self.next_step, self.n_prefetched = self.queue, step, 0

    cdef void prefetch_ahead(self) noexcept nogil:
        """Have the task prefetch the next few decisions that will not be skipped."""
        cdef const int64_t* end = self.queue + min(self.queue_end - self.queue, FARTHEST_EPISODE)
        cdef vector[CachedDecision]* episode
        cdef size_t step = self.next_step
        while self.n_prefetched <= PREFETCH_DISTANCE and self.next_example < end:
            episode = &self.episodes[self.next_example[0]]
            while step < episode.size() and episode.data()[step].n_skips:
                step += 1
            if self.env.task.prefetch_decision(self.next_example[0], step):
                self.n_prefetched += 1
                step += 1
                continue
            self.next_example += 1
            step = 0
            if self.queue_end - self.next_example > 2:
                prefetch(self.episodes[self.next_example[1]].data())
                prefetch(&self.episodes[self.next_example[2]])
        self.next_step = step

    cdef int decide(self, int state, Action* action) except -1 nogil:
        cdef size_t step = self.n_decisions
        cdef CachedDecision* cached = NULL
        cdef Action repeated
        cdef double earlier_loss = self.loss, surplus = 0
        if step < self.episode.size():
            cached = self.episode.data() + step
        if cached != NULL and cached.n_skips:
            cached.n_skips -= 1
            # In one piece, as the loop reads it: reading two halves back as one would stall.
            repeated = Action(0, cached.column)
            memcpy(action, &repeated, sizeof(Action))
            return 0
        self.prefetch_ahead()
        self.n_prefetched = max(self.n_prefetched - 1, 0)
        CRankActor.decide(self, state, action)
        if action.column > UINT16_MAX or step > self.episode.size():
            self.episode.resize(min(step, self.episode.size()))
            return 0
        if cached != NULL and cached.column != action.column:
            self.prefetch_from(step + 1)
        if cached == NULL or cached.column != action.column:
            self.episode.resize(step)
            self.episode.push_back(CachedDecision(action.column, 0))
        if self.loss == earlier_loss:
            surplus = self.candidates.lead(action.column) - max(self.env.task.traits.safe_lead, 1)
        if surplus > 0:
            cached = self.episode.data() + step
            cached.n_skips = <uint16_t>min(SKIPS_PER_MARGIN * surplus, MOST_SKIPS)
        return 0


cdef void binarise_costs(Candidates candidates) noexcept nogil:
    cdef float lowest = candidates.costs[candidates.cheapest()]
    cdef int index
    for index in range(candidates.size):
        if candidates.costs[index] > lowest:
            candidates.costs[index] = 1
        elif candidates.costs[index] <= lowest:  # NaN is neither
            candidates.costs[index] = 0
