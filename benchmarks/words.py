"""Tagging from bare words and from dicts: accuracy, speed beside CRFsuite, and memory."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from benchmarks.features import word_features
from benchmarks.measure import crfsuite, print_header, print_row, seconds
from benchmarks.memory import added_by_fit
from benchmarks.tasks import TASKS, Corpus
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


def speed(args: argparse.Namespace) -> None:
    train, test = TASKS["ner-large"].load(args.data, dev=args.dev)
    words = bare(test).X
    peer, tagger = crfsuite("ap"), LeftToRightTagger(random_state=0)
    model = pipeline(random_state=0).fit(*bare(train))

    def compare(title: str, theirs: Callable[[], Any], ours: Callable[[], Any], runs: int) -> None:
        # In turns, so that a busy machine slows both alike.
        slow, fast = np.min([(seconds(theirs), seconds(ours)) for _ in range(runs)], axis=0)
        print_row([title, f"{slow:.3f}", f"{fast:.3f}", f"{slow / fast:.1f}x"])

    print_header("ner-large", "CRFsuite `ap` (s)", "crsklearn (s)", "speed-up")
    compare("`fit` from dicts", partial(peer.fit, *train), partial(tagger.fit, *train), 1)
    predict = partial(tagger.predict, test.X)
    compare("`predict` from dicts", partial(peer.predict, test.X), predict, 5)
    compare(
        "one sentence a call",
        lambda: [peer.predict_single(rows) for rows in test.X],
        lambda: [tagger.predict([rows]) for rows in test.X],
        3,
    )
    compare(
        "raw words to labels",
        lambda: peer.predict(map(word_features, words)),
        partial(model.predict, words),
        5,
    )
    walking, predicting = np.min([(seconds(walk, test.X), seconds(predict)) for _ in range(5)], 0)
    print(f"\n`predict` takes {predicting / walking:.0%} of the time of only walking its dicts.")


def walk(X: list[list[dict[str, Any]]]) -> None:
    """The least that Python can do with every key and value."""
    for rows in X:
        for row in rows:
            for _key, _value in row.items():
                pass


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
    tables = {table.__name__: table for table in (accuracy, speed, memory)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.words", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder: see benchmarks/README.md")
    parser.add_argument("--only", choices=tables, help="print one table")
    parser.add_argument("--dev", action="store_true", help="score on development data")
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    args = parser.parse_args()
    if not (args.data / "sequences").is_dir():
        parser.error(f"{args.data} has no folder 'sequences': see benchmarks/README.md")
    with threadpool_limits(1):
        for name in [args.only] if args.only else tables:
            tables[name](args)


if __name__ == "__main__":
    main()
