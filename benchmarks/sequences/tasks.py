"""The sequence labelling tasks: their corpora, splits and scores."""

import argparse
import lzma
import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.common.arguments import data_parser
from benchmarks.sequences.features import word_and_tag_features, word_features
from crsklearn.datasets import read_conll, read_conllu
from crsklearn.metrics import span_f1, token_accuracy

#: A sequence's features and its labels.
Example = tuple[Any, list[str]]
Split = tuple[list[Example], list[Example]]


class Corpus(NamedTuple):
    X: list[Any]
    y: list[list[str]]

    @property
    def n_tokens(self) -> int:
        return sum(map(len, self.y))


class Task(NamedTuple):
    split: Callable[[Path, bool], Split]
    metric: Callable[[Any, Any], float]

    def load(self, data: Path, *, dev: bool = False) -> tuple[Corpus, Corpus]:
        """Return the training corpus and the test corpus, or with `dev` the one to tune on."""
        train, test = (
            Corpus([x for x, _ in examples], [labels for _, labels in examples])
            for examples in self.split(data / "sequences", dev)
        )
        return train, test


def _entities(folder: Path, dev: bool, n_sentences: int | None = None) -> Split:
    def read(name: str, sample: int | None = None) -> list[Example]:
        sentences = list(zip(*read_conll(folder / "conll2002-es" / name), strict=True))
        if sample:
            sentences = random.Random(0).sample(sentences, sample)
        return [(word_features([word for word, _ in rows]), labels) for rows, labels in sentences]

    return read("esp.train.xz", n_sentences), read("esp.testa.xz" if dev else "esp.testb.xz")


def _chunks(folder: Path, dev: bool, kind: str = "") -> Split:
    def read(name: str) -> list[Example]:
        return [
            (
                word_and_tag_features(*zip(*rows, strict=True)),
                [label if label.endswith(kind) else "O" for label in labels],
            )
            for rows, labels in zip(*read_conll(folder / "conll2000" / name), strict=True)
        ]

    train = read("train.txt.xz")
    return (train[:-1000], train[-1000:]) if dev else (train, read("test.txt.xz"))


def _parts_of_speech(folder: Path, dev: bool) -> Split:
    def read(part: str) -> Iterator[Example]:
        X, y = read_conllu(folder / "ud-english-ewt" / f"en_ewt-ud-{part}.conllu.xz", target="upos")
        return zip(map(word_features, X), y, strict=True)

    return list(read("train")), list(read("dev" if dev else "test"))


def _references(folder: Path, dev: bool) -> Split:
    def read(name: str) -> list[Example]:
        X, y = read_conll(folder / "anystyle-references" / name)
        return list(zip(map(word_features, X), y, strict=True))

    train = read("train.txt.xz")
    return _hold_out(train) if dev else (train, read("test.txt.xz"))


def _handwriting(folder: Path, dev: bool, large: bool) -> Split:
    letter, word_id, fold, pixels = 1, 3, 5, slice(6, 134)
    rows = _tab_separated(folder / "ocr-letters" / "letter.data.xz")
    first_fold: list[Example] = []
    other_folds: list[Example] = []
    for _, group in groupby(rows, key=lambda row: row[word_id]):
        word = list(group)
        images = np.array([row[pixels] for row in word], dtype=np.float32)
        side = first_fold if word[0][fold] == "0" else other_folds
        side.append((images, [row[letter] for row in word]))
    train, test = (other_folds, first_fold) if large else (first_fold, other_folds)
    return _hold_out(train) if dev else (train, test)


def _tab_separated(path: Path) -> Iterator[list[str]]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            yield line.rstrip("\n").split("\t")


def _hold_out(examples: list[Example]) -> Split:
    """Set every fifth example aside, for a corpus that has no development set."""
    return [example for i, example in enumerate(examples) if i % 5], examples[::5]


TASKS = {
    "ner-small": Task(partial(_entities, n_sentences=300), span_f1),
    "ner-large": Task(_entities, span_f1),
    "chunk-np": Task(partial(_chunks, kind="NP"), span_f1),
    "chunk-all": Task(_chunks, span_f1),
    "pos": Task(_parts_of_speech, token_accuracy),
    "references": Task(_references, token_accuracy),
    "ocr-small": Task(partial(_handwriting, large=False), token_accuracy),
    "ocr-large": Task(partial(_handwriting, large=True), token_accuracy),
}


def task_parser(program: str, description: str, tasks: list[str]) -> argparse.ArgumentParser:
    """Return a parser of the arguments that the benchmarks on these tasks share."""
    parser = data_parser(program, description, "sequences")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=tasks)
    return parser
