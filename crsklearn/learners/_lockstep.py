"""Episodes that advance together, since a call of a classifier costs far more than a row does."""

from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.decisions import DecisionHook, Decisions, ScoredGroup
from crsklearn._engine.decoding.episodes import Outcomes, run
from crsklearn._engine.decoding.recording import Tracer
from crsklearn._engine.decoding.stepper import DecisionFeatures, FeatureIndex, Stepper
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import ExampleIds, Policy, make_optimizers, untrained_environment
from crsklearn.learners._classifiers import UNSEEN, FittedClassifier

#: How many episodes are under way at once.
N_CONCURRENT = 256

#: A scorer for each kind of decision that training has seen.
Scorers = Mapping[int, FittedClassifier]
#: An episode pauses with the decisions that it needs scored, and what should score them.
Request = tuple[Scorers, list[DecisionFeatures]]
#: At its end it returns its actions, as (group, column) pairs, and its loss.
Episode = Generator[Request, None, tuple[list[tuple[int, int]], float]]
#: The subject, column and scores of each of its decisions.
Log = list[tuple[int, int, Any]]
#: Is told the example, the decisions on offer, the one that was taken, and its column.
Note = Callable[[int, list[DecisionFeatures], DecisionFeatures, int], None]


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
    # The default differs from None, which `scored_by` is at first.
    if stale := [each for each in decisions if each.scored_by is not scorers.get(each.kind, False)]:
        yield scorers, stale
    if len(decisions) > 1:
        best = decisions[int(np.argmax([each.scores.max() for each in decisions]))]
    return best, int(best.scores.argmax())


@dataclass(frozen=True)
class ClassifierPolicy(Policy):
    """Takes the candidate that a scikit-learn classifier scores highest."""

    kind = "classifier"

    features: FeatureIndex
    scorers: Scorers

    def play(self, task: Task, examples: ExampleIds, beam_size: int) -> Outcomes:
        return play_in_lockstep(task, examples, self.features, self._episode)

    def record(self, task: Task, examples: ExampleIds, beam_size: int) -> Decisions:
        logs: dict[int, Log] = {example: [] for example in examples.tolist()}

        def note(
            example: int, _: list[DecisionFeatures], chosen: DecisionFeatures, column: int
        ) -> None:
            logs[example].append((chosen.subject, column, _known_scores(chosen)))

        episode = partial(self._episode, note=note)
        outcomes = play_in_lockstep(task, examples, self.features, episode)
        log = list(chain.from_iterable(logs.values()))
        subjects, columns, rows = zip(*log, strict=True) if log else ((), (), ())
        widths, scores = list(map(len, rows)), np.concatenate([[], *rows])
        return Decisions.from_sizes(outcomes.n_decisions, subjects, columns, widths, scores)

    def trace(self, task: Task, beam_size: int, hook: DecisionHook) -> None:
        actions: list[tuple[int, int]] = []
        offers: deque[list[DecisionFeatures]] = deque()

        def note(
            _: int, decisions: list[DecisionFeatures], chosen: DecisionFeatures, column: int
        ) -> None:
            actions.append((chosen.group, column))
            offers.append(decisions)

        def show(tracer: Tracer, group: int, column: int) -> None:
            hook(_ClassifiedPoint(tracer, {d.group: d for d in offers.popleft()}), group, column)

        first = np.zeros(1, np.int64)
        play_in_lockstep(task, first, self.features, partial(self._episode, note=note))
        run(Tracer(untrained_environment(task), show, actions), first)

    def _episode(self, stepper: Stepper, example: int, note: Note | None = None) -> Episode:
        state, actions = stepper.start(example), []
        while not stepper.is_final(state):
            decisions = stepper.describe(state)
            decision, column = yield from best_candidate(self.scorers, decisions)
            state, _ = stepper.step(state, decision.group, column)
            actions.append((decision.group, column))
            if note:
                note(example, decisions, decision, column)
        return actions, 0.0

    def to_state(self) -> dict[str, Any]:
        scorers = {kind: scorer._asdict() for kind, scorer in self.scorers.items()}
        return {"kind": self.kind, "index": list(self.features.to_arrays()), "scorers": scorers}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        scorers = {kind: FittedClassifier(**fields) for kind, fields in state["scorers"].items()}
        index = FeatureIndex(*state["index"])
        if any(scorer.features.max(initial=-1) >= len(index) for scorer in scorers.values()):
            raise ValueError("a classifier has features that the model lacks")
        return cls(index, scorers)


class _ClassifiedPoint(NamedTuple):
    """A decision of a replay without weights, with the scores that classifiers gave before."""

    tracer: Tracer
    decisions: dict[int, DecisionFeatures]

    def open_groups(self) -> dict[int, float]:
        return {group: _known_scores(each).max() for group, each in self.decisions.items()}

    def offer(self, group: int) -> ScoredGroup:
        return self.tracer.offer(group)._replace(scores=_known_scores(self.decisions[group]))

    def contributions(self, column: int) -> None:
        return None


def _known_scores(decision: DecisionFeatures) -> NDArray[np.float64]:
    """Rule out the candidates that training never saw, unless there is no other."""
    if decision.scores is not None and decision.scores.max() > UNSEEN:
        return np.where(decision.scores > UNSEEN, decision.scores, -np.inf)
    return np.where(decision.valid, 0.0, -np.inf)
