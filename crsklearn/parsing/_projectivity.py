"""Lifting crossing arcs for training, and lowering them again after parsing.

This is the "head" scheme of Nivre and Nilsson, "Pseudo-Projective Dependency Parsing". Lists are
indexed by word, from 1, and their entry 0 is unused.
"""

from collections import OrderedDict, deque
from collections.abc import Iterator, Sequence
from itertools import islice

UNKNOWN = -1

#: By word, as an ordered set. A plain dict would step over every word that has left it.
Children = list[OrderedDict[int, None]]


def lift(heads: Sequence[int]) -> list[int]:
    """Move each arc up to the nearest ancestor from which it is projective.

    A head may be UNKNOWN. The words under it then form a tree of their own, which ignores the words
    of other trees. The words that are in a cycle, or under one, come back as UNKNOWN.
    """
    if _is_projective_tree(heads):
        return [UNKNOWN, *heads[1:]]
    children = _children(heads)
    lifted = [UNKNOWN] * len(heads)
    for top in range(1, len(heads)):
        if heads[top] > 0:
            continue
        lifted[top] = heads[top]
        order = [top, *_below(top, children)]
        words = sorted(order)
        ranks = {word: rank for rank, word in enumerate(words)}
        subtrees = _preorder_ranges(order, children)
        # From the leaves up, each word takes the stretches of its descendants that it can reach
        # without a gap. The others wait for a higher word. Either end of a stretch names its top.
        tops = words.copy()
        stretches: dict[int, tuple[int, int]] = {}
        for word in reversed(order):
            first = last = ranks[word]
            own = subtrees[word]
            while first > 0 and subtrees[words[first - 1]].start in own:
                lifted[child := tops[first - 1]] = word
                first = stretches[child][0]
            while last + 1 < len(words) and subtrees[words[last + 1]].start in own:
                lifted[child := tops[last + 1]] = word
                last = stretches[child][1]
            stretches[word] = first, last
            tops[first] = tops[last] = word
    return lifted


def lower(
    heads: Sequence[int],
    relations: Sequence[str],
    sought: Sequence[str | None],
    reach: int | None = None,
) -> list[int]:
    """Move words down to the first word under their head that has the relation they seek.

    The search is breadth first, over at most `reach` words. It stays out of the word's own subtree,
    so a tree remains one.
    """
    heads, children = list(heads), _children(heads)
    for word in list(_below(0, children)):
        if sought[word] is None:
            continue
        del children[heads[word]][word]
        below = islice(_below(heads[word], children), reach)
        heads[word] = next((new for new in below if relations[new] == sought[word]), heads[word])
        children[heads[word]][word] = None
    return heads


def _is_projective_tree(heads: Sequence[int]) -> bool:
    """Tell quickly whether attaching neighbours builds it, as is so for most sentences."""
    n_unattached = [0] * len(heads)
    for head in heads[1:]:
        n_unattached[head] += 1
    stack = [0]
    for word in range(1, len(heads)):
        while len(stack) > 1 and heads[stack[-1]] == word:
            stack.pop()
            n_unattached[word] -= 1
        stack.append(word)
        while len(stack) > 1 and heads[stack[-1]] == stack[-2] and not n_unattached[stack[-1]]:
            n_unattached[heads[stack.pop()]] -= 1
    return len(stack) == 1


def _children(heads: Sequence[int]) -> Children:
    children: Children = [OrderedDict() for _ in heads]
    for word in range(1, len(heads)):
        if heads[word] != UNKNOWN:
            children[heads[word]][word] = None
    return children


def _below(top: int, children: Children) -> Iterator[int]:
    """Yield a word's descendants, breadth first."""
    parents = deque([top])
    while parents:
        for word in children[parents.popleft()]:
            yield word
            parents.append(word)


def _preorder_ranges(order: list[int], children: Children) -> dict[int, range]:
    """Number a tree's words so that each subtree is a range. `order` has parents first."""
    sizes: dict[int, int] = {}
    for word in reversed(order):
        sizes[word] = 1 + sum(map(sizes.__getitem__, children[word]))
    ranges = {order[0]: range(len(order))}
    for word in order:
        end = ranges[word].start + 1
        for child in children[word]:
            ranges[child] = range(end, end := end + sizes[child])
    return ranges
