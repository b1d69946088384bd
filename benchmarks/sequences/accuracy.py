"""Compare crsklearn's taggers with CRFsuite on accuracy, speed and model size."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.base import clone

from benchmarks.common.measure import Result, crfsuite, measure, print_header, print_row
from benchmarks.sequences.features import pixel_features
from benchmarks.sequences.tasks import TASKS, Corpus, Task, task_parser
from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger

TEXT_TAGGERS = [LeftToRightTagger(), LeftToRightTagger(beam_size=8), MultiPassTagger()]
HANDWRITING_TAGGERS = [
    LeftToRightTagger(context=8, max_iter=20),
    LeftToRightTagger(context=8, max_iter=20, beam_size=8),
    OrderFreeTagger(context=8, max_iter=20),
    MultiPassTagger(context=8, max_iter=20, n_passes=5),
]


def compare(
    task: Task, train: Corpus, test: Corpus, algorithms: list[str], n_seeds: int
) -> Iterator[tuple[str, Result]]:
    """Yield the result of each CRFsuite algorithm, then of each tagger."""
    has_pixels = isinstance(train.X[0], np.ndarray)
    peer_train, peer_test = as_dicts(train), as_dicts(test)
    for name in algorithms:
        yield f"CRFsuite `{name}`", measure(crfsuite(name), peer_train, peer_test, task.metric)
    for tagger in HANDWRITING_TAGGERS if has_pixels else TEXT_TAGGERS:
        runs = [measure(seeded(tagger, seed), train, test, task.metric) for seed in range(n_seeds)]
        yield title(tagger), Result(*map(fmean, zip(*runs, strict=True)))


def title(tagger: Any) -> str:
    beam = f", beam {tagger.beam_size}" if getattr(tagger, "beam_size", 1) > 1 else ""
    return type(tagger).__name__ + beam


def as_dicts(corpus: Corpus) -> Corpus:
    if not isinstance(corpus.X[0], np.ndarray):
        return corpus
    return Corpus([pixel_features(images) for images in corpus.X], corpus.y)


def seeded(tagger: Any, seed: int) -> Any:
    return clone(tagger).set_params(random_state=seed)


def cells(result: Result, reference: Result, n_tokens: int) -> list[str]:
    return [
        f"{100 * result.score:.2f}",
        f"{result.fit_seconds:.2f}",
        f"{n_tokens / result.predict_seconds:,.0f}",
        f"{result.n_bytes / 1e6:.2f}",
        f"{reference.fit_seconds / result.fit_seconds:.1f}x",
        f"{reference.predict_seconds / result.predict_seconds:.1f}x",
    ]


def main() -> None:
    parser = task_parser("sequences", __doc__, list(TASKS))
    parser.add_argument("--lbfgs", action="store_true", help="also run CRFsuite's slow L-BFGS")
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    args = parser.parse_args()
    algorithms = ["ap", "lbfgs"] if args.lbfgs else ["ap"]

    titles = ["score", "fit (s)", "tokens/s", "model (MB)", "fit speed-up", "predict speed-up"]
    print_header("task", "model", *titles)
    for name in args.tasks:
        train, test = TASKS[name].load(args.data, dev=args.dev)
        reference = None
        for model, result in compare(TASKS[name], train, test, algorithms, args.seeds):
            reference = reference or result
            print_row([name, model, *cells(result, reference, test.n_tokens)])


if __name__ == "__main__":
    main()
