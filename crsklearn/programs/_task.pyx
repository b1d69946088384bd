"""A user's program as a task of the engine. Its states are copied by replaying their choices."""

import numpy as np

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING
from cpython.object cimport Py_EQ, PyObject_RichCompareBool
from libc.float cimport FLT_MAX
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint8_t
from libcpp.vector cimport vector

from crsklearn._engine.candidates cimport Action, Candidates
from crsklearn._engine.rewinding cimport RewindingTask, Visit
from crsklearn._engine.rows cimport NO_ROW
from crsklearn._engine.weights cimport Feature
from crsklearn.features._named cimport NamedReader, TokenRow
from crsklearn.programs._requests cimport Choose
from crsklearn.programs._run cimport Run

from collections.abc import Mapping, Sized

from crsklearn.features._checks import InputError

cdef enum:
    # The heads of a learner. Keys are (site, band of choices, 1 + feature), with 0 for the bias.
    JOINED = 0
    SHARED = 1
    N_HEADS = 2
    BAND = 16  # how many choices one row scores; their number is not known beforehand
    UNSEEN = -1


@cython.final
cdef class ProgramTask(RewindingTask):
    """Run the program of a `ProgramProblem`."""

    cdef readonly dict endings  # the return value and total reward of each finished example
    cdef object problem
    cdef const float[::1] weights
    cdef bint grow
    cdef dict site_ids
    cdef list choice_ids
    cdef NamedReader reader
    cdef bytearray counts
    cdef int64_t[::1] n_counted

    cdef Run run
    cdef bint has_ended
    cdef list requests  # by state, if there will be replays to check

    # For the decision in hand
    cdef bint drops, is_counting
    cdef vector[int] ids  # by choice
    cdef vector[int] band_rows
    cdef vector[Feature] kept

    def __init__(self, problem):
        lexicon = problem.lexicon
        self.problem, self.weights, self.grow = problem, problem.weights, problem.grow
        self.site_ids, self.choice_ids = lexicon.sites, lexicon.choices
        self.reader = NamedReader(lexicon.vocabulary, lexicon.widths, grow=problem.grow)
        self.counts, self.n_counted = problem.counts, problem.n_counted
        self.endings = {}
        self.n_examples = len(problem.arguments)
        self.sites = lexicon.learner_sites
        self.heads = ((0, BAND), (0, 1)) * max(len(self.sites), 1)
        self.knows_every_state = True
        self.flush_interval = 256

    def input_counts(self):
        return np.empty(0, np.int64), 0

    def name_decision(self):
        return f"the choose at {self.run.place()}"

    cdef int begin(self, Py_ssize_t example) except -1 nogil:
        with gil:
            self.call(example)
            self.requests = [self.run.request]
        return 0

    cdef int rewind(self, int depth) except -1 nogil:
        with gil:
            self.call(self.run.example)
            self.run.check_course(self.requests[0])
        return 0

    cdef int call(self, Py_ssize_t example) except -1:
        problem = self.problem
        self.run = Run(problem.program, problem.arguments[example], example, problem.max_steps)
        self.has_ended = self.run.request is None
        return 0

    cdef int advance(self, Action action, double* reward) except -1 nogil:
        cdef double earned = 0
        with gil:
            self.run.take(action.column, &earned)
            reward[0] += earned * self.weights[self.run.example]
            self.has_ended = self.run.request is None
            if self.forks and self.is_replaying:
                self.run.check_course(self.requests[self._path.back()])
            elif self.forks:
                self.requests.append(self.run.request)
        return 0

    cdef int inspect(self, Visit* visit) except -1 nogil:
        visit.is_final = self.has_ended
        return 0

    cdef int finish(self, int state) except -1 nogil:
        with gil:
            self.endings[self.run.example] = self.run.result, self.run.total
        return 0

    cdef int describe(self, int state, int group, Candidates candidates) except -1 nogil:
        cdef int row
        with gil:
            row = self.describe_request(self.run.request, &candidates.site)
        candidates.offer(group, row)
        return 0

    cdef int costs(self, int state, int group, const uint8_t* valid, float* costs) except -1 nogil:
        with gil:
            if self.run.request.oracle is not None:
                self.ask_oracle(self.run.request, costs)
            elif self.run.request.cost is not None:
                self.read_costs(self.run.request, costs)
            else:
                return False
        return True

    # Features

    cdef int describe_request(self, Choose request, int* learner) except -1:
        """Return a row with a column for each choice: its score by the state, plus its own."""
        cdef int index, row, n_choices = len(request.choices), first_shared = NO_ROW
        cdef int site = self.find_site(request.site)
        learner[0] = site if self.sites else 0
        self.start_counting()
        self.ids.assign(n_choices, UNSEEN)
        if site != UNSEEN and (request.features is not None or request.choice_features is None):
            self.number_choices(request.choices, self.choice_ids[site])
            self.describe_state(request.features, N_HEADS * learner[0] + JOINED, site)
        if site != UNSEEN and request.choice_features is not None:
            first_shared = self.rows.rows.size()
            for features in self.by_choice(request.choice_features, "choice_features"):
                self.rows.open(N_HEADS * learner[0] + SHARED, NO_ROW)
                self.read_features(features)
                self.add_features(site, 0)

        row = self.rows.open_sums(n_choices)
        for index in range(n_choices):
            if self.ids[index] != UNSEEN:
                self.rows.add_term(
                    index, self.band_rows[self.ids[index] // BAND], self.ids[index] % BAND
                )
            if first_shared != NO_ROW:
                self.rows.add_term(index, first_shared + index, 0)
        return row

    cdef int find_site(self, name) except -2:
        site = self.site_ids.get(name)
        if site is not None:
            return site
        if self.sites:
            raise ValueError(
                f"The 'learner' dict has no entry for site {name!r}, which the program reached at "
                f"{self.run.place()}. Its sites are {list(self.sites)}; an unnamed one is None."
            )
        if not self.grow:
            return UNSEEN
        self.choice_ids.append({})
        return self.site_ids.setdefault(name, len(self.site_ids))

    cdef int number_choices(self, tuple choices, dict known) except -1:
        cdef Py_ssize_t index
        for index in range(len(choices)):
            try:
                number = known.get(choices[index])
            except TypeError:
                raise TypeError(
                    f"At {self.run.place()}, the choice {choices[index]!r:.60} is not hashable, so "
                    "it cannot have weights of its own. Use a tuple or an index, or describe the "
                    "choices by choice_features alone."
                ) from None
            if number is None and self.grow:
                number = known[choices[index]] = len(known)
            if number is not None:
                self.ids[index] = number
        self.band_rows.assign(len(known) // BAND + 1, NO_ROW)
        return 0

    cdef int describe_state(self, features, int head, int site) except -1:
        """Open a row for each band that has a choice on offer. All get the same features."""
        cdef int choice
        cdef bint is_read = False
        for choice in self.ids:
            if choice == UNSEEN or self.band_rows[choice // BAND] != NO_ROW:
                continue
            self.band_rows[choice // BAND] = self.rows.open(head, NO_ROW)
            if not is_read:
                self.read_features(features() if callable(features) else features)
                is_read = True
            self.rows.add_keyed(site, choice // BAND, 0, 0, 1)
            self.add_features(site, choice // BAND)
        return 0

    cdef int add_features(self, int site, int band) except -1:
        cdef Feature feature
        for feature in self.kept:
            self.rows.add_keyed(site, band, feature.id + 1, 0, feature.value)
        return 0

    cdef int read_features(self, features) except -1:
        """Put in `kept` those that are known and survive the open row's dropout."""
        cdef TokenRow found
        cdef Py_ssize_t index
        self.kept.clear()
        if features is None:
            return 0
        if type(features) is not dict and not isinstance(features, (list, set, frozenset, Mapping)):
            raise TypeError(
                f"At {self.run.place()}, features must be a dict or a list of names, not "
                f"{features!r:.60}. An array goes in a dict, under a key."
            )
        try:
            self.reader.read_alone(features, &found)
        except InputError as error:
            key = "" if error.key is None else f", key {error.key!r}"
            raise error.kind(f"At {self.run.place()}{key}: {error.problem}.") from None
        self.kept.resize(found.size)
        cdef Feature* end = self.kept.data()
        cdef const int64_t* counts = self.count(found) if self.drops else NULL
        for index in range(found.size):
            end.id, end.value = found.ids[index], 1 if found.values == NULL else found.values[index]
            end += <int>(counts == NULL or self.rows.survives(max(counts[end.id], 1)))
        self.kept.resize(end - self.kept.data())
        return 0

    cdef int start_counting(self) except -1:
        """Count features once for each step of an example, however often training comes by."""
        cdef int64_t* n_counted = &self.n_counted[self.run.example]
        self.drops = not self.rows.dropouts.empty()
        self.is_counting = self.drops and self.run.n_steps >= n_counted[0]
        if self.is_counting:
            n_counted[0] = self.run.n_steps + 1
        return 0

    cdef int64_t* count(self, TokenRow found) except NULL:
        """Return how often each feature has occurred, with these if they are to be counted."""
        cdef Py_ssize_t index, size = (self.reader.vocabulary.names.count + 1) * sizeof(int64_t)
        if len(self.counts) < size:
            self.counts.extend(bytes(size))
        cdef int64_t* counts = <int64_t*>PyByteArray_AS_STRING(self.counts)
        # Adding 0 has a use too: it takes the cache misses together, ahead of the random draws.
        for index in range(found.size):
            counts[found.ids[index]] += self.is_counting
        return counts

    # Costs

    cdef int ask_oracle(self, Choose request, float* costs) except -1:
        cdef Py_ssize_t index
        cdef bint is_right, is_found = False
        cdef float weight = self.weights[self.run.example]
        for index in range(len(request.choices)):
            is_right = PyObject_RichCompareBool(request.choices[index], request.oracle, Py_EQ)
            costs[index] = 0 if is_right else weight
            is_found |= is_right
        if not is_found:
            raise ValueError(
                f"At {self.run.place()}, the oracle {request.oracle!r:.60} is not among the "
                f"choices {request.choices!r:.200}. Where no choice is correct, give oracle=None "
                "or a cost for each."
            )
        return 0

    cdef int read_costs(self, Choose request, float* costs) except -1:
        cdef vector[double] given
        cdef double lowest = FLT_MAX
        cdef size_t index
        for cost in self.by_choice(request.cost, "cost"):
            try:
                given.push_back(cost)
            except TypeError:
                raise TypeError(f"At {self.run.place()}, a cost is {cost!r:.60}, not a number.")
            if not fabs(given.back()) <= FLT_MAX / 2:
                raise ValueError(
                    f"At {self.run.place()}, a cost is {cost}. Costs must be finite: leave a "
                    "forbidden choice out of the choices."
                )
            lowest = min(lowest, given.back())
        for index in range(given.size()):
            costs[index] = (given[index] - lowest) * self.weights[self.run.example]
        return 0

    cdef list by_choice(self, given, str name):
        """List what a callable, a mapping or a sequence gives for each choice."""
        cdef tuple choices = self.run.request.choices
        if callable(given):
            return [given(choice) for choice in choices]
        if type(given) is not list and isinstance(given, Mapping):
            try:
                return [given[choice] for choice in choices]
            except KeyError as error:
                raise ValueError(
                    f"At {self.run.place()}, {name} has no entry for the choice {error}."
                ) from None
        if not isinstance(given, Sized):
            raise TypeError(
                f"At {self.run.place()}, {name} must be a callable, a sequence or a mapping, not "
                f"{given!r:.60}."
            )
        cdef list entries = list(given)
        if len(entries) != len(choices):
            raise ValueError(
                f"At {self.run.place()}, there are {len(choices)} choices, but {name} has "
                f"{len(entries)} entries."
            )
        return entries
