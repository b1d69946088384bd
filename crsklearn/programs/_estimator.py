"""The estimator that learns the choices of a user's program."""

import inspect
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from crsklearn._engine.policy import LinearPolicy
from crsklearn._estimator.by_choice_site import ChoiceSiteEstimator
from crsklearn._estimator.callbacks import NoTargets
from crsklearn._estimator.docstrings import docs_from, inherit_docs
from crsklearn._estimator.params import check_integer, store_params
from crsklearn._estimator.training import EngineModel, Holdout
from crsklearn._input.ragged import Predictions
from crsklearn._input.weights import relative_weights
from crsklearn._parallel.prediction import in_processes
from crsklearn._user_code.estimator import UserCodeEstimator, UserCodeModel, UserCodeTrainingSet
from crsklearn._user_code.examples import read_examples, read_weights
from crsklearn._user_code.shards import equal_their_copies
from crsklearn._user_code.symbols import SymbolTable
from crsklearn.programs._explainer import ProgramExplainer
from crsklearn.programs._problem import ProgramProblem
from crsklearn.programs._task import ProgramTask

#: The result of a call, its rewards, its agreement with the oracle, and whether there are rewards.
_Ending = tuple[Any, float, float, bool]


class _ProgramTrainingSet(UserCodeTrainingSet):
    task: ProgramTask

    def make_model(self, trained: EngineModel, holdout: Holdout) -> UserCodeModel:
        is_judged = self._problem.judges and not self.task.has_rewards
        return replace(super().make_model(trained, holdout), is_judged=is_judged)


@inherit_docs
class ProgramEstimator(UserCodeEstimator, ChoiceSiteEstimator[UserCodeModel]):
    """Learn to make the choices of a program.

    A program is a generator function that yields `choose` and `reward`, and returns its
    prediction. It is called as ``program(x, y)`` in `fit` and `score`, and as ``program(x)`` in
    `predict` or where there is no `y`. Under beams and rollouts it must be deterministic given its
    choices, because they go back to a state by running it again.

    Parameters
    ----------
    program : callable
        The generator function. It is pickled by reference, like any function.
    beam_size : int, default=1
        How many runs of the program are followed at once.
    max_steps : int, default=100_000
        The most choices that one call may make. More is an error.
    learner : learner or dict, default=None
        One of `crsklearn.learners`, or a dict with one for each `site` of the program, in which
        the unnamed site is None. None is ``CRank()``. A dict's nested parameters are named as in
        ``learner__SITE__loss``.
    warm_start : bool, default=False
        Let `fit` go on from the fitted model, also with new features, choices and sites.

    Attributes
    ----------
    history_ : list of dict
        For each epoch its number ("epoch"), the mean "loss" of a decision, the mean reward from
        an episode's first choice on ("train_score") and, under `early_stopping`, the same for
        the held-out examples ("validation_score").

    Notes
    -----
    A replay that comes to another site or other choices raises RuntimeError. It compares strings,
    numbers and tuples of them by value, and other choices only by type. Pass costly features as
    functions, which replays do not call. With ``beam_size=1``, prediction and the learners from
    rewards never replay.

    To suit ``learning_rate="auto"`` to the number of features, `fit` first takes up to 500 choices
    in up to 25 examples. The "auto" settings of `Sarsa`, `QLearning`, `MonteCarloControl` and
    `OLPOMDP` also play a few examples at random. Numbers spare those calls.

    Examples
    --------
    >>> from crsklearn import ProgramEstimator, choose, reward
    >>> def tag(words, labels=None):
    ...     out = []
    ...     for t, word in enumerate(words):
    ...         truth = None if labels is None else labels[t]
    ...         out.append((yield choose(["noun", "verb"], features={"w": word}, oracle=truth)))
    ...         yield reward(out[-1] == truth)
    ...     return out
    >>> X, y = [["dogs", "bark"]] * 5, [["noun", "verb"]] * 5
    >>> model = ProgramEstimator(tag, random_state=0).fit(X, y)
    >>> model.predict([["bark", "dogs"]])
    [['verb', 'noun']]
    >>> model.score(X, y)
    2.0
    """

    _explainer = ProgramExplainer

    def __init__(
        self,
        program: Callable[..., Any],
        *,
        beam_size: int = 1,
        max_steps: int = 100_000,
        learner: Any = None,
        max_iter: int = 10,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        warm_start: bool = False,
        n_shards: int = 1,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        store_params(locals())

    def fit(
        self, X: Iterable[Any], y: Iterable[Any] | None = None, sample_weight: Any = None
    ) -> Self:
        """Learn from the program's oracles, costs and rewards.

        Parameters
        ----------
        X : iterable
            The program's first argument, for each example. A DataFrame gives a dict for each row.
        y : iterable, default=None
            Its second argument, if it needs one.
        sample_weight : iterable of float, default=None
            Scales each example's costs and rewards. Only the proportions matter.

        Returns
        -------
        self
        """
        sizes = _sizes(X)
        self._fit(X, y, sample_weight)
        policy = self._current_model().policy
        if _sizes(X) != sizes:
            warnings.warn(
                "The program has changed the examples in X. It runs many times on each, so later "
                "runs saw other input. Let it work on a copy, such as `left = list(items)`.",
                stacklevel=2,
            )
        elif isinstance(policy, LinearPolicy) and all(head.is_zero() for head in policy.heads):
            warnings.warn(
                "Nothing was learned, so the first choice will always be taken. The program must "
                "`yield choose(...)` with features, and either give it an oracle or costs, or "
                "then `yield reward(...)`. Learners such as Sarsa use only the rewards."
                + (" If the program needs y for that, pass it to fit." if y is None else ""),
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    @docs_from(fit)
    def partial_fit(
        self, X: Iterable[Any], y: Iterable[Any] | None = None, sample_weight: Any = None
    ) -> Self:
        """Take one epoch over a batch, going on from what was learned before.

        A batch may bring new features, choices and sites. A call also takes time in proportion to
        the model. `history_` keeps the last 1,000 calls. Weights compare within a batch.
        """
        self._fit(X, y, sample_weight, partial=True)
        return self

    def predict(self, X: Iterable[Any]) -> Predictions[Any]:
        """Run the program on each example, with the learned choices.

        Parameters
        ----------
        X : iterable
            The program's argument, for each example.

        Returns
        -------
        list
            What the program returned for each.
        """
        return Predictions(
            result for result, *_ in self._run(_read_arguments(X, None), judges=False)
        )

    @docs_from(predict)
    def predict_nbest(self, X: Iterable[Any], n: int) -> Predictions[list[tuple[Any, float]]]:
        """Give the results of each example's `n` best runs, with their scores.

        The search has a beam of `beam_size` or `n`, whichever is larger. So the first result is
        that of `predict` if `n` is at most `beam_size`, and may be a better one otherwise.

        Parameters
        ----------
        n : int
            How many runs to give. An example that has fewer gets all of them.

        Returns
        -------
        list of lists of (result, score)
            Best first. The runs differ in their choices, and may still return the same. Scores
            compare within an example.
        """
        model, arguments = self._current_model(), _read_arguments(X, None)
        task = ProgramTask(self._problem(arguments, model.symbols))
        return model.rank(task, n, lambda: [task.endings[i][0] for i in range(len(arguments))])

    @docs_from(fit)
    def score(
        self, X: Iterable[Any], y: Iterable[Any] | None = None, sample_weight: Any = None
    ) -> float:
        """Return the mean total reward of the learned choices.

        A program that yields no reward, here or in `fit`, earns 1 for each choice that agrees
        with its oracle, or pays the choice's cost.

        Parameters
        ----------
        sample_weight : iterable of float, default=None
            The weight of each example in the mean.

        Returns
        -------
        float
        """
        arguments = _read_arguments(X, y)
        weights = read_weights(sample_weight, len(arguments))
        _, totals, agreements, has_rewards = zip(*self._run(arguments, judges=True), strict=True)
        return float(np.average(totals if any(has_rewards) else agreements, weights=weights))

    def _training_set(
        self, X: Any, y: Any, sample_weight: Any, earlier: UserCodeModel | None
    ) -> UserCodeTrainingSet:
        arguments = _read_arguments(X, y)
        weights = relative_weights(read_weights(sample_weight, len(arguments)))
        symbols = SymbolTable.for_learners(
            self.learner if isinstance(self.learner, Mapping) else ()
        )
        if earlier:
            if symbols.learner_sites != earlier.symbols.learner_sites:
                raise ValueError(
                    "warm_start needs a learner for the same sites as before, in the same order: "
                    f"{list(earlier.symbols.learner_sites) or 'one for all'}."
                )
            symbols = earlier.symbols.copy()
        problem = replace(self._problem(arguments, symbols), weights=weights, grow=True)
        problem.judges = earlier is None or earlier.is_judged
        return _ProgramTrainingSet(ProgramTask, problem)

    def _problem(self, arguments: list[tuple[Any, ...]], symbols: SymbolTable) -> ProgramProblem:
        """Return the problem for prediction, which has equal weights and learns no new names."""
        if not callable(self.program):
            raise TypeError(
                "The 'program' parameter of ProgramEstimator must be a generator function, not "
                f"yet called. Got {self.program!r} instead."
            )
        if arguments:
            _check_call(self.program, arguments[-1])
        check_integer(self, "max_steps", 1, 2**31 - 1)
        weights = np.ones(len(arguments), np.float32)
        return ProgramProblem(self.program, arguments, weights, symbols, int(self.max_steps))

    def _run(self, arguments: list[tuple[Any, ...]], *, judges: bool) -> list[_Ending]:
        snapshot = copy(self)  # so that every part has the same model
        model = snapshot._current_model()
        is_divisible = self.n_jobs is not None and len(arguments) > 1
        if is_divisible and equal_their_copies(chain.from_iterable(model.symbols.choices)):
            return in_processes(self, partial(snapshot._run_from, judges), arguments)
        return snapshot._run_from(judges, arguments, 0)

    def _run_from(self, judges: bool, arguments: list[Any], first: int) -> list[_Ending]:
        """Likewise, for examples that errors are to number from `first`."""
        model, arguments = self._current_model(), [None] * first + arguments
        task = ProgramTask(
            replace(self._problem(arguments, model.symbols), judges=judges and model.is_judged)
        )
        model.play(task, first)
        return [
            (*task.endings[example], task.has_rewards) for example in range(first, len(arguments))
        ]


def _read_arguments(X: Any, y: Any) -> list[tuple[Any, ...]]:
    inputs = read_examples(X, "X")
    if y is None or isinstance(y, NoTargets):
        return [(x,) for x in inputs]
    targets = read_examples(y, "y")
    if len(inputs) != len(targets):
        raise ValueError(f"X has {len(inputs)} examples, but y has {len(targets)}.")
    return list(zip(inputs, targets, strict=True))


def _sizes(X: Any) -> list[int]:
    """Return the lengths of the examples that a program could use up, without using up `X`."""
    examples = X if isinstance(X, list | tuple) else ()
    return [len(x) for x in examples if isinstance(x, list | dict | set | deque)]


def _check_call(program: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    try:
        signature = inspect.signature(program, follow_wrapped=False)
    except (TypeError, ValueError):  # compiled code may have none
        return
    try:
        signature.bind(*arguments)
    except TypeError as error:
        raise TypeError(
            f"The program cannot be called as program({'x' if len(arguments) == 1 else 'x, y'}): "
            f"{error}. `predict` passes only x, and `fit` and `score` also pass y if they get "
            "one. So define it as `def program(x, y=None)`."
        ) from None
