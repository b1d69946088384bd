"""A corpus in files that only the workers read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from math import ceil
from operator import methodcaller
from os import PathLike
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from crsklearn._base import MOST_PROBES, Probe
from crsklearn._engine.learner import Examples, LinearPolicy, Policy
from crsklearn._engine.task import Task
from crsklearn._shards import Parcel, Shard, Shards, State, Workers
from crsklearn.features._encoder import Encoder, Tokens
from crsklearn.taggers._census import Census
from crsklearn.taggers._confidence import Evidence, Trials
from crsklearn.taggers._options import Labelled, read_labelled
from crsklearn.taggers._problem import TaggingProblem, training_pieces

MakeTask = Callable[[TaggingProblem], Task]


class Survey(NamedTuple):
    """What a file holds, under its own numbers for features and labels."""

    encoder: Encoder
    labels: list[Any]
    census: Census
    totals: NDArray[np.float64]  # the weight of each piece
    n_weighted: int  # how many tokens have any
    digest: int


class File(NamedTuple):
    path: Any
    read: Callable[[Any], Any]
    class_weight: Mapping[Any, float] | None

    def survey(self) -> Survey:
        encoder, found, pieces, digest = self._load(())
        totals = np.append(0, np.cumsum(found.weights))[pieces[:, :2]]
        census = Census.take(found.tokens, encoder.n_features, found.truth)
        n_weighted = int(np.count_nonzero(found.weights))
        return Survey(encoder, found.labels, census, np.diff(totals)[:, 0], n_weighted, digest)

    def pose(
        self, outline: TaggingProblem, labels: list[Any], unit: float, digest: int
    ) -> TaggingProblem:
        """Read the file again, into a problem that has all but its tokens."""
        _, found, pieces, new_digest = self._load(labels)
        if new_digest != digest or found.labels != labels:
            raise ValueError(
                f"Reading {self.path!r:.200} gave other data than the first time. A file must not "
                "change during the fit, and `read` must not depend on chance or on the order of a "
                "set."
            )
        weights = (found.weights / unit).astype(np.float32)
        return outline._replace(
            tokens=found.tokens, pieces=pieces, truth=found.truth, weights=weights
        )

    def _load(self, labels: Sequence[Any]) -> tuple[Encoder, Labelled, NDArray[np.int64], int]:
        encoder = Encoder()
        try:
            data = self.read(self.path)
            if not isinstance(data, tuple) or len(data) not in (2, 3):
                raise TypeError(
                    f"`read` must return (X, y) or (X, y, sample_weight). Got {data!r:.60}."
                )
            found = read_labelled(self, encoder, labels, *data)
        except Exception as error:
            error.add_note(f"This happened in reading {self.path!r:.200}.")
            raise
        pieces = training_pieces(found.tokens.offsets, (found.weights > 0).astype(np.float32))
        # All that the numbers of the features and of the pieces rest on.
        names = encoder.to_state()["vocabulary"]["text"]
        digest = crc32(names.data, crc32(pieces.tobytes(), encoder.n_features))
        return encoder, found, pieces, crc32(found.tokens.indices.tobytes(), digest)


class Corpus:
    """Surveys files, and merges their features, labels and counts with those that came before."""

    def __init__(
        self,
        files: Sequence[File],
        workers: Workers,
        encoder: Encoder,
        labels: Sequence[Any],
        census: Census | None,
    ) -> None:
        self.encoder, self._workers = encoder, workers
        self._files: list[tuple[File, NDArray[np.int32], NDArray[np.float64], int]] = []
        self._n_weighted = 0
        self._members: list[FileShard] = []
        ids = {label: index for index, label in enumerate(labels)}
        surveys: Iterable[Survey] = workers.map(lambda file: file.survey, files)
        for file, survey in zip(files, surveys, strict=True):
            try:
                inputs = encoder.adopt(survey.encoder)
            except ValueError as error:
                error.add_note(f"This happened in reading {file.path!r:.200}.")
                raise
            columns = [ids.setdefault(label, len(ids)) for label in survey.labels]
            counted = survey.census.renumbered(inputs, encoder.n_features, columns)
            census = counted if census is None else counted.after(census)
            self._n_weighted += survey.n_weighted
            if len(survey.totals):
                self._files.append((file, inputs, survey.totals, survey.digest))
        assert census is not None
        self.labels, self.census = list(ids), census

    def is_empty(self) -> bool:
        return not self._files

    def mean_weight(self) -> float:
        return float(sum(totals.sum() for _, _, totals, _ in self._files)) / self._n_weighted

    def outline(self, *options: Any) -> TaggingProblem:
        """Return the problem without its tokens. `options` are the fields that follow `pieces`."""
        nothing = np.zeros(1, np.int64)
        tokens = Tokens.from_indicators(nothing, nothing, np.empty(0, np.int32))
        sizes = self.encoder.n_features, len(self.labels)
        problem = TaggingProblem(tokens, *sizes, np.empty((0, 5), np.int64), *options)
        return problem._replace(census=self.census)

    def shards(self, outline: TaggingProblem, make_task: MakeTask, unit: float) -> Shards:
        members, first = self._members, 0
        for file, inputs, totals, digest in self._files:
            examples = np.arange(first, first := first + len(totals), dtype=np.int64)
            pose = partial(file.pose, labels=self.labels, unit=unit, digest=digest)
            members.append(FileShard(examples, inputs, outline, pose, make_task))
        totals = np.concatenate([totals for _, _, totals, _ in self._files]) / unit
        return Shards(members, make_task(outline).heads, totals, calls_python=True)

    def gather(self, policy: Policy, probe: Probe, *, trials: Trials, beam_size: int) -> Evidence:
        """Ask the `shards` for the scores that calibration needs."""
        job_for = methodcaller("examination", beam_size, trials, policy, probe)
        parts = zip(*self._workers.map(job_for, self._members), strict=True)
        return Evidence(*map(np.concatenate, parts))


class FileShard(Shard):
    inputs: NDArray[np.int32]

    def __init__(
        self,
        examples: Examples,
        inputs: NDArray[np.int32],
        outline: TaggingProblem,
        pose: Callable[[TaggingProblem], TaggingProblem],
        make_task: MakeTask,
    ) -> None:
        self.examples, self.inputs = examples, inputs
        self._outline, self._pose, self._make_task = outline, pose, make_task

    def parcel(self) -> Parcel:
        return partial(_open, self._reader(), self._make_task)

    def examination(
        self, beam_size: int, trials: Trials, policy: Policy, probe: Probe
    ) -> Callable[[], Evidence]:
        """Return a job that gives this file's share of the scores for calibration."""
        examples = probe.examples[np.isin(probe.examples, self.examples)]
        return partial(
            _examine,
            self._reader(),
            self._make_task,
            self.inputs,
            [self.lend(policy), self.lend(probe.policy)],
            self.places(examples),
            trials=trials,
            beam_size=beam_size,
            most=ceil(MOST_PROBES * len(examples) / len(probe.examples)),
        )

    def _reader(self) -> Callable[[], TaggingProblem]:
        return partial(self._pose, self._outline.narrowed(self.inputs))


def list_files(paths: Any, read: Any, class_weight: Any) -> list[File]:
    if isinstance(paths, str | bytes | PathLike | Mapping) or not isinstance(paths, Iterable):
        raise TypeError(f"paths must be a list of files. Got {paths!r:.60}. For one, pass [path].")
    if not callable(read):
        raise TypeError(f"read must be a function from a path to (X, y). Got {read!r:.60}.")
    files = [File(path, read, class_weight) for path in paths]
    if not files:
        raise ValueError("paths is empty, so there is no file to learn from.")
    return files


# What the workers run.


def _open(read: Callable[[], TaggingProblem], make_task: MakeTask) -> tuple[Task, Any]:
    return make_task(read()), lambda: None


def _examine(
    read: Callable[[], TaggingProblem],
    make_task: MakeTask,
    inputs: NDArray[np.int32],
    states: list[State],
    examples: Examples,
    **options: Any,
) -> Evidence:
    problem, (policy, earlier) = read(), map(LinearPolicy.from_state, states)
    task = make_task(problem)
    # Fingerprints are of the features' ids in the whole model.
    problem = problem._replace(tokens=problem.tokens.renumber(inputs))
    return Evidence.gather(problem, task, policy, Probe(earlier, examples), **options)
