"""A corpus in files that only the workers read."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from math import ceil
from operator import methodcaller
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.task import Task
from crsklearn._engine.model.weights import Ids
from crsklearn._engine.policy import ExampleIds, LinearPolicy, Policy
from crsklearn._estimator.state import to_state
from crsklearn._estimator.stored import checksum
from crsklearn._estimator.trainer import LARGEST_HOLDOUT
from crsklearn._estimator.training import Holdout
from crsklearn._labelling.counts import CorpusCounts
from crsklearn._labelling.problem import LabellingProblem, training_pieces
from crsklearn._labelling.targets import Targets, check_label_count, label_array
from crsklearn._parallel.shards import Shard, ShardJob, Workers
from crsklearn.features._encoder import Encoder
from crsklearn.features._tokens import Tokens
from crsklearn.taggers._confidence import CalibrationSample, CalibrationScores
from crsklearn.taggers._model import TaggerModel
from crsklearn.taggers._options import read_labelled
from crsklearn.taggers._training import TaggerTrainingSet

MakeTask = Callable[[LabellingProblem], Task]


class FileSummary(NamedTuple):
    """What a file holds, under its own numbers for features and labels."""

    encoder: Encoder
    labels: list[Any]
    counts: CorpusCounts
    totals: NDArray[np.float64]  # the weight of each piece
    n_weighted: int  # how many tokens have any
    digest: int


class CorpusFile(NamedTuple):
    path: Any
    read: Callable[[Any], Any]
    class_weight: Mapping[Any, float] | None

    def summarise(self) -> FileSummary:
        encoder, tokens, (labels, truth, weights), pieces, digest = self._load()
        totals = np.diff(np.append(0, np.cumsum(weights))[pieces[:, :2]])[:, 0]
        counts = CorpusCounts.of(tokens, encoder.n_features, truth)
        return FileSummary(encoder, labels, counts, totals, int(np.count_nonzero(weights)), digest)

    def problem(
        self, empty_problem: LabellingProblem, *, columns: list[int], unit: float, digest: int
    ) -> LabellingProblem:
        """Read the file again. `columns` has the model's number for each of its labels."""
        _, tokens, targets, pieces, new_digest = self._load()
        if new_digest != digest:
            raise ValueError(
                f"Reading {self.path!r:.200} gave other data than the first time. A file must not "
                "change during the fit, and `read` must not depend on chance or on the order of a "
                "set."
            )
        truth = np.array([*columns, -1], np.int32)[targets.truth]
        weights = (targets.weights / unit).astype(np.float32)
        return empty_problem._replace(tokens=tokens, pieces=pieces, truth=truth, weights=weights)

    def _load(self) -> tuple[Encoder, Tokens, Targets, NDArray[np.int64], int]:
        encoder = Encoder()
        try:
            data = self.read(self.path)
            if not isinstance(data, tuple) or len(data) not in (2, 3):
                raise TypeError(
                    f"`read` must return (X, y) or (X, y, sample_weight). Got {data!r:.60}."
                )
            tokens, targets = read_labelled(self, encoder, (), *data)
        except Exception as error:
            error.add_note(f"This happened in reading {self.path!r:.200}.")
            raise
        pieces = training_pieces(tokens.offsets, (targets.weights > 0).astype(np.float32))
        digest = checksum([to_state(encoder), *tokens, repr(targets.labels), *targets[1:]])
        return encoder, tokens, targets, pieces, digest


class FileTrainingSet(TaggerTrainingSet):
    """Merges the files' features, labels and counts with those that came before."""

    def __init__(self, tagger: Any, earlier: TaggerModel | None, files: list[CorpusFile]) -> None:
        self._workers = Workers(int(tagger.n_shards), tagger.n_jobs)
        encoder, counts = (earlier.encoder.copy(), earlier.counts) if earlier else (Encoder(), None)
        ids = {label: index for index, label in enumerate(earlier.labels if earlier else ())}
        usable, n_weighted = [], 0
        summaries: Iterable[FileSummary] = self._workers.map(lambda file: file.summarise, files)
        for file, summary in zip(files, summaries, strict=True):
            try:
                inputs = encoder.adopt(summary.encoder)
            except ValueError as error:
                error.add_note(f"This happened in reading {file.path!r:.200}.")
                raise
            columns = [ids.setdefault(label, len(ids)) for label in summary.labels]
            check_label_count(len(ids), has_earlier=len(ids) > len(columns))
            counted = summary.counts.renumbered(inputs, encoder.n_features, columns)
            counts = counted if counts is None else counted.add(counts)
            n_weighted += summary.n_weighted
            if len(summary.totals):
                problem = partial(file.problem, columns=columns, digest=summary.digest)
                usable.append((problem, inputs, summary.totals))
        label_array(list(ids) if usable else [])  # which refuses labels that cannot be learned
        assert counts is not None
        super().__init__(tagger, earlier, encoder, list(ids), counts)

        total = float(sum(totals.sum() for _, _, totals in usable))
        self.weight_unit = unit = (earlier and earlier.weight_unit) or total / n_weighted
        self.best_rewards = np.concatenate([totals for _, _, totals in usable]) / unit
        self.task, self._shards, first = self.make_task(self.empty_problem), [], 0
        for problem, inputs, totals in usable:
            examples = np.arange(first, first := first + len(totals), dtype=np.int64)
            self._shards.append(FileShard(self, examples, inputs, partial(problem, unit=unit)))

    def n_examples(self) -> int:
        return sum(len(shard.examples) for shard in self._shards)

    def shards(self, n_shards: int, seed: int) -> list[Shard]:
        return list(self._shards)

    def can_replicate(self) -> bool:
        return False

    def calibration_scores(
        self, policy: Policy, holdout: Holdout, sample: CalibrationSample, beam_size: int
    ) -> CalibrationScores:
        job_for = methodcaller("scoring_job", policy, holdout, sample=sample, beam_size=beam_size)
        parts = zip(*self._workers.map(job_for, self._shards), strict=True)
        return CalibrationScores(*map(np.concatenate, parts))


class FileShard(Shard):
    """Its task knows only the file's own features. `inputs` has the model's id of each."""

    def __init__(
        self,
        corpus: FileTrainingSet,
        examples: ExampleIds,
        inputs: NDArray[np.int32],
        problem: Callable[[LabellingProblem], LabellingProblem],
    ) -> None:
        self.examples, self.inputs, self._problem = examples, inputs, problem
        self._empty_problem, self._make_task = corpus.empty_problem, corpus.make_task

    def job(self) -> ShardJob:
        return ShardJob(partial(_read_task, self._reader(), self._make_task))

    def local_policy(self, policy: Policy, *, learns: bool = False) -> LinearPolicy:
        return super().local_policy(policy, learns=learns).take(self.inputs)

    def input_ids(self, n_inputs: int) -> Ids:
        return self.inputs if n_inputs else self.inputs[:0]

    def scoring_job(
        self, policy: Policy, holdout: Holdout, **options: Any
    ) -> Callable[[], CalibrationScores]:
        """Return a job that gives this file's share of the scores for calibration."""
        examples = holdout.examples[np.isin(holdout.examples, self.examples)]
        return partial(
            _score,
            self._reader(),
            self._make_task,
            self.inputs,
            self.local_policy(policy),
            Holdout(self.local_policy(holdout.policy), self.local_ids(examples)),
            most=ceil(LARGEST_HOLDOUT * len(examples) / len(holdout.examples)),
            **options,
        )

    def _reader(self) -> Callable[[], LabellingProblem]:
        return partial(self._problem, self._empty_problem.narrowed(self.inputs))


def list_files(paths: Any, read: Any, class_weight: Any) -> list[CorpusFile]:
    if isinstance(paths, str | bytes | PathLike | Mapping) or not isinstance(paths, Iterable):
        raise TypeError(f"paths must be a list of files. Got {paths!r:.60}. For one, pass [path].")
    if not callable(read):
        raise TypeError(f"read must be a function from a path to (X, y). Got {read!r:.60}.")
    files = [CorpusFile(path, read, class_weight) for path in paths]
    if not files:
        raise ValueError("paths is empty, so there is no file to learn from.")
    return files


# What the workers run.


def _read_task(read: Callable[[], LabellingProblem], make_task: MakeTask) -> Task:
    return make_task(read())


def _score(
    read: Callable[[], LabellingProblem],
    make_task: MakeTask,
    inputs: NDArray[np.int32],
    policy: Policy,
    holdout: Holdout,
    **options: Any,
) -> CalibrationScores:
    problem = read()
    task = make_task(problem)
    # Fingerprints are of the features' ids in the whole model.
    problem = problem._replace(tokens=problem.tokens.renumber(inputs))
    return CalibrationScores.gather(problem, task, policy, holdout, **options)
