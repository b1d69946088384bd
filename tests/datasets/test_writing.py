import errno
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crsklearn.datasets import read_conll, read_conllu, write_conll, write_conllu

X = [["#", '"', "New York"], ["José", " "]]
Y = [["O", "O", "B-LOC"], ["B-PER", "O"]]
PIECES = ["a", "#", " ", "=", '"', '""""', "\t", "\r", "\xa0", "\ufeff", "\0", "-DOCSTART-", "\x85"]
CELLS = st.sampled_from("abc") | st.lists(st.sampled_from(PIECES), max_size=3).map("".join)
CORPORA = st.lists(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=2), min_size=1, max_size=2
)
WRITERS = [write_conll, lambda path, X, y: write_conllu(path, X, y, target="upos")]
shared_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def split(corpus):
    return tuple([[pair[side] for pair in rows] for rows in corpus] for side in (0, 1))


@pytest.mark.parametrize("name", ["out.txt", "out.gz", "out.bz2", "out.XZ"])
def test_columns_read_back(tmp_path, name):
    write_conll(tmp_path / name, X, Y)
    assert read_conll(tmp_path / name) == (X, Y)


def test_spaces_may_separate(tmp_path):
    write_conll(tmp_path / "out", [[("#", "SYM"), ["5", "CD"]]], [["B", "I"]], separator=" ")
    assert (tmp_path / "out").read_bytes() == b"# SYM B\n5 CD I\n\n"


@shared_folder
@given(CORPORA, st.sampled_from("\t "))
def test_any_columns_read_back_or_are_refused(tmp_path, corpus, separator):
    try:
        write_conll(tmp_path / "out", *split(corpus), separator=separator)
    except ValueError:
        return
    assert read_conll(tmp_path / "out") == split(corpus)


@shared_folder
@given(CORPORA)
def test_any_conllu_reads_back_or_is_refused(tmp_path, corpus):
    try:
        write_conllu(tmp_path / "out", *split(corpus), target="misc")
    except ValueError:
        return
    assert read_conllu(tmp_path / "out", target="misc") == split(corpus)


@pytest.mark.parametrize(
    ("token", "label", "cause"),
    [
        ("a\nb", "O", r"cannot hold '\\n'"),
        ("\ud800", "O", "cannot hold"),
        ("", "O", "cannot be empty"),
        ("a ", "O", "spaces around"),
        ("a", 1, "only a str"),
        ("a", None, "only a str"),
        ({"word": "a"}, "O", "only a str"),
        (("a", "DT"), "O", "the first token has 1"),
        ("-DOCSTART-", "O", "read as a boundary"),
        ("\ufeffa", "O", "another row"),
    ],
)
def test_a_refusal_gives_the_place(tmp_path, token, label, cause):
    with pytest.raises((TypeError, ValueError), match=f"sequence 1, token 0: .*{cause}"):
        write_conll(tmp_path / "out", [["a"], [token]], [["O"], [label]])
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "X", "y", "separator", "message"),
    [
        ("out", X, Y, " ", "sequence 0, token 2: spaces separate"),
        ("out", X, Y, ",", "separator must be"),
        ("out", X, Y[::-1], "\t", "X has length 3"),
        ("out", [], [], "\t", "no sequence"),
        ("out", [[]], [[]], "\t", "no empty sequences"),
        ("out", [["word", "a"]], [["label", "O"]], "\t", "is a header"),
        ("out.zip", X, Y, "\t", "names an archive"),
    ],
)
def test_other_refusals(tmp_path, name, X, y, separator, message):
    with pytest.raises(ValueError, match=message):
        write_conll(tmp_path / name, X, y, separator=separator)


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
@pytest.mark.parametrize("write", WRITERS)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, write, fault):
    def fail(descriptor):
        raise fault

    (tmp_path / "out").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(fault)):
        write(tmp_path / "out", X, Y)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent.*out\.txt"):
        write_conll(tmp_path / "absent" / "out.txt", X, Y)


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_link_and_a_mode_are_kept(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    write_conll(link, X, Y)
    assert link.is_symlink()
    assert (read_conll(file), file.stat().st_mode & 0o777) == ((X, Y), 0o600)
