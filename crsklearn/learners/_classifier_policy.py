"""Predicting by scikit-learn classifiers, greedily or with a beam."""

from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.decisions import DecisionHook, Decisions, ScoredGroup
from crsklearn._engine.decoding.episodes import Outcomes, run
from crsklearn._engine.decoding.recording import Tracer
from crsklearn._engine.decoding.stepper import DecisionFeatures, FeatureIndex, Stepper
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import ExampleIds, Policy, untrained_environment
from crsklearn.learners._classifiers import UNSEEN, MixedClassifiers
from crsklearn.learners._lockstep import Episode, Request, Scorers, best_candidate, play_in_lockstep


class Step(NamedTuple):
    offered: list[DecisionFeatures]
    taken: DecisionFeatures
    column: int


class _Path(NamedTuple):
    score: float
    state: int
    #: The last step, and the path before it.
    history: "tuple[Step, _Path] | None"


@dataclass(frozen=True)
class ClassifierPolicy(Policy):
    """Takes the candidates that scikit-learn classifiers score highest."""

    kind = "classifier"

    index: FeatureIndex
    scorers: Scorers

    def play(self, task: Task, examples: ExampleIds, beam_size: int) -> Outcomes:
        return self._play(task, examples, beam_size, lambda example, step: None)

    def record(self, task: Task, examples: ExampleIds, beam_size: int) -> Decisions:
        logs: dict[int, list[tuple[int, int, Any]]] = {each: [] for each in examples.tolist()}

        def note(example: int, step: Step) -> None:
            scores = _known_scores(step.taken)
            scores[step.column] = scores.max()  # a beam may have overruled the classifier
            logs[example].append((step.taken.subject, step.column, scores))

        outcomes = self._play(task, examples, beam_size, note)
        log = list(chain.from_iterable(logs.values()))
        subjects, columns, rows = zip(*log, strict=True) if log else ((), (), ())
        widths, scores = list(map(len, rows)), np.concatenate([[], *rows])
        return Decisions.from_sizes(outcomes.n_decisions, subjects, columns, widths, scores)

    def trace(self, task: Task, beam_size: int, hook: DecisionHook) -> None:
        first, steps = np.zeros(1, np.int64), deque[Step]()
        self._play(task, first, beam_size, lambda example, step: steps.append(step))

        def show(tracer: Tracer, group: int, column: int) -> None:
            offered = {each.group: each for each in steps.popleft().offered}
            hook(_ClassifiedPoint(tracer, offered), group, column)

        actions = [(step.taken.group, step.column) for step in steps]
        run(Tracer(untrained_environment(task), show, actions), first)

    def _play(
        self, task: Task, examples: ExampleIds, beam_size: int, note: Callable[[int, Step], None]
    ) -> Outcomes:
        def episode(stepper: Stepper, example: int) -> Episode:
            actions = []

            def take(step: Step) -> None:
                actions.append((step.taken.group, step.column))
                note(example, step)

            if beam_size > 1:
                yield from self._search(stepper, stepper.start(example), take, beam_size)
            else:
                yield from self._follow(stepper, stepper.start(example), take)
            return actions, 0.0

        return play_in_lockstep(task, examples, self.index, episode, forks=beam_size > 1)

    def _follow(
        self, stepper: Stepper, state: int, take: Callable[[Step], None]
    ) -> Generator[Request, None, None]:
        while not stepper.is_final(state):
            offered = stepper.describe(state)
            take(step := Step(offered, *(yield from best_candidate(self.scorers, offered))))
            state, _ = stepper.step(state, step.taken.group, step.column)

    def _search(
        self, stepper: Stepper, state: int, take: Callable[[Step], None], width: int
    ) -> Generator[Request, None, None]:
        """Take the steps of the path with the highest probability that a beam finds."""
        beam = [_Path(0.0, state, None)]
        while unfinished := [path.state for path in beam if not stepper.is_final(path.state)]:
            least = min(map(stepper.progress, unfinished))
            due = {
                at: stepper.describe(at)[0] for at in unfinished if stepper.progress(at) == least
            }
            yield self.scorers, list(due.values())
            beam = _next_beam(stepper, beam, due, width)
        steps, history = [], beam[0].history
        while history:
            steps.append(history[0])
            history = history[1].history
        for step in reversed(steps):
            take(step)

    def check_stored(self) -> None:
        for scorer in self.scorers.values():
            for each in scorer.members if isinstance(scorer, MixedClassifiers) else [scorer]:
                if each.features.max(initial=-1) >= len(self.index):
                    raise ValueError("a classifier has features that the model lacks")


def _next_beam(
    stepper: Stepper, beam: list[_Path], due: dict[int, DecisionFeatures], width: int
) -> list[_Path]:
    """Extend the paths whose states are `due`, and let the others wait. Equal states merge."""
    options: list[tuple[float, _Path, int]] = []
    for path in beam:
        if (decision := due.get(path.state)) is None:
            options.append((path.score, path, -1))
            continue
        scorer: Any = decision.scored_by
        gains = decision.scores if scorer is None else scorer.log_probabilities(decision.scores)
        columns = np.flatnonzero(decision.valid)
        options += [(path.score + gains[column], path, column) for column in columns.tolist()]
    options.sort(key=lambda option: -option[0])
    kept: dict[int, _Path] = {}
    for score, path, column in options:
        if column >= 0:
            decision = due[path.state]
            state, _ = stepper.step(path.state, decision.group, column)
            path = _Path(score, state, (Step([decision], decision, column), path))
        kept.setdefault(stepper.key(path.state) or -path.state, path)
        if len(kept) == width:
            break
    return list(kept.values())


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
