"""Measure what a pretrained encoder's word vectors add to TokenFeatures."""

from statistics import fmean
from time import process_time

from threadpoolctl import threadpool_limits

from benchmarks.measure import print_header, print_row
from benchmarks.tasks import TASKS, Corpus, task_parser
from benchmarks.words import bare
from examples.pretrained_vectors import DEFAULT_MODEL, Encoder, tagger, with_vectors

N_SEEDS = 3


def scores(task: str, train: Corpus, test: Corpus) -> list[str]:
    models = (tagger(seed).fit(*train) for seed in range(N_SEEDS))
    runs = [100 * TASKS[task].metric(test.y, model.predict(test.X)) for model in models]
    return [f"{fmean(runs):.2f}", f"{min(runs):.2f}"]


def main() -> None:
    parser = task_parser("pretrained", __doc__, ["ner-small"])
    parser.add_argument("--models", nargs="+", default=[DEFAULT_MODEL], help="names or folders")
    args = parser.parse_args()
    if any(task.startswith("ocr") for task in args.tasks):
        parser.error("the handwriting tasks have no words to encode")

    print_header("task", "vectors", "score", "worst seed", "words encoded/s")
    for task in args.tasks:
        train, test = map(bare, TASKS[task].load(args.data, dev=args.dev))
        print_row([task, "none", *scores(task, train, test), ""])
        for name in args.models:
            encoder, start = Encoder(name), process_time()
            with threadpool_limits(1):
                encoded = [Corpus(with_vectors(X, encoder), y) for X, y in (train, test)]
            speed = (train.n_tokens + test.n_tokens) / (process_time() - start)
            print_row([task, f"`{name}`", *scores(task, *encoded), f"{speed:,.0f}"])


if __name__ == "__main__":
    main()
