"""Label the papers of citation graphs, and time graphs of growing size."""

import lzma
from pathlib import Path
from statistics import fmean
from time import process_time
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import print_header, print_row
from crsklearn import GraphLabeler

LABELERS = [GraphLabeler(), GraphLabeler(order="free")]


def load(folder: Path) -> tuple[Any, np.ndarray]:
    """Return a citation graph, as words and links, and each paper's topic."""
    papers, links = (
        [line.split() for line in _read(folder / f"{folder.name}.{part}.xz")]
        for part in ("content", "cites")
    )
    ids = {paper[0]: index for index, paper in enumerate(papers)}
    words = sparse.csr_array(np.array([paper[1:-1] for paper in papers]) == "1", dtype=np.float32)
    ends = np.array([[ids[a], ids[b]] for a, b in links if a in ids and b in ids]).T
    adjacency = sparse.coo_array((np.ones(ends.shape[1]), ends), shape=(len(ids),) * 2)
    return (words, adjacency), np.array([paper[-1] for paper in papers], object)


def _read(path: Path) -> list[str]:
    return lzma.decompress(path.read_bytes()).decode().splitlines()


def folds(topics: np.ndarray, dev: bool) -> list[tuple[np.ndarray, np.ndarray]]:
    """With `dev`, split the first fold's training nodes again, and leave its test nodes unused."""
    outer = list(StratifiedKFold(5, shuffle=True, random_state=0).split(topics, topics))
    if not dev:
        return outer
    nodes = outer[0][0]
    inner = StratifiedKFold(5, shuffle=True, random_state=1).split(nodes, topics[nodes])
    return [(nodes[train], nodes[test]) for train, test in inner]


def accuracy(labeler: GraphLabeler, graph: Any, topics: np.ndarray, dev: bool) -> float:
    scores = []
    for train, test in folds(topics, dev):
        known = np.full(len(topics), None)
        known[train] = topics[train]
        (found,) = labeler.fit([graph], [known]).predict([graph], known=[known])
        scores.append(np.mean(np.array(found, object)[test] == topics[test]))
    return fmean(scores)


def seconds(labeler: GraphLabeler, n_nodes: int, n_edges: int) -> float:
    """Time `fit` and `predict` on a random graph with 20 of 2,000 words a node."""
    random = np.random.default_rng(0)
    words = sparse.random_array((n_nodes, 2000), density=0.01, random_state=random).astype(bool)
    ends = random.integers(n_nodes, size=(2, n_edges))
    graph = words, sparse.coo_array((np.ones(n_edges), ends), shape=(n_nodes,) * 2)
    known = np.where(random.random(n_nodes) < 0.5, random.integers(5, size=n_nodes), None)
    start = process_time()
    clone(labeler).set_params(max_iter=2).fit([graph], [known]).predict([graph], known=[known])
    return process_time() - start


def main() -> None:
    parser = data_parser("graphs", __doc__)
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    args = parser.parse_args()

    corpora = {name: load(args.data / "graphs" / name) for name in ("cora", "citeseer")}
    print_header("model", *corpora, "10x the edges", "10x the edges and nodes")
    for labeler in LABELERS:
        seeded = [clone(labeler).set_params(random_state=seed) for seed in range(args.seeds)]
        scores = [
            fmean(accuracy(each, *corpus, args.dev) for each in seeded)
            for corpus in corpora.values()
        ]
        small = seconds(labeler, 2000, 5000)
        ratios = [seconds(labeler, n_nodes, 50_000) / small for n_nodes in (2000, 20_000)]
        print_row(
            [f"`{labeler}`", *(f"{100 * s:.2f}" for s in scores), *(f"{r:.1f}x" for r in ratios)]
        )


if __name__ == "__main__":
    main()
