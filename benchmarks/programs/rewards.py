"""Measure learning from rewards alone, and the cost of a program's beam. Lower is better."""

import argparse
from collections.abc import Iterator
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.common.arguments import data_parser, run_reports
from benchmarks.common.measure import print_header, print_row, seconds
from benchmarks.programs import pronunciation
from benchmarks.programs.reward_problems import PROBLEMS, Advice
from benchmarks.sequences.tasks import TASKS
from benchmarks.trees import conversions as trees
from crsklearn import LeftToRightTagger, ProgramEstimator, TreeTransformer, learners

#: PolicyGradient plays eight episodes of an example in an epoch, and the others one.
EPOCHS = {"PolicyGradient": 5, "OLPOMDP": 40, "MonteCarloControl": 40, "Sarsa": 40}


def load_words(args: argparse.Namespace) -> tuple[Any, Any, pronunciation.Counts]:
    folder = args.data / "programs" / "g2p-dutch"
    parts = "train", "dev" if args.dev else "test"
    train, test = (pronunciation.read(folder / f"{part}.tsv.xz") for part in parts)
    return train, test, pronunciation.count_sounds(*train)


def share_wrong(found: list[Any], truth: list[Any]) -> float:
    return 100 * fmean(one != other for one, other in zip(found, truth, strict=True))


def scores(args: argparse.Namespace, name: str | None, seed: int) -> Iterator[float]:
    """Yield a learner's score on each problem, or with no `name` the heuristic's."""

    def fit(program: Any, *data: Any) -> ProgramEstimator:
        learner, n_epochs = getattr(learners, name)(), EPOCHS[name]
        model = ProgramEstimator(program, learner=learner, max_iter=n_epochs, random_state=seed)
        return model.fit(*data)

    for problem in PROBLEMS:
        model = fit(problem.program, problem.instances("train")) if name else None
        for part in ["dev" if args.dev else "test"] + ["large"] * (problem.name == "tsp"):
            X = problem.instances(part)
            yield fmean(model.predict(X) if model else map(problem.by_heuristic, X))
    train, (words, truth), counts = load_words(args)
    if name:
        found = fit(partial(pronunciation.pronounce, counts=counts), *train).predict(words)
    else:
        usual = {letter: max(own, key=own.__getitem__) for letter, own in counts.items()}
        found = [tuple(phone for c in word for phone in usual.get(c, ())) for word in words]
    yield share_wrong(found, truth)


def report_problems(args: argparse.Namespace) -> None:
    print_header("learner", "tsp, 20 cities", "50 cities", "packing", "tardiness", "g2p")
    for name in [None, *args.learners]:
        runs = [list(scores(args, name, seed)) for seed in range(args.seeds if name else 1)]
        cells = map(format, np.mean(runs, axis=0), (".3f", ".3f", ".2f", ",.0f", ".1f"))
        print_row([f"`{name}()`" if name else "the usual heuristic", *cells])


def report_pages(args: argparse.Namespace) -> None:
    train, test = trees.load(args.data, "swde-book", dev=args.dev)
    print_header("swde-book, collapsed, 100 epochs", "structure F1 of each seed")
    for learner in (learners.OLPOMDP(), learners.Sarsa()):
        make = partial(TreeTransformer, collapsed=True, learner=learner, max_iter=100)
        found = [make(random_state=seed).fit(*train).score(*test) for seed in range(args.seeds)]
        print_row([f"`{learner}`", ", ".join(f"{100 * score:.1f}" for score in found)])


def report_beam(args: argparse.Namespace) -> None:
    train, (words, truth), counts = load_words(args)
    pairs = [
        (word, pronunciation.align(word, own, counts)) for word, own in zip(*train, strict=True)
    ]
    # An oracle must be among the choices, which come from the alignments of the round before.
    usable = [
        (w, own)
        for w, own in pairs
        if own and all(s in counts[c] for c, s in zip(w, own, strict=True))
    ]
    program = partial(pronunciation.pronounce, counts=counts)
    models = [ProgramEstimator(program, beam_size=size, random_state=0) for size in (1, 4)]
    turns = [[seconds(model.fit, *zip(*usable, strict=True)) for model in models] for _ in range(3)]
    times = np.min(turns, axis=0)
    print_header("g2p from an oracle", "wrong words (%)", "fit (s)", "over greedy's")
    for model, time in zip(models, times, strict=True):
        cells = f"{share_wrong(model.predict(words), truth):.1f}", f"{time:.2f}"
        print_row([f"`beam_size={model.beam_size}`", *cells, f"{time / times[0]:.1f}x"])


def report_chain(args: argparse.Namespace) -> None:
    train, test = TASKS["ocr-small"].load(args.data, dev=args.dev)
    tours = PROBLEMS[0]
    X, unseen = tours.instances("train"), tours.instances("dev" if args.dev else "test")
    print_header("learner", "wrong letters on ocr-small (%)", "tsp, advised by the heuristic")
    for later in ([], [(learners.OLPOMDP(), 20)], [(learners.PolicyGradient(), 3)]):
        options = {"learner": learners.Chain([(learners.CRank(), 10), *later]), "random_state": 0}
        error = 1 - LeftToRightTagger(8, **options).fit(*train).score(*test)
        program = partial(tours.program, by=Advice(tours.heuristic))
        length = fmean(ProgramEstimator(program, **options).fit(X).predict(unseen))
        print_row([f"`{options['learner'].steps}`", f"{100 * error:.1f}", f"{length:.3f}"])


REPORTS = {
    "problems": report_problems,
    "pages": report_pages,
    "beam": report_beam,
    "chain": report_chain,
}


def main() -> None:
    parser = data_parser("rewards", __doc__, "programs")
    parser.add_argument("--learners", nargs="+", choices=EPOCHS, default=list(EPOCHS))
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    run_reports(parser, REPORTS)


if __name__ == "__main__":
    main()
