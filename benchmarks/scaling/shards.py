"""Fitting on shards against a plain fit: on two threads, on Dask, and with many shards."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np
from distributed import Client, LocalCluster
from joblib import parallel_config
from sklearn.base import clone

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import print_header, print_row
from benchmarks.scaling.parallel import wall_seconds
from benchmarks.scaling.tenfold import dialect, read_words
from benchmarks.sequences.tasks import TASKS, Corpus
from benchmarks.trees import conversions as trees
from crsklearn import DependencyParser, LeftToRightTagger, TreeTransformer
from crsklearn._parallel.replicas import Replica
from crsklearn.datasets import read_conllu
from crsklearn.features import TokenFeatures
from crsklearn.metrics import span_f1

Score = Callable[[Any], float]
COLUMNS = "score", "with shards", "plain fit (s)", "with shards", "speed-up"


def spanish_entities(data: Path, dev: bool, n_copies: int = 1) -> tuple[Corpus, Score]:
    (words, y), test = read_words(data), read_words(data, "testa" if dev else "testb")
    features = TokenFeatures()
    X = features.fit_transform([one for copy in range(n_copies) for one in dialect(words, copy)])
    batch = features.transform(test[0])
    return Corpus(X, y * n_copies), lambda tagger: span_f1(test[1], tagger.predict(batch))


def cases(data: Path, dev: bool) -> Iterator[tuple[str, Any, Corpus, Score]]:
    yield "beam tagger, `ner-large`", LeftToRightTagger(beam_size=8), *spanish_entities(data, dev)
    train, test = (
        Corpus(*read_conllu(data / "sequences" / "ud-english-ewt" / f"en_ewt-ud-{part}.conllu.xz"))
        for part in ("train", "dev" if dev else "test")
    )
    yield "parser, English Web Treebank", DependencyParser(), train, lambda m: m.score(*test)
    train, test = trees.load(data, "jats-elife", dev=dev)
    yield "trees, `jats-elife`", TreeTransformer(), train, lambda m: m.score(*test)


def compare(estimator: Any, train: Corpus, score: Score, n_seeds: int) -> list[str]:
    """Fit both ways in turns, so that a busy machine slows both alike."""
    runs = np.empty((2, 2, n_seeds))
    for seed in range(n_seeds):
        for way, n_shards in enumerate([1, 2]):
            model = clone(estimator).set_params(n_shards=n_shards, n_jobs=2, random_state=seed)
            runs[1, way, seed] = wall_seconds(partial(model.fit, *train))
            runs[0, way, seed] = 100 * score(model)
    scores, (plain, sharded) = runs.mean(axis=2)
    return [*(f"{each:.2f}" for each in (*scores, plain, sharded)), f"{plain / sharded:.2f}x"]


def threads(data: Path, dev: bool, n_seeds: int) -> None:
    print_header("model", *COLUMNS)
    for name, estimator, train, score in cases(data, dev):
        print_row([name, *compare(estimator, train, score, n_seeds)])

    # Two fits that share nothing show what the machine's second core is worth.
    train, _ = spanish_entities(data, dev)

    def fit_twice(n_threads: int) -> None:
        with ThreadPoolExecutor(n_threads) as pool:
            list(pool.map(lambda _: LeftToRightTagger(beam_size=8).fit(*train), range(2)))

    runs = [[wall_seconds(partial(fit_twice, n)) for n in (1, 2)] for _ in range(n_seeds)]
    one, two = np.mean(runs, axis=0)
    print(f"\nTwo separate fits of the tagger take {one / two:.2f}x less time on two threads.")


def cluster(data: Path, dev: bool, n_seeds: int) -> None:
    train, score = spanish_entities(data, dev, n_copies=10)
    options = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as workers,
        Client(workers, direct_to_workers=True) as client,
        parallel_config(backend="dask"),
    ):
        client.run(
            lambda: import_module("crsklearn").__name__
        )  # which is part of starting a cluster
        row = compare(LeftToRightTagger(beam_size=8), train, score, n_seeds)
    print_header("model", *COLUMNS)
    print_row(["beam tagger, ten times `ner-large`, on Dask", *row])


def accuracy(data: Path, dev: bool, n_seeds: int) -> None:
    counts = 1, 2, 8
    print_header("task", *(f"n_shards={count}" for count in counts))
    for name in "ner-large", "ner-small", "ocr-small":
        (train, test), scores = TASKS[name].load(data, dev=dev), np.empty((len(counts), n_seeds))
        for (row, seed), _ in np.ndenumerate(scores):
            tagger = LeftToRightTagger(max_iter=10, n_shards=counts[row], random_state=seed)
            scores[row, seed] = TASKS[name].metric(test.y, tagger.fit(*train).predict(test.X))
        print_row([name, *(f"{100 * score:.1f}" for score in scores.mean(axis=1))])


def traffic(data: Path, dev: bool, n_seeds: int) -> None:
    """Pickle what each replica gets and gives in a round, as Dask would."""
    train, _ = spanish_entities(data, dev)
    sizes, learn = [], Replica.learn

    def measured(replica: Replica, *arguments: Any) -> Any:
        result = learn(replica, *arguments)
        sizes.append([len(pickle.dumps(each)) / 1e6 for each in (arguments, result)])
        return result

    print_header("shards", "MB to a worker in a round", "MB back", "weights, MB")
    for n_shards in 2, 8:
        sizes.clear()
        with patch.object(Replica, "learn", measured):
            tagger = LeftToRightTagger(beam_size=8, n_shards=n_shards, random_state=0).fit(*train)
        whole = len(pickle.dumps(tagger._fitted_model.policy)) / 1e6
        means = map(fmean, zip(*sizes, strict=True))
        print_row([str(n_shards), *(f"{size:.2f}" for size in (*means, whole))])


def main() -> None:
    tables = {table.__name__: table for table in (threads, cluster, accuracy, traffic)}
    parser = data_parser("shards", __doc__, "sequences")
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    args = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    for name in args.only:
        tables[name](args.data, args.dev, args.seeds)


if __name__ == "__main__":
    main()
