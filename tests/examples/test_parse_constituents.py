import sys

from hypothesis import given
from hypothesis import strategies as st

from examples.reproductions import parse_constituents as example

WORD = st.sampled_from(["(NN dog)", "(VB bark)", "(-LRB- [)"])
NAME = st.sampled_from(["S", "NP-SBJ", "VP"])


def phrases(parts):
    return st.builds("({} {})".format, NAME, st.lists(parts, min_size=1, max_size=4).map(" ".join))


def test_a_tree_is_read_without_function_labels_and_with_its_chains():
    X, y = example.read(["(ROOT (S (NP-SBJ (DT The) (NN dog)) (S (VP (VB barks)))))", ""])
    assert X == [[("the", "DT"), ("dog", "NN"), ("barks", "VB")]]
    assert y == [{(0, 2): "NP", (2, 3): "S VP", (0, 3): "S"}]
    assert example.bracket_f1(y, [{(0, 2): "NP", (2, 3): "VP", (1, 3): "S"}]) == 2 * 2 / (4 + 3)


@given(phrases(st.recursive(WORD, phrases, max_leaves=12)))
def test_the_oracle_builds_any_tree(text):
    def cheapest(choices, oracle=None, cost=None, **_):
        return oracle or min(choices, key=cost)

    (sentence,), (tree,) = example.read([text])
    example.choose, original = cheapest, example.choose
    run, choice = example.parse(sentence, tree, labels=["", *tree.values()]), None
    try:
        while True:
            choice = run.send(choice)
    except StopIteration as end:
        found = end.value
    finally:
        example.choose = original
    assert found == tree


def test_it_parses_longer_sentences_than_it_has_seen(tmp_path, monkeypatch, capsys):
    def tree(depth):
        phrase = "(NP (DT the) (NN dog))"
        for _ in range(depth):
            phrase = f"(NP (NP (DT a) (NN cat)) (PP (IN near) {phrase}))"
        return f"(S (NP (PRP we)) (VP (VBD saw) {phrase}))\n"

    (tmp_path / "train").write_text("".join(map(tree, range(4))) * 5)
    (tmp_path / "test").write_text(tree(6))
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "train"), str(tmp_path / "test")])
    example.main()
    assert capsys.readouterr().out == "labelled bracket F1: 1.000\n"
