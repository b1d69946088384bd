"""Learn to approximate the edit distance between two trees, from rewards alone.

The distance is the fewest deletions, insertions and renamings of nodes that turn one tree into
the other. Every such script amounts to a mapping between the nodes that it keeps (Tai, "The
Tree-to-Tree Correction Problem"). The program builds a mapping, one match at a time, so its
distance may be too long but is never too short.

The exact distances to compare with need `pip install apted`.
"""

import random
from collections import Counter
from collections.abc import Generator, Iterator
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

from apted import APTED

from crsklearn import ProgramEstimator, choose, reward
from crsklearn.learners import MonteCarloControl

DIRECTIONS = "here", "above", "below", "left", "right"


class Tree(NamedTuple):
    name: str
    children: list["Tree"]

    def __str__(self) -> str:
        return self.name + (f"({' '.join(map(str, self.children))})" if self.children else "")


class Node(NamedTuple):
    name: str
    path: tuple[int, ...]  # which child to take at each level, from the root


#: A node of the source, and the node of the target that it becomes.
Match = tuple[Node, Node]


def align(trees: tuple[Tree, Tree]) -> Generator[Any, Any, list[Match]]:
    source, target = map(surroundings, trees)
    possible = {(a, b): compare(source[a], target[b]) for a, b in product(source, target)}
    mapping = []
    while possible:
        a, b = yield choose(possible, choice_features=possible)
        mapping.append((a, b))
        # A match saves a deletion and an insertion, but may cost a renaming.
        yield reward(2 - (a.name != b.name))
        # Edits never move a node, so later matches must lie the same way from this one.
        possible = {
            (c, d): features
            for (c, d), features in possible.items()
            if direction(a, c) == direction(b, d) != "here"
        }
    return mapping


def distance(trees: tuple[Tree, Tree], mapping: list[Match]) -> int:
    n_nodes = sum(1 for tree in trees for _ in nodes(tree))
    return n_nodes - 2 * len(mapping) + sum(a.name != b.name for a, b in mapping)


def nodes(tree: Tree, path: tuple[int, ...] = ()) -> Iterator[Node]:
    yield Node(tree.name, path)
    for i, child in enumerate(tree.children):
        yield from nodes(child, (*path, i))


def direction(node: Node, other: Node) -> str:
    """Say where `other` lies, seen from `node`."""
    if other.path == node.path:
        return "here"
    if other.path == node.path[: len(other.path)]:
        return "above"
    if node.path == other.path[: len(node.path)]:
        return "below"
    return "left" if other.path < node.path else "right"


def surroundings(tree: Tree) -> dict[Node, dict[str, Counter[str]]]:
    """Count the names that each node sees in each direction."""
    views = {node: {way: Counter() for way in DIRECTIONS} for node in nodes(tree)}
    for node, other in product(views, views):
        views[node][direction(node, other)][other.name] += 1
    return views


def compare(one: dict[str, Counter[str]], other: dict[str, Counter[str]]) -> dict[str, int]:
    """Describe a match by how many nodes, and equal names, it leaves to match in each direction."""
    features = {}
    for way in DIRECTIONS:
        features[f"nodes {way}"] = min(one[way].total(), other[way].total())
        features[f"names {way}"] = (one[way] & other[way]).total()
    return features


def random_tree(rng: random.Random, n_nodes: int) -> Tree:
    """Grow a tree with three names and up to four children a node."""
    grown = [Tree(rng.choice("abc"), [])]
    while len(grown) < n_nodes:
        parent = rng.choice([tree for tree in grown if len(tree.children) < 4])
        grown.append(Tree(rng.choice("abc"), []))
        parent.children.append(grown[-1])
    return grown[0]


def random_pair(rng: random.Random, smallest: int = 4, largest: int = 6) -> tuple[Tree, Tree]:
    source, target = (random_tree(rng, rng.randint(smallest, largest)) for _ in range(2))
    return source, target


def exact_distance(trees: tuple[Tree, Tree]) -> int:
    return APTED(*trees).compute_edit_distance()


def aligner(random_state: int) -> ProgramEstimator:
    return ProgramEstimator(align, learner=MonteCarloControl(), random_state=random_state)


def main() -> None:
    rng = random.Random(0)
    train = [random_pair(rng) for _ in range(100)]
    test = [random_pair(rng) for _ in range(200)]
    model = aligner(random_state=0).fit(train)

    found = list(map(distance, test, model.predict(test)))
    errors = [edits - exact_distance(trees) for trees, edits in zip(test, found, strict=True)]
    for (source, target), edits, error in zip(test[:5], found, errors, strict=False):
        print(f"{source!s:16} -> {target!s:16} {edits} edits, at best {edits - error}")
    print(f"exact for {errors.count(0)} of {len(test)} new pairs, mean error {fmean(errors):.2f}")


if __name__ == "__main__":
    main()
