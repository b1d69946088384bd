# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""Arc-hybrid parsing as a task of the engine: its moves, what they see, and what they cost.

The moves are from Kuhlmann, Gómez-Rodríguez and Satta, "Dynamic Programming Algorithms for
Transition-Based Dependency Parsers", and their costs from Goldberg and Nivre, "Training
Deterministic Parsers with Non-Deterministic Oracles". The root stands after the last word, and
takes only the last word on the stack. A move that makes an arc is followed by a second decision,
its relation, so the wide row of relations is scored only for arcs that are made.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, NAN
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy, memset
from libcpp.algorithm cimport fill_n

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.rows cimport NO_ROW
from crsklearn._engine.decoding.task cimport Task
from crsklearn._native.vector cimport vector
from crsklearn.parsing._states cimport (
    LEFT, NO_WORD, N_MOVES, RIGHT, SHIFT, Side, State, Subtree, attach, fold
)

cpdef enum:
    NOTHING, ROOT, UNKNOWN  # the first values of a word's attributes

cdef enum:
    LONGEST_UPDATE = 400  # decisions, or about 130 words

# A move has so many overlapping features that at a value of 1 each update would overshoot.
cdef float MOVE_VALUE = 0.5


# `WORD_ATTRIBUTES` in `_encoder.py` says what these are.
cdef struct Word:
    uint32_t form, lemma, pos, tag, kind, agreement, ending


# What a template can read at one place.
cdef struct Place:
    Word word
    uint32_t relation  # of a dependent
    uint32_t n_left, n_right  # how many dependents a word has so far
    uint32_t left_set, right_set  # their relations; too wide to be the fourth atom of a template
    uint32_t distance  # from s0 to b0, s1 to s0, s2 to s1, b0 to the end, or head to s0


cdef struct Atoms:
    Place s0, s1, s2  # the stack, from its top
    Place b0, b1, b2, b3  # the buffer
    Place head  # the one that s0 has just been given: b0 or s1
    Place before_s0, after_s0, before_b0, after_s1  # neighbours in the sentence
    # The outermost dependent on the left or right, and the next one in.
    Place s0l, s0l2, s0r, s0r2, s1l, s1l2, s1r, s1r2, b0l, b0l2
    uint32_t padding  # always 0, for templates of fewer than four atoms


# Templates name atoms by these, so the structs above are the only list of them.
cdef Atoms BLANK_ATOMS
PLACES = tuple(<object>BLANK_ATOMS)[:len(<object>BLANK_ATOMS) - 1]
ATTRIBUTES = (*<object>BLANK_ATOMS.s0.word, *tuple(<object>BLANK_ATOMS.s0)[1:])
#: By column. An arc's move is also the head that then scores its relation.
MOVES = {SHIFT: "shift", LEFT: "left arc", RIGHT: "right arc"}


cdef struct Template:
    int32_t number
    int32_t a, b, c, d  # indices of atoms


@cython.final
cdef class ParsingTask(Task):
    """A word's head earns half of its weight, and its relation, under that head, the other half."""

    cdef const int64_t[:, ::1] spans
    cdef const uint32_t[:, ::1] all_words
    cdef const uint8_t[:, ::1] permitted
    cdef vector[vector[Template]] templates  # by head
    cdef int32_t[:, ::1] output

    cdef bint has_truth
    cdef const int32_t[:, ::1] truth
    cdef const float[::1] weights
    cdef const int32_t[:, ::1] counts

    cdef Py_ssize_t origin  # plus a word's number gives its index in the data
    cdef int root
    cdef vector[Word] words
    cdef vector[State] states
    cdef Atoms atoms  # of the state being described
    # The correct tree, by word. A head is NO_WORD where it is not known.
    cdef vector[int] true_heads, first_children, next_siblings

    def __init__(self, problem):
        cdef const int32_t[:, ::1] rows
        cdef int head
        self.spans, self.all_words = problem.spans, problem.words
        self.permitted = problem.relations.permitted().view(np.uint8)
        self.templates.resize(N_MOVES)
        for head in range(<int>N_MOVES):
            rows = problem.templates.relations if head else problem.templates.moves
            for index in range(rows.shape[0]):
                self.templates[head].push_back((<const Template*>&rows[index, 0])[0])
        self.output = np.zeros((len(problem.words), 2), np.int32)
        self.has_truth = problem.truth is not None
        if self.has_truth:
            self.truth, self.weights, self.counts = problem.truth, problem.weights, problem.counts
        self.traits.n_examples = len(problem.spans)
        self.traits.heads = ((0, N_MOVES), *[(0, len(problem.relations))] * 2)
        self.traits.always_has_costs = self.traits.knows_every_state = True
        self.traits.flush_interval, self.traits.n_states = LONGEST_UPDATE, INFINITY

    def arcs(self):
        """Return a row for each word: its head, and the column of its relation."""
        return np.asarray(self.output)

    @cython.cdivision(True)
    cdef double sample_weight(self) noexcept nogil:
        cdef double total = 0
        cdef int word
        for word in range(1, self.root):
            total += self.weights[self.origin + word]
        return total / max(self.root - 1, 1)

    cdef int start(self, Py_ssize_t example) except -1 nogil:
        cdef int word
        cdef State first
        self.origin = self.spans[example, 0] - 1
        self.root = self.spans[example, 1] - self.origin
        self.words.resize(self.root + 1)
        fill_n(<uint32_t*>&self.words[NO_WORD], sizeof(Word) // 4, <uint32_t>NOTHING)
        fill_n(<uint32_t*>&self.words[self.root], sizeof(Word) // 4, <uint32_t>ROOT)
        for word in range(1, self.root):
            memcpy(&self.words[word], &self.all_words[self.origin + word, 0], sizeof(Word))
        if self.has_truth:
            self.hide_rare_words()
            self.link_true_tree()
        memset(&first, 0, sizeof(State))
        first.front.word = 1
        self.states.assign(1, first)
        return 0

    cdef int hide_rare_words(self) except -1 nogil:
        """Draw dropout once for the sentence, so that all paths of a beam see the same words."""
        cdef int word
        self.rows.open(SHIFT, NO_ROW)  # whose rates apply
        for word in range(1, self.root):
            if not self.rows.survives(self.counts[self.origin + word, 0]):
                self.words[word].form = UNKNOWN
            if not self.rows.survives(self.counts[self.origin + word, 1]):
                self.words[word].lemma = UNKNOWN
        return 0

    cdef int link_true_tree(self) except -1 nogil:
        cdef int word, head
        self.true_heads.assign(self.root + 1, NO_WORD)
        self.first_children.assign(self.root + 1, NO_WORD)
        self.next_siblings.resize(self.root + 1)
        for word in range(self.root - 1, 0, -1):
            head = self.truth[self.origin + word, 0]
            if head >= 0:
                self.true_heads[word] = head = head if head else self.root
                self.next_siblings[word] = self.first_children[head]
                self.first_children[head] = word
        return 0

    cdef bint is_final(self, int state) noexcept nogil:
        return self.states[state].n_moves == 2 * (self.root - 1)

    cdef int progress(self, int state) noexcept nogil:
        return self.states[state].n_moves

    cdef uint64_t key(self, int state) noexcept nogil:
        cdef const State* now = &self.states[state]
        return fold(fold(now.below_key + now.pending, &now.top), &now.front)

    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil:
        cdef const State* now = &self.states[state]
        cdef uint8_t moves[<int>N_MOVES]
        cdef const uint8_t* valid = moves
        cdef int row = self.rows.open(now.pending, NO_ROW), width = self.rows.rows[row].width
        cdef bint is_forced = False
        if now.pending:
            valid = &self.permitted[<int>(self.head(now) == self.root), 0]
        else:
            moves[SHIFT] = now.front.word != self.root
            moves[RIGHT] = self.states[now.below].top.word != NO_WORD
            moves[LEFT] = now.top.word != NO_WORD and (moves[SHIFT] or not moves[RIGHT])
            is_forced = moves[SHIFT] + moves[LEFT] + moves[RIGHT] == 1
        # A forced move's score matters only to a beam, and to learners of values.
        if self.forks or self.has_truth or not is_forced:
            self.read_atoms(now)
            self.add_features(self.templates[now.pending], 1 if now.pending else MOVE_VALUE)
        candidates.subject = self.origin + (now.top.word or now.front.word)
        memcpy(candidates.offer(group, row), valid, width)
        return 0

    cdef int add_features(self, const vector[Template]& templates, float value) except -1 nogil:
        cdef const uint32_t* atoms = <uint32_t*>&self.atoms
        cdef const Template* each
        cdef size_t index
        cdef uint32_t kind
        for index in range(templates.size()):
            each = &templates[index]
            kind = each.number | atoms[each.d] << 8
            self.rows.add_keyed(kind, atoms[each.a], atoms[each.b], atoms[each.c], value)
        return 0

    cdef void read_atoms(self, const State* now) noexcept nogil:
        cdef Atoms* atoms = &self.atoms
        cdef const State* below = &self.states[now.below]
        cdef const Subtree* s0 = &now.top
        cdef const Subtree* s1 = &below.top
        cdef const Subtree* b0 = &now.front
        self.read_subtree(&atoms.s0, s0, b0.word)
        self.read_subtree(&atoms.s1, s1, s0.word)
        self.read_subtree(&atoms.s2, &self.states[below.below].top, s1.word)
        self.read_subtree(&atoms.b0, b0, self.root)
        if now.pending:
            self.read_subtree(&atoms.head, b0 if now.pending == LEFT else s1, s0.word)
        self.read_word(&atoms.b1, b0.word + 1)
        self.read_word(&atoms.b2, b0.word + 2)
        self.read_word(&atoms.b3, b0.word + 3)
        self.read_word(&atoms.before_s0, s0.word - 1)
        self.read_word(&atoms.after_s0, s0.word + 1)
        self.read_word(&atoms.before_b0, b0.word - 1)
        self.read_word(&atoms.after_s1, s1.word + 1)
        self.read_side(&atoms.s0l, &atoms.s0l2, &s0.left)
        self.read_side(&atoms.s0r, &atoms.s0r2, &s0.right)
        self.read_side(&atoms.s1l, &atoms.s1l2, &s1.left)
        self.read_side(&atoms.s1r, &atoms.s1r2, &s1.right)
        self.read_side(&atoms.b0l, &atoms.b0l2, &b0.left)

    cdef inline void read_word(self, Place* place, int word) noexcept nogil:
        place.word = self.words[word if 0 < word <= self.root else NO_WORD]

    cdef inline void read_side(self, Place* outer, Place* inner, const Side* side) noexcept nogil:
        self.read_word(outer, side.outer.word)
        self.read_word(inner, side.inner.word)
        outer.relation, inner.relation = side.outer.relation, side.inner.relation

    cdef inline void read_subtree(self, Place* at, const Subtree* tree, int other) noexcept nogil:
        cdef int distance = max(other - tree.word, tree.word - other) if tree.word else 0
        self.read_word(at, tree.word)
        at.n_left, at.left_set = tree.left.size, tree.left.relations
        at.n_right, at.right_set = tree.right.size, tree.right.relations
        at.distance = min(distance, 5) if distance < 10 else 10

    cdef inline int head(self, const State* now) noexcept nogil:
        """Find the head that the pending move gives to the top of the stack."""
        return now.front.word if now.pending == LEFT else self.states[now.below].top.word

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        cdef const State* now = &self.states[state]
        cdef int column, word = now.top.word
        cdef float head_reward
        if not self.has_truth:
            return False
        if now.pending:
            head_reward = self.head_reward(now)
            for column in range(self.permitted.shape[1]):
                costs[column] = head_reward if valid[column] else NAN
            column = self.truth[self.origin + word, 1]
            if head_reward > 0 and valid[column]:
                costs[column] = 0
        else:
            costs[SHIFT] = self.shift_cost(now) if valid[SHIFT] else NAN
            costs[LEFT] = self.pop_cost(now, now.front.word) if valid[LEFT] else NAN
            costs[RIGHT] = (
                self.pop_cost(now, self.states[now.below].top.word) if valid[RIGHT] else NAN
            )
        return True

    cdef float shift_cost(self, const State* now) noexcept nogil:
        """A pushed word loses its dependents on the stack, and any head there but the top.

        It can no longer be the root either, unless it is pushed on an empty stack.
        """
        cdef int word = now.front.word, head = self.true_heads[word], top = now.top.word
        cdef int leftmost = min(head or word, self.first_children[word] or word)
        cdef float cost = self.weight(word) if head == self.root and top != NO_WORD else 0
        while now.top.word >= leftmost:
            if self.true_heads[now.top.word] == word:
                cost += self.weight(now.top.word)
            if now.top.word == head and head != top:
                cost += self.weight(word)
            now = &self.states[now.below]
        return cost

    cdef float pop_cost(self, const State* now, int new_head) noexcept nogil:
        """A popped word loses its dependents in the buffer, and any other head it could reach."""
        cdef int word = now.top.word, head = self.true_heads[word]
        cdef int below = self.states[now.below].top.word, child = self.first_children[word]
        cdef bint is_in_reach = head >= now.front.word or head == below
        if head == self.root:
            is_in_reach = below == NO_WORD
        cdef float cost = self.weight(word) if is_in_reach and head != new_head else 0
        while child != NO_WORD:
            if child >= now.front.word:
                cost += self.weight(child)
            child = self.next_siblings[child]
        return cost

    cdef inline float weight(self, int word) noexcept nogil:
        return self.weights[self.origin + word]

    cdef inline float head_reward(self, const State* now) noexcept nogil:
        """Find what the pending move has earned, which the right relation would earn again."""
        if self.has_truth and self.true_heads[now.top.word] == self.head(now):
            return self.weight(now.top.word) / 2
        return 0

    cdef int step(self, int state, Action action, double* reward) except -1 nogil:
        cdef State now = self.states[state]
        cdef int word = now.top.word
        cdef const State* below = &self.states[now.below]
        now.parent = state
        if now.pending:
            if self.has_truth and self.truth[self.origin + word, 1] == action.column:
                reward[0] += self.head_reward(&now)
            now.top, now.below, now.below_key = below.top, below.below, below.below_key
            attach(&now.front.left if now.pending == LEFT else &now.top.right, word, action.column)
            now.pending, now.relation = SHIFT, action.column
            now.n_moves += 1
        elif action.column == SHIFT:
            now.below, now.below_key = state, fold(now.below_key, &now.top)
            now.top = now.front
            memset(&now.front, 0, sizeof(Subtree))
            now.front.word = now.top.word + 1
            now.n_moves += 1
        else:
            now.pending = action.column
            reward[0] += self.head_reward(&now)
        self.states.push_back(now)
        return self.states.size() - 1

    cdef int finish(self, int state) except -1 nogil:
        cdef const State* before
        cdef int head
        while state > 0:
            before = &self.states[self.states[state].parent]
            if before.pending:
                head = self.head(before)
                self.output[self.origin + before.top.word, 0] = 0 if head == self.root else head
                self.output[self.origin + before.top.word, 1] = self.states[state].relation
            state = self.states[state].parent
        return 0
