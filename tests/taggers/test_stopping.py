import numpy as np
import pytest

from crsklearn import MultiPassTagger
from crsklearn.learners import CRank


def riddles(n_sequences):
    """In a third of the sequences only the last token tells the labels: they need more passes."""
    X, y = [], []
    for i in range(n_sequences):
        label = "ab"[i % 2]
        X.append([{"clue": label} if i % 3 or t == 2 else {} for t in range(3)])
        y.append([label] * 3)
    return X, y


def passes_taken(tagger, X):
    task = tagger._make_task(tagger._fitted_model, tagger._fitted_model.problem(X, None, None))
    return np.ceil(tagger._fitted_model.play(task).n_decisions / 4)


def test_further_passes_go_to_the_sequences_that_need_them():
    X, y = riddles(300)
    tagger = MultiPassTagger(n_passes=5, pass_cost=0.05, random_state=0).fit(X, y)
    passes = passes_taken(tagger, X)
    assert tagger.score(X, y) == 1
    assert passes[1::3].max() == 1 < passes[::3].mean() < 3
    tables = tagger.compact().predict_proba(X)
    assert [tagger.classes_[table.argmax(axis=1)].tolist() for table in tables] == y


def test_a_pass_that_costs_every_label_is_never_taken():
    X, y = riddles(100)
    assert passes_taken(MultiPassTagger(pass_cost=1, random_state=0).fit(X, y), X).max() == 1


@pytest.mark.parametrize("supervision", ["oracle", "rollout"])
@pytest.mark.filterwarnings("ignore:Learning from rewards has made")  # only the sum is tested
def test_the_reward_is_the_accuracy_less_the_price_of_the_passes(supervision):
    X, y = riddles(120)
    tagger = MultiPassTagger(pass_cost=0.1, learner=CRank(supervision=supervision), random_state=0)
    tagger.fit(X, y)
    frozen = CRank(learning_rate=1e-9, rare_dropout=0, average=False)
    tagger.set_params(learner=frozen).partial_fit(X, y)
    price = 0.1 * (passes_taken(tagger, X) - 1).mean()
    assert tagger.history_[-1]["train_score"] == pytest.approx(tagger.score(X, y) - price)
