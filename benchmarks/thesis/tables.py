"""Rerun the tables of Francis Maes's thesis, and print its figures in brackets beside ours."""

from functools import partial
from time import process_time

from threadpoolctl import threadpool_limits

from benchmarks.common.arguments import data_parser
from benchmarks.thesis import sequences, trees
from benchmarks.thesis.figures import SEQUENCE_TASKS

SUBJECTS = {
    "5.2": "baselines",
    "5.4": "ranking losses",
    "5.7": "more passes",
    "5.8": "learning from rewards",
    "5.9": "the taggers",
    "6.4": "trees",
}


def main() -> None:
    parser = data_parser("thesis", __doc__)
    parser.add_argument("--tables", nargs="+", choices=SUBJECTS, default=list(SUBJECTS))
    args = parser.parse_args()
    for folder in {"trees" if number == "6.4" else "sequences" for number in args.tables}:
        if not (args.data / folder).is_dir():
            parser.error(f"{args.data} has no folder '{folder}': see benchmarks/README.md")

    tasks = {name: sequences.Experiments(name, args.data, args.dev) for name in SEQUENCE_TASKS}
    tables = {
        "5.2": partial(sequences.baselines, tasks),
        "5.4": partial(sequences.losses, tasks["ocr-small"]),
        "5.7": partial(sequences.passes, tasks),
        "5.8": partial(sequences.reinforcement, tasks),
        "5.9": partial(sequences.summary, tasks),
        "6.4": partial(trees.supervision, args.data, args.dev),
    }
    with threadpool_limits(1):
        for number in args.tables:
            print(f"## Table {number}: {SUBJECTS[number]}")
            start = process_time()
            tables[number]()
            print(f"\n{process_time() - start:.0f} CPU seconds\n", flush=True)
    print(f"{process_time() / 60:.1f} CPU minutes in all")


if __name__ == "__main__":
    main()
