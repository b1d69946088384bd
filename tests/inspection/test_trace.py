import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger, TreeTransformer
from crsklearn._compat.format1 import Numeral
from crsklearn._documents.values import operations as ops
from crsklearn._documents.values.conversion import Conversion
from crsklearn._documents.values.joins import Join
from crsklearn._documents.values.numbers import Number
from crsklearn._documents.values.texts import Case
from crsklearn.baselines import CRFTagger
from crsklearn.features import PerToken, TokenFeatures
from crsklearn.inspection import trace
from crsklearn.learners import IncrementalPerceptron
from crsklearn.search import BestFirstSearch
from crsklearn.trees.select._cues import Cued, Unvarying
from tests.inspection.models import SENTENCES, TAGS, VARIANTS, fitted, guesser, word_tagger
from tests.stored.recipes import ReachOne
from tests.toys import entities, noisy_chain


def actions(followed):
    return [decision.chosen.action for decision in followed.decisions]


@pytest.mark.parametrize(("name", "form"), list(product(VARIANTS, ["fresh", "compact"])))
def test_features_add_up_to_scores_and_the_output_is_the_prediction(name, form):
    model, X = fitted(name, form)
    scores = []
    for x, prediction in zip(X[:2], model.predict(X[:2]), strict=True):
        followed = trace(model, x)
        assert followed.output == prediction
        for decision in followed.decisions:
            for candidate in decision.chosen, *decision.rivals:
                assert sum(candidate.features.values()) == pytest.approx(candidate.score, abs=1e-4)
                scores.append(candidate.score)
            for rival in decision.rivals:
                lead = decision.chosen.score - rival.score
                assert sum(decision.reasons(rival).values()) == pytest.approx(lead, abs=1e-4)
                assert lead >= 0 or model.beam_size > 1
    assert any(scores)


@pytest.mark.parametrize("name", VARIANTS)
def test_compact_keeps_the_names(name):
    (model, X), (smaller, _) = fitted(name), fitted(name, "compact")
    before, after = (trace(each, X[0], n_candidates=None).decisions for each in (model, smaller))
    assert any(decision.reasons() for decision in after)
    for one, other in zip(before, after, strict=False):
        if one.chosen.action != other.chosen.action:
            break
        for kept in other.chosen, *other.rivals:
            (whole,) = (each for each in (one.chosen, *one.rivals) if each.action == kept.action)
            assert kept.features.keys() <= whole.features.keys()


@pytest.mark.parametrize(
    "name", ["order_free", "pass_cost", "xml", "free_graph", "parser", "program", "best_first"]
)
def test_searn_has_scores_but_no_features(name):
    model, X = fitted(name, "searn")
    followed = trace(model, X[0])
    assert followed.output == model.predict(X[:1])[0]
    pairs = [(each.chosen, rival) for each in followed.decisions for rival in each.rivals]
    assert all(chosen.score >= rival.score for chosen, rival in pairs)
    assert any(chosen.score > rival.score for chosen, rival in pairs) or name == "xml"
    assert all(each.chosen.features is None for each in followed.decisions)
    assert "Searn" in str(followed)
    assert "reasons:" not in str(followed)


def test_a_beam_shows_its_winning_path_even_where_that_is_behind():
    X, y = noisy_chain(40, noise=1.0)
    tagger = LeftToRightTagger(beam_size=4, learner=IncrementalPerceptron(), random_state=0)
    tagger.fit(X, y)
    n_behind = 0
    for x, ((labels, score),) in zip(X, tagger.predict_nbest(X, 1), strict=True):
        followed = trace(tagger, x)
        assert actions(followed) == labels
        assert sum(each.chosen.score for each in followed.decisions) == pytest.approx(score, 1e-4)
        n_behind += sum(each.chosen.score < each.rivals[0].score for each in followed.decisions)
    assert n_behind


def test_label_features_name_the_labels_that_were_chosen():
    X, y = entities(60)
    tagger = MultiPassTagger(context=3, n_passes=2, joined_features=["word"], random_state=0)
    x = max(X, key=len)
    followed = trace(tagger.fit(X, y), x)
    first, second = actions(followed)[: len(x)], actions(followed)[len(x) :]
    sizes = set()
    for t, decision in enumerate(followed.decisions[len(x) :]):
        around = ["<start>"] * 3 + second[:t] + first[t:] + ["<end>"] * 3
        true = {f"label[{offset:+}]={around[t + 3 + offset]}" for offset in (-3, -2, -1, 1, 2, 3)}
        assert decision.subject == f"{x[t]['word']} (pass 2)"
        for name in decision.chosen.features:
            assert set(name.split()) <= true | {"<bias>", f"word:{x[t]['word']}"}
            sizes.add(len(name.split()))
    assert sizes == {1, 2, 3, 4}


def test_a_search_weighs_its_whole_frontier():
    search = BestFirstSearch(ReachOne(), random_state=0).fit(range(9, 20))
    followed, heuristic = trace(search, 44, n_candidates=None), search.get_heuristic()
    assert actions(followed) == followed.output.opened
    met, opened = {44}, set()
    for decision in followed.decisions:
        assert {each.action for each in (decision.chosen, *decision.rivals)} == met - opened
        assert all(each.score == -heuristic(each.action) for each in decision.rivals)
        opened.add(decision.chosen.action)
        met.update(ReachOne().successors(decision.chosen.action))
    for few, full in zip(
        trace(search, 44, n_candidates=3).decisions, followed.decisions, strict=True
    ):
        assert [each.score for each in few.rivals] == [each.score for each in full.rivals[:2]]


def test_a_program_shows_its_sites_and_its_own_choices():
    followed = trace(guesser(), 37)
    assert [each.subject for each in followed.decisions] == ["number", "next"]
    assert actions(followed) == [37, 38]
    assert [next(iter(each.reasons())) for each in followed.decisions] == ["is 37", "step"]


def test_a_parser_names_its_stack_and_its_arcs():
    parser, X = fitted("parser")
    words = [word if isinstance(word, str) else word["form"] for word in X[0]]
    followed = trace(parser, X[0])
    assert (followed.decisions[0].subject, actions(followed)[0]) == (f"_ | {words[0]}", "shift")
    root = [head for head, _ in followed.output].index(0)
    assert followed.decisions[-1].subject == f"{words[root]} under <root>"
    assert actions(followed).count("shift") == len(words)


def test_a_tree_names_its_leaves_moves_and_features():
    people = [(f"Name{i}", str(20 + i)) for i in range(4)]  # too few to show boilerplate
    X = [f"<p><b>{name}</b><u>ad</u><i>{age}</i></p>" for name, age in people]
    y = [{"name": name, "age": age} for name, age in people]
    model = TreeTransformer(source_format="xml", random_state=0).fit(X, y)
    decisions = trace(model, "<p><b>Ada</b><u>ad</u><i>36</i></p>").decisions
    taken = {each.subject: each.chosen for each in reversed(decisions)}
    assert taken['read "ad"'].action == "next leaf"
    assert taken['read "Ada"'].action == "copy"
    assert taken['place "36"'].action == "in record: new age"
    assert taken['place "36"'].features.keys() >= {
        'node="i" before.text="ad"',
        'last_parent=name gap=2 node="i"',
        "in=record last_child=name",
        "has_child=name in=record",
    }


def test_operations_are_named_in_words_and_apart():
    flags = [False, True]
    ends = [("", False), (": ", False), (": ", True)]  # an end of the text has no last place
    cuts = [(left, right, a, b) for (left, a), (right, b) in product(ends, ends)]
    operations = [
        *(ops.Copy(), ops.Constant(""), ops.Constant("copy"), ops.Trim(".,"), ops.Slice(8, 0, 4)),
        *(ops.Cut(*cut) for cut in cuts),
        *(ops.EveryPart(",", *cut) for cut in [(), *cuts]),
        *(ops.Part(",", index) for index in (0, 1, -1)),
        *(ops.Words(*each) for each in product((2, 3), flags, ["", "["], ["", ":"])),
        Cued("in stock", "buy now"),
        Unvarying("in stock", "Buy now"),
        *(Join(*arguments) for arguments in product(" /", " (", ["", ")"])),
        *(Numeral(*arguments) for arguments in product(".,", flags, (0, 1, -1))),
    ]
    assert set(map(type, operations)) == set(ops.Operation.__subclasses__()) - {Conversion}
    names = {each: str(each) for each in operations}
    assert len(set(names.values())) == len(operations)
    ways = product([ops.Copy(), ops.Trim(".")], [*".,?", ""], flags, (0, 1, -1), ["#", "#k"])
    numbers = [
        Number(*way, *more) for way, more in product(ways, product(["", "¤"], range(3), flags))
    ]
    assert len(set(map(str, numbers))) == len(numbers)
    assert str(Case(ops.Copy(), "upper")) == "convert by Case('upper')"
    assert names[Numeral(",", True, -1)] == "read number 1 from the end with a decimal comma"
    assert names[ops.Cut(": ", "", True, False)] == "copy between the last ': ' and the end"


def test_pipelines_and_searches_show_the_raw_words():
    tagger = OrderFreeTagger(random_state=0)
    nested = Pipeline([("none", "passthrough"), ("all", make_pipeline(TokenFeatures(), tagger))])
    search = GridSearchCV(nested, {"all__orderfreetagger__context": [1]}, cv=2)
    followed = trace(search.fit(SENTENCES, TAGS), iter(SENTENCES[0]))
    assert {each.subject: each.chosen.action for each in followed.decisions} == dict(
        zip(SENTENCES[0], TAGS[0], strict=True)
    )


def test_words_come_from_the_first_step_that_has_one_for_each_token():
    split = FunctionTransformer(lambda texts: (text.split() for text in texts))
    model = make_pipeline(split, TokenFeatures(), LeftToRightTagger(random_state=0))
    model.fit(list(map(" ".join, SENTENCES)), TAGS)
    assert [each.subject for each in trace(model, "Ada lives").decisions] == ["Ada", "lives"]


def test_columns_keep_the_names_that_a_transformer_gives_them():
    X, y = noisy_chain(10)
    model = make_pipeline(PerToken(PCA(2)), LeftToRightTagger(context=0, random_state=0)).fit(X, y)
    followed = trace(model, X[0])
    assert followed.output == model.predict(X[:1])[0]
    assert followed.decisions[0].chosen.features.keys() == {"pca0", "pca1", "<bias>"}


@pytest.mark.parametrize(
    ("x", "subjects"),
    [
        ([{"bias": 1.0, "pos": "N", "word": "a"}, {"lower": "b"}], ["a", "b"]),
        ([["a"], []], ["a", "token 1"]),
        (pd.DataFrame({"size": [1, 2], "form": ["a", "b"]}), ["a", "b"]),
        (np.eye(2), ["token 0", "token 1"]),
        (sparse.csr_array(np.eye(2)), ["token 0", "token 1"]),
    ],
)
def test_every_kind_of_sequence_has_subjects(x, subjects):
    tagger = LeftToRightTagger(random_state=0).fit([x], [[0, 1]])
    assert [each.subject for each in trace(tagger, x).decisions] == subjects
    assert trace(tagger, []).decisions == trace(tagger, []).output == []


def test_constraints_are_those_of_predict():
    model, x = word_tagger(LeftToRightTagger(random_state=0)), SENTENCES[1]
    known, allowed = ["B-PER", None, None, None], [None, None, {"O", "B-LOC"}, None]
    followed = trace(model, x, known=known, allowed=allowed)
    assert [followed.output] == model.predict([x], known=[known], allowed=[allowed])
    assert [len(each.rivals) for each in followed.decisions[:3:2]] == [0, 1]

    labeler, X = fitted("graph")
    known = [0] * 10 + [None] * 5
    followed = trace(labeler, X[0], known=known)
    assert [followed.output] == labeler.predict(X[:1], known=[known])
    assert len(followed.decisions) == 2 * 5
    with pytest.raises(TypeError, match="GraphLabeler takes no `allowed`"):
        trace(labeler, X[0], allowed=known)


def test_text_is_safe_to_print_and_the_repr_is_short():
    model = word_tagger(LeftToRightTagger(random_state=0))
    followed = trace(model, ["\x1b[2J", "a\nb\0\u2028\ud800", "Köln"] * 20)
    lines = str(followed).encode().decode().split("\n")
    assert all(line.isprintable() for line in lines)
    assert lines[0] == "LeftToRightTagger: 60 decisions"
    assert lines[4].startswith(r" 2. a\nb\x00\u2028\ud800 -> ")
    assert lines[7].startswith(" 3. Köln -> B-LOC (+")
    assert "... and 20 more" in repr(followed)
    assert str(pickle.loads(pickle.dumps(followed))) == str(followed)


def test_mistakes_are_explained():
    model = word_tagger(LeftToRightTagger(random_state=0))
    with pytest.raises(NotFittedError):
        trace(make_pipeline(TokenFeatures(), LeftToRightTagger()), ["a"])
    with pytest.raises(TypeError, match="takes one example"):
        trace(model, "Ada lives in Köln")
    with pytest.raises(TypeError, match="takes one example"):
        trace(fitted("multi_pass")[0], entities(2)[0])
    with pytest.raises(ValueError, match="n_candidates must be an integer of at least 1"):
        trace(model, ["a"], n_candidates=0)
    with pytest.raises(TypeError, match="no decisions to trace"):
        trace(word_tagger(CRFTagger(max_iter=2)), ["a"])
    for other in model[0], LeftToRightTagger, None:
        with pytest.raises(TypeError, match="cannot look into"):
            trace(other, ["a"])


@pytest.mark.parametrize("n_tags", [3, 7, 30, 61])
def test_features_add_up_where_a_tree_scores_only_some_of_many_moves(n_tags):
    rng = np.random.default_rng(0)
    drawn = rng.integers(n_tags, size=(12, 40)).tolist()
    X = ["<doc>" + "".join(f"<t>word{tag} here</t>" for tag in tags) + "</doc>" for tags in drawn]
    part = "<in{0}><t{1}>word{1} here</t{1}></in{0}>"
    y = ["<r>" + "".join(part.format(tag % 5, tag) for tag in tags) + "</r>" for tags in drawn]
    model = TreeTransformer(max_iter=2, random_state=0).fit(X, y)
    decisions = trace(model, X[0], n_candidates=None).decisions
    candidates = [each for decision in decisions for each in (decision.chosen, *decision.rivals)]
    sums = [sum(each.features.values()) for each in candidates]
    assert any(sums)
    assert sums == pytest.approx([each.score for each in candidates], abs=1e-4)
