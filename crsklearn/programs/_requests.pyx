# cython: binding=True
"""What a program yields: `choose` and `reward`."""

cimport cython
from libc.math cimport isfinite


@cython.final
@cython.freelist(4)
cdef class Choose:
    def __repr__(self):
        return f"choose({self.choices!r}, site={self.site!r})"


@cython.final
@cython.freelist(4)
cdef class Reward:
    def __repr__(self):
        return f"reward({self.value!r})"


def choose(
    choices, *, features=None, choice_features=None, oracle=None, cost=None, site=None, state=None,
    resume=None,
):
    """Ask the policy for one of `choices`: ``choice = yield choose(...)``.

    Parameters
    ----------
    choices : iterable
        What to choose from. They must be hashable, unless `choice_features` alone describes them.
    features : dict, list of str or callable, default=None
        The features of the state, by the rules for a tagger's token. Each has a weight for each
        choice. A callable takes no argument, and is called only if the choices are scored.
    choice_features : callable, sequence or mapping, default=None
        The features of each choice: a function of the choice, a sequence in the order of
        `choices`, or a mapping from them. All choices share these weights, so they serve choices
        that training never saw.
    oracle : object, default=None
        The correct choice, which costs 0 where the others cost 1. None means that it is not known.
    cost : callable, sequence or mapping, default=None
        In place of `oracle`, the reward that each choice gives up. Only differences matter.
    site : str, default=None
        A name for this kind of decision. Each site has its own weights.
    state : hashable, default=None
        All that the rest of the call depends on, such as the last two labels. Of the runs that
        come to this site with equal states after equally many choices, a beam keeps only the best.
        None merges nothing.
    resume : callable, default=None
        Takes no argument, and returns a new run of the whole program that starts with this
        `choose`. Beams and rollouts then need not replay the choices before it.

    Returns
    -------
    object
        A request for the program to yield. The ``yield`` evaluates to the choice.

    Examples
    --------
    >>> from crsklearn import ProgramEstimator, choose
    >>> def pick(words, answer=None):
    ...     return (yield choose(words, choice_features=lambda w: [w[-2:]], oracle=answer))
    >>> model = ProgramEstimator(pick, random_state=0)
    >>> model.fit([["red", "slowly"], ["cat", "gladly"]], ["slowly", "gladly"]).predict(
    ...     [["table", "warmly"]]
    ... )
    ['warmly']
    """
    cdef Choose request = Choose.__new__(Choose)
    if type(choices) is not list and isinstance(choices, (set, frozenset)):
        # A set's own order differs between processes, and the model would with it.
        choices = sorted(choices, key=repr)
    request.choices = tuple(choices)
    if not request.choices:
        raise ValueError("choose needs at least one choice, and was given none.")
    if oracle is not None and cost is not None:
        raise ValueError("choose takes an oracle or a cost, not both.")
    if site is not None and not isinstance(site, str):
        raise TypeError(f"The site of a choose must be a string or None. Got {site!r} instead.")
    if resume is not None and not callable(resume):
        raise TypeError(f"resume must be a function of no arguments. Got {resume!r} instead.")
    request.resume = resume
    request.features, request.choice_features = features, choice_features
    request.oracle, request.cost, request.site, request.state = oracle, cost, site, state
    return request


def reward(double value):
    """Add to the episode's total reward: ``yield reward(value)``.

    Parameters
    ----------
    value : float or bool
        A finite number. More is better.

    Returns
    -------
    object
        A request for the program to yield.

    Examples
    --------
    >>> from crsklearn import ProgramEstimator, choose, reward
    >>> def dress(weather):
    ...     coat = yield choose([False, True], features={"weather": weather})
    ...     yield reward(coat == (weather == "rain"))
    ...     return coat
    >>> ProgramEstimator(dress, random_state=0).fit(["rain", "sun"] * 5).predict(["rain", "sun"])
    [True, False]
    """
    if not isfinite(value):
        raise ValueError(f"A reward must be finite, not NaN or infinite. Got {value}.")
    cdef Reward request = Reward.__new__(Reward)
    request.value = value
    return request
