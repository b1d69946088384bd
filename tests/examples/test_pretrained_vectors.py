import re
import sys

import numpy as np
import pytest

from examples import pretrained_vectors as example
from examples.pretrained_vectors import Window, with_vectors


class Letters:
    """An encoder whose pieces are letters, and which reads four at once after a mark."""

    width = 2

    def __init__(self, name=None):
        pass

    def split(self, sentences):
        windows = []
        for i, words in enumerate(sentences):
            letters = [(ord(c), t) for t, word in enumerate(words) for c in word if c.isalpha()]
            for start in range(0, len(letters), 4):
                pieces, positions = zip(*letters[start : start + 4], strict=True)
                windows.append(Window(i, [-1, *pieces], [None, *positions]))
        return windows

    def embed(self, windows):
        vectors = np.full((len(windows), 5, self.width), np.nan)
        for row, window in zip(vectors, windows, strict=True):
            row[: len(window.pieces)] = [(piece, piece % 2 - 0.5) for piece in window.pieces]
        return vectors


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def run(train, test):
        paths = tmp_path / "train", tmp_path / "test"
        for path, text in zip(paths, (train, test), strict=True):
            path.write_text(text, "utf-8")
        monkeypatch.setattr(sys, "argv", ["pretrained_vectors.py", *map(str, paths)])
        example.main()
        return capsys.readouterr().out

    return run


def test_a_word_gets_the_mean_of_its_pieces_across_windows_and_batches():
    rng = np.random.default_rng(0)
    words = ["a", "to", "sea", "unquestionably"]
    X = [rng.choice(words, length).tolist() for length in rng.integers(0, 6, 30)]
    for sentence, tokens in zip(X, with_vectors(X, Letters()), strict=True):
        assert [word for word, _ in tokens] == sentence
        for word, vector in tokens:
            assert vector[0] == pytest.approx(np.mean(list(map(ord, word))))


def test_columns_stay_and_a_word_without_pieces_gets_zeros():
    [tokens] = with_vectors([[("\N{SOFT HYPHEN}", "X"), ("b", "NOUN")]], Letters())
    assert [(*row, vector.tolist()) for *row, vector in tokens] == [
        ("\N{SOFT HYPHEN}", "X", [0, 0]),
        ("b", "NOUN", [98, -0.5]),
    ]


def test_vectors_tell_the_labels_of_unseen_words(run, monkeypatch):
    def corpus(codes):
        return "".join(f"{chr(code)} {'B-ODD' if code % 2 else 'O'}\n\n" for code in codes)

    monkeypatch.setattr(example, "Encoder", Letters)
    report = run(corpus(range(0x4E00, 0x4E80)), corpus(range(0x4E80, 0x4EA0)))
    without, helped = map(float, re.findall(r"[\d.]+$", report, re.M))
    assert without < 0.7
    assert helped == 1


def test_a_missing_library_is_named_with_its_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(SystemExit, match=r"transformers.*\[pretrained\]"):
        run("Ada B-PER\nleft O\n", "Ada B-PER\n")
