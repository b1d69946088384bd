"""Lifting crossing arcs for training, and lowering them again after parsing.

This is the "head" scheme of Nivre and Nilsson, "Pseudo-Projective Dependency Parsing". Lists are
indexed by word, from 1, and their entry 0 is unused.
"""

from collections.abc import Sequence

UNKNOWN = -1


def lift(heads: Sequence[int]) -> list[int]:
    """Move each arc up to the nearest ancestor from which it is projective.

    A head may be UNKNOWN. The words under it then form a tree of their own, which ignores the words
    of other trees. The words that are in a cycle, or under one, come back as UNKNOWN.
    """
    children = _children(heads)
    lifted = [UNKNOWN] * len(heads)
    for top in range(1, len(heads)):
        if heads[top] > 0:
            continue
        lifted[top] = heads[top]
        order = _descend(top, children)
        first = {word: rank for rank, word in enumerate(sorted(order))}
        last = dict(first)
        # From the leaves up, so that each child spans an unbroken stretch by now. A word keeps
        # those that it can reach without a gap, and hands the others to its own head.
        for word in reversed(order):
            for child in sorted(children[word], key=lambda child: abs(child - word)):
                if last[child] + 1 == first[word]:
                    lifted[child], first[word] = word, first[child]
                elif first[child] - 1 == last[word]:
                    lifted[child], last[word] = word, last[child]
                else:
                    children[heads[word]].append(child)
    return lifted


def lower(
    heads: Sequence[int], relations: Sequence[str], sought: Sequence[str | None]
) -> list[int]:
    """Move words down to the first word under their head that has the relation they seek.

    The search is breadth first, and stays out of the word's own subtree, so a tree remains one.
    """
    heads, children = list(heads), _children(heads)
    for word in _descend(0, children)[1:]:
        if sought[word] is None:
            continue
        children[heads[word]].remove(word)
        below = _descend(heads[word], children)[1:]
        heads[word] = next((new for new in below if relations[new] == sought[word]), heads[word])
        children[heads[word]].append(word)
    return heads


def _children(heads: Sequence[int]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in heads]
    for word in range(1, len(heads)):
        if heads[word] != UNKNOWN:
            children[heads[word]].append(word)
    return children


def _descend(top: int, children: Sequence[Sequence[int]]) -> list[int]:
    """List a word and its descendants, breadth first."""
    order = [top]
    for word in order:
        order += children[word]
    return order
