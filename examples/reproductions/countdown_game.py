"""The numbers game of Countdown, as a search problem. `countdown.py` learns to play it.

Six numbers are to be combined into a target by + - * /. Each is used at most once, and every result
must be a positive integer. The rules and the idea of the features are from Francis Maes,
"Choose-Reward Algorithms: Learning the Inference Procedure".
"""

import random
from collections.abc import Iterator
from functools import cache
from itertools import combinations, pairwise
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn.search import SearchProblem

Integers = NDArray[np.int64]

TILES = [*range(1, 11), *range(1, 11), 25, 50, 75, 100]
SIZES = [0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, inf]
SUBJECTS = ["sum to t", "product to t", "n to t", "n to t + a", "n to t - a", "n to t / a"]
FACTS = [
    *(f"{side} by {size}" for size in SIZES for side in ("over", "under")),
    *(f"goes {quotient} times, off by {size}" for quotient in SIZES for size in SIZES),
]


class Position(NamedTuple):
    target: int
    numbers: tuple[int, ...]  # in falling order
    move: tuple[int, str, int, int] | None = None  # the one that led here, as in (6, "*", 7, 42)


class Countdown(SearchProblem):
    def successors(self, node: Position) -> Iterator[Position]:
        for a, b in dict.fromkeys(combinations(node.numbers, 2)):
            rest = list(node.numbers)
            rest.remove(a)
            rest.remove(b)
            quotient = 0 if a % b else a // b
            for sign, result in ("+", a + b), ("*", a * b), ("-", a - b), ("/", quotient):
                if result:
                    numbers = tuple(sorted([*rest, result], reverse=True))
                    yield Position(node.target, numbers, (a, sign, b, result))

    def is_goal(self, node: Position) -> bool:
        return node.target in node.numbers

    def key(self, node: Position) -> tuple[int, ...]:
        return node.numbers  # whatever the moves that led to them

    def batch_features(self, nodes: list[Position]) -> list[list[str]]:
        """Compare the numbers with the target, and with what it becomes once one is set aside."""
        target, n_left = nodes[0].target, len(nodes[0].numbers)
        numbers = np.array([node.numbers for node in nodes])
        number, aside = (numbers[:, places] for places in np.nonzero(~np.eye(n_left, dtype=bool)))
        comparisons = [  # in the order of SUBJECTS; a goal of 0 stands for none
            (numbers.sum(axis=1, keepdims=True), target),
            (numbers.prod(axis=1, keepdims=True), target),
            (numbers, target),
            (number, target + aside),
            (number, abs(target - aside)),
            (number, np.where(target % aside, 0, target // aside)),
        ]
        values = np.hstack([value for value, _ in comparisons])
        goals = np.hstack([goal + 0 * value for value, goal in comparisons])
        subjects = np.repeat(range(len(SUBJECTS)), [value.shape[1] for value, _ in comparisons])

        holds = np.zeros((len(nodes), len(SUBJECTS), len(FACTS)), bool)
        rows, columns = goals.nonzero()
        holds[rows, subjects[columns], compare(values[rows, columns], goals[rows, columns])] = True
        holds = holds.reshape(len(nodes), -1)
        names = feature_names(n_left)[holds.nonzero()[1]].ravel().tolist()
        ends = 2 * holds.sum(axis=1).cumsum()
        return [names[start:end] for start, end in pairwise([0, *ends.tolist()])]


def compare(values: Integers, goals: Integers) -> Integers:
    """Return two indices into FACTS: how far a value is from its goal, and from dividing it."""
    quotients, remainders = np.divmod(goals, values)
    distances = 2 * rough(abs(goals - values)) + (values < goals)
    to_multiples = np.minimum(remainders, values - remainders)
    return np.array([distances, len(SIZES) * (2 + rough(quotients)) + rough(to_multiples)])


def rough(sizes: Integers) -> Integers:
    """Round up to the next of SIZES, and return its index."""
    return np.searchsorted(SIZES[:-1], sizes)


@cache
def feature_names(n_left: int) -> NDArray[np.object_]:
    """Name each fact about each subject twice: in general, and for this many numbers left."""
    names = [
        f"{subject}: {fact}{when}"
        for subject in SUBJECTS
        for fact in FACTS
        for when in ("", f", {n_left} left")
    ]
    return np.array(names, object).reshape(-1, 2)


def deal(n_games: int, seed: int) -> list[Position]:
    rng = random.Random(seed)
    hands = (tuple(sorted(rng.sample(TILES, 6), reverse=True)) for _ in range(n_games))
    return [Position(rng.randint(100, 999), hand) for hand in hands]
