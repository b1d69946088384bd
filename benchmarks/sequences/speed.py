"""Time the left-to-right tagger beside CRFsuite and Vowpal Wabbit, on one thread."""

import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common.measure import crfsuite, print_header, print_row, seconds
from benchmarks.sequences.features import word_features
from benchmarks.sequences.tasks import TASKS, Corpus, Task, task_parser
from benchmarks.sequences.vowpal_sequence import VowpalSequence
from benchmarks.sequences.words import bare, pipeline
from crsklearn import LeftToRightTagger


def compare(title: str, theirs: Callable[[], Any], ours: Callable[[], Any], runs: int = 1) -> None:
    # In turns, so that a busy machine slows both alike.
    slow, fast = np.min([(seconds(theirs), seconds(ours)) for _ in range(runs)], axis=0)
    print_row([title, f"{slow:.3f}", f"{fast:.3f}", f"{slow / fast:.1f}x"])


def walk(X: list[list[dict[str, Any]]]) -> None:
    """The least that Python can do with every key and value."""
    for rows in X:
        for row in rows:
            for _key, _value in row.items():
                pass


def run(task: Task, train: Corpus, test: Corpus, folder: Path, slow_peers: bool) -> None:
    tagger, ap = LeftToRightTagger(random_state=0), crfsuite("ap")
    fit, predict = partial(tagger.fit, *train), partial(tagger.predict, test.X)
    words, model = bare(test).X, pipeline(random_state=0).fit(*bare(train))

    print_header("call", "peer (s)", "crsklearn (s)", "speed-up")
    compare("`fit` from dicts, against `ap`", partial(ap.fit, *train), fit, runs=2)
    compare("`predict` from dicts, against `ap`", partial(ap.predict, test.X), predict, runs=9)
    sentences = [rows for rows in test.X if len(rows) >= 25]
    compare(
        "one sentence of 25 or more tokens a call, against `predict_single`",
        lambda: [ap.predict_single(rows) for rows in sentences],
        lambda: [tagger.predict([rows]) for rows in sentences],
        runs=9,
    )
    compare(
        "raw words to labels, against the feature function and `ap`",
        lambda: ap.predict(map(word_features, words)),
        partial(model.predict, words),
        runs=9,
    )
    beam = LeftToRightTagger(beam_size=8, random_state=0)
    for method, arguments, runs in ("fit", train, 3), ("predict", [test.X], 9):
        calls = (partial(getattr(each, method), *arguments) for each in (ap, beam))
        compare(f"`{method}` with `beam_size=8`, against `ap`", *calls, runs=runs)
    models = {"CRFsuite `ap`": ap}
    if slow_peers:
        models["CRFsuite L-BFGS"] = lbfgs = crfsuite("lbfgs")
        compare("`fit` from dicts, against L-BFGS", partial(lbfgs.fit, *train), fit)
        vowpal = VowpalSequence(folder, train, test)
        compare("`fit`, against Vowpal Wabbit's search on a file", vowpal.fit, fit)
        compare("`predict`, likewise", vowpal.predict, predict, runs=3)
    walking, predicting = np.min([(seconds(walk, test.X), seconds(predict)) for _ in range(9)], 0)
    print(f"\n`predict` takes {predicting / walking:.0%} of the time of only walking its dicts.")

    models["LeftToRightTagger"] = tagger
    models["the same, compact"] = pickle.loads(pickle.dumps(tagger)).compact()
    models["with `beam_size=8`"] = beam
    print_header("model", "score", "stored (MB)")
    for title, each in models.items():
        score = task.metric(test.y, each.predict(test.X))
        print_row([title, f"{100 * score:.2f}", f"{len(pickle.dumps(each)) / 1e6:.2f}"])
    if slow_peers:
        score, size = task.metric(test.y, vowpal.predict()), (folder / "model").stat().st_size
        print_row(["Vowpal Wabbit", f"{100 * score:.2f}", f"{size / 1e6:.2f}"])


def main() -> None:
    parser = task_parser("speed", __doc__, ["ner-large"])
    parser.add_argument("--quick", action="store_true", help="leave out L-BFGS and Vowpal Wabbit")
    args = parser.parse_args()
    for name in args.tasks:
        train, test = TASKS[name].load(args.data, dev=args.dev)
        with threadpool_limits(1), TemporaryDirectory() as folder:
            run(TASKS[name], train, test, Path(folder), not args.quick)


if __name__ == "__main__":
    main()
