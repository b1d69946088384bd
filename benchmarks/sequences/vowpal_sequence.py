"""Vowpal Wabbit's built-in sequence search, run on files as its command line is."""

import random
from pathlib import Path
from urllib.parse import quote

from vowpalwabbit import pyvw

from benchmarks.sequences.tasks import Corpus

N_PASSES = 10


class VowpalSequence:
    """The corpora are written at once, so that `fit` and `predict` time Vowpal Wabbit alone."""

    def __init__(self, folder: Path, train: Corpus, test: Corpus) -> None:
        self.folder, self.test = folder, test
        self.labels = sorted({label for labels in train.y for label in labels})
        examples = list(zip(*train, strict=True))
        random.Random(0).shuffle(examples)
        self._write("train", examples)
        self._write("test", list(zip(*test, strict=True)))

    def fit(self) -> None:
        self._run(
            *("-d", self.folder / "train", "-f", self.folder / "model", "-b", 24),
            *("--search", len(self.labels), "--search_task", "sequence"),
            *("--search_rollout", "none", "--search_history_length", 2),
            *("--passes", N_PASSES, "--cache", "--holdout_off"),
        )

    def predict(self) -> list[list[str]]:
        output = self.folder / "output"
        self._run("-t", "-d", self.folder / "test", "-i", self.folder / "model", "-p", output)
        lines = output.read_text().splitlines()
        return [[self.labels[int(n) - 1] for n in line.split()] for line in lines if line]

    def _run(self, *arguments: object) -> None:
        pyvw.Workspace(arg_list=[*map(str, arguments), "--quiet"]).finish()

    def _write(self, name: str, examples: list) -> None:
        with (self.folder / name).open("w", encoding="ascii") as file:
            for rows, labels in examples:
                for row, label in zip(rows, labels, strict=True):
                    names = (quote(f"{key}={value}", safe="=") for key, value in row.items())
                    print(self.labels.index(label) + 1, "|", *names, file=file)
                print(file=file)
