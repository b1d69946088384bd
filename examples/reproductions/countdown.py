"""Learn to play the numbers game of Countdown, and compare five ways to search.

Usage: python countdown.py [--train N] [--test N] [--plot FILE]
"""

import argparse
import heapq
import random
from collections.abc import Callable, Generator
from functools import lru_cache
from importlib.util import find_spec
from itertools import count
from math import inf
from typing import Any

from countdown_game import Countdown, Position, deal

from crsklearn import ProgramEstimator, choose
from crsklearn.learners import LaSO, MonteCarloControl
from crsklearn.search import BestFirstSearch, SearchResult

MAX_NODES = 100
GAME = Countdown()


def search_by(heuristic: Callable[[Position], float], start: Position) -> float:
    """Return how many nodes a plain best-first search opens up to a goal."""
    ties = count()
    frontier, seen = [(0.0, next(ties), start)], set()
    for n_opened in range(1, MAX_NODES + 1):
        *_, node = heapq.heappop(frontier)
        if GAME.is_goal(node):
            return n_opened
        for successor in GAME.successors(node):
            if GAME.key(successor) not in seen:
                seen.add(GAME.key(successor))
                heapq.heappush(frontier, (heuristic(successor), next(ties), successor))
    return inf


def distance(node: Position) -> float:
    return min(abs(number - node.target) for number in node.numbers)


def search_by_beam(solved: list[SearchResult], games: list[Position]) -> list[float]:
    """LaSO needs answers, so it trains a beam of 20 on the paths that CRank has found."""
    opened: dict[Position, dict[Position, None]] = {}

    @lru_cache(maxsize=256)  # a beam goes back to a node by running the program again
    def expand(node: Position) -> tuple[list[Position], list[list[str]]]:
        moves = list(GAME.successors(node))
        return moves, GAME.batch_features(moves)

    def play(start: Position, path: list[Position] | None = None) -> Generator[Any, Any, None]:
        node = start
        while not GAME.is_goal(node) and len(node.numbers) > 1:
            moves, features = expand(node)
            costs = None if path is None else [move not in path for move in moves]
            node = yield choose(moves, choice_features=features, cost=costs)
            if path is None:
                opened.setdefault(start, {start: None})[node] = None

    paths = [result.best.path for result in solved if result.best]
    model = ProgramEstimator(play, beam_size=20, learner=LaSO(), max_iter=1, random_state=0)
    model.fit([path[0] for path in paths], paths).predict(games)
    places = (enumerate(opened.get(game, [game]), 1) for game in games)
    return [next((n for n, node in nodes if GAME.is_goal(node)), inf) for nodes in places]


def efforts(results: list[SearchResult]) -> list[float]:
    return [result.best.n_opened if result.best else inf for result in results]


def percent_solved(n_opened: list[float], budget: int) -> float:
    return 100 * sum(n <= budget for n in n_opened) / len(n_opened)


def plot(by_method: dict[str, list[float]], path: str) -> None:
    from matplotlib.figure import Figure

    figure, budgets = Figure(figsize=(7, 4.5), layout="constrained"), range(1, MAX_NODES + 1)
    axes = figure.subplots()
    for name, n_opened in by_method.items():
        axes.plot(budgets, [percent_solved(n_opened, budget) for budget in budgets], label=name)
    axes.set(xlabel="nodes opened", ylabel="games solved (%)", xlim=(0, MAX_NODES), ylim=(0, 100))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=len(by_method), frameon=False)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare ways to search in Countdown.")
    parser.add_argument("--train", type=int, default=1000, help="how many games to learn from")
    parser.add_argument("--test", type=int, default=200, help="how many new games to play")
    parser.add_argument("--plot", metavar="FILE", help="save a plot here; needs matplotlib")
    args = parser.parse_args()
    if min(args.train, args.test) < 1:
        parser.error("--train and --test must be at least 1")
    if args.plot and not find_spec("matplotlib"):
        parser.error("--plot needs matplotlib: pip install matplotlib")
    train, test, rng = deal(args.train, seed=0), deal(args.test, seed=1), random.Random(0)

    crank, monte_carlo = (
        BestFirstSearch(GAME, max_nodes=MAX_NODES, learner=learner, max_iter=1, random_state=0)
        for learner in (None, MonteCarloControl(discount=0.9))
    )
    results = crank.fit(train).predict(test)
    by_method = {
        "CRank": efforts(results),
        "Monte-Carlo": efforts(monte_carlo.fit(train).predict(test)),
        "LaSO": search_by_beam(crank.predict(train), test),
        "greedy": [search_by(distance, game) for game in test],
        "random": [search_by(lambda node: rng.random(), game) for game in test],
    }

    for result in results[:3]:
        moves = [node.move for node in result.best.path if node.move] if result.best else []
        sums = ", ".join(f"{a} {sign} {b} = {c}" for a, sign, b, c in moves)
        print(f"{result.opened[0].target} from {result.opened[0].numbers}: {sums or 'not solved'}")
    print("\nsolved within    10     30    100 nodes")
    for name, n_opened in by_method.items():
        print(f"{name:12}", *(f"{percent_solved(n_opened, n):5.1f}%" for n in (10, 30, 100)))
    if args.plot:
        plot(by_method, args.plot)


if __name__ == "__main__":
    main()
