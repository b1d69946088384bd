"""The thesis's table 6.4: tree conversions learned from an oracle and from rewards."""

import warnings
from pathlib import Path
from typing import Any

from benchmarks.common.measure import print_header, print_row
from benchmarks.sequences.learners import RUNS
from benchmarks.sequences.tasks import Corpus
from benchmarks.thesis.figures import COLLAPSED_OLPOMDP, TABLE_6_4, beside
from benchmarks.trees import conversions as trees
from crsklearn import TreeTransformer
from crsklearn.learners import OLPOMDP, Sarsa
from crsklearn.metrics import structure_f1
from crsklearn.trees._pairs import read_pairs
from crsklearn.trees.build._training import BuildingSet

#: On the other corpora, one epoch from rewards takes from 5 seconds to nearly a minute.
REWARD_CORPORA, REWARD_EPOCHS = ("swde-book", "shakespeare"), 20
COLLAPSED_EPOCHS = 100


def supervision(data: Path, dev: bool) -> None:
    print_header("corpus", "stands in for", "CRank", "oracle", "Sarsa", "OLPOMDP")
    for (name, original), figures in TABLE_6_4.items():
        train, test = trees.load(data, name, dev=dev)
        with warnings.catch_warnings():
            # The oracle's column shows what the values that cannot be traced cost.
            warnings.filterwarnings("ignore", ".* could not be traced")
            scores: list[float | None] = [
                score(train, test),
                structure_f1(test.y, BuildingSet(read_pairs(*test)).rebuild()),
            ]
            scores += [
                score(train, test, learner=learner, max_iter=REWARD_EPOCHS)
                if name in REWARD_CORPORA
                else None
                for learner in (Sarsa(), OLPOMDP())
            ]
        print_row([name, original, *map(beside, scores, figures)])

    [(learner, _, _)] = RUNS["shakespeare"]
    train, test = trees.load(data, "shakespeare", dev=dev)
    collapsed = score(train, test, collapsed=True, learner=learner, max_iter=COLLAPSED_EPOCHS)
    cell = beside(collapsed, COLLAPSED_OLPOMDP)
    print_row(["shakespeare, `collapsed=True`", "Shakespeare, table 6.5", "", "", "", cell])


def score(train: Corpus, test: Corpus, **params: Any) -> float:
    return TreeTransformer(random_state=0, **params).fit(*train).score(*test)
