"""Driving a program's generator from one `choose` to the next, and reading what it asks."""

from collections.abc import Generator, Mapping, Sized

cimport cython
from cpython.object cimport PyObject, PyObject_RichCompareBool, Py_EQ
from cpython.ref cimport Py_DECREF
from libc.float cimport FLT_MAX
from libc.math cimport fabs
from libcpp.algorithm cimport min_element

from crsklearn._native.vector cimport vector
from crsklearn.programs._requests cimport Reward

from crsklearn._engine.decoding.interrupts import EndlessEpisodeError
from crsklearn._user_code.symbols import SymbolTable
from crsklearn.features._checks import InputError

cdef extern from "Python.h":
    enum:
        PYGEN_RETURN
    int PyIter_Send(object generator, object value, PyObject** result) except -1
    bint PyGen_Check(object candidate)


cdef enum:
    # Rewards are not steps, so a loop that yields nothing else needs a limit of its own.
    MOST_REWARDS_IN_A_ROW = 1000000


@cython.final
cdef class ProgramRun:
    def __init__(
        self, program, tuple arguments, Py_ssize_t example, Py_ssize_t max_steps,
        Py_ssize_t n_steps=0,
    ):
        cdef double reward = 0
        self.example, self.max_steps, self.n_steps = example, max_steps, n_steps
        self.generator = program(*arguments)
        if not (PyGen_Check(self.generator) or isinstance(self.generator, Generator)):
            raise TypeError(
                f"A program must be a generator function, but {program!r} returned "
                f"{self.generator!r:.40}. Write `choice = yield choose(...)`."
            )
        self.resume(None, &reward)

    cdef int take(self, int index, double* reward) except -1:
        self.n_steps += 1
        return self.resume(self.request.choices[index], reward)

    cdef int resume(self, answer, double* reward) except -1:
        cdef PyObject* sent
        cdef int status
        cdef Py_ssize_t most_rewards = max(self.max_steps, MOST_REWARDS_IN_A_ROW)
        self.request = None
        for _ in range(most_rewards + 1):
            try:
                status = PyIter_Send(self.generator, answer, &sent)
            except Exception as error:
                error.add_note(f"The program was at {self.place()}.")
                raise
            yielded = <object>sent
            Py_DECREF(yielded)
            if status == PYGEN_RETURN:
                self.result = yielded
                return 0
            if type(yielded) is Choose:
                if self.n_steps == self.max_steps:
                    break
                self.request = <Choose>yielded
                return 0
            if type(yielded) is not Reward:
                raise TypeError(
                    f"At {self.place()}, the program yielded {yielded!r:.60}. It may yield only "
                    "choose(...) and reward(...). Call another program with `yield from`."
                )
            reward[0] += (<Reward>yielded).value
            self.total += (<Reward>yielded).value
            self.has_rewards, answer = True, None
        else:
            raise EndlessEpisodeError(
                f"At {self.place()}, the program yielded more rewards in a row than the limit of "
                f"{most_rewards:,}. If it is not endless, yield their sum, or set max_steps to a "
                "higher limit."
            )
        raise EndlessEpisodeError(
            f"The program did not end within max_steps={self.max_steps} on example "
            f"{self.example}. It must end whatever is chosen, since training makes bad choices "
            "too, and a `resume` must start it at its own choose."
        )

    cdef int check_replay(self, Choose earlier) except -1:
        cdef Choose now = self.request
        if now is None or earlier is None:
            if now is earlier:
                return 0
        elif now.site == earlier.site and may_be_equal(now.choices, earlier.choices):
            return 0
        raise RuntimeError(
            f"Replayed with the same choices, the program went another way at {self.place()}: "
            f"it came to {now or 'its end'!s:.200} in place of {earlier or 'its end'!s:.200}. "
            "A program must not draw random numbers, change its arguments or keep state "
            "between calls, and `resume` must start at its own choose."
        )

    cdef TokenRow read(self, FeatureReader reader, features) except *:
        if features is None:
            return TokenRow(NULL, NULL, 0)
        try:
            return reader.read(features)
        except InputError as error:
            key = "" if error.key is None else f", key {error.key!r}"
            raise error.kind(f"At {self.place()}{key}: {error.problem}.") from None

    cdef int costs(self, float weight, float* costs) except -1:
        if self.request.oracle is not None:
            self.ask_oracle(weight, costs)
        elif self.request.cost is not None:
            self.read_costs(weight, costs)
        else:
            return False
        return True

    cdef double judge(self, int index) except? -1:
        cdef vector[float] costs
        if self.request.oracle is not None:
            return are_equal(self.request.choices[index], self.request.oracle)
        find_sound_costs(self, costs)
        return -costs[index]

    cdef int ask_oracle(self, float weight, float* costs) except -1:
        cdef Py_ssize_t index
        cdef bint is_right, is_found = False
        cdef Choose request = self.request
        for index in range(len(request.choices)):
            is_right = are_equal(request.choices[index], request.oracle)
            costs[index] = 0 if is_right else weight
            is_found |= is_right
        if not is_found:
            raise ValueError(
                f"At {self.place()}, the oracle {request.oracle!r:.60} is not among the "
                f"choices {request.choices!r:.200}. Where no choice is correct, give oracle=None "
                "or a cost for each."
            )
        return 0

    cdef int read_costs(self, float weight, float* costs) except -1:
        cdef vector[double] given
        cdef double lowest = FLT_MAX
        cdef size_t index
        for cost in self.by_choice(self.request.cost, "cost"):
            try:
                given.push_back(cost)
            except TypeError:
                raise TypeError(f"At {self.place()}, a cost is {cost!r:.60}, not a number.")
            if not fabs(given.back()) <= FLT_MAX / 2:
                raise ValueError(
                    f"At {self.place()}, a cost is {cost}. Costs must be finite: leave a "
                    "forbidden choice out of the choices."
                )
            lowest = min(lowest, given.back())
        for index in range(given.size()):
            costs[index] = (given[index] - lowest) * weight
        return 0

    cdef list by_choice(self, given, str name):
        """List what a callable, a mapping or a sequence gives for each choice."""
        cdef tuple choices = self.request.choices
        if callable(given):
            return [given(choice) for choice in choices]
        if type(given) is not list and isinstance(given, Mapping):
            try:
                return [given[choice] for choice in choices]
            except KeyError as error:
                raise ValueError(
                    f"At {self.place()}, {name} has no entry for the choice {error}."
                ) from None
        if not isinstance(given, Sized):
            raise TypeError(
                f"At {self.place()}, {name} must be a callable, a sequence or a mapping, not "
                f"{given!r:.60}."
            )
        cdef list entries = list(given)
        if len(entries) != len(choices):
            raise ValueError(
                f"At {self.place()}, there are {len(choices)} choices, but {name} has "
                f"{len(entries)} entries."
            )
        return entries

    cdef str place(self):
        place = f"example {self.example}, step {self.n_steps}"
        if self.request is None or self.request.site is None:
            return place
        return f"{place}, site {self.request.site!r}"


cdef inline bint are_equal(one, other) except -1:
    # Labels are mostly strings, whose cached hashes tell them apart at once.
    if type(one) is str and type(other) is str and hash(one) != hash(other):
        return False
    return PyObject_RichCompareBool(one, other, Py_EQ)


cdef bint may_be_equal(one, other) except -1:
    """Compare plain values only: a replay makes other objects anew, and may have changed them."""
    if one is other:
        return True
    if type(one) is not type(other):
        return False
    if not isinstance(one, tuple):
        return not isinstance(one, (str, bytes, int, float)) or one == other or one != one
    if len(one) != len(other):
        return False
    for index in range(len(one)):
        if not may_be_equal(one[index], other[index]):
            return False
    return True


cdef enum:
    MOST_DECISIONS = 500


def mean_feature_count(problem):
    """Return the mean number of features behind a choice, early in some of the examples."""
    cdef FeatureReader reader = FeatureReader(SymbolTable(), bytearray(), grow=True)
    cdef ProgramRun run
    cdef double reward = 0, total = 0
    cdef Py_ssize_t n_decisions = 0
    examples = problem.some_examples()
    for example in examples:
        run = ProgramRun(problem.program, problem.arguments[example], example, problem.max_steps)
        while run.request is not None and run.n_steps < MOST_DECISIONS // len(examples):
            total += count_features(run, reader)
            n_decisions += 1
            run.take(cheapest(run), &reward)
    return total / max(n_decisions, 1)


cdef double count_features(ProgramRun run, FeatureReader reader) except -1:
    cdef double total = 0
    of_state, of_choices = run.request.features, run.request.choice_features
    if of_choices is not None:
        for features in run.by_choice(of_choices, "choice_features"):
            total += run.read(reader, features).size
        total /= len(run.request.choices)
    return total + run.read(reader, of_state() if callable(of_state) else of_state).size


cdef int find_sound_costs(ProgramRun run, vector[float]& costs) except -1:
    costs.assign(len(run.request.choices), 0)
    try:
        run.costs(1, costs.data())
    except Exception:  # a fault only to a learner that reads them, and that one will report it
        pass
    return 0


cdef int cheapest(ProgramRun run) except -1:
    cdef vector[float] costs
    find_sound_costs(run, costs)
    return min_element(costs.data(), costs.data() + costs.size()) - costs.data()
