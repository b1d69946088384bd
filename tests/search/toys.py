"""Small search problems, and searches written the plain way."""

import heapq
import random
from dataclasses import dataclass
from functools import cache
from itertools import count

from crsklearn.search import SearchProblem


@dataclass
class Spell(SearchProblem):
    """A finite tree. A node is (word, what has been typed)."""

    letters: str = "abc"
    informative: bool = True

    def successors(self, node):
        word, typed = node
        return [(word, typed + letter) for letter in self.letters if len(typed) < len(word)]

    def is_goal(self, node):
        return node[0] == node[1]

    def features(self, node):
        word, typed = node
        n_wrong = sum(map(str.__ne__, word, typed))
        return {"wrong": n_wrong if self.informative else 0, "typed": len(typed) / 4}


def words(n, seed, length=3):
    rng = random.Random(seed)
    return [("".join(rng.choices("abc", k=length)), "") for _ in range(n)]


@dataclass
class RandomGraph(SearchProblem):
    """A graph with cycles, repeated edges, dead ends, goals of several grades and tied scores."""

    size: int = 300
    max_degree: int = 5

    def successors(self, node):
        return _edges(node, self.size, self.max_degree)

    def is_goal(self, node):
        return node % 17 == 5

    def quality(self, node):
        return 1 + node % 3

    def features(self, node):
        return {"five": str(node % 5), "seven": str(node % 7), "half": node % 4 / 4}


@cache
def _edges(node, size, max_degree):
    rng = random.Random(node)
    return rng.choices(range(size), k=rng.randrange(max_degree + 1))


def best_first(problem, start, heuristic, max_nodes):
    """Yield the path to each node that is opened, and the paths that were on the frontier."""
    ties = count()
    frontier, seen = [(0, next(ties), (start,))], {start}
    for n_opened in range(1, max_nodes + 1):
        if not frontier:
            return
        on_offer = [path for *_, path in frontier]
        *_, path = heapq.heappop(frontier)
        yield path, on_offer
        for node in problem.successors(path[-1]) if n_opened < max_nodes else []:
            if node not in seen:
                seen.add(node)
                heapq.heappush(frontier, (heuristic(node), next(ties), (*path, node)))


def depth_first(problem, start, heuristic, max_nodes):
    """Yield the path to each node that is opened, and None."""
    seen = set()

    def visit(path):
        if path[-1] not in seen and len(seen) < max_nodes:
            seen.add(path[-1])
            yield path, None
            for node in sorted(problem.successors(path[-1]), key=heuristic):
                yield from visit((*path, node))

    return visit((start,))
