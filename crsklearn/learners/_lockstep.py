"""Episodes that advance together, since a call of a classifier costs far more than a row does."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.decoding.stepper import DecisionFeatures, FeatureIndex, Stepper
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import ExampleIds, make_optimizers
from crsklearn.learners._classifiers import FittedClassifier, MixedClassifiers

#: How many episodes are under way at once.
N_CONCURRENT = 256

#: A scorer for each kind of decision that training has seen.
Scorers = Mapping[int, FittedClassifier | MixedClassifiers]
#: An episode pauses with the decisions that it needs scored, and what should score them.
Request = tuple[Scorers, list[DecisionFeatures]]
#: At its end it returns its actions, as (group, column) pairs, and its loss.
Episode = Generator[Request, None, tuple[list[tuple[int, int]], float]]


def play_in_lockstep(
    task: Task,
    examples: ExampleIds,
    index: FeatureIndex,
    episode: Callable[[Stepper, int], Episode],
    **options: bool,
) -> Outcomes:
    """Play each episode on a copy of `task`, made with `options`, and replay it on `task`."""
    heads = make_optimizers(task)
    recorder = Stepper(task, heads, index)
    outcomes = np.empty((len(Outcomes._fields), len(examples)))
    waiting = enumerate(examples.tolist())

    def player() -> Iterator[Request]:
        stepper = Stepper(copy(task), heads, index, **options)
        for place, example in waiting:
            actions, loss = yield from episode(stepper, example)
            outcomes[:, place] = recorder.replay(example, actions), loss, len(actions)

    players = [player() for _ in examples[:N_CONCURRENT]]
    while requests := {each: request for each in players if (request := next(each, None))}:
        _answer(list(requests.values()))
        players = list(requests)
    return Outcomes(*outcomes)


def _answer(requests: Sequence[Request]) -> None:
    batches: dict[tuple[int, int], list[DecisionFeatures]] = defaultdict(list)
    for scorers, decisions in requests:
        for decision in decisions:
            decision.scored_by = scorers.get(decision.kind)
            batches[id(scorers), decision.kind].append(decision)
    for batch in batches.values():
        scorer: Any = batch[0].scored_by
        answers = [0.0] * len(batch) if scorer is None else scorer.score(batch)
        for decision, scores in zip(batch, answers, strict=True):
            decision.scores = np.where(decision.valid, scores, -np.inf)


def best_candidate(
    scorers: Scorers, decisions: list[DecisionFeatures]
) -> Generator[Request, None, tuple[DecisionFeatures, int]]:
    """Return the top-scored valid candidate, as its decision and column."""
    best = decisions[0]
    if len(decisions) == 1 and best.n_valid == 1:
        return best, int(best.valid.argmax())
    # `scored_by` starts as None, so the default for a missing scorer must be another value.
    if stale := [each for each in decisions if each.scored_by is not scorers.get(each.kind, False)]:
        yield scorers, stale
    if len(decisions) > 1:
        best = decisions[int(np.argmax([each.scores.max() for each in decisions]))]
    return best, int(best.scores.argmax())
