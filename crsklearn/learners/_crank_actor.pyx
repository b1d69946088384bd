"""CRank's work at each decision: rank the candidates by cost, then move on."""

cimport cython
from libc.stdint cimport UINT16_MAX, int64_t, uint16_t, uint64_t
from libc.string cimport memcpy

from crsklearn._engine.candidates cimport Action, Candidates
from crsklearn._engine.episodes cimport Actor
from crsklearn._engine.losses cimport Ranking, RankingLoss
from crsklearn._engine.prefetch cimport prefetch
from crsklearn._engine.random cimport random_fraction
from crsklearn._engine.rollouts cimport Rollouts
from crsklearn._engine.task cimport NOTICE
from crsklearn._engine.walker cimport Walker
from crsklearn._vector cimport vector

cdef double RESTS_PER_MARGIN = 4, LONGEST_REST = 20
cdef Py_ssize_t FARTHEST_EPISODE = 4  # that is scouted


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
    cdef uint64_t random_state
    cdef vector[float] gradient

    def __init__(
        self,
        Walker walker,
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
        super().__init__(walker, heads)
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
        while self.looks_back and has_ended and self.walker.look_back(index, self.candidates):
            self.learn(self.candidates)
            index += 1
        return self.rows.step(self.heads, n_decisions)

    cdef int find_costs(self, int state, Candidates candidates) except -1 nogil:
        if self.rollouts is None:
            self.walker.require_costs(state, candidates, "CRank with this supervision")
        elif not (self.asks_task and self.walker.ask_costs(state, candidates)):
            self.rollouts.fill_costs(state, candidates)
        if self.is_binary:
            binarise_costs(candidates)
        return 0

    cdef int learn(self, Candidates candidates) except -1 nogil:
        cdef int index
        self.gradient.resize(candidates.size)
        self.loss += self.ranking_loss.evaluate(
            Ranking(
                candidates.scores.data(),
                candidates.costs.data(),
                self.gradient.data(),
                candidates.size,
            )
        )
        for index in range(candidates.size):
            if self.gradient[index] != 0:
                candidates.add_gradient(index, self.gradient[index])
        return self.rows.backpropagate()


cdef struct Habit:
    uint16_t column
    uint16_t rest  # for how many more episodes it is taken unseen


@cython.final
cdef class RestingActor(CRankActor):
    """Repeats a decision unseen for some episodes, once it has won by more than the margin.

    That is safe only as long as an episode takes the course of the one before.
    """

    cdef vector[vector[Habit]] courses  # by example
    cdef vector[Habit]* course
    # Most decisions rest, so only this actor knows which ones the task should prepare for.
    cdef const int64_t* scouted  # in `queue`
    cdef size_t scouted_step
    cdef int n_announced

    cdef int play(self, Py_ssize_t example) except -1 nogil:
        self.courses.resize(self.walker.task.n_examples)
        self.course = &self.courses[example]
        self.walker.task.is_forewarned = True
        if self.n_announced == 0 or not self.queue <= self.scouted <= self.queue_end:
            self.scout_from(0)
        CRankActor.play(self, example)
        self.walker.task.is_forewarned = False
        return 0

    cdef void scout_from(self, size_t step) noexcept nogil:
        self.scouted, self.scouted_step, self.n_announced = self.queue, step, 0

    cdef void scout(self) noexcept nogil:
        """Keep the task told of the next decisions that will not rest."""
        cdef const int64_t* end = self.queue + min(self.queue_end - self.queue, FARTHEST_EPISODE)
        cdef vector[Habit]* course
        cdef size_t step = self.scouted_step
        while self.n_announced <= NOTICE and self.scouted < end:
            course = &self.courses[self.scouted[0]]
            while step < course.size() and course.data()[step].rest:
                step += 1
            if self.walker.task.expect(self.scouted[0], step):
                self.n_announced += 1
                step += 1
                continue
            self.scouted += 1
            step = 0
            if self.queue_end - self.scouted > 2:
                prefetch(self.courses[self.scouted[1]].data())
                prefetch(&self.courses[self.scouted[2]])
        self.scouted_step = step

    cdef int decide(self, int state, Action* action) except -1 nogil:
        cdef size_t step = self.n_decisions
        cdef Habit* habit = NULL
        cdef Action repeated
        cdef double earlier_loss = self.loss, surplus = 0
        if step < self.course.size():
            habit = self.course.data() + step
        if habit != NULL and habit.rest:
            habit.rest -= 1
            # In one piece, as the loop reads it: reading two halves back as one would stall.
            repeated = Action(0, habit.column)
            memcpy(action, &repeated, sizeof(Action))
            return 0
        self.scout()
        self.n_announced = max(self.n_announced - 1, 0)
        CRankActor.decide(self, state, action)
        if action.column > UINT16_MAX or step > self.course.size():
            self.course.resize(min(step, self.course.size()))
            return 0
        if habit != NULL and habit.column != action.column:
            self.scout_from(step + 1)
        if habit == NULL or habit.column != action.column:
            self.course.resize(step)
            self.course.push_back(Habit(action.column, 0))
        if self.loss == earlier_loss:
            surplus = self.candidates.lead(action.column) - 1
        if surplus > 0:
            habit = self.course.data() + step
            habit.rest = <uint16_t>min(RESTS_PER_MARGIN * surplus, LONGEST_REST)
        return 0


cdef void binarise_costs(Candidates candidates) noexcept nogil:
    cdef float lowest = candidates.costs[candidates.cheapest()]
    cdef int index
    for index in range(candidates.size):
        if candidates.costs[index] > lowest:
            candidates.costs[index] = 1
        elif candidates.costs[index] <= lowest:  # NaN is neither
            candidates.costs[index] = 0
