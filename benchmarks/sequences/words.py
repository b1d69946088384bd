"""Tagging from bare words: the accuracy, and the memory that token vectors take."""

import argparse
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

from benchmarks.common.arguments import data_parser, run_reports
from benchmarks.common.measure import print_header, print_row
from benchmarks.common.memory import added_by_fit
from benchmarks.sequences.tasks import TASKS, Corpus
from crsklearn import LeftToRightTagger
from crsklearn.features import TokenFeatures

WIDTH = 300
N_SEQUENCES, LENGTH = 4000, 25


def bare(corpus: Corpus) -> Corpus:
    return Corpus([[row["word"] for row in rows] for rows in corpus.X], corpus.y)


def pipeline(**params: Any) -> Any:
    return make_pipeline(TokenFeatures(), LeftToRightTagger(**params))


def accuracy(args: argparse.Namespace) -> None:
    print_header("task", "greedy", "`beam_size=8`")
    for name in ("ner-large", "pos", "references"):
        train, test = map(bare, TASKS[name].load(args.data, dev=args.dev))
        cells = [name]
        for beam_size in (1, 8):
            models = (pipeline(beam_size=beam_size, random_state=s) for s in range(args.seeds))
            scores = [TASKS[name].metric(test.y, m.fit(*train).predict(test.X)) for m in models]
            cells.append(f"{100 * fmean(scores):.2f}")
        print_row(cells)


def vectors(form: str) -> Corpus:
    rng = np.random.default_rng(0)
    blocks = [rng.standard_normal((LENGTH, WIDTH), np.float32) for _ in range(N_SEQUENCES)]
    y = [list(map(str, block[:, :5].argmax(axis=1))) for block in blocks]
    if form == "2-D arrays":
        return Corpus(blocks, y)
    if form == "dicts":
        return Corpus([[{"vector": row} for row in block] for block in blocks], y)
    return Corpus([[(f"w{t}", row) for t, row in enumerate(block)] for block in blocks], y)


def memory(args: argparse.Namespace) -> None:
    size = 4 * WIDTH * N_SEQUENCES * LENGTH
    print_header(f"{WIDTH} floats a token, as", "added by `fit` (MB)", "over their float32 size")
    for form in ("dicts", "2-D arrays", "a column for `TokenFeatures`"):
        model = pipeline(max_iter=1) if "column" in form else LeftToRightTagger(max_iter=1)
        added = added_by_fit(model, partial(vectors, form))
        print_row([form, f"{added / 1e6:.0f}", f"{added / size:.2f}x"])


def main() -> None:
    parser = data_parser("words", __doc__, "sequences")
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    run_reports(parser, {"accuracy": accuracy, "memory": memory})


if __name__ == "__main__":
    main()
