"""Measure how time and memory grow with the corpus, the length of a sequence and the labels."""

from bisect import bisect_left
from functools import partial
from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import crfsuite, measure, print_header, print_row
from benchmarks.common.memory import added_by_fit
from benchmarks.sequences.tasks import TASKS, Corpus
from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger

TAGGERS = [LeftToRightTagger, OrderFreeTagger, MultiPassTagger]
SHORT, LONG = 10_000, 100_000
N_LABELS, N_FEATURES = 1000, 1_000_000


def report_memory(data: Path) -> None:
    print_header("ner-large", "peak memory added by fit (MB)")
    models = {"CRFsuite `ap`": crfsuite("ap"), "LeftToRightTagger": LeftToRightTagger()}
    for name, model in models.items():
        print_row([name, f"{added_by_fit(model, partial(training_corpus, data)) / 1e6:.0f}"])


def report_length(data: Path) -> None:
    task = TASKS["ner-large"]
    train, test = task.load(data)
    short, long = joined(head(train, SHORT)), joined(head(train, LONG))
    print_header(
        "ner-large as one sequence",
        f"fit, {SHORT:,} and {LONG:,} tokens (s)",
        "predict (s)",
        "F1, fitted on one sequence",
        "F1, fitted on its sentences",
    )
    for tagger in TAGGERS:
        small = measure(tagger(max_iter=10, random_state=0), short, short, task.metric)
        model = tagger(max_iter=10, random_state=0)
        large = measure(model, long, long, task.metric)
        from_sentences = tagger(max_iter=10, random_state=0).fit(*head(train, LONG))
        scores = [task.metric(test.y, fitted.predict(test.X)) for fitted in (model, from_sentences)]
        print_row(
            [
                tagger.__name__,
                growth(small.fit_seconds, large.fit_seconds),
                growth(small.predict_seconds, large.predict_seconds),
                *(f"{100 * score:.2f}" for score in scores),
            ]
        )


def report_labels() -> None:
    print_header(f"{N_LABELS:,} labels, {N_FEATURES:,} features", "peak memory added by fit (MB)")
    print_row(["a full float32 matrix, for scale", f"{4 * N_LABELS * N_FEATURES / 1e6:.0f}"])
    try:
        tagger = LeftToRightTagger(max_iter=10, random_state=0)
        outcome = f"{added_by_fit(tagger, many_labels) / 1e6:.0f}"
    except (MemoryError, ValueError) as refusal:
        outcome = f"refused: {refusal}"
    print_row(["LeftToRightTagger", outcome])


def training_corpus(data: Path) -> Corpus:
    return TASKS["ner-large"].load(data)[0]


def many_labels() -> Corpus:
    """Make a corpus whose tokens each have a cue to their label and ten features of their own."""
    length, n_own = 20, 10
    shape = N_FEATURES // (length * n_own), length
    labels = np.random.default_rng(0).integers(N_LABELS, size=shape).astype(str).tolist()
    X = [
        [[f"cue:{label}", *(f"{i}:{t}:{k}" for k in range(n_own))] for t, label in enumerate(row)]
        for i, row in enumerate(labels)
    ]
    return Corpus(X, labels)


def head(corpus: Corpus, n_tokens: int) -> Corpus:
    """Keep the first `n_tokens` tokens, cutting the last sequence short."""
    ends = list(accumulate(map(len, corpus.y)))
    last = bisect_left(ends, n_tokens)
    kept = len(corpus.y[last]) - (ends[last] - n_tokens)
    return Corpus(*([*side[:last], side[last][:kept]] for side in corpus))


def joined(corpus: Corpus) -> Corpus:
    return Corpus(*([list(chain.from_iterable(side))] for side in corpus))


def growth(small: float, large: float) -> str:
    return f"{small:.3f}, {large:.3f} ({large / small:.1f}x)"


def main() -> None:
    parser = data_parser("scaling", __doc__, dev=False)
    parser.add_argument("--only", choices=["memory", "length", "labels"], help="print one table")
    args = parser.parse_args()
    if args.only in (None, "memory"):
        report_memory(args.data)
    if args.only in (None, "length"):
        report_length(args.data)
    if args.only in (None, "labels"):
        report_labels()


if __name__ == "__main__":
    main()
