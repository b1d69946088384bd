# cython: cdivision=True
"""The log loss of the good paths among all that a beam has kept or merged.

A path that goes on for others carries their mass too, so a few paths stand for a lattice of very
many. Where the beam holds every state, this is a conditional random field's loss, with the costs
of Gimpel and Smith, "Softmax-Margin CRFs". Where it loses every good path, the loss is taken at
once, after Andor and others, "Globally Normalized Transition-Based Neural Networks".
"""

cimport cython
from libc.math cimport INFINITY, exp, fabs, log1p
from libcpp.algorithm cimport find

from crsklearn._engine.beam cimport BeamSearch, Path
from crsklearn._engine.contenders cimport Contender
from crsklearn._engine.walker cimport Walker
from crsklearn._vector cimport vector

# A path with e to this power less mass than the best is not worth following in training.
cdef double MAX_LAG = 10
# A smaller probability is not worth the weights that it would change. It is given to the path that
# went on instead, so that the gradients of a step still cancel: merely dropping it costs accuracy.
cdef double NEGLIGIBLE = 0.03
# Gradients that should cancel may leave this much by rounding.
cdef double ROUNDING = 1e-6


# A quantity over all paths, and over the good ones alone.
cdef struct Both:
    double all
    double good


# What the lattice knows of a path, beyond `Path`. Masses are logarithms.
cdef struct Node:
    Both own  # the mass that arrives by its last decision
    Both mass  # that, with its rivals'
    Both share  # the probability of passing through its state
    int next_rival  # the paths merged into one form a list; -1 ends it
    bint is_merged


@cython.final
cdef class LatticeActor(BeamSearch):
    """Ranks paths by their mass. A good path goes on for any that it meets."""

    cdef vector[Node] nodes  # by path
    cdef vector[int] extended  # the paths that have gone on since the last loss, in that order
    # The mean regret of a mistake, summed over good paths' decisions. Its mean weighs the loss.
    cdef double total_stake
    cdef int n_stakes

    def __init__(self, Walker walker, heads, width, *, user):
        super().__init__(walker, width, heads=heads)
        self.margin, self.max_lag, self.user = 1, MAX_LAG, user

    cdef int search(self, Py_ssize_t example) except -1 nogil:
        self.nodes.assign(1, Node(Both(0, 0), Both(0, 0), Both(0, 0), -1, False))
        self.begin_stretch()
        return BeamSearch.search(self, example)

    cdef int find_regrets(self, int path) except -1 nogil:
        """Turn costs into head starts. A decision's mass is multiplied by 1 + 2 * its regret."""
        cdef float regret = 0, head_start = 0, total = 0
        cdef int index, n_dearer = 0
        BeamSearch.find_regrets(self, path)
        for index in range(self.candidates.size):
            if self.regrets[index] > 0 and self.candidates.valid[index]:
                if self.regrets[index] != regret:
                    regret = self.regrets[index]
                    head_start = log1p(2.0 * regret)
                self.regrets[index] = head_start
                total += regret
                n_dearer += 1
        if n_dearer and self.paths[path].regret == 0:
            self.total_stake += total / n_dearer
            self.n_stakes += 1
        self.extended.push_back(path)
        return 0

    cdef int select(self) except -1 nogil:
        cdef Contender contender
        cdef int path
        cdef int* equal
        self.choose(self.contenders, self.beam)
        self.good.clear()
        for path in self.beam:
            if self.paths[path].regret == 0:
                self.good.push_back(path)
        while self.good.size() < self.width and self.good_contenders.pop(&contender, -INFINITY):
            path = self.make(&contender)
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
            return self.take_loss()
        if not self.has_good_path():
            self.take_loss()
            self.restart()
        return 0

    cdef int restart(self) except -1 nogil:
        cdef Node* node
        cdef int path
        for path in self.good:
            node = &self.nodes[path]
            self.paths[path].score = node.mass.good
            node.own = node.mass = Both(node.mass.good, node.mass.good)
            node.share, node.next_rival = Both(0, 0), -1
        self.begin_stretch()
        return BeamSearch.restart(self)

    cdef int flush(self, int n_decisions, bint has_ended) except -1 nogil:
        return self.rows.step(self.heads, n_decisions)

    cdef void begin_stretch(self) noexcept nogil:
        self.extended.clear()
        self.total_stake = self.n_stakes = 0

    cdef int add_nodes(self) except -1 nogil:
        """Give a node to each path that has been made since the last call."""
        cdef const Path* path
        cdef Both own, before
        cdef size_t index
        for index in range(self.nodes.size(), self.paths.size()):
            path = &self.paths[index]
            own, before = Both(self.rank(index), -INFINITY), self.nodes[path.parent].mass
            if path.regret == 0:
                own.good = own.all + (before.good - before.all)
            self.nodes.push_back(Node(own, own, Both(0, 0), -1, False))
        return 0

    cdef int take_loss(self) except -1 nogil:
        """Add the gradient of the loss on the paths since the last restart."""
        cdef Both total = Both(-INFINITY, -INFINITY), rest = Both(1, 1), share
        cdef size_t index, first_end = self.extended.size()
        cdef int path
        # The lattice ends in the beam and the good paths.
        self.extended.insert(self.extended.end(), self.good.begin(), self.good.end())
        for path in self.beam:
            if self.paths[path].regret > 0:
                self.extended.push_back(path)
        for index in range(first_end, self.extended.size()):
            total = add_masses(total, self.nodes[self.extended[index]].mass)
        if self.n_stakes == 0 or not NEGLIGIBLE < total.all - total.good < INFINITY:
            return 0
        cdef double stake = self.total_stake / self.n_stakes
        self.loss += stake * (total.all - total.good)

        for index in range(first_end + 1, self.extended.size()):
            path = self.extended[index]
            share = self.portion(Both(1, 1), self.nodes[path].mass, total)
            self.nodes[path].share = share
            rest = Both(rest.all - share.all, rest.good - share.good)
        self.nodes[self.good[0]].share = rest
        while not self.extended.empty():
            self.pass_back(self.extended.back(), stake)
            self.extended.pop_back()
        return 0

    cdef int pass_back(self, int path, double stake) except -1 nogil:
        """Divide a state's probability among the decisions that lead to it."""
        cdef const Node* node = &self.nodes[path]
        cdef Both share, rest = node.share
        cdef int rival = node.next_rival
        if rest.all == 0 and rest.good == 0:
            return 0
        while rival >= 0:
            share = self.portion(node.share, self.nodes[rival].own, node.mass)
            self.credit(rival, share, stake)
            rest = Both(rest.all - share.all, rest.good - share.good)
            rival = self.nodes[rival].next_rival
        return self.credit(path, rest, stake)

    cdef int credit(self, int index, Both share, double stake) except -1 nogil:
        """Give the last decision of a path its probability, and pass that on to its parent."""
        cdef const Path* path = &self.paths[index]
        if index < self.first_unsettled:
            return 0
        cdef Both* before = &self.nodes[path.parent].share
        before.all += share.all
        before.good += share.good
        if fabs(share.all - share.good) > ROUNDING:
            self.rows.add_gradient(path.row, path.action.column, stake * (share.all - share.good))
        return 0

    cdef Both portion(self, Both share, Both part, Both whole) noexcept nogil:
        """Find how much of a probability falls to a part of the mass, or 0 if it is negligible."""
        share.all *= exp(part.all - whole.all)
        share.good = 0 if part.good == -INFINITY else share.good * exp(part.good - whole.good)
        return share if max(share.all, share.good) > NEGLIGIBLE else Both(0, 0)


cdef inline bint contains(vector[int]& paths, int path) noexcept nogil:
    return find(paths.begin(), paths.end(), path) != paths.end()


cdef inline Both add_masses(Both one, Both other) noexcept nogil:
    return Both(log_add(one.all, other.all), log_add(one.good, other.good))


cdef inline double log_add(double one, double other) noexcept nogil:
    cdef double high = max(one, other), low = min(one, other)
    return high if low == -INFINITY else high + log1p(exp(low - high))
