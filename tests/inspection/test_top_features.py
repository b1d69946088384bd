from itertools import product

import pytest
import sklearn_crfsuite
from sklearn.exceptions import NotFittedError

from crsklearn import LeftToRightTagger
from crsklearn.baselines import CRFTagger, IndependentTagger, StructuredPerceptronTagger
from crsklearn.inspection import top_features, trace
from tests.inspection.models import SENTENCES, VARIANTS, fitted, guesser, word_tagger
from tests.toys import entities, noisy_chain


@pytest.mark.parametrize(("name", "form"), list(product(VARIANTS, ["fresh", "compact"])))
def test_every_weight_has_a_name_of_its_own_and_n_keeps_the_greatest(name, form):
    model, _ = fitted(name, form)
    full, few = top_features(model, n=None), top_features(model, n=3)
    assert any(full.values())
    assert list(few) == list(full)
    for action, pairs in full.items():
        assert len(dict(pairs)) == len(pairs)
        weights = [weight for _, weight in few[action]]
        assert weights == sorted(weights, reverse=True)
        assert sorted(map(abs, weights)) == sorted(abs(weight) for _, weight in pairs)[-3:]
        assert set(few[action]) <= set(pairs)


def test_weights_are_those_that_a_trace_adds():
    model = word_tagger(LeftToRightTagger(random_state=0))
    weights = top_features(model, n=None)
    assert list(weights) == list(model.classes_)
    for decision in trace(model, SENTENCES[0]).decisions:
        for candidate in decision.chosen, *decision.rivals:
            assert candidate.features.items() <= set(weights[candidate.action])


def test_a_tree_lists_each_operation_and_move_with_the_weights_that_a_trace_adds():
    model, X = fitted("records")
    weights = {action: dict(pairs) for action, pairs in top_features(model, n=None).items()}
    n_local = 0
    for decision in trace(model, X[0]).decisions:
        action, features = decision.chosen.action, decision.chosen.features
        if decision.subject.startswith("read"):
            once = {k: v for k, v in features.items() if k.startswith(("node", "path", "last"))}
            assert once == pytest.approx({name: weights[action][name] for name in once})
        elif action.startswith("in record: "):
            local = {k: v for k, v in features.items() if k.startswith(("has_child", "in_label"))}
            assert local.items() <= weights[action].items()
            n_local += len(local)
    assert n_local


def test_a_program_lists_each_site_and_choice():
    weights = top_features(guesser(), n=None)
    assert all(weights["number", number][0][0] == f"is {number}" for number in range(1, 40))
    assert dict(weights["next", "<any choice>"])["step"] > 0


def test_a_search_lists_the_terms_of_its_heuristic():
    search, _ = fitted("best_first")
    weights = dict(top_features(search)["<any node>"])
    score = weights.get("<bias>", 0) + 4 * weights["bits"] + weights.get("odd:1", 0)
    assert search.get_heuristic()(9) == pytest.approx(-score)


def test_a_crf_has_the_state_and_transition_features_of_crfsuite():
    X, y = entities(30)
    peer = sklearn_crfsuite.CRF(c1=0, c2=1, all_possible_transitions=True, epsilon=1e-7).fit(X, y)
    expected = peer.state_features_ | {
        (f"label[-1]={before}", label): weight
        for (before, label), weight in peer.transition_features_.items()
    }
    weights = top_features(CRFTagger(l1=0, l2=1).fit(X, y), n=None)
    found = {(name, label): weight for label, pairs in weights.items() for name, weight in pairs}
    assert found == pytest.approx(expected, abs=0.05)


def test_unnamed_columns_go_by_position():
    model = StructuredPerceptronTagger(random_state=0).fit(*noisy_chain(30, noise=0.1))
    for label, pairs in top_features(model, n=None).items():
        assert next(name for name, _ in pairs if name.startswith("x")) == f"x{label}"


def test_models_without_weights_are_refused():
    with pytest.raises(TypeError, match=r"top_features needs linear weights.*Searn"):
        top_features(fitted("order_free", "searn")[0])
    with pytest.raises(TypeError, match="cannot look into IndependentTagger"):
        top_features(word_tagger(IndependentTagger()))
    with pytest.raises(NotFittedError):
        top_features(LeftToRightTagger())
    with pytest.raises(ValueError, match="n must be an integer"):
        top_features(guesser(), n=2.5)
