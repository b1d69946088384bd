"""Texts as people have them: respelled, wrapped, laid out in lines, or in one case."""

import unicodedata
from itertools import accumulate
from random import Random
from textwrap import fill

import pytest
import regex
from sklearn.base import clone

from crsklearn import SpanExtractor
from crsklearn._input.tokens import TOKEN
from crsklearn.features import TokenFeatures
from crsklearn.inspection import compare
from crsklearn.spans._lines import hard_line_ends
from crsklearn.spans._scanner import find_tokens, paragraph_ends, sentence_ends
from crsklearn.spans._sequences import BREAKS
from tests.spans.notes import FORMS, latin, notes

ACCENTED = [form.replace("met", "fêted").replace("late", "fine") for form in FORMS]
SPELLINGS = {
    "decomposed": lambda c: unicodedata.normalize("NFD", c),
    "full width": lambda c: chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c,
    "bold": lambda c: chr(ord(c) - ord("a") + 0x1D41A) if "a" <= c <= "z" else c,
    "no-break spaces": lambda c: c.replace(" ", "\xa0"),
    **{ascii(mark): lambda c, m=mark: c + m * (c in "klm") for mark in "\xad\u200b\u2060\u200e"},
}


def respelled(X, y, spell):
    pieces = [list(map(spell, text)) for text in X]
    moved = [[0, *accumulate(map(len, each))] for each in pieces]
    y = [[(at[a], at[b], kind) for a, b, kind in own] for at, own in zip(moved, y, strict=True)]
    return list(map("".join, pieces)), y


def confidences(model, X):
    return [span.confidence for spans in model.extract(X) for span in spans]


@pytest.fixture(scope="module")
def model():
    return SpanExtractor(random_state=0).fit(*notes(150, forms=ACCENTED, gaps=" "))


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_text_that_reads_the_same_is_tagged_the_same(model, spell):
    X, y = notes(30, 1, ACCENTED, gaps=" ")
    other_X, other_y = respelled(X, y, spell)
    assert model.predict(other_X) == other_y
    assert confidences(model, other_X) == confidences(model, X)


def test_token_features_read_such_words_alike():
    plain, other = ["fine", "Café", "de", "de"], ["ﬁne", "Cafe\u0301", "d\xade", "ｄｅ"]
    features = TokenFeatures(gazetteers={"g": ["caf\xadé de"]})
    assert list(features.fit_transform([other])) == list(features.transform([plain]))
    assert "gazetteer:g:continues" in features.transform([plain])[0][2]


@pytest.mark.parametrize("width", [30, 72])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=ascii)
def test_a_wrapped_line_counts_as_a_space(model, width, line_end):
    text = "".join(notes(30, 1, ACCENTED, gaps=" ")[0]).strip()
    wrapped = fill(text, width).replace("\n", line_end)
    assert any("\n" in span.text for span in model.extract([wrapped])[0])
    assert confidences(model, [wrapped]) == confidences(model, [text])


@pytest.mark.parametrize(
    "words", ["THE TRAIN TO OSLO WAS LATE", "कल किशोर ने दिल्ली देखा", "그는 어제 서울 에서 왔다"]
)
def test_wrapping_is_seen_in_any_script(words):
    assert not list(hard_line_ends(fill(f"{words} " * 20, 50)))


def test_records_of_like_length_are_not_taken_for_wrapped_lines():
    assert list(hard_line_ends("Ada sings in Oslo\nBo lives in Rome\nCy works in Lima")) == [18, 35]


def test_a_line_may_end_at_a_soft_hyphen(model):
    (span,) = model.extract(["The train to Ka\xad\nlo was fine again!"])[0]
    assert (span.text, span.label) == ("Ka\xad\nlo", "LOC")


def test_a_line_that_is_not_wrapped_ends_a_span(model):
    for text in "Kalo Mira\nNetu Vope\nShira", "The train to Kalo\nMira lives in Vope, as we hear.":
        assert not any("\n" in span.text for span in model.extract([text])[0])


@pytest.mark.parametrize("case", [str.upper, str.lower, str.title])
def test_line_ends_that_lay_a_text_out_are_seen(case):
    def receipts(n_texts, seed):
        r = Random(seed)
        lines = [[f"{latin(r, '')} {latin(r, '')}" for _ in range(4)] for _ in range(n_texts)]
        return [case("\n".join(each)) for each in lines], [[(0, len(a), "shop")] for a, *_ in lines]

    assert SpanExtractor(random_state=0).fit(*receipts(120, 0)).score(*receipts(40, 1)) > 0.95


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_text_in_one_case_is_tagged(model, case):
    X, y = notes(40, 1, ACCENTED, gaps=" ")
    assert model.score(list(map(case, X)), y) > 0.95
    mixed = f"Yesterday we fêted Kalo at the station.\n\n{case('Mira lives in Vope.')}"
    assert [span.text.title() for span in model.extract([mixed])[0]] == ["Kalo", "Mira", "Vope"]


def test_examples_in_one_case_need_no_second_model():
    assert not SpanExtractor().fit(["ada sings"], [[(0, 3, "PER")]]).caseless_taggers_


def test_blanks_at_the_ends_of_spans_count_nowhere(model):
    X, y = notes(30, 1, ACCENTED, gaps=" ")
    wide = [
        [(a - 1, b + (text[b] == " "), kind) for a, b, kind in own]
        for text, own in zip(X, y, strict=True)
    ]
    assert model.score(X, wide) == 1
    assert {row.verdict for rows in compare(model, X, wide).documents for row in rows} == {"right"}
    assert clone(model).fit(X, wide).extract(X) == clone(model).fit(X, y).extract(X)


def test_threads_change_nothing_and_progress_is_shown(capsys):
    X, y = notes(150)
    one, two = (SpanExtractor(n_jobs=n, verbose=n - 1, random_state=0).fit(X, y) for n in (1, 2))
    assert two.extract(X * 2) == one.extract(X * 2)
    assert one.history_ == one.tagger_[-1].history_ != []
    assert "epoch" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(4))
def test_the_compiled_scanner_finds_what_the_default_patterns_do(seed):
    r, n_scanned = Random(seed), 0
    common = [*"abcdé .!?)\n\r\t XY9-。", "word", "Ünïts", ". ", "\n\n", "\r\n", "z" * 260]
    common += [*"漢字かな한국〇ไก\u3000\u0301\u093fक\u0964\x00\x85\xa0😀"]
    for _ in range(3000):
        rare = [chr(r.randrange(r.choice([0x400, 0x3200, 0x20000]))) for _ in range(2)]
        text = "".join(r.choices(r.sample(common, 6) + rare[: r.randrange(3)], k=r.randrange(14)))
        for pattern, find in zip(BREAKS, (paragraph_ends, sentence_ends), strict=True):
            assert find(text) == [match.end() for match in regex.finditer(pattern, text)], text
        if (found := find_tokens(text)) is not None:
            assert found.tolist() == [[*each.span()] for each in regex.finditer(TOKEN, text)], text
            n_scanned += 1
    assert n_scanned > 2000


def test_the_scanner_takes_no_character_for_simple_that_joins_another():
    for character in map(chr, [*range(0x3400), *range(0xA000, 0x20000), *range(0xE0000, 0xE0200)]):
        text = f"!{character}{character}a{character} 한{character} 字"
        if (found := find_tokens(text)) is not None:
            assert found.tolist() == [[*each.span()] for each in regex.finditer(TOKEN, text)], text
