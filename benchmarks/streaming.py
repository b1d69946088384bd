"""Compare `partial_fit` in batches with one call of `fit`."""

from statistics import fmean

from benchmarks.measure import print_header, print_row
from benchmarks.tasks import TASKS, Corpus, task_parser
from crsklearn import LeftToRightTagger

BATCH_SIZE, N_EPOCHS, N_SEEDS = 500, 10, 3


def fit_in_batches(tagger: LeftToRightTagger, train: Corpus) -> LeftToRightTagger:
    for start in [*range(0, len(train.y), BATCH_SIZE)] * N_EPOCHS:
        tagger.partial_fit(*(side[start : start + BATCH_SIZE] for side in train))
    return tagger


def fit_at_once(tagger: LeftToRightTagger, train: Corpus) -> LeftToRightTagger:
    return tagger.set_params(max_iter=N_EPOCHS).fit(*train)


def main() -> None:
    args = task_parser("streaming", __doc__, ["ner-large"]).parse_args()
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
