# cython: cdivision=True
"""Learning from beams: when a search has gone wrong, and what to change for it."""

cimport cython
from libc.math cimport INFINITY, exp, fabs, log1p
from libc.stdint cimport UINT16_MAX, uint16_t, uint8_t
from libcpp.algorithm cimport find

from crsklearn._engine.decoding.beam cimport BeamSearch, Path
from crsklearn._engine.decoding.candidates cimport Action
from crsklearn._engine.decoding.episodes cimport Environment
from crsklearn._engine.decoding.expansions cimport Expansion
from crsklearn._native.vector cimport vector
from crsklearn.learners._losses cimport Ranking, RankingLoss


@cython.final
cdef class ViolationActor(BeamSearch):
    """Ranks the beam of one step against the best good path, once for each flush.

    That step is the one at which the good path lags most, or with `is_early` the first at which it
    has left the beam; but the last if it never has. A wrong path must lose by `margin` times its
    regret.
    """

    cdef RankingLoss ranking_loss
    cdef bint is_early
    cdef vector[int] ranked  # the good path, then the wrong ones
    cdef double violation
    cdef vector[float] scores, costs, gradient

    def __init__(
        self, Environment env, heads, width, RankingLoss loss not None, *, margin, is_early, user
    ):
        super().__init__(env, width, heads=heads)
        self.ranking_loss, self.margin, self.is_early, self.user = loss, margin, is_early, user

    cdef int review(self, bint is_last) except -1 nogil:
        cdef int path
        cdef double violation = -INFINITY
        if self.is_early and (not self.ranked.empty() or (self.has_good_path() and not is_last)):
            return 0
        if is_last and self.has_good_path():
            self.ranked.clear()  # earlier lags did no harm, and may be unavoidable
        for path in self.beam:
            if self.paths[path].regret > 0:
                violation = max(violation, self.rank(path) - self.rank(self.good[0]))
        if violation > -INFINITY and (self.ranked.empty() or violation >= self.violation):
            self.violation = violation
            self.ranked.assign(1, self.good[0])
            for path in self.beam:
                if self.paths[path].regret > 0:
                    self.ranked.push_back(path)
        return 0

    cdef int flush(self, int n_decisions, bint has_ended) except -1 nogil:
        cdef size_t index, size = self.ranked.size()
        cdef double lead
        self.scores.assign(size, 0)
        self.costs.assign(size, 0)
        self.gradient.resize(size)
        for index in range(1, size):
            # The losses ask for a margin of 1 themselves.
            lead = self.rank(self.ranked[index]) - self.rank(self.ranked[0])
            self.scores[index] = lead - self.margin
            self.costs[index] = 1
        if size:
            self.loss += self.ranking_loss.evaluate(
                Ranking(self.scores.data(), self.costs.data(), self.gradient.data(), size)
            )
        for index in range(size):
            self.paths[self.ranked[index]].gradient += self.gradient[index]
        self.ranked.clear()
        return self.update(n_decisions)


@cython.final
cdef class LaSOActor(BeamSearch):
    """Updates as soon as the beam has no good path, and goes on from the good ones."""

    def __init__(self, Environment env, heads, width, *, margin):
        super().__init__(env, width, heads=heads)
        self.margin, self.user = margin, "LaSO"

    cdef int review(self, bint is_last) except -1 nogil:
        cdef int path
        if self.paths[self.beam[0]].regret == 0 or (self.has_good_path() and not is_last):
            return 0
        for path in self.good:
            self.paths[path].gradient -= 1.0 / self.good.size()
        for path in self.beam:
            self.paths[path].gradient += 1.0 / self.beam.size()
        self.loss += 1
        self.update(1)
        return self.restart()

    cdef int flush(self, int n_decisions, bint has_ended) except -1 nogil:
        return self.update(n_decisions)  # with no gradient: it lets the average move on


# A path with e to some power less mass than the best is not worth following. That power, the lag,
# shrinks for as long as it drops the good paths at fewer than a share of the decisions.
cdef double LONGEST_LAG = 10, SHORTEST_LAG = 4, LAG_STEP = 0.1, BEARABLE_DROPS = 0.003
# A smaller probability is not worth the weights that it would change. It is given to the path that
# went on instead, so that the gradients of a step still cancel: merely dropping it costs accuracy.
cdef double NEGLIGIBLE = 0.03
# Gradients that should cancel may leave this much by rounding.
cdef double ROUNDING = 1e-6


# A quantity over all paths, and over the good ones alone.
cdef struct Masses:
    double all
    double good


# What the lattice knows of a path, beyond `Path`. Masses are logarithms.
cdef struct Node:
    Masses own  # the mass that arrives by its last decision
    Masses mass  # that, with its rivals'
    Masses share  # the probability of passing through its state
    int step  # of its last decision
    int next_rival  # the paths merged into one form a list; -1 ends it
    bint is_merged


# What earlier episodes have shown about a decision on an example's only good path.
cdef struct Settled:
    uint16_t column
    uint8_t streak  # how many searches in a row have given it no gradient
    uint8_t n_skips  # in how many more episodes it is repeated without a search


cdef enum:
    SKIPS_PER_SEARCH = 2
    LONGEST_STREAK = 10


@cython.final
cdef class LatticeActor(BeamSearch):
    """Takes the log loss of the good paths among all that the beam has kept or merged.

    A path that goes on for others carries their mass too, so a few paths stand for a lattice of
    very many. Where the beam holds every state, this is a conditional random field's loss, with the
    costs of Gimpel and Smith, "Softmax-Margin CRFs". Where it loses every good path, the loss is
    taken at once, after Andor and others, "Globally Normalized Transition-Based Neural Networks".
    """

    cdef vector[Node] nodes  # by path
    cdef vector[int] extended  # the paths that have gone on since the last loss, in that order
    # The mean regret of a mistake, summed over good paths' decisions. Its mean weighs the loss.
    cdef double total_regret
    cdef int n_regrets
    cdef float last_regret, last_margin  # most mistakes cost the same, and a logarithm is slow
    cdef readonly bint skips
    cdef vector[vector[Settled]] episodes  # by example and step
    cdef vector[Settled]* settled  # the current one, for as long as it has had one good path

    def __init__(self, Environment env, heads, width, *, user, bint skips):
        super().__init__(env, width, heads=heads, max_lag=LONGEST_LAG)
        self.margin, self.user = 1, user
        self.skips = skips and env.task.traits.can_skip_describe

    cpdef double lag_in_prediction(self):
        """With their head start, wrong paths have been followed this far behind.

        A beam that may hold every state stays exact.
        """
        is_narrow = self.width < self.env.task.traits.n_states
        return self.expansions.max_lag + 1 if is_narrow else INFINITY

    cdef int search(self, Py_ssize_t example) except -1 nogil:
        self.nodes.assign(1, Node(Masses(0, 0), Masses(0, 0), Masses(0, 0), -1, -1, False))
        self.begin_segment()
        if self.skips:
            self.episodes.resize(self.env.task.traits.n_examples)
            self.settled = &self.episodes[example]
        return BeamSearch.search(self, example)

    cdef int advance(self, int progress) except -1 nogil:
        """Repeat a decision that has lately had no gradient, if no other path is in the beam."""
        if self.good.size() > 1:  # which of them leads may differ from one episode to the next
            self.settled = NULL
        if self.settled == NULL:
            return BeamSearch.advance(self, progress)
        if <size_t>self.n_decisions >= self.settled.size():
            self.settled.resize(self.n_decisions + 1, Settled(0, 0, 0))
        cdef Settled* decision = self.settled.data() + self.n_decisions
        cdef Path* path = &self.paths[self.beam[0]]
        if decision.n_skips and self.beam.size() == 1 and self.beam[0] == self.good[0]:
            decision.n_skips -= 1
            path.state = self.env.step(path.state, Action(0, decision.column), &path.reward)
            return 0
        BeamSearch.advance(self, progress)
        cdef int column = self.paths[self.good[0]].action.column
        if self.good.size() == 1 and column <= UINT16_MAX:  # `credit` may yet undo this
            decision.column, decision.streak = column, min(decision.streak + 1, LONGEST_STREAK)
            decision.n_skips = SKIPS_PER_SEARCH * decision.streak
        return 0

    cdef int find_regrets(self, int path) except -1 nogil:
        """Turn costs into margins. A decision's mass is multiplied by 1 + 2 * its regret."""
        cdef float total = 0
        cdef int index, n_dearer = 0
        BeamSearch.find_regrets(self, path)
        for index in range(self.candidates.size):
            if self.regrets[index] > 0 and self.candidates.valid[index]:
                if self.regrets[index] != self.last_regret:
                    self.last_regret = self.regrets[index]
                    self.last_margin = log1p(2.0 * self.last_regret)
                self.regrets[index] = self.last_margin
                total += self.last_regret
                n_dearer += 1
        if n_dearer and self.paths[path].regret == 0:
            self.total_regret += total / n_dearer
            self.n_regrets += 1
        self.extended.push_back(path)
        return 0

    cdef int select(self) except -1 nogil:
        cdef Expansion expansion
        cdef int path
        cdef int* equal
        self.choose(self.expansions, self.beam)
        self.good.clear()
        for path in self.beam:
            if self.paths[path].regret == 0:
                self.good.push_back(path)
        while self.good.size() < self.width and self.good_expansions.pop(&expansion):
            path = self.make(&expansion)
            self.add_nodes()
            if self.nodes[path].is_merged or contains(self.good, path):
                continue
            equal = self.find_equal(self.good, path)
            if equal != NULL:
                self.merge(equal[0], path)
                continue
            equal = self.find_equal(self.beam, path)
            if equal != NULL:
                equal[0] = self.merge(equal[0], path)
            self.good.push_back(path)
        return self.add_nodes()

    cdef int merge(self, int better, int worse) except -1 nogil:
        # A good path's state is the one whose costs can be trusted.
        cdef bint swaps = self.paths[worse].regret == 0 < self.paths[better].regret
        cdef int kept = worse if swaps else better, dropped = better if swaps else worse
        self.add_nodes()
        cdef Node* node = &self.nodes[kept]
        cdef Node* rival = &self.nodes[dropped]
        node.mass = add_masses(node.mass, rival.mass)
        self.paths[kept].score = node.mass.all - self.paths[kept].regret
        self.paths[kept].reward = self.paths[better].reward
        rival.is_merged = True
        while rival.next_rival >= 0:
            rival = &self.nodes[rival.next_rival]
        rival.next_rival, node.next_rival = node.next_rival, dropped
        return kept

    cdef int review(self, bint is_last) except -1 nogil:
        if is_last:
            return self.add_loss()
        if not self.has_good_path():
            if self.beam.size() < self.width:
                self.expansions.max_lag = min(self.expansions.max_lag + LAG_STEP, LONGEST_LAG)
            self.add_loss()
            self.restart()
        return 0

    cdef int restart(self) except -1 nogil:
        cdef Node* node
        cdef int path
        for path in self.good:
            node = &self.nodes[path]
            self.paths[path].score = node.mass.good
            node.own = node.mass = Masses(node.mass.good, node.mass.good)
            node.share, node.next_rival = Masses(0, 0), -1
        self.begin_segment()
        return BeamSearch.restart(self)

    cdef int flush(self, int n_decisions, bint has_ended) except -1 nogil:
        cdef double shorter = self.expansions.max_lag - LAG_STEP * BEARABLE_DROPS * n_decisions
        # Whoever pays for a wider beam gets a more thorough one.
        self.expansions.max_lag = min(max(shorter, SHORTEST_LAG, self.width / 2.0), LONGEST_LAG)
        return self.rows.step(self.heads, n_decisions)

    cdef void begin_segment(self) noexcept nogil:
        self.extended.clear()
        self.total_regret = self.n_regrets = 0

    cdef int add_nodes(self) except -1 nogil:
        """Give a node to each path that has been made since the last call."""
        cdef const Path* path
        cdef Masses own, before
        cdef size_t index
        for index in range(self.nodes.size(), self.paths.size()):
            path = &self.paths[index]
            own, before = Masses(self.rank(index), -INFINITY), self.nodes[path.parent].mass
            if path.regret == 0:
                own.good = own.all + (before.good - before.all)
            self.nodes.push_back(Node(own, own, Masses(0, 0), self.n_decisions, -1, False))
        return 0

    cdef int add_loss(self) except -1 nogil:
        """Add the gradient of the loss on the paths since the last restart."""
        cdef Masses total = Masses(-INFINITY, -INFINITY), rest = Masses(1, 1), share
        cdef size_t index, first_end = self.extended.size()
        cdef int path
        # The lattice ends in the beam and the good paths.
        self.extended.insert(self.extended.end(), self.good.begin(), self.good.end())
        for path in self.beam:
            if self.paths[path].regret > 0:
                self.extended.push_back(path)
        for index in range(first_end, self.extended.size()):
            total = add_masses(total, self.nodes[self.extended[index]].mass)
        if self.n_regrets == 0 or not NEGLIGIBLE < total.all - total.good < INFINITY:
            return 0
        cdef double scale = self.total_regret / self.n_regrets
        self.loss += scale * (total.all - total.good)

        for index in range(first_end + 1, self.extended.size()):
            path = self.extended[index]
            share = self.portion(Masses(1, 1), self.nodes[path].mass, total)
            self.nodes[path].share = share
            rest = Masses(rest.all - share.all, rest.good - share.good)
        self.nodes[self.good[0]].share = rest
        while not self.extended.empty():
            self.pass_back(self.extended.back(), scale)
            self.extended.pop_back()
        return 0

    cdef int pass_back(self, int path, double scale) except -1 nogil:
        """Divide a state's probability among the decisions that lead to it."""
        cdef const Node* node = &self.nodes[path]
        cdef Masses share, rest = node.share
        cdef int rival = node.next_rival
        if rest.all == 0 and rest.good == 0:
            return 0
        while rival >= 0:
            share = self.portion(node.share, self.nodes[rival].own, node.mass)
            self.credit(rival, share, scale)
            rest = Masses(rest.all - share.all, rest.good - share.good)
            rival = self.nodes[rival].next_rival
        return self.credit(path, rest, scale)

    cdef int credit(self, int index, Masses share, double scale) except -1 nogil:
        """Give the last decision of a path its probability, and pass that on to its parent."""
        cdef const Path* path = &self.paths[index]
        if index < self.first_unsettled:
            return 0
        cdef Masses* before = &self.nodes[path.parent].share
        before.all += share.all
        before.good += share.good
        if fabs(share.all - share.good) > ROUNDING:
            self.rows.add_gradient(path.row, path.action.column, scale * (share.all - share.good))
            self.unsettle(self.nodes[index].step)
        return 0

    cdef void unsettle(self, size_t step) noexcept nogil:
        if self.skips and step < self.episodes[self.env.example].size():
            self.episodes[self.env.example][step] = Settled(0, 0, 0)

    cdef Masses portion(self, Masses share, Masses part, Masses whole) noexcept nogil:
        """Find how much of a probability falls to a part of the mass, or 0 if it is negligible."""
        share.all *= exp(part.all - whole.all)
        share.good = 0 if part.good == -INFINITY else share.good * exp(part.good - whole.good)
        return share if max(share.all, share.good) > NEGLIGIBLE else Masses(0, 0)


cdef inline bint contains(vector[int]& paths, int path) noexcept nogil:
    return find(paths.begin(), paths.end(), path) != paths.end()


cdef inline Masses add_masses(Masses one, Masses other) noexcept nogil:
    return Masses(log_add(one.all, other.all), log_add(one.good, other.good))


cdef inline double log_add(double one, double other) noexcept nogil:
    cdef double high = max(one, other), low = min(one, other)
    return high if low == -INFINITY else high + log1p(exp(low - high))
