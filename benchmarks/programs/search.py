"""Games of Countdown solved by a learned search, and the time of a step as the frontier grows.

The games are drawn at random, so this program needs no data.
"""

import argparse
import ast
from collections import Counter
from fractions import Fraction
from math import inf
from operator import add, mul, sub, truediv
from time import process_time

from benchmarks.common.measure import print_header, print_row
from crsklearn.search import BestFirstSearch, SearchProblem
from examples.reproductions.countdown_game import Countdown, Position, deal

BUDGETS = (10, 30, 100)
#: A larger budget in training lets the harder games teach too.
TRAINING_BUDGET = 300
OPERATIONS = {ast.Add: add, ast.Sub: sub, ast.Mult: mul, ast.Div: truediv}


def formula(path: list[Position]) -> str:
    """Write the moves of a path as one expression."""
    pool = [(number, str(number)) for number in path[0].numbers]
    for a, sign, b, result in (node.move for node in path if node.move):
        left, right = (pool.pop([value for value, _ in pool].index(n))[1] for n in (a, b))
        pool.append((result, f"({left} {sign} {right})"))
    return dict(pool)[path[0].target]


def evaluate(expression: ast.expr, tiles: Counter[int]) -> Fraction:
    """Work out an expression by the rules, using up `tiles`."""
    if isinstance(expression, ast.BinOp):
        operands = evaluate(expression.left, tiles), evaluate(expression.right, tiles)
        value: Fraction = OPERATIONS[type(expression.op)](*operands)
    else:
        tiles[ast.literal_eval(expression)] -= 1
        value = Fraction(ast.literal_eval(expression))
    if value <= 0 or value.denominator != 1 or min(tiles.values()) < 0:
        raise ValueError(f"{ast.unparse(expression)} breaks the rules")
    return value


def report_countdown(n_train: int, is_dev: bool) -> None:
    train, dealt = deal(n_train, seed=0), deal(2000, seed=1 if is_dev else 2)
    test = [game for game in dealt if game not in train][:1000]
    search = BestFirstSearch(Countdown(), max_nodes=TRAINING_BUDGET, max_iter=1, random_state=0)
    start = process_time()
    search.fit(train)
    fitted = process_time()
    results = search.set_params(max_nodes=BUDGETS[-1]).predict(test)
    seconds = fitted - start, process_time() - fitted

    for game, result in zip(test, results, strict=True):
        if result.best:
            expression = ast.parse(formula(result.best.path), mode="eval").body
            if evaluate(expression, Counter(game.numbers)) != game.target:
                raise ValueError(f"{ast.unparse(expression)} is not {game.target}")
    n_opened = [result.best.n_opened if result.best else inf for result in results]
    shares = [sum(n <= budget for n in n_opened) / len(test) for budget in BUDGETS]
    print_header("games", *(f"solved within {budget}" for budget in BUDGETS), "fit", "predict")
    print_row([f"{len(test):,}", *(f"{s:.1%}" for s in shares), *(f"{s:.1f} s" for s in seconds)])


class Endless(SearchProblem):
    """A binary tree whose scores jump about. Each step adds one node to the frontier."""

    def successors(self, node: int) -> tuple[int, int]:
        return (node * 0x9E3779B97F4A7C15 + 1) % 2**61, (node * 0xC2B2AE3D27D4EB4F + 7) % 2**61

    def is_goal(self, node: int) -> bool:
        return False

    def features(self, node: int) -> dict[str, float]:
        return {"height": (node >> 20) / 2**41}


class Peaks(Endless):
    def is_goal(self, node: int) -> bool:
        return self.features(node)["height"] > 0.9


def report_steps() -> None:
    search = BestFirstSearch(Peaks(), random_state=0).fit(range(50))
    print_header("final frontier", "time a step", "against the first")
    times: list[float] = []
    for size in 10**3, 10**4, 10**5, 10**6:
        search.set_params(problem=Endless(), max_nodes=size)
        starts = range(max(10**5 // size, 1))
        start = process_time()
        n_steps = sum(len(result.opened) for result in search.predict(starts))
        times.append((process_time() - start) / n_steps)
        print_row([f"{size:,}", f"{1e6 * times[-1]:.1f} µs", f"{times[-1] / times[0]:.2f}x"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["countdown", "steps"])
    parser.add_argument("--train", type=int, default=4000, help="how many games to learn from")
    parser.add_argument("--dev", action="store_true", help="play other games than the test set")
    args = parser.parse_args()
    if args.only != "steps":
        report_countdown(args.train, args.dev)
    if args.only != "countdown":
        report_steps()


if __name__ == "__main__":
    main()
