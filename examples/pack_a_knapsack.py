"""Learn to pack a knapsack from rewards alone: there is no y, and no oracle."""

import random
from collections.abc import Generator
from math import log
from statistics import fmean
from typing import Any, NamedTuple

from crsklearn import ProgramEstimator, choose, reward
from crsklearn.learners import OLPOMDP, CRank

CAPACITY = 40


class Item(NamedTuple):
    weight: int
    value: int


def describe(item: Item) -> dict[str, float]:
    return {"weight": log(item.weight), "value": log(item.value)}


def pack(items: list[Item]) -> Generator[Any, Any, list[Item]]:
    left, packed, room = list(items), [], CAPACITY
    while fitting := [item for item in left if item.weight <= room]:
        # Every knapsack has other items, so only their features can carry what is learned.
        item = yield choose(fitting, choice_features=describe)
        yield reward(item.value / 10)
        left.remove(item)
        packed.append(item)
        room -= item.weight
    return packed


def best_value(items: list[Item]) -> int:
    by_room = [0] * (CAPACITY + 1)
    for weight, value in items:
        for room in range(CAPACITY, weight - 1, -1):
            by_room[room] = max(by_room[room], by_room[room - weight] + value)
    return by_room[CAPACITY]


rng = random.Random(0)
X = [[Item(rng.randint(1, 20), rng.randint(1, 20)) for _ in range(12)] for _ in range(200)]
train, test = X[:100], X[100:]

optimum = fmean(map(best_value, test))
for learner in CRank(), OLPOMDP():
    model = ProgramEstimator(pack, learner=learner, random_state=0).fit(train)
    value = fmean(sum(item.value for item in packed) for packed in model.predict(test))
    print(f"{type(learner).__name__:8} packs {value / optimum:.1%} of the best possible value")
