"""Two-step order-free tagging: choose a position, then its label.

The labels have an oracle. Nothing says which position is best to do next, so that site has a
learner of its own. It learns what reward a position's label will earn, and takes the surest first.
"""

from collections.abc import Generator, Sequence
from functools import partial
from typing import Any

from crsklearn import ProgramEstimator, choose, reward
from crsklearn.learners import CRank, Sarsa

from .drafts import Draft, Label, describe


def tag(
    tokens: Sequence[Any],
    truth: Sequence[Label] | None = None,
    *,
    labels: Sequence[Label],
    context: int,
) -> Generator[Any, Any, Draft]:
    draft = [None] * len(tokens)
    while blanks := [t for t, label in enumerate(draft) if label is None]:
        features = {t: describe(tokens, draft, t, context) for t in blanks}
        t = yield choose(blanks, choice_features=features, site="position")

        correct = None if truth is None else truth[t]
        draft[t] = yield choose(labels, features=features[t], oracle=correct, site="label")
        yield reward(draft[t] == correct)
    return draft


def two_step_tagger(labels: Sequence[Label], context: int) -> ProgramEstimator:
    program = partial(tag, labels=labels, context=context)
    learners = {"position": Sarsa(discount=0), "label": CRank(dropout=0.1)}
    return ProgramEstimator(program, learner=learners)
