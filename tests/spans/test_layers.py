"""Tokens, sequences and layers, against their definitions."""

from itertools import combinations

import regex
from hypothesis import given
from hypothesis import strategies as st

from crsklearn._input.tokens import TOKEN
from crsklearn.spans._examples import MisalignedSpans, align, make_examples
from crsklearn.spans._sequences import Document, Splitter


def words(text):
    document = Document.read(text, TOKEN, 0)
    return Splitter(TOKEN).words(document, 0, len(document.starts))


def test_the_default_tokens():
    assert words("\ufeffBRCA1-linked cafe\u0301s,\r\n👩🏽‍🚒🇳🇴 don't") == [
        *("BRCA1", "-", "linked", "cafés", ",", "👩🏽🚒", "🇳🇴", "don", "'", "t")
    ]
    assert words("2001年のNHKニュース 서울 시") == ["2001", *"年の", "NHK", *"ニュース 서울 시"]
    assert words("किशोर ने นุ้ย") == ["किशोर", "ने", "นุ้", "ย"]


@given(st.text())
def test_no_visible_character_is_lost(text):
    def visible(each):
        return regex.sub(r"[\s\p{Cf}\p{Cc}\p{DI}]", "", each)

    tokens = map(text.__getitem__, map(slice, *Document.read(text, TOKEN, 0)[1:]))
    assert visible("".join(tokens)) == visible(text)


def holds(outer, inner):
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def cross(one, other):
    return one[0] < other[0] < one[1] < other[1] or other[0] < one[0] < other[1] < one[1]


@given(st.sets(st.tuples(st.integers(0, 7), st.integers(1, 5), st.sampled_from("AB")), max_size=9))
def test_layers_hold_every_span_that_crosses_none(drawn):
    document, misaligned = Document.read("a b c\nd e f\ng h i j k l", TOKEN, 0), MisalignedSpans()
    spans = {(start, start + size, label) for start, size, label in drawn}
    kept = align(document, [(2 * a, 2 * b - 1, label) for a, b, label in spans], 0, misaligned)
    assert not any(cross(*pair) for pair in combinations(kept, 2))
    assert all(any(cross(span, other) for other in kept) for span in spans - set(kept))
    assert len(misaligned.crossing) == len(spans) - len(kept)

    first, found = 0, []
    for _, own, layers, *_ in make_examples(Splitter(TOKEN), document, kept, 0, 1):
        for depth, layer in enumerate(layers):
            assert all(one[1] <= other[0] for one, other in combinations(layer, 2))
            assert not depth or all(any(holds(s, t) for t in layers[depth - 1]) for s in layer)
            found += [(first + start, first + end, label) for start, end, label in layer]
        first += len(own)
    assert (first, sorted(found)) == (12, sorted(kept))
