"""Order-free tagging with relabelling: each move puts a label anywhere, also over an earlier one.

A position is on offer again once a label near it has changed. Without that rule, a move that keeps
a label would change nothing, and so be chosen forever.
"""

from collections.abc import Generator, Sequence
from functools import partial
from typing import Any

from crsklearn import ProgramEstimator, choose, reward
from crsklearn.learners import CRank

from .drafts import Draft, Label, describe

#: A position and the label to put there.
Move = tuple[int, Label]


def tag(
    tokens: Sequence[Any],
    truth: Sequence[Label] | None = None,
    *,
    labels: Sequence[Label],
    context: int,
    max_visits: int,
) -> Generator[Any, Any, Draft]:
    draft = [None] * len(tokens)
    visits = [0] * len(tokens)
    stale = set(range(len(tokens)))

    def errors_added(move: Move) -> int:
        t, label = move
        return 0 if truth is None else (draft[t] == truth[t]) - (label == truth[t])

    while positions := [t for t in sorted(stale) if visits[t] < max_visits]:
        moves = {}
        for t in positions:
            features = describe(tokens, draft, t, context)
            for label in labels:
                kind = "fill" if draft[t] is None else "keep" if label == draft[t] else "change"
                # Nesting the features under the label gives them a weight for each label.
                moves[t, label] = {f"label {label}": features, "kind": kind}
        t, label = yield choose(moves, choice_features=moves, cost=errors_added)
        yield reward(-errors_added((t, label)))

        if label != draft[t]:
            stale.update(near for near in range(len(draft)) if abs(near - t) <= context)
        stale.remove(t)
        draft[t] = label
        visits[t] += 1
    return draft


def relabelling_tagger(
    labels: Sequence[Label], context: int, max_visits: int = 3
) -> ProgramEstimator:
    program = partial(tag, labels=labels, context=context, max_visits=max_visits)
    return ProgramEstimator(program, learner=CRank(decomposition="best_against_all"), max_iter=3)
