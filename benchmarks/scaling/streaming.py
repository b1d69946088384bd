"""Compare `partial_fit` in batches with one call of `fit`, in score and in memory (Linux only)."""

import pickle
from pathlib import Path
from statistics import fmean
from time import process_time

from benchmarks.common.measure import print_header, print_row
from benchmarks.common.memory import in_fresh_process, peak_bytes, resident_bytes
from benchmarks.scaling.tenfold import dialect, read_words
from benchmarks.sequences.tasks import TASKS, Corpus, task_parser
from crsklearn import LeftToRightTagger
from crsklearn.features import TokenFeatures

BATCH_SIZE, N_EPOCHS, N_SEEDS = 500, 10, 3


def fit_in_batches(tagger: LeftToRightTagger, train: Corpus) -> LeftToRightTagger:
    for start in [*range(0, len(train.y), BATCH_SIZE)] * N_EPOCHS:
        tagger.partial_fit(*(side[start : start + BATCH_SIZE] for side in train))
    return tagger


def fit_at_once(tagger: LeftToRightTagger, train: Corpus) -> LeftToRightTagger:
    return tagger.set_params(max_iter=N_EPOCHS).fit(*train)


def stream(data: Path, n_copies: int) -> list[str]:
    """Take one epoch over a corpus of which only a batch has features at any time."""
    words, y = read_words(data)
    copies = [dialect(words, number) for number in range(n_copies)]
    tagger = LeftToRightTagger(random_state=0)
    before, start_time = resident_bytes(), process_time()
    for copy in copies:
        for start in range(0, len(y), BATCH_SIZE):
            batch = slice(start, start + BATCH_SIZE)
            tagger.partial_fit(TokenFeatures().fit_transform(copy[batch]), y[batch])
    seconds, peak = process_time() - start_time, peak_bytes() - before
    sizes = [len(pickle.dumps(tagger)), resident_bytes() - before, peak]
    n_tokens = n_copies * sum(map(len, y))
    return [f"{n_tokens:,}", *(f"{size / 1e6:.0f}" for size in sizes), f"{seconds:.1f}"]


def main() -> None:
    parser = task_parser("streaming", __doc__, ["ner-large"])
    parser.add_argument("--memory", action="store_true", help="stream a growing corpus instead")
    args = parser.parse_args()
    if args.memory:
        print_header("tokens", "pickle, MB", "held after, MB", "peak, MB", "seconds")
        for n_copies in 1, 10:
            print_row(in_fresh_process(stream, args.data, n_copies))
        return
    print_header("task", "`fit`", "`partial_fit`")
    for name in args.tasks:
        task = TASKS[name]
        train, test = task.load(args.data, dev=args.dev)
        scores = [
            fmean(
                task.metric(
                    test.y, fit(LeftToRightTagger(random_state=seed), train).predict(test.X)
                )
                for seed in range(N_SEEDS)
            )
            for fit in (fit_at_once, fit_in_batches)
        ]
        print_row([name, *(f"{100 * score:.2f}" for score in scores)])


if __name__ == "__main__":
    main()
