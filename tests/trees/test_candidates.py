from random import Random

import lxml.html
import pytest

from crsklearn._documents.readers import HtmlReader
from crsklearn._documents.values.joins import Join
from crsklearn._documents.values.texts import COPY, AsciiPunctuation
from crsklearn.trees.select._candidates import CandidateTexts

BREAKS = {("br", "/"), ("p", "/")}


def candidates_of(markup, extra_leaves=BREAKS):
    return CandidateTexts(HtmlReader().read(markup, 0), extra_leaves).source


def test_candidates_are_texts_lines_blocks_and_elements_with_the_outer_first():
    candidates = candidates_of("<div><p>a <b>b</b>c<br>d</p><p>e</div>")
    assert candidates.texts[1:] == ["a bc d e", "a bc d", "a bc", "a", "b", "c", "d", "e"]


def test_an_empty_block_ends_a_line():
    assert candidates_of("<div>a<p></p>b</div>").texts[1:] == ["a b", "a", "b"]


def test_data_is_unescaped_and_split_into_lines():
    page = r'<script type=application/json>{"k": "<p>a &amp;amp; b</p>c\nd", "j": "x"}</script>'
    assert candidates_of(page, {("k", "$")}).texts[1:] == ["a & b c d", "a & b", "c", "d"]


def inline_markup(r, depth):
    if depth == 0 or r.random() < 0.3:
        return r.choice(["", " "]) + f"w{r.randrange(10**6)}" + r.choice(["", " ", "\n"])
    tag = r.choice(["b", "i", "span", "em"])
    return f"<{tag}>{''.join(inline_markup(r, depth - 1) for _ in range(2))}</{tag}>"


@pytest.mark.parametrize("seed", range(30))
def test_every_small_element_is_a_candidate_once_as_lxml_reads_it(seed):
    markup = f"<div>{inline_markup(Random(seed), 4)}</div>"
    root = lxml.html.fromstring(markup)
    expected = {" ".join(each.text_content().split()) for each in root.iter()}
    expected |= {" ".join(text.split()) for text in root.itertext()}
    assert sorted(candidates_of(markup).texts[1:]) == sorted(expected)


@pytest.mark.parametrize("piece", ["<div>some words", "<b>a</b> ", "<p>a<br>", "<li><i>a</i>b"])
def test_all_candidates_together_are_linear_in_the_page(piece):
    sizes = [sum(map(len, candidates_of(piece * n).texts)) for n in (200, 2000)]
    assert sizes[1] < 11 * sizes[0]


@pytest.mark.parametrize(
    ("markup", "value"),
    [
        ("<a>Home</a> &gt; <a>Garden</a> &gt; <a>Pots</a>", "Home/Garden/Pots"),
        ("<i>▢</i><b>2</b><b>eggs</b> <i>beaten</i>", "2 eggs (beaten)"),
    ],
)
def test_a_join_is_found_from_one_value(markup, value):
    candidates = candidates_of(markup)
    (join,) = Join.propose(value, candidates.raws[1])
    assert join.apply(candidates, 1) == (value,)
    assert join.apply(candidates, len(candidates.texts) - 1) == ()


def test_typography_becomes_what_a_keyboard_has():
    candidates = candidates_of("<p>1½ “cups” – Mum’s 9×13 pa&shy;n, ¼ é")
    assert AsciiPunctuation(COPY).apply(candidates, 1) == ('1 1/2 "cups" - Mum\'s 9x13 pan, 1/4 é',)
