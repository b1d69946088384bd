import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from crsklearn.metrics import content_f1, path_f1, structure_f1

SCORES = [structure_f1, path_f1, content_f1]


def scores(truth, guess, **options):
    return [score([truth], [guess], **options) for score in SCORES]


def reference(truth, guess):
    """Spell every item out in full, and match them one by one."""

    def items(xml):
        root = etree.fromstring(xml)
        texts = [
            ([above.tag for above in node.xpath("ancestor-or-self::*")], text)
            for node in root.iter()
            for text in node.xpath("text()")
        ]
        subtrees = [etree.tostring(node, with_tail=False) for node in root.iter()]
        return subtrees, texts, [(path[-1], text) for path, text in texts]

    for true, found in zip(items(truth), items(guess), strict=True):
        size = len(true) + len(found)
        for item in true:
            if item in found:
                found.remove(item)
        yield 2 * (size - len(true) - len(found)) / size if size else 1


def element(children):
    return st.builds(
        lambda tag, parts: f"<{tag}>{''.join(parts)}</{tag}>",
        st.sampled_from("ab"),
        st.lists(children, max_size=3),
    )


documents = element(st.recursive(st.sampled_from("xy"), element, max_leaves=8))


@given(documents, documents)
def test_scores_agree_with_the_reference(truth, guess):
    assert scores(truth, guess) == pytest.approx(list(reference(truth, guess)))


@pytest.mark.parametrize(
    ("truth", "guess", "expected"),
    [
        ("<a><b>x</b><c><d>y</d></c></a>", "<a><b>x</b><d>y</d></a>", [4 / 7, 1 / 2, 1]),
        ("<a><b>x</b><c>y</c></a>", "<a><c>y</c><b>x</b></a>", [2 / 3, 1, 1]),
        ("<a><b>x</b><b>x</b></a>", "<a><b>x</b></a>", [2 / 5, 2 / 3, 2 / 3]),
        ("<a/>", "<b/>", [0, 1, 1]),
        ('<a xmlns="u">\n <b> x\n<!-- c --> y</b> </a>', "<a><b>x y</b></a>", [1, 1, 1]),
        ({"a": 12, "b": ["x"], "c": None}, {"b": ["x"], "a": 12.0}, [1, 1, 1]),
        ({"a": ["x", "y"]}, {"a": ["y", "x"]}, [2 / 3, 1, 1]),
        ({"a}b": "x"}, {"b": "x"}, [0, 0, 0]),
    ],
)
def test_worked_examples(truth, guess, expected):
    assert scores(truth, guess) == pytest.approx(expected)


def test_attributes_count_only_on_request():
    truth = '<a><b k="1" j="2">x</b><b k="1">y</b></a>'
    guess = '<a><b j="2" k="1">x</b><b k="2">y</b></a>'
    assert scores(truth, guess) == [1, 1, 1]
    assert scores(truth, guess, attributes=True) == pytest.approx([1 / 3, 1 / 2, 1 / 2])


@pytest.mark.parametrize("score", SCORES)
def test_documents_are_averaged_by_weight(score):
    truth, guess = ["<a>x</a>", "<a>y</a>"], ["<a>x</a>", "<a>z</a>"]
    assert score(iter(truth), iter(guess)) == 0.5
    assert score(truth, guess, sample_weight=[3, 1]) == pytest.approx(0.75)


def test_the_deepest_target_can_be_scored():
    deep = "<a>" * 200 + "x" + "</a>" * 200
    assert scores(deep, deep) == [1, 1, 1]


@pytest.mark.parametrize(
    ("truth", "guess", "weights", "message"),
    [
        ([], [], None, "no document"),
        (["<a/>"], [], None, "y_true has 1 documents, but y_pred has 0"),
        (["<a/>"], [{}], None, "both hold XML"),
        (["<a/>"], ["<a>"], None, "Document 0 of y_pred"),
        ("<a/>", "<a/>", None, r"pass \[y_true\]"),
        (["<a/>"], ["<a/>"], [0], "weight zero"),
    ],
)
def test_bad_input_is_explained(truth, guess, weights, message):
    with pytest.raises((TypeError, ValueError), match=message):
        structure_f1(truth, guess, sample_weight=weights)
