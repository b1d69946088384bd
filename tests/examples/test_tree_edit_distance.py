import random
from itertools import combinations, product
from statistics import fmean

import pytest

from benchmarks.programs.edit_distance import untrained, verified_distance
from examples.reproductions.tree_edit_distance import (
    Tree,
    aligner,
    direction,
    distance,
    exact_distance,
    main,
    nodes,
    random_pair,
)


def pairs(n, seed, *sizes):
    rng = random.Random(seed)
    return [random_pair(rng, *sizes) for _ in range(n)]


def errors(model, test):
    found = map(verified_distance, test, model.predict(test))
    return [edits - exact_distance(trees) for edits, trees in zip(found, test, strict=True)]


@pytest.fixture(scope="module")
def model():
    return aligner(random_state=0).fit(pairs(40, 0))


def test_learned_distances_are_close_and_never_too_short(model):
    test = pairs(60, 1)
    learned = errors(model, test)
    assert min(learned) == 0
    assert fmean(learned) < 0.5 < 1 < fmean(errors(untrained(), test))


def test_other_sizes_get_real_edit_scripts_too(model):
    assert min(errors(model, pairs(20, 2, 1, 10))) == 0


def test_a_tree_is_no_distance_from_itself(model):
    twins = [(tree, tree) for tree, _ in pairs(20, 3)]
    assert list(map(distance, twins, model.predict(twins))) == [0] * 20


def test_the_reward_is_the_edits_saved(model):
    for trees in pairs(10, 4):
        (mapping,) = model.predict([trees])
        assert model.score([trees]) == distance(trees, []) - distance(trees, mapping)


@pytest.mark.parametrize("trees", pairs(6, 5, 3, 4))
def test_every_allowed_mapping_can_be_applied_and_the_best_is_exact(trees):
    matches = list(product(*map(nodes, trees)))
    lengths = []
    for mapping in (list(m) for size in range(5) for m in combinations(matches, size)):
        if any(len(set(side)) < len(mapping) for side in zip(*mapping, strict=True)):
            continue
        if all(direction(a, c) == direction(b, d) for (a, b), (c, d) in combinations(mapping, 2)):
            lengths.append(verified_distance(trees, mapping))
    assert min(lengths) == exact_distance(trees)


def test_a_mapping_that_swaps_nodes_is_refused():
    b, c = Tree("b", []), Tree("c", [])
    trees = Tree("a", [b, c]), Tree("a", [c, b])
    by_name = list(zip(*(sorted(nodes(tree)) for tree in trees), strict=True))
    with pytest.raises(ValueError, match="no edit script"):
        verified_distance(trees, by_name)


def test_the_script_reports_its_error(capsys):
    main()
    assert float(capsys.readouterr().out.split()[-1]) < 0.5
