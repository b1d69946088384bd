"""Gibbs-style voting: one model sweeps the sequence in shuffled orders, and each sweep votes.

Unlike a Gibbs sampler, it takes the best label at each visit, and it learns among its own guesses
instead of the true neighbours.
"""

import random
from collections import Counter
from collections.abc import Generator, Sequence
from functools import partial
from typing import Any

from crsklearn import ProgramEstimator, choose, reward
from crsklearn.learners import CRank

from .drafts import Draft, Label, describe, n_correct


def tag(
    tokens: Sequence[Any],
    truth: Sequence[Label] | None = None,
    *,
    labels: Sequence[Label],
    context: int,
    n_sweeps: int,
) -> Generator[Any, Any, Draft]:
    rng = random.Random(0)  # seeded in each call, so that a replay takes the same course
    draft = [None] * len(tokens)
    votes = [Counter() for _ in draft]
    for _ in range(n_sweeps):
        for t in rng.sample(range(len(draft)), len(draft)):
            draft[t] = yield choose(
                labels,
                features=describe(tokens, draft, t, context),
                oracle=None if truth is None else truth[t],
            )
            votes[t][draft[t]] += 1
    elected = [max(ballot, key=ballot.get) for ballot in votes]
    yield reward(n_correct(elected, truth))
    return elected


def voting_tagger(labels: Sequence[Label], context: int, n_sweeps: int = 5) -> ProgramEstimator:
    program = partial(tag, labels=labels, context=context, n_sweeps=n_sweeps)
    return ProgramEstimator(program, learner=CRank(dropout=0.1))
