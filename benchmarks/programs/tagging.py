"""Compare a tagging program with the same program as a Vowpal Wabbit search task."""

import random
from collections.abc import Generator, Iterator
from functools import partial
from typing import Any, Self

import numpy as np
from vowpalwabbit import pyvw

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import print_header, print_row, seconds
from benchmarks.sequences.features import Features
from benchmarks.sequences.tasks import TASKS, Corpus
from crsklearn import ProgramEstimator, choose
from crsklearn.learners import CRank

LABELS = ("O", *(f"{edge}-{kind}" for kind in ("PER", "ORG", "LOC", "MISC") for edge in "BI"))
#: A token's feature names. Both libraries take this form as it is.
Names = list[str]


def tag(tokens: list[Names], truth: list[str] | None = None) -> Generator[Any, Any, list[str]]:
    labels = ["start", "start"]
    for t, names in enumerate(tokens):
        features = [*names, f"-1={labels[-1]}", f"-2={labels[-2]}"]
        labels.append((yield choose(LABELS, features=features, oracle=truth and truth[t])))
    return labels[2:]


class VowpalTask(pyvw.SearchTask):
    """`tag`, with the same features and no automatic ones."""

    def _run(self, example: tuple[list[Names], list[str] | None]) -> list[str]:
        tokens, truth = example
        labels = ["start", "start"]
        for t, names in enumerate(tokens):
            features = self.vw.example({"f": [*names, f"-1={labels[-1]}", f"-2={labels[-2]}"]})
            oracle = LABELS.index(truth[t]) + 1 if truth else None
            action = self.sch.predict(examples=features, my_tag=t + 1, oracle=oracle)
            labels.append(LABELS[action - 1])
        return labels[2:]


class VowpalTagger:
    def __init__(self, n_epochs: int) -> None:
        self.n_epochs = n_epochs

    def fit(self, X: list[list[Names]], y: list[list[str]]) -> Self:
        options = f"--search {len(LABELS)} --search_task hook --search_rollout none -b 24 --quiet"
        self.workspace = pyvw.Workspace(options)
        self.task = self.workspace.init_search_task(VowpalTask)
        examples, rng = list(zip(X, y, strict=True)), random.Random(0)
        for _ in range(self.n_epochs):
            rng.shuffle(examples)
            self.task.learn(examples)
        return self

    def predict(self, X: list[list[Names]]) -> list[list[str]]:
        return [self.task.predict((tokens, None)) for tokens in X]


def as_names(corpus: Corpus, n_sentences: int | None, words_only: bool = False) -> Corpus:
    def names(token: Features) -> Names:
        # Both libraries add a bias of their own.
        keys = ["word"] if words_only else [key for key in token if key != "bias"]
        return [f"{key}={token[key]}" for key in keys]

    return Corpus([list(map(names, x)) for x in corpus.X[:n_sentences]], corpus.y[:n_sentences])


def compare(train: Corpus, test: Corpus, n_epochs: int) -> Iterator[list[str]]:
    ours = partial(ProgramEstimator, tag, max_iter=n_epochs, random_state=0)
    models = {
        "Vowpal Wabbit": VowpalTagger(n_epochs),
        "ProgramEstimator": ours(),
        "the same, `shrinking=False`": ours(learner=CRank(shrinking=False)),
        # Vowpal Wabbit follows the oracle in training, and drops no features.
        'the same, `exploration="optimal", rare_dropout=0`': ours(
            learner=CRank(exploration="optimal", rare_dropout=0)
        ),
    }
    fits = [seconds(model.fit, *train) for model in models.values()]
    # In turns, so that a busy machine slows all alike.
    turns = [[seconds(model.predict, test.X) for model in models.values()] for _ in range(9)]
    times = np.column_stack([fits, np.min(turns, axis=0)])
    for (name, model), own in zip(models.items(), times, strict=True):
        score = TASKS["ner-large"].metric(test.y, model.predict(test.X))
        ratios = (f"{ratio:.1f}x" for ratio in times[0] / own)
        yield [name, f"{100 * score:.2f}", f"{own[0]:.2f}", f"{own[1]:.3f}", *ratios]


def scale(train: Corpus) -> Iterator[list[str]]:
    """Time one epoch on one episode of growing length."""
    tokens = [token for x in train.X for token in x]
    labels = [label for y in train.y for label in y]
    for length in (n for n in (1_000, 10_000, 100_000) if n <= len(tokens)):
        model = ProgramEstimator(tag, max_iter=1, random_state=0)
        time = seconds(model.fit, [tokens[:length]], [labels[:length]])
        yield [f"{length:,}", f"{time:.3f}", f"{1e6 * time / length:.1f}"]


def main() -> None:
    parser = data_parser("programs", __doc__, "sequences")
    parser.add_argument("--sentences", type=int, help="use only so many (default: all)")
    parser.add_argument("--epochs", type=int, default=10, help="for both libraries (default: 10)")
    args = parser.parse_args()
    corpora = TASKS["ner-large"].load(args.data, dev=args.dev)
    for title, words_only in [("the word alone", True), ("20 features of a token", False)]:
        train, test = (as_names(corpus, args.sentences, words_only) for corpus in corpora)
        print_header(title, "span F1", "fit (s)", "predict (s)", "fit speed-up", "predict speed-up")
        for row in compare(train, test, args.epochs):
            print_row(row)
    print_header("choices in one episode", "one epoch (s)", "microseconds a choice")
    for row in scale(train):
        print_row(row)


if __name__ == "__main__":
    main()
