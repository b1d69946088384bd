"""Compare the tree edit distances that the example learns with exact ones."""

import argparse
import random
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from time import process_time

from sklearn.exceptions import ConvergenceWarning

from benchmarks.common.measure import print_header, print_row
from crsklearn import ProgramEstimator
from examples.reproductions.tree_edit_distance import (
    Match,
    Tree,
    align,
    aligner,
    distance,
    exact_distance,
    nodes,
    random_pair,
)

Pair = tuple[Tree, Tree]
Path = tuple[int, ...]


@dataclass
class Draft:
    """A node of the tree that is being edited."""

    name: str
    goal: Path  # its place in the target
    children: list["Draft"]

    def finished(self) -> Tree:
        return Tree(self.name, [child.finished() for child in self.children])


def apply_mapping(trees: Pair, mapping: list[Match]) -> tuple[list[Tree], int]:
    """Edit the source as the mapping says. Return the resulting forest and the number of edits.

    Only the three legal edits are made, so a mapping that is not valid cannot give the target.
    """
    source, target = trees
    partners = {a.path: b for a, b in mapping}
    n_edits = 0

    def delete_and_rename(tree: Tree, path: Path) -> Iterator[Draft]:
        nonlocal n_edits
        children = [
            draft
            for i, child in enumerate(tree.children)
            for draft in delete_and_rename(child, (*path, i))
        ]
        if partner := partners.get(path):
            n_edits += partner.name != tree.name
            yield Draft(partner.name, partner.path, children)
        else:
            n_edits += 1
            yield from children

    forest = list(delete_and_rename(source, ()))
    kept = {partner.path for partner in partners.values()}
    for name, path in nodes(target):
        if path not in kept:
            insert(forest, name, path)
            n_edits += 1
    return [draft.finished() for draft in forest], n_edits


def insert(siblings: list[Draft], name: str, path: Path) -> None:
    """Add a node below its ancestors, as the parent of a run of siblings."""
    for draft in siblings:
        if draft.goal == path[: len(draft.goal)]:
            return insert(draft.children, name, path)
    start = sum(draft.goal < path for draft in siblings)
    stop = start + sum(draft.goal[: len(path)] == path for draft in siblings)
    siblings[start:stop] = [Draft(name, path, siblings[start:stop])]
    return None


def verified_distance(trees: Pair, mapping: list[Match]) -> int:
    forest, n_edits = apply_mapping(trees, mapping)
    if forest != [trees[1]] or n_edits != distance(trees, mapping):
        raise ValueError(f"{mapping} is no edit script from {trees[0]} to {trees[1]}.")
    return n_edits


def untrained() -> ProgramEstimator:
    """Return a policy without weights, which takes the first possible match in preorder."""
    # CRank learns nothing from trees of one node, which leave it no choice.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return ProgramEstimator(align).fit([(Tree("a", []), Tree("a", []))])


def new_pairs(rng: random.Random, n: int, sizes: tuple[int, int], seen: list[Pair]) -> list[Pair]:
    known = set(map(repr, seen))
    pairs: list[Pair] = []
    while len(pairs) < n:
        if repr(pair := random_pair(rng, *sizes)) not in known:
            pairs.append(pair)
    return pairs


def report(title: str, model: ProgramEstimator, pairs: list[Pair]) -> None:
    start = process_time()
    mappings = model.predict(pairs)
    middle = process_time()
    exact = list(map(exact_distance, pairs))
    end = process_time()
    found = map(verified_distance, pairs, mappings)
    errors = [edits - fewest for edits, fewest in zip(found, exact, strict=True)]
    print_row(
        [
            title,
            f"{len(pairs):,}",
            f"{fmean(exact):.2f}",
            f"{fmean(errors):.3f}",
            f"{errors.count(0) / len(errors):.1%}",
            f"{min(errors)} to {max(errors)}",
            f"{1000 * (middle - start) / len(pairs):.1f}",
            f"{1000 * (end - middle) / len(pairs):.1f}",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.programs.edit_distance", description=__doc__
    )
    parser.add_argument("--pairs", type=int, default=2000, help="test pairs of 4 to 6 nodes")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.pairs < 10:
        parser.error("--pairs must be at least 10")

    rng = random.Random(args.seed)
    train = [random_pair(rng) for _ in range(300)]
    small = new_pairs(rng, args.pairs, (4, 6), train)
    large = new_pairs(rng, args.pairs // 10, (10, 15), train)

    start = process_time()
    model = aligner(args.seed).fit(train)
    print(f"Fitted on {len(train)} pairs of 4 to 6 nodes in {process_time() - start:.1f} s.")

    print_header(
        "policy, nodes",
        "pairs",
        "mean distance",
        "mean error",
        "exact",
        "errors",
        "ms a pair",
        "APTED (ms)",
    )
    report("untrained, 4 to 6", untrained(), small)
    report("learned, 4 to 6", model, small)
    report("untrained, 10 to 15", untrained(), large)
    report("learned, 10 to 15", model, large)


if __name__ == "__main__":
    main()
