"""What `PretrainedVectors` does without PyTorch."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crsklearn.features import TokenFeatures
from crsklearn.features._pieces import Text, windows
from crsklearn.features._with_vectors import WithVectors
from tests.pretrained.without import run_without

WORDS = st.lists(st.sampled_from(["a", "New York", "", " ", "東", "京", "東京", "😀"]), min_size=1)


@given(st.integers(0, 200), st.integers(1, 40))
def test_each_piece_is_taken_once_with_context_on_both_sides(n_pieces, size):
    found = list(windows(n_pieces, size))
    assert [at for _, taken in found for at in range(n_pieces)[taken]] == [*range(n_pieces)]
    for read, taken in found:
        assert read.stop - read.start <= size
        assert read.start <= max(taken.start - size // 8, 0)
        assert read.stop >= min(taken.stop + size // 8, n_pieces)


@given(WORDS, st.data())
def test_a_word_takes_the_mean_of_the_pieces_that_overlap_it(words, data):
    joined = Text.join(words)
    assert list(map(joined.text.__getitem__, map(slice, joined.starts, joined.ends))) == words
    places = st.integers(0, len(joined.text))
    offsets = data.draw(st.lists(st.tuples(places, places).map(sorted), max_size=8))
    overlaps = [
        [max(start, first) < min(end, last) for first, last in offsets]
        for start, end in zip(joined.starts, joined.ends, strict=True)
    ]
    expected = np.array(overlaps, float).reshape(len(words), -1)
    expected /= np.maximum(expected.sum(axis=1, keepdims=True), 1)
    found = joined.pooling(np.array(offsets, np.int64).reshape(-1, 2))
    np.testing.assert_allclose(found.toarray(), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("words", "text"),
    [
        (["Ada", "left", "."], "Ada left ."),
        (list("東京に行く。"), "東京に行く。"),
        (list("서울에 간다"), "서울에 간다"),
        (["서울에", "간다"], "서울에 간다"),
        (["a\ud83d"], "a\ufffd"),
    ],
)
def test_words_are_joined_as_their_script_is_written(words, text):
    assert Text.join(words).text == text


@pytest.mark.parametrize("tokens", [["a", "b", "c"], [("a", "X"), ("b", "Y"), ("c", "X")]])
def test_a_matrix_of_vectors_gives_the_features_of_its_tuples_without_a_copy(tokens):
    X = WithVectors([tokens[:1], [], tokens[1:]], np.arange(6, dtype=np.float32).reshape(3, 2))
    features = TokenFeatures()
    batch = features.fit_transform(X)
    assert list(batch) == list(features.transform(X)) == list(TokenFeatures().fit_transform(X[:]))
    assert np.shares_memory(batch._tokens.dense, X.vectors)
    assert X[-1][1][-1].tolist() == [4, 5]
    with pytest.raises(ValueError, match=r"Sequence 0, token 0: .* of 2 numbers"):
        features.transform(WithVectors([tokens], np.ones((3, 5), np.float32)))


@pytest.mark.parametrize("library", ["torch", "transformers"])
def test_a_missing_library_is_an_error_that_says_what_to_install(library):
    code = "from crsklearn import features; features.PretrainedVectors().fit([['Ada']])"
    _, error = run_without(library, code)
    assert "pip install torch transformers" in error.splitlines()[-1]
