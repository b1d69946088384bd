"""Shards of a task that numbers its features and choices as it meets them."""

from collections.abc import Callable, Hashable, Iterable
from copy import copy, deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import ExampleIds, LinearPolicy
from crsklearn._parallel.shards import Shard, ShardJob
from crsklearn._user_code.symbols import SymbolTable, renumber
from crsklearn.features._encoder import merge_block_widths


class ShardResult(NamedTuple):
    """What a worker's copy of the problem has gathered."""

    symbols: SymbolTable
    counts: NDArray[np.int64]  # what it added to each feature's
    counted: Any
    has_solved: bool


class UserCodeJob(ShardJob):
    def __init__(self, make_task: Callable[[Any], Task], shared: Any) -> None:
        self._make_task, self._shared = make_task, shared

    def make_task(self) -> Task:
        """Work on copies of what grows, since a thread shares the driver's."""
        shared = self._shared
        self._own = own = copy(shared)
        own.symbols, own.counts = shared.symbols.copy(), bytearray(shared.counts)
        own.counted = shared.counted.copy()
        return self._make_task(own)

    def result(self, task: Task) -> ShardResult:
        own, size = self._own, len(self._own.symbols.vocabulary)
        counts = _as_counts(own.counts, size) - _as_counts(self._shared.counts, size)
        return ShardResult(own.symbols, counts, own.counted, getattr(task, "has_solved", False))


class UserCodeShard(Shard):
    """Workers grow copies of the symbol table, which are merged by name after each round.

    `problem` shares its `symbols` and `counts` with the whole task's, and has `counted` to itself.
    It keeps the examples' numbers, so that errors name the right one.
    """

    has_solved = False

    def __init__(
        self, examples: ExampleIds, make_task: Callable[[Any], Task], problem: Any
    ) -> None:
        super().__init__(examples, partial(make_task, problem))
        self._make_task, self._problem = make_task, problem

    def local_ids(self, examples: ExampleIds) -> ExampleIds:
        return examples

    def job(self) -> ShardJob:
        return UserCodeJob(self._make_task, self._problem)

    def adopt(self, policy: LinearPolicy, result: ShardResult) -> LinearPolicy:
        problem = self._problem
        sites, choices, features = _merge(problem.symbols, result.symbols)
        counts = _as_counts(problem.counts, len(problem.symbols.vocabulary))
        counts[features] += result.counts
        problem.counts[:], problem.counted = counts.tobytes(), result.counted
        self.has_solved |= result.has_solved
        heads = [renumber(weights, sites, choices, features) for weights in policy.heads]
        return replace(policy, heads=heads)


def equal_their_copies(choices: Iterable[Hashable]) -> bool:
    """Tell whether another process would know these choices again."""
    try:
        return all(deepcopy(choice) in {choice} for choice in choices)
    except TypeError:
        return False


def _as_counts(buffer: bytearray, size: int) -> NDArray[np.int64]:
    counts = np.frombuffer(bytes(buffer), np.int64)[:size]
    return np.pad(counts, (0, size - len(counts)))


def _merge(
    symbols: SymbolTable, other: SymbolTable
) -> tuple[list[int], list[list[int]], NDArray[Any]]:
    """Grow `symbols`, and return its ids for the sites, choices and features of `other`."""
    merge_block_widths(symbols.widths, other.widths)
    sites = [symbols.sites.setdefault(site, len(symbols.sites)) for site in other.sites]
    symbols.choices += [{} for _ in range(len(symbols.sites) - len(symbols.choices))]
    choices = []
    for site, met in zip(sites, other.choices, strict=True):
        known = symbols.choices[site]
        for choice in met:
            if choice not in known and not equal_their_copies([choice]):
                raise ValueError(
                    f"n_shards merges choices by value, but {choice!r:.60} is not equal to a copy "
                    "of itself. Use a string, a number, a tuple, an enum or a frozen dataclass."
                )
        choices.append([known.setdefault(choice, len(known)) for choice in met])
    everything = np.arange(len(other.vocabulary), dtype=np.int64)
    return sites, choices, symbols.vocabulary.adopt(other.vocabulary, everything)
