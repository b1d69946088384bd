# cython: cdivision=True
"""A user's program as a task of the engine. A state is copied by replaying its choices."""

cimport cython
from cpython.tuple cimport PyTuple_GET_ITEM
from libc.stdint cimport int64_t, uint8_t

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.rows cimport NO_ROW, Term
from crsklearn._engine.decoding.task cimport RewindingTask, Visit
from crsklearn._native.vector cimport vector
from crsklearn._user_code.reader cimport FeatureReader
from crsklearn.features._named cimport TokenRow
from crsklearn.programs._requests cimport Choose
from crsklearn.programs._run cimport ProgramRun

from crsklearn.programs._run import mean_feature_count

cpdef enum:
    # The heads of a learner. Keys are (site, band of choices, 1 + feature), with 0 for the bias.
    JOINED = 0
    SHARED = 1
    N_HEADS = 2
    BAND = 16  # how many choices one row scores; their number is not known beforehand
    UNSEEN = -1

cdef enum:
    MOST_PAUSED = 256  # runs that wait to go on, each with all its local variables


@cython.final
cdef class Site:
    """A kind of decision, which remembers its latest choices: the next are often the same."""

    cdef int id
    cdef dict known  # the number of each choice that has weights
    cdef tuple choices
    cdef vector[int] bands  # those that have one of `choices`
    cdef vector[Term] terms  # where each choice's score is, among a row for each of `bands`

    def __init__(self, int id, dict known):
        self.id, self.known, self.choices = id, known, ()

    cdef int number(self, tuple choices, bint grow, ProgramRun run) except -1:
        cdef int id, index
        cdef vector[int] rows  # by band
        if choices is self.choices or are_identical(choices, self.choices):
            return 0
        self.choices = ()
        self.bands.clear()
        self.terms.clear()
        rows.assign((len(self.known) + len(choices)) // BAND + 1, NO_ROW)
        for index, choice in enumerate(choices):
            try:
                id = self.known.get(choice, UNSEEN)
            except TypeError:
                raise TypeError(
                    f"At {run.place()}, the choice {choice!r:.60} is not hashable, so it cannot "
                    "have weights of its own. Use a tuple or an index, or describe the choices by "
                    "choice_features alone."
                ) from None
            if id == UNSEEN and grow:
                id = self.known[choice] = len(self.known)
            if id == UNSEEN:
                continue
            if rows[id // BAND] == NO_ROW:
                rows[id // BAND] = self.bands.size()
                self.bands.push_back(id // BAND)
            self.terms.push_back(Term(rows[id // BAND], id % BAND, index, 1))
        self.choices = choices
        return 0


@cython.final
cdef class ProgramTask(RewindingTask):
    """Run the program of a `ProgramProblem`."""

    # The return value, total reward and agreement with the oracle of each finished example.
    cdef readonly dict endings
    cdef readonly bint has_rewards  # whether any run has yielded one
    cdef object problem
    cdef object n_active  # for `density`, once it is asked for
    cdef const float[::1] weights
    cdef bint grow, judges
    cdef dict site_ids
    cdef list choice_ids
    cdef dict known_sites  # a Site for each name
    cdef FeatureReader reader
    cdef int64_t[::1] n_counted

    cdef ProgramRun run
    cdef bint has_ended
    cdef list requests  # by state, if there will be replays to check
    cdef vector[double] totals  # likewise: the rewards so far
    cdef vector[double] agreements
    cdef dict paused  # the latest runs that were left for another, by the state that they stand in
    cdef dict state_keys  # a number above 0 for each state that this episode has declared
    cdef bint is_counting  # the features of the decision in hand

    def __init__(self, problem):
        symbols = problem.symbols
        self.problem, self.weights, self.grow = problem, problem.weights, problem.grow
        self.site_ids, self.choice_ids = symbols.sites, symbols.choices
        self.reader = FeatureReader(symbols, problem.counts, grow=problem.grow)
        self.n_counted, self.judges = problem.counted, problem.judges
        self.endings, self.known_sites = {}, {}
        self.traits.n_examples = len(problem.arguments)
        self.traits.sites = symbols.learner_sites
        self.traits.heads = ((0, BAND), (0, 1)) * max(len(self.traits.sites), 1)
        self.traits.knows_every_state = True
        self.traits.flush_interval = 256
        self.traits.calls_python = self.traits.can_skip_describe = True
        self.traits.dropout = 0.0

    cpdef tuple density(self):
        if self.n_active is None:
            self.n_active = mean_feature_count(self.problem)
        return self.n_active, 0

    cpdef list reward_probes(self):
        return self.problem.some_examples()

    def request(self):
        """Return the site and the choices of the `choose` at which the program stands."""
        return self.run.request.site, self.run.request.choices

    cpdef str name_decision(self):
        return f"the choose at {self.run.place()}"

    cdef double score(self, double rewards) noexcept nogil:
        if self.judges and not self.has_rewards:
            return self.run.agreement * self.sample_weight()
        return rewards

    cdef double sample_weight(self) noexcept nogil:
        return self.weights[self.run.example]

    cdef int begin(self, Py_ssize_t example) except -1 nogil:
        with gil:
            self.switch_to(self.call(example))
            self.requests, self.paused, self.state_keys = [self.run.request], {}, {}
            self.totals.assign(1, self.run.total)
            self.agreements.assign(1, 0)
        return 0

    cdef int seek(self, int state) except -1 nogil:
        if state == self.current:
            return 0
        with gil:
            self.current = self.go_towards(state)
        return RewindingTask.seek(self, state)

    cdef int go_towards(self, int state) except -1:
        """Take up a run that stands in a state or as shortly before it as may be. Return where."""
        cdef Choose request
        cdef ProgramRun run
        self.paused[self.current] = self.run
        if len(self.paused) > MOST_PAUSED:
            del self.paused[next(iter(self.paused))]
        while (run := self.paused.pop(state, None)) is None:
            request = self.requests[state]
            if state and (request is None or request.resume is None):
                state = self.visits[state].parent
                continue
            if state:
                depth = self.visits[state].depth
                run = ProgramRun(request.resume, (), self.run.example, self.run.max_steps, depth)
            else:
                run = self.call(self.run.example)
            run.check_replay(request)
            run.total, run.agreement = self.totals[state], self.agreements[state]
            break
        self.switch_to(run)
        return state

    cdef ProgramRun call(self, Py_ssize_t example):
        arguments = self.problem.arguments[example]
        return ProgramRun(self.problem.program, arguments, example, self.problem.max_steps)

    cdef void switch_to(self, ProgramRun run) noexcept:
        self.run, self.has_ended = run, run.request is None
        self.has_rewards |= run.has_rewards

    cdef int advance(self, Action action, double* reward) except -1 nogil:
        cdef double earned = 0
        with gil:
            if self.judges and not self.has_rewards:
                self.run.agreement += self.run.judge(action.column)
            self.run.take(action.column, &earned)
            self.has_rewards |= self.run.has_rewards
            reward[0] += earned * self.weights[self.run.example]
            self.has_ended = self.run.request is None
            if self.forks and self.is_replaying:
                self.run.check_replay(self.requests[self._path.back()])
            elif self.forks:
                self.requests.append(self.run.request)
                self.totals.push_back(self.run.total)
                self.agreements.push_back(self.run.agreement)
        return 0

    cdef int inspect(self, Visit* visit) except -1 nogil:
        visit.is_final = self.has_ended
        if self.forks and not self.has_ended:
            with gil:
                visit.key = self.number_state(self.run.request)
        return 0

    cdef Py_ssize_t number_state(self, Choose request) except -1:
        if request.state is None:
            return 0
        try:
            return self.state_keys.setdefault(
                (self.run.n_steps, request.site, request.state), len(self.state_keys) + 1
            )
        except TypeError:
            raise TypeError(
                f"At {self.run.place()}, the state {request.state!r:.60} is not hashable. Use a "
                "tuple in place of a list."
            ) from None

    cdef int finish(self, int state) except -1 nogil:
        with gil:
            self.endings[self.run.example] = self.run.result, self.run.total, self.run.agreement
        return 0

    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil:
        cdef int row
        with gil:
            row = self.describe_request(self.run.request, &candidates.site)
        candidates.offer(group, row)
        return 0

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        with gil:
            return self.run.costs(self.weights[self.run.example], costs)

    cdef int describe_request(self, Choose request, int* learner) except -1:
        """Return a row with a column for each choice: its score by the state, plus its own."""
        cdef int index, row, n_choices = len(request.choices), first_shared = NO_ROW
        cdef int first_joined = self.rows.rows.size()
        cdef TokenRow found
        cdef Site site = self.known_sites.get(request.site) or self.add_site(request.site)
        if site is None:
            return self.rows.open_sums(n_choices)
        cdef bint is_joined = request.features is not None or request.choice_features is None
        learner[0] = site.id if self.traits.sites else 0
        self.start_counting()
        if is_joined:
            site.number(request.choices, self.grow, self.run)
            self.describe_state(request.features, N_HEADS * learner[0] + JOINED, site)
        if request.choice_features is not None:
            first_shared = self.rows.rows.size()
            for features in self.run.by_choice(request.choice_features, "choice_features"):
                self.rows.open(N_HEADS * learner[0] + SHARED, NO_ROW)
                found = self.read_features(features)
                self.rows.add_numbered(site.id, 0, found.ids, found.values, found.size)

        row = self.rows.open_sums(n_choices)
        if is_joined:
            self.rows.add_terms(site.terms, first_joined)
        for index in range(0 if first_shared == NO_ROW else n_choices):
            self.rows.add_term(index, first_shared + index, 0)
        return row

    cdef Site add_site(self, name):
        """Return None for one that training never saw."""
        if name not in self.site_ids:
            if self.traits.sites:
                raise ValueError(
                    f"The 'learner' dict has no entry for site {name!r}, which the program reached "
                    f"at {self.run.place()}. Its sites are {list(self.traits.sites)}; an unnamed "
                    "one is None."
                )
            if not self.grow:
                return None
            self.site_ids[name] = len(self.site_ids)
            self.choice_ids.append({})
        id = self.site_ids[name]
        return self.known_sites.setdefault(name, Site(id, self.choice_ids[id]))

    cdef int describe_state(self, features, int head, Site site) except -1:
        """Open a row for each band that has a choice on offer. All get the same features."""
        cdef size_t index
        cdef TokenRow found
        for index in range(site.bands.size()):
            self.rows.open(head, NO_ROW)
            if index == 0:
                found = self.read_features(features() if callable(features) else features)
            self.rows.add_keyed(site.id, site.bands[index], 0, 0, 1)
            self.rows.add_numbered(site.id, site.bands[index], found.ids, found.values, found.size)
        return 0

    cdef TokenRow read_features(self, features) except *:
        """Return those that are known and survive the open row's dropout."""
        cdef TokenRow found = self.run.read(self.reader, features)
        return self.reader.drop_some(found, self.rows, self.is_counting)

    cdef int start_counting(self) except -1:
        """Count features once for each step of an example, however often training comes by."""
        cdef int64_t* n_counted = &self.n_counted[self.run.example]
        self.is_counting = not self.rows.dropouts.empty() and self.run.n_steps >= n_counted[0]
        if self.is_counting:
            n_counted[0] = self.run.n_steps + 1
        return 0


cdef bint are_identical(tuple one, tuple other) noexcept:
    cdef Py_ssize_t index
    if len(one) != len(other):
        return False
    for index in range(len(one)):
        if PyTuple_GET_ITEM(one, index) != PyTuple_GET_ITEM(other, index):
            return False
    return True
