"""Measure taggers with a pretrained encoder's vectors, and the students that they teach."""

import argparse
import warnings
from pathlib import Path
from statistics import fmean
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline, make_pipeline
from spacy.tokens import Doc
from threadpoolctl import threadpool_limits

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import calibration_error, print_header, print_row, seconds
from benchmarks.common.memory import in_fresh_process, peak_bytes, resident_bytes
from benchmarks.sequences.tasks import TASKS, Corpus
from benchmarks.sequences.words import bare
from benchmarks.spans import entities as spans
from crsklearn import Distiller, LeftToRightTagger, SpanExtractor
from crsklearn.datasets import labels_to_spans, spans_to_labels
from crsklearn.features import PretrainedVectors, TokenFeatures

#: The teacher is timed on only so many test sentences.
N_TIMED = 100


class SpacyTagger(spans.SpacyExtractor):
    """spaCy's `ner` on the corpus's own tokens."""

    language, n_epochs = "es", 30

    def fit(self, X: list[list[str]], y: list[list[str]]) -> Any:
        return super().fit(X, list(map(labels_to_spans, y)))

    def predict(self, X: list[list[str]]) -> list[Any]:
        docs = self.nlp.pipe(map(self._doc, X))
        return [spans_to_labels([(e.start, e.end, e.label_) for e in d.ents], len(d)) for d in docs]

    def _doc(self, words: Any) -> Doc:
        return Doc(self.nlp.vocab, words)

    def _span(self, doc: Doc, start: int, end: int, label: str) -> Any:
        return doc.char_span(doc[start].idx, doc[start:end].end_char, label)


def tagger(seed: int, *first_steps: Any) -> Pipeline:
    return make_pipeline(*first_steps, TokenFeatures(), LeftToRightTagger(random_state=seed))


def vectors(args: argparse.Namespace) -> PretrainedVectors:
    return PretrainedVectors(args.model, memory=args.memory)


def load(args: argparse.Namespace, task: str) -> list[Corpus]:
    return list(map(bare, TASKS[task].load(args.data, dev=args.dev)))


def mean_score(models: Any, test: Corpus) -> float:
    return fmean(spans.score(model, test) for model in models)


def report_taggers(args: argparse.Namespace) -> None:
    print_header("task", "F1 without vectors", "with vectors")
    for task in ("ner-small", "ner-large"):
        train, test = load(args, task)
        scores = [
            mean_score((tagger(seed, *steps).fit(*train) for seed in range(args.seeds)), test)
            for steps in ([], [vectors(args)])
        ]
        print_row([task, *(f"{score:.2f}" for score in scores)])


def report_spans(args: argparse.Namespace) -> None:
    print_header("task", "F1 without vectors", "with vectors", "its calibration error")
    plain = make_pipeline(TokenFeatures(), LeftToRightTagger(beam_size=12))
    for task in ("ncbi-disease", "ja-wikipedia"):
        train, test = spans.load(args.data, task, args.dev)
        rows = []
        for seed in range(args.seeds):
            model = SpanExtractor(random_state=seed)
            alone = spans.score(model.fit(*train), test)
            model.set_params(tagger=make_pipeline(vectors(args), *plain)).fit(*train)
            error = calibration_error(*spans.confidences(model, test))
            rows.append((alone, spans.score(model, test), error))
        print_row([task, *map(format, np.mean(rows, axis=0), (".2f", ".2f", ".3f"))])


def report_student(args: argparse.Namespace) -> None:
    (train, test), words = load(args, "ner-small"), load(args, "ner-large")[0].X
    known = set(map(tuple, train.X))
    others = [sentence for sentence in words if tuple(sentence) not in known]
    X, y, seeds = train.X + others, train.y + [None] * len(others), range(args.seeds)
    teachers = [tagger(seed, vectors(args)).fit(*train) for seed in seeds]
    models = {
        "CRFsuite": [spans.CRFsuiteTagger().fit(*train)],
        "spaCy": [SpacyTagger().fit(*train)],
        "plain tagger": [tagger(seed).fit(*train) for seed in seeds],
        "student": [Distiller(FrozenEstimator(teachers[s]), tagger(s)).fit(X, y) for s in seeds],
        "teacher": teachers,
    }
    scores = {name: mean_score(own, test) for name, own in models.items()}
    teachers[0].set_params(pretrainedvectors__memory=None)
    rates = {}
    for name, (model, *_) in models.items():
        timed = test.X[:N_TIMED] if name == "teacher" else test.X
        with threadpool_limits(1):
            time = min(seconds(model.predict, timed) for _ in range(3))
        rates[name] = sum(map(len, timed)) / time
    print_header("ner-small", "F1", "words/s", "over the teacher's")
    for name, rate in rates.items():
        print_row([name, f"{scores[name]:.2f}", f"{rate:,.0f}", f"{rate / rates['teacher']:,.0f}x"])
    if args.plot:
        plot(rates, scores, args.plot)


def plot(rates: dict[str, float], scores: dict[str, float], path: Path) -> None:
    figure, axes = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    for name, rate in rates.items():
        colour = "tab:gray" if name in ("CRFsuite", "spaCy") else "tab:blue"
        axes.scatter(rate, scores[name], color=colour)
        axes.annotate(name, (rate, scores[name]), (0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="words a second on one core", ylabel="span F1")
    axes.set_title("Spanish entities from 300 labelled sentences")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.12)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def _added_by_fit(args: argparse.Namespace) -> tuple[int, int]:
    train = load(args, "ner-large")[0]
    loaded = vectors(args).fit(train.X[:1])  # the encoder's weights do not count
    size = train.n_tokens * loaded.transform(train.X[:1])[0][0][-1].nbytes
    before = resident_bytes()
    tagger(0, vectors(args)).fit(*train)
    return peak_bytes() - before, size


def report_memory(args: argparse.Namespace) -> None:
    added, size = in_fresh_process(_added_by_fit, args)
    print_header("task", "added by `fit` (MB)", "over the vectors' float32 size")
    print_row(["ner-large", f"{added / 1e6:.0f}", f"{added / size:.2f}x"])


REPORTS = {
    "taggers": report_taggers,
    "spans": report_spans,
    "student": report_student,
    "memory": report_memory,
}


def main() -> None:
    parser = data_parser("pretrained", __doc__, "sequences")
    parser.add_argument("memory", type=Path, help="a folder for the vectors, which take 3 GB")
    parser.add_argument("--model", default=PretrainedVectors().model, help="a name or a folder")
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    parser.add_argument("--only", choices=REPORTS, help="print one table")
    parser.add_argument("--plot", type=Path, help="where to draw F1 against speed")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", ".* spans start or end within a token")
    for name in [args.only] if args.only else REPORTS:
        REPORTS[name](args)


if __name__ == "__main__":
    main()
