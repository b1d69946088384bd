"""Three problems of combinatorial optimisation as programs, with their usual heuristics."""

import math
from collections import Counter
from collections.abc import Callable, Generator
from functools import partial
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from crsklearn import choose, reward

Program = Generator[Any, Any, float]
Features = dict[str, float]
#: A heuristic takes the choice to whose features it gives the lowest number.
Heuristic = Callable[[Features], float]

N_INSTANCES, N_NEAREST, CAPACITY = 500, 8, 100


class Job(NamedTuple):
    time: int
    weight: int
    due: int


class Advice(NamedTuple):
    """A heuristic that serves as the oracle, and leaves the choice to the policy."""

    heuristic: Heuristic


def decide(
    choices: list[Any], describe: Any, by: Heuristic | Advice | None
) -> Generator[Any, Any, Any]:
    if callable(by):
        return min(choices, key=lambda choice: by(describe(choice)))
    oracle = by and (yield from decide(choices, describe, by.heuristic))
    return (yield choose(choices, choice_features=describe, oracle=oracle))


def describe_city(
    distances: list[list[float]], here: int, unvisited: list[int], unit: float, city: int
) -> Features:
    onward = sorted(distances[city][other] / unit for other in unvisited if other != city) or [0.0]
    detour = (distances[city][0] - distances[here][0]) / unit
    progress = 1 - len(unvisited) / len(distances)
    return {
        "step": distances[here][city] / unit,
        "rank": unvisited.index(city),
        "home": detour,
        "next": onward[0],
        "second": onward[min(1, len(onward) - 1)],
        "mean": fmean(onward),
        "farthest": onward[-1],
        "done": progress,
        "home*done": detour * progress,
    }


def tour(distances: list[list[float]], *, by: Heuristic | Advice | None = None) -> Program:
    """Visit every city and return to the first. Each step goes to one of the nearest."""
    route, unvisited = [0], list(range(1, len(distances)))
    length = 0.0
    while unvisited:
        row = distances[route[-1]]
        unvisited.sort(key=row.__getitem__)
        nearest = unvisited[:N_NEAREST]
        unit = fmean(row[city] for city in nearest)
        describe = partial(describe_city, distances, route[-1], unvisited, unit)
        route.append((yield from decide(sorted(nearest), describe, by)))
        unvisited.remove(route[-1])
        cost = row[route[-1]] + (not unvisited) * distances[route[-1]][0]
        length += cost
        yield reward(-cost)
    return length


def describe_bin(rooms: Counter[int], size: int, progress: float, room: int) -> Features:
    left, is_new = room - size, room == CAPACITY
    return {
        f"gap {left - left % 4 if left > 3 else left}": 1,
        "gap": left,
        "new": is_new,
        "done": progress,
        "new*done": is_new * progress**4,
        "alike": rooms[left] * (left > 15),
    }


def pack(sizes: list[int], *, by: Heuristic | Advice | None = None) -> Program:
    """Put each item in a bin as it comes. Return by what percentage the bins exceed the volume."""
    rooms = Counter[int]()  # how many bins have so much room
    for n_packed, size in enumerate(sizes):
        fitting = sorted((room for room, n in rooms.items() if n and room >= size), reverse=True)
        describe = partial(describe_bin, rooms, size, n_packed / len(sizes))
        room = yield from decide([CAPACITY, *fitting], describe, by)
        rooms[room] -= room < CAPACITY
        rooms[room - size] += 1
        yield reward(-1 if room == CAPACITY else 0)
    return 100 * rooms.total() / math.ceil(sum(sizes) / CAPACITY) - 100


def describe_job(now: int, end: int, mean_time: float, urgent: float, job: Job) -> Features:
    slack = max(job.due - job.time - now, 0) / mean_time
    return {
        "ratio": math.log(job.weight / job.time),
        "slack": slack,
        "log slack": math.log1p(slack),
        "time": job.time,
        "weight": job.weight,
        "due": (job.due - now) / end,
        "safe": job.due >= end,
        "urgent": urgent,
        "slack*urgent": slack * urgent,
    }


def schedule(jobs: list[Job], *, by: Heuristic | Advice | None = None) -> Program:
    """Run the jobs on one machine, and return the weighted sum of how late they end."""
    waiting, end = list(jobs), sum(job.time for job in jobs)
    now = tardiness = 0
    while waiting:
        urgent = fmean(2 * job.due < now + end for job in waiting)
        describe = partial(describe_job, now, end, (end - now) / len(waiting), urgent)
        waiting.remove(job := (yield from decide(waiting, describe, by)))
        now += job.time
        tardiness += (cost := job.weight * max(now - job.due, 0))
        yield reward(-cost)
    return tardiness


def draw_cities(random: Random, n_cities: int = 20) -> list[list[float]]:
    points = [(random.random(), random.random()) for _ in range(n_cities)]
    return [list(map(partial(math.dist, point), points)) for point in points]


def draw_sizes(random: Random) -> list[int]:
    return [max(1, min(round(random.weibullvariate(45, 3)), CAPACITY)) for _ in range(200)]


def draw_jobs(random: Random) -> list[Job]:
    """As Potts and Van Wassenhove do, by a share of late jobs and a range of due dates."""
    times = [random.randint(1, 100) for _ in range(30)]
    late, width = random.randint(1, 4) / 5, random.randint(1, 5) / 5
    shares = [max(1 - late + width * (random.random() - 0.5), 0) for _ in times]
    pairs = zip(times, shares, strict=True)
    return [Job(time, random.randint(1, 10), round(sum(times) * share)) for time, share in pairs]


class Problem(NamedTuple):
    name: str
    program: Callable[..., Program]
    draw: Callable[[Random], Any]
    heuristic: Heuristic

    def instances(self, part: str) -> list[Any]:
        random = Random(f"{self.name} {part}")
        draw = partial(draw_cities, n_cities=50) if part == "large" else self.draw
        return [draw(random) for _ in range(N_INSTANCES)]

    def by_heuristic(self, instance: Any) -> float:
        run = self.program(instance, by=self.heuristic)
        while True:
            try:
                next(run)  # only rewards come
            except StopIteration as end:
                return float(end.value)


#: The heuristics are the nearest neighbour, the best fit, and the apparent tardiness cost.
PROBLEMS = [
    Problem("tsp", tour, draw_cities, lambda city: city["step"]),
    Problem("packing", pack, draw_sizes, lambda bin: bin["gap"]),
    Problem("tardiness", schedule, draw_jobs, lambda job: job["slack"] / 2 - job["ratio"]),
]
