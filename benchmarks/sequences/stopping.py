"""Compare a tagger that learns when to stop with one that takes every pass."""

from statistics import fmean

import numpy as np

from benchmarks.common.measure import print_header, print_row
from benchmarks.sequences.tasks import TASKS, Corpus, task_parser
from crsklearn import MultiPassTagger

COSTS = [None, 0.002, 0.01]
SEEDS = range(3)


def mean_passes(tagger: MultiPassTagger, test: Corpus) -> float:
    task = tagger._make_task(tagger._fitted_model, tagger._fitted_model.problem(test.X, None, None))
    n_decisions, lengths = (
        tagger._fitted_model.play(task).n_decisions,
        np.array(list(map(len, test.y))),
    )
    # A pass takes a decision for each token, and perhaps one on whether to stop.
    per_pass = lengths + (tagger.pass_cost is not None)
    return float(np.ceil(n_decisions / per_pass).mean())


def main() -> None:
    args = task_parser("stopping", __doc__, ["ocr-small"]).parse_args()
    print_header("task", "`pass_cost`", "score", "passes")
    for name in args.tasks:
        train, test = TASKS[name].load(args.data, dev=args.dev)
        for cost in COSTS:
            params = {"context": 8, "n_passes": 5, "pass_cost": cost, "max_iter": 20}
            taggers = [MultiPassTagger(**params, random_state=seed).fit(*train) for seed in SEEDS]
            score = fmean(TASKS[name].metric(test.y, each.predict(test.X)) for each in taggers)
            passes = fmean(mean_passes(each, test) for each in taggers)
            print_row([name, str(cost), f"{100 * score:.2f}", f"{passes:.2f}"])


if __name__ == "__main__":
    main()
