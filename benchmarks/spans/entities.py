"""Measure SpanExtractor on raw texts, beside CRFsuite and spaCy's ner."""

import pickle
import random
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import spacy
from sklearn.base import BaseEstimator
from sklearn.metrics import roc_auc_score
from spacy.tokens import Doc
from spacy.training import Example
from threadpoolctl import threadpool_limits

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import calibration_error, crfsuite, print_header, print_row, seconds
from benchmarks.sequences.features import word_features
from benchmarks.sequences.tasks import Corpus
from crsklearn import SpanExtractor, compact
from crsklearn.datasets import read_spans
from crsklearn.metrics import span_f1

TASKS = ("ncbi-disease", "snips", "ja-wikipedia", "litbank")


class CRFsuiteTagger(BaseEstimator):
    """CRFsuite with the usual feature dicts. `SpanExtractor` does the rest for it."""

    def fit(self, X: list[list[str]], y: list[list[str]]) -> Self:
        self.crf_ = crfsuite("lbfgs").fit(list(map(word_features, X)), y)
        return self

    def predict(self, X: list[list[str]]) -> Any:
        return self.crf_.predict(list(map(word_features, X)))


class SpacyExtractor:
    """spaCy's `ner` with its default network, from blank."""

    language, n_epochs = "en", 15

    def fit(self, X: list[Any], y: list[Any]) -> Self:
        spacy.util.fix_random_seed(0)
        self.nlp = spacy.blank(self.language)
        self.nlp.add_pipe("ner")
        examples = list(map(self._example, X, y))
        optimizer = self.nlp.initialize(lambda: examples)
        for epoch in range(self.n_epochs):
            random.Random(epoch).shuffle(examples)
            for batch in spacy.util.minibatch(examples, 8):
                self.nlp.update(batch, sgd=optimizer, drop=0.1)
        return self

    def predict(self, X: list[str]) -> list[Any]:
        return [
            [(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in self.nlp.pipe(X)
        ]

    def _example(self, text: str, spans: list[Any]) -> Example:
        labelled = self._doc(text)
        found = (self._span(labelled, *span) for span in spans)
        labelled.ents = spacy.util.filter_spans(filter(None, found))
        return Example(self._doc(text), labelled)

    def _doc(self, text: Any) -> Doc:
        return self.nlp.make_doc(text)

    def _span(self, doc: Doc, start: int, end: int, label: str) -> Any:
        return doc.char_span(start, end, label)


def load(data: Path, task: str, dev: bool) -> Iterator[Corpus]:
    for part in ("train", "dev" if dev else "test"):
        yield Corpus(*read_spans(data / "spans" / task / f"{part}.jsonl.xz"))


def score(model: Any, test: Corpus) -> float:
    return 100 * span_f1(test.y, model.predict(test.X))


def confidences(model: Any, test: Corpus) -> Any:
    """Return the confidence of each span that is found, and whether it is right."""
    pairs = zip(model.extract(test.X), test.y, strict=True)
    return np.transpose(
        [(span.confidence, span[:3] in true) for spans, true in pairs for span in spans]
    )


def measure(train: Corpus, test: Corpus, seed: int) -> tuple[float, ...]:
    model = SpanExtractor(random_state=seed)
    fit_seconds = seconds(model.fit, *train)
    stated, is_right = confidences(model, test)
    before, size = score(model, test), len(pickle.dumps(compact(model))) / 1e6
    area, error = roc_auc_score(is_right, stated), calibration_error(stated, is_right)
    return before, area, error, fit_seconds, size, score(model, test)


def report_accuracy(data: Path, dev: bool, tasks: list[str], n_seeds: int) -> None:
    print_header(
        *("task", "F1", "area under ROC", "calibration error", "fit (s)", "compact (MB)"),
        "compact's F1",
    )
    for task in tasks:
        train, test = load(data, task, dev)
        means = np.mean([measure(train, test, seed) for seed in range(n_seeds)], axis=0)
        forms = ".2f", ".3f", ".3f", ".0f", ".1f", ".2f"
        print_row([task, *map(format, means, forms)])


def report_crfsuite(data: Path, dev: bool, tasks: list[str], n_seeds: int) -> None:
    print_header("task", "CRFsuite's F1 within SpanExtractor", "fit (s)")
    for task in tasks:
        train, test = load(data, task, dev)
        model = SpanExtractor(CRFsuiteTagger(), random_state=0)
        fit_seconds = seconds(model.fit, *train)
        print_row([task, f"{score(model, test):.2f}", f"{fit_seconds:.0f}"])


def report_speed(data: Path, dev: bool, tasks: list[str], n_seeds: int) -> None:
    """The two take turns at predicting, so that a busy moment of the machine slows both."""
    train, test = load(data, TASKS[0], dev)
    models = {"spaCy": SpacyExtractor(), "SpanExtractor": SpanExtractor(random_state=0)}
    fits = [seconds(model.fit, *train) for model in models.values()]
    turns = [[seconds(model.predict, test.X) for model in models.values()] for _ in range(5)]
    rates = sum(map(len, test.X)) / np.median(turns, axis=0)
    print_header(TASKS[0], "F1", "fit (s)", "characters/s", "fit speed-up", "predict speed-up")
    for (name, model), fit, rate in zip(models.items(), fits, rates, strict=True):
        cells = f"{fit:.0f}", f"{rate:,.0f}", f"{fits[0] / fit:.1f}x", f"{rate / rates[0]:.1f}x"
        print_row([name, f"{score(model, test):.2f}", *cells])


def report_length(data: Path, dev: bool, tasks: list[str], n_seeds: int) -> None:
    train, test = load(data, TASKS[0], dev)
    model, rows = SpanExtractor(random_state=0).fit(*train), []
    for size in (10**6, 10**7):
        texts = ["".join(islice(cycle(" ".join(test.X).replace("\n", " ")), size))]
        time = seconds(model.predict, texts)
        tracemalloc.start()
        model.predict(texts)
        rows.append((time, tracemalloc.get_traced_memory()[1] / 1e6))
        tracemalloc.stop()
    print_header("one line of text", "1 MB", "10 MB", "ratio")
    for name, (short, long) in zip(("time (s)", "memory (MB)"), np.transpose(rows), strict=True):
        print_row([name, f"{short:.1f}", f"{long:.1f}", f"{long / short:.1f}x"])


REPORTS: dict[str, Callable[[Path, bool, list[str], int], None]] = {
    "accuracy": report_accuracy,
    "crfsuite": report_crfsuite,
    "speed": report_speed,
    "length": report_length,
}


def main() -> None:
    parser = data_parser("spans", __doc__, "spans")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS, metavar="TASK")
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    parser.add_argument("--only", choices=REPORTS, help="print one table")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", ".* spans start or end within a token")
    with threadpool_limits(1):
        for name in [args.only] if args.only else REPORTS:
            REPORTS[name](args.data, args.dev, args.tasks, args.seeds)


if __name__ == "__main__":
    main()
