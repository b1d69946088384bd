"""Texts with their spans marked."""

import re

import lxml.html
import pytest

from crsklearn import SpanExtractor
from crsklearn.inspection import compare
from tests.spans.notes import notes

TEXT = "Kalo lives in Mira Netu.\r\n<script>&amp; $x\0"
TRUTH = [(0, 4, "PER"), (11, 18, "<i>")]


@pytest.fixture(scope="module")
def model():
    return SpanExtractor(random_state=0, min_confidence=0.8).fit(*notes(80))


def test_each_span_has_its_verdict(model):
    comparison = compare(model, [TEXT], [TRUTH])
    assert [row[:5] for row in comparison.documents[0]] == [
        ("right", 0, 4, "PER", "Kalo"),
        ("missed", 11, 18, "<i>", "in Mira"),
        ("wrong", 14, 23, "LOC", "Mira Netu"),
    ]
    assert "<i>: Kalo lives [in Mira] Netu." in repr(comparison)
    assert {row.verdict for row in compare(model, [TEXT]).documents[0]} == {"found"}


def test_the_page_keeps_the_text_and_marks_spans_that_cross(model):
    page = lxml.html.fromstring(compare(model, [TEXT], [TRUTH]).to_html()).get_element_by_id(
        "documents"
    )
    assert [(mark.get("class"), mark.text) for mark in page.iter("mark")] == [
        *[("right", "Kalo"), ("missed", "in "), ("missed wrong", "Mira"), ("wrong", " Netu")]
    ]
    tags = [re.sub(r" [\d.]+", "", each.text) for each in page.iter("bdi")]
    assert tags == ["PER", "[<i>", "[LOC", "missed <i>]", "wrong LOC]"]
    shown = "".join(page.xpath(".//p//text()[not(parent::bdi)]"))
    assert shown == "Kalo lives in Mira Netu.\n<script>&amp; $x\\x00"
