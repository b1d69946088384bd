"""A text's values are written as bytes, and must be what `str`'s own methods give."""

import random
from itertools import groupby

import pytest

from crsklearn import TreeTransformer
from crsklearn.features._vocabulary import Vocabulary
from crsklearn.trees.build._leaf_features import BAGS, COLUMNS, LeafDescriptions

# Lowering changes the length of "İ", and depends on the neighbours of "Σ".
CHARACTERS = "abcXYZ019.,:()-éßİΣж名前٣😀\N{COMBINING ACUTE ACCENT}"


def shape(text, merges=True):
    types = [
        "9" if c.isdigit() else ("X" if c.isupper() else "x") if c.isalpha() else c for c in text
    ]
    return "".join([kind for kind, _ in groupby(types)] if merges else types)[:12]


def expected_values(text):
    head, tail = text[:192], text[-48:]
    first, last = head.lower().split(" "), tail.lower().split(" ")
    balance = text.count("(") - text.count(")")
    return {
        "text": text.lower() if len(text) <= 48 else "\0",
        "word1": first[0],
        "word2": [*first, ""][1],
        "word-1": last[-1],
        "word-2": ["", *last][-2],
        "shape1": shape(head.split(" ")[0]),
        "shape-1": shape(tail.split(" ")[-1]),
        "types1": shape(head.split(" ")[0], merges=False),
        "pattern": shape(head),
        "char1": shape(text[0]),
        "char-1": shape(text[-1]),
        "prefix": head.lower()[:3],
        "suffix": text[-3:],
        "brackets": str(1 + (balance > 0) - (balance < 0)),
    }, first[:12] if " " in text else []


@pytest.mark.parametrize(("longest_word", "most_words"), [(2, 2), (8, 8), (4, 100), (300, 3)])
def test_the_feature_values_of_a_text(longest_word, most_words):
    rng = random.Random(0)

    def word():
        return "".join(rng.choices(CHARACTERS, k=rng.randint(1, longest_word)))

    texts = [" ".join(word() for _ in range(rng.randint(1, most_words))) for _ in range(200)]
    model = TreeTransformer(random_state=0).fit(["<a><b>one</b></a>"], ["<c>one</c>"])
    method = model._fitted_model.method
    source = method.read("<a>" + "".join(f"<b>{text}</b>" for text in texts) + "</a>", 0)
    found, vocabulary = LeafDescriptions(source, method.encoder.markup, {}, {}), Vocabulary()
    spelled = [vocabulary[number] for number in vocabulary.ids(found.spelled, grow=True)]

    assert source.texts[1:] == texts
    for leaf, text in enumerate(texts, 1):
        values, words = expected_values(text)
        assert {name: spelled[found.cells[leaf, COLUMNS.index(name)]] for name in values} == values
        owned = found.owners[:, 0] == leaf
        in_bags = zip(found.owners[owned, 1], found.bagged[owned], strict=True)
        assert [spelled[value] for bag, value in in_bags if BAGS[bag] == "word"] == words
