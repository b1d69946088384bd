"""Toy treebanks, and the definitions that the parser's output is held to."""

from itertools import product

import numpy as np
from hypothesis import strategies as st


def clauses(n_sentences, seed=0, crossing=0.0):
    """Subject, verb and maybe an object. A share of subjects have a modifier after the verb."""
    random = np.random.RandomState(seed)
    X, y = [], []
    for _ in range(n_sentences):
        words = []  # tag, relation, name, the name of the head
        for name in ("nsubj", "root", "obj")[: random.randint(2, 4)]:
            if name == "root":
                words.append(("VERB", name, name, None))
                continue
            if random.rand() < 0.5:
                words.append(("DET", "det", None, name))
            words.append(("NOUN", name, name, "root"))
        if random.rand() < crossing:
            words.append(("ADJ", "acl", None, "nsubj"))
        numbers = {name: t for t, (_, _, name, _) in enumerate(words, 1)} | {None: 0}
        X.append([{"form": f"{tag[0]}{random.randint(4)}", "upos": tag} for tag, *_ in words])
        y.append([(numbers[head], relation) for _, relation, _, head in words])
    return X, y


def ancestors(heads, word):
    """The words above `word`, up to the root 0, or up to where they start to repeat."""
    found = []
    while word != 0 and (word := heads[word - 1]) not in found:
        found.append(word)
    return found


def is_tree(heads):
    words = range(1, len(heads) + 1)
    return list(heads).count(0) == 1 and all(0 in ancestors(heads, word) for word in words)


def is_projective(heads):
    return all(
        head in ancestors(heads, between)
        for word, head in enumerate(heads, 1)
        for between in range(min(word, head) + 1, max(word, head))
    )


def all_trees(n_words):
    return list(filter(is_tree, product(range(n_words + 1), repeat=n_words)))


@st.composite
def trees(draw, max_words=12):
    """The heads of any tree, with or without crossing arcs."""
    order = draw(st.permutations(range(1, draw(st.integers(1, max_words)) + 1)))
    heads = {word: draw(st.sampled_from(order[:i] or [0])) for i, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]
