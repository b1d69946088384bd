"""The compiled evidence and choice of spans, against brute force."""

from math import log, sqrt
from random import Random

import numpy as np
import pytest

from crsklearn.spans._neighbours import take_compatible, weigh_neighbours
from crsklearn.spans._words import Words


def overlap(a, b):
    return a[0] == b[0] and a[1] < b[2] and b[1] < a[2]


def clash(a, b):
    return overlap(a, b) and ((a[1] - b[1]) * (a[2] - b[2]) > 0 or a[3] == b[3])


def draw(seed):
    r = Random(seed)
    words = [r.choices("aab()", k=7) for _ in range(4)]
    starts = [(r.randrange(4), r.randrange(7)) for _ in range(18)]
    places = sorted({(s, at, min(at + r.randrange(1, 4), 7), r.randrange(2)) for s, at in starts})
    options = [(at, k) for at in range(len(places)) for k in sorted(r.sample(range(3), 2))]
    return r, words, places, options


@pytest.mark.parametrize("seed", range(40))
def test_evidence_from_rivals_repeats_edges_and_definitions(seed):
    (r, words, places, options), blocks = draw(seed), [0, 0, 0, 1]
    totals = np.array([[r.random(), r.random()] for _ in places])
    votes = {option: 2 * r.random() for option in options}
    strength = {place: sqrt(a * b) for place, (a, b) in zip(places, totals, strict=True)}
    text = {p: words[p[0]][p[1] : p[2]] for p in places}
    arrays = np.array(places, np.int32), totals, *np.transpose(options), np.array([*votes.values()])
    found = weigh_neighbours(Words(words), np.array(blocks), *arrays)

    for (at, kind), row in zip(options, found, strict=True):
        own = places[at]
        block = [p for p in places if blocks[p[0]] == blocks[own[0]]]
        rivals = [p for p in block if p != own and clash(own, p)]
        far = [p for p in block if not overlap(own, p)]
        same = [p for p in far if text[p] == text[own]]
        vote = sum(strength[p] * (votes.get((places.index(p), kind), 0) - 1) / 2 for p in same)
        edges = []
        for side in 0, -1:
            word = text[own][side]
            n = sum(words[s].count(word) for s in range(4) if blocks[s] == blocks[own[0]])
            edges.append((sum(strength[p] for p in far if text[p][side] == word) - (n - 1) / 2) / n)
        short = ["(", *text[own], ")"] * (")" not in text[own])
        defining = [p for p in block if short and words[p[0]][p[2] :][: len(short)] == short]
        assert row == pytest.approx(
            [
                *(log(own[2] - own[1]), own[3], min(len(rivals), 1)),
                max((strength[p] for p in rivals), default=0),
                max((totals[places.index(p), 1] for p in rivals), default=0),
                log(1 + len(same)),
                max((strength[p] - 0.5 for p in same), default=0),
                vote / (1 + sum(strength[p] for p in same)),
                *edges,
                max((strength[p] - 0.5 for p in defining), default=0),
                1,
            ]
        )


@pytest.mark.parametrize("seed", range(40))
def test_each_option_is_taken_unless_an_earlier_one_is_in_its_way(seed):
    r, _, places, options = draw(seed)
    order, expected = r.sample(range(len(options)), len(options)), []
    spans, kinds = [places[at] for at, _ in options], [kind for _, kind in options]
    for at in order:
        repeats = any((spans[at][:3], kinds[at]) == (spans[o][:3], kinds[o]) for o in expected)
        expected += [at] * (not repeats and not any(clash(spans[at], spans[o]) for o in expected))
    assert take_compatible(np.array(spans, np.int32), np.array(kinds), np.array(order)) == expected
