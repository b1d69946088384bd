import pytest
from hypothesis import given

from crsklearn.parsing._projectivity import UNKNOWN, lift, lower
from crsklearn.parsing._relations import MOST_LIFTED_LABELS, Relations
from tests.parsing.treebanks import ancestors, is_projective, trees


@given(trees(max_words=9))
def test_arcs_are_lifted_no_higher_than_they_must_be(heads):
    lifted = lift([0, *heads])[1:]
    assert is_projective(lifted)
    for word, head in enumerate(lifted, 1):
        path = ancestors(heads, word)
        for nearer in path[: path.index(head)]:
            assert not is_projective([*lifted[: word - 1], nearer, *lifted[word:]])


def test_words_of_other_trees_leave_no_gap():
    heads = [0, 3, UNKNOWN, 0]
    assert lift(heads)[1:] == heads[1:]


def test_a_word_stays_if_only_its_own_subtree_has_what_it_seeks():
    heads = [0, 0, 1, 2]
    assert lower(heads, ["", "root", "a", "b"], [None, None, "b", None]) == heads


def test_a_sentence_of_many_crossing_arcs_is_no_quadratic_job():
    n = 30_000
    # A chain down the first half, and at its end a word with every other one of the second half.
    heads = [0, *range(n), *[n, 1] * (n // 2)]
    assert lift(heads)[n + 1 :] == [n, *[1] * (n - 1)]
    sought = [None] * (n + 1) + ["absent"] * n
    assert lower(heads, ["a"] * len(heads), sought, reach=10) == heads


def test_too_many_relations_are_refused_as_such():
    with pytest.raises(ValueError, match=r"70,000 relations.*the limit is 65,535"):
        Relations().encode([[(0, f"r{i}")] for i in range(70_000)])


def test_rare_lifted_arcs_get_their_plain_relation():
    n_kinds = MOST_LIFTED_LABELS + 5
    y = [[(2, f"r{i}"), (0, "root"), (1, "acl")] for i in [*range(n_kinds), n_kinds - 1]]
    relations = Relations()
    truth = relations.encode(y)
    names = [relations.name(column) for column in truth[2::3, 1]]
    assert truth[2::3, 0].tolist() == [2] * len(y)
    assert names.count("acl") == 5
    assert names[-1] == f"acl lifted from r{n_kinds - 1}"
