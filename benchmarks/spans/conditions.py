"""Measure SpanExtractor on texts and labels as people really have them."""

import json
import lzma
import random
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable
from copy import copy
from itertools import accumulate
from pathlib import Path
from textwrap import wrap
from typing import Any

import numpy as np

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import print_header, print_row
from benchmarks.sequences.tasks import Corpus
from crsklearn import SpanExtractor
from crsklearn.datasets import labels_to_spans, read_conll, read_spans

N_SENTENCES, WIDTH, LONGEST_NAME = 10, 40, 7


def load(data: Path, task: str, dev: bool) -> list[Corpus]:
    if task == "spanish":
        names = "esp.train.xz", "esp.testa.xz" if dev else "esp.testb.xz"
        return [running_text(data / "sequences" / "conll2002-es" / name) for name in names]
    parts = "train", "dev" if dev else "test"
    return [Corpus(*read_spans(data / "spans" / task / f"{part}.jsonl.xz")) for part in parts]


def running_text(path: Path) -> Corpus:
    """Join tagged sentences, with no space before closing punctuation or after a bracket."""
    corpus = Corpus([], [])
    for number, (rows, labels) in enumerate(zip(*read_conll(path), strict=True)):
        if number % N_SENTENCES == 0:
            corpus.X.append("")
            corpus.y.append([])
        offsets = []
        for word, _ in rows:
            is_joined = corpus.X[-1][-1:] in "(" or word in (",", ".", ")", ":", ";")
            corpus.X[-1] += word if is_joined else f" {word}"
            offsets.append((len(corpus.X[-1]) - len(word), len(corpus.X[-1])))
        corpus.y[-1] += labels_to_spans(labels, offsets)
    return corpus


def wrapped(text: str) -> list[str]:
    characters, at = list(text), 0
    for paragraph in text.split("\n"):
        for line in wrap(paragraph, WIDTH, break_long_words=False, break_on_hyphens=False):
            at = text.index(line, at) + len(line)
            if text[at : at + 1] == " ":
                characters[at] = "\n"
    return characters


def hyphenated(text: str) -> list[str]:
    characters = list(text)
    for word in re.finditer(r"[^\W\d]{8,}", text):
        characters[word.start() + 3] += "\N{SOFT HYPHEN}"
    return characters


def widened(character: str) -> str:
    is_narrow = character.isascii() and character.isalnum()
    return chr(ord(character) + 0xFEE0) if is_narrow else character


#: What each character of a text becomes.
SPELLINGS: dict[str, Callable[[str], Iterable[str]]] = {
    "as it is": list,
    "wrapped": wrapped,
    "decomposed": lambda text: (unicodedata.normalize("NFD", each) for each in text),
    "soft hyphens": hyphenated,
    "full width": lambda text: map(widened, text),
    "lower": lambda text: map(str.lower, text),
    "upper": lambda text: map(str.upper, text),
}


def respelled(corpus: Corpus, spell: Callable[[str], Iterable[str]]) -> Corpus:
    result = Corpus([], [])
    for text, spans in zip(*corpus, strict=True):
        pieces = list(spell(text))
        moved = list(accumulate(map(len, pieces), initial=0))
        result.X.append("".join(pieces))
        result.y.append([(moved[start], moved[end], label) for start, end, label in spans])
    return result


def marked_by_dictionary(folder: Path) -> Corpus:
    """Mark the longest matches, in any case unless a name is all capitals."""

    def read(name: str) -> list[Any]:
        with lzma.open(folder / f"{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
            return list(map(json.loads, lines))

    names = {row["name"]: row["label"] for row in read("dictionary")}
    lowered = {name.lower(): label for name, label in names.items() if not name.isupper()}
    corpus = Corpus([row["text"] for row in read("unlabelled")], [])
    for text in corpus.X:
        words, spans, done = [word.span() for word in re.finditer(r"\S+", text)], [], 0
        for index, (start, _) in enumerate(words):
            for _, end in reversed(words[index : index + LONGEST_NAME] if start >= done else []):
                if label := names.get(text[start:end]) or lowered.get(text[start:end].lower()):
                    spans.append((start, done := end, label))
                    break
        corpus.y.append([*spans, ...])
    return corpus


def report_texts(data: Path, dev: bool, n_seeds: int) -> None:
    print_header("task", *SPELLINGS)
    for task in "spanish", "ncbi-disease":
        train, test = load(data, task, dev)
        tests = [respelled(test, spell) for spell in SPELLINGS.values()]
        models = (SpanExtractor(random_state=seed).fit(*train) for seed in range(n_seeds))
        scores = np.mean([[model.score(*each) for each in tests] for model in models], axis=0)
        print_row([task, *(f"{100 * each:.1f}" for each in scores)])


def report_labels(data: Path, dev: bool, n_seeds: int) -> None:
    (X, y), test = load(data, "bc5cdr", dev)
    coin, listed = random.Random(0), marked_by_dictionary(data / "spans" / "bc5cdr")
    half = [[*(span for span in spans if coin.random() < 0.5), ...] for spans in y]
    names = {text[start:end] for text, spans in zip(X, y, strict=True) for start, end, _ in spans}

    def measure(seed: int) -> dict[str, float]:
        def fit(X: list[str], y: list[Any], **params: Any) -> SpanExtractor:
            return SpanExtractor(random_state=seed).set_params(**params).fit(X, y)

        first = fit(X[:500], y[:500])
        models = {
            "all spans": fit(X, y),
            "all spans, and a gazetteer of them": fit(
                X, y, tagger__tokenfeatures__gazetteers={"name": names}
            ),
            "half of the spans": fit(X, half),
            "the matches of a dictionary": fit(*listed),
            "500 sentences": first,
            "then 500 more by `partial_fit`": copy(first).partial_fit(X[500:1000], y[500:1000]),
            "those 1,000 by `fit`": fit(X[:1000], y[:1000]),
        }
        return {name: model.score(*test) for name, model in models.items()}

    runs = list(map(measure, range(n_seeds)))
    print_header("bc5cdr, learned from", "F1")
    for name in runs[0]:
        print_row([name, f"{100 * np.mean([run[name] for run in runs]):.1f}"])


REPORTS = {"texts": report_texts, "labels": report_labels}


def main() -> None:
    parser = data_parser("spans.conditions", __doc__, "spans")
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    parser.add_argument("--only", choices=REPORTS, help="print one table")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", ".* spans start or end within a token")
    for name in [args.only] if args.only else REPORTS:
        REPORTS[name](args.data, args.dev, args.seeds)


if __name__ == "__main__":
    main()
