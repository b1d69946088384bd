"""Every learner, on a toy of every task."""

import pytest

from crsklearn import (
    DependencyParser,
    GraphLabeler,
    LeftToRightTagger,
    MultiPassTagger,
    OrderFreeTagger,
    ProgramEstimator,
    TreeTransformer,
    choose,
    learners,
    reward,
)
from crsklearn.learners import (
    OLPOMDP,
    Chain,
    CRank,
    IncrementalPerceptron,
    LaSO,
    MonteCarloControl,
    PolicyGradient,
    QLearning,
    Sarsa,
    Searn,
)
from crsklearn.search import BestFirstSearch, DepthFirstSearch
from tests.parsing.treebanks import clauses
from tests.search.toys import Spell, words
from tests.toys import communities, noisy_chain
from tests.trees.sites import adverts

LEARNERS = [
    *(CRank(supervision=name) for name in ("oracle", "trajectory", "heuristic", "rollout")),
    *(IncrementalPerceptron(update=name) for name in ("early", "max_violation")),
    *(LaSO(update=name) for name in ("perceptron", "large_margin")),
    Sarsa(),
    QLearning(),
    MonteCarloControl(temperature=0.5),
    OLPOMDP(),
    PolicyGradient(),
    Searn(),
    Searn(predictor="mixture"),
    Chain([(CRank(), 5), (OLPOMDP(), 2)]),
]


def tag(x, y=None):
    labels = []
    for t, row in enumerate(x):
        features = dict(zip("abc", row.tolist(), strict=True))
        labels.append((yield choose(range(3), features=features, oracle=y and y[t])))
        if y:
            yield reward((labels[t] == y[t]) / len(y))
    return labels


def chains(seed):
    return noisy_chain(60, noise=0.1, seed=seed)


def graphs(seed):
    return communities(20, n_nodes=10, noise=0.1, seed=seed)


def sentences(seed):
    return clauses(30, seed)


def notes(seed):
    """Segments in which a heading opens a section, and the other lines are its items."""
    X, y = [], []
    for i in range(seed * 20, seed * 20 + 20):
        groups = [
            (f"PART {i}{k}", [f"a line {i}{k}{j}." for j in range(1 + (i + k) % 3)])
            for k in range(2)
        ]
        X.append([text for heading, lines in groups for text in (heading, *lines)])
        parts = (f"<s><h>{h}</h><i>{'</i><i>'.join(lines)}</i></s>" for h, lines in groups)
        y.append(f"<d>{''.join(parts)}</d>")
    return X, y


def sites(seed):
    X, y = adverts(range(seed, seed + 4), n_pages=3)
    return X, [{"title": job["title"], "duties": job["duties"]} for job in y]


TASKS = {
    "left to right": (LeftToRightTagger(), chains),
    "left to right by beam": (LeftToRightTagger(beam_size=4), chains),
    "order-free": (OrderFreeTagger(), chains),
    "multi-pass": (MultiPassTagger(n_passes=2), chains),
    "learning to stop": (MultiPassTagger(n_passes=2, pass_cost=0.01), chains),
    "graphs": (GraphLabeler(n_hops=0, hidden_fractions=[1]), graphs),
    "order-free graphs": (GraphLabeler(order="free", n_hops=0, hidden_fractions=[1]), graphs),
    "trees": (TreeTransformer(), notes),
    "collapsed trees": (TreeTransformer(collapsed=True), notes),
    "trees by beam": (TreeTransformer(beam_size=3), notes),
    "selecting": (TreeTransformer(method="selecting", min_confidence=0.0), sites),
    "parsing": (DependencyParser(), sentences),
    "parsing by beam": (DependencyParser(beam_size=3), sentences),
    "program": (ProgramEstimator(tag), chains),
    "program by beam": (ProgramEstimator(tag, beam_size=2), chains),
}


def test_no_learner_is_left_out():
    assert {type(learner).__name__ for learner in LEARNERS} == set(learners.__all__)


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: repr(learner)[:45])
@pytest.mark.parametrize("task", TASKS)
def test_it_learns(task, learner):
    estimator, make = TASKS[task]
    n_epochs = 3 if isinstance(learner, Searn) else 10 if isinstance(learner, CRank) else 40
    estimator = type(estimator)(**estimator.get_params(deep=False))
    estimator.set_params(learner=learner, max_iter=n_epochs, random_state=0)
    assert estimator.fit(*make(0)).score(*make(1)) > 0.9


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: repr(learner)[:45])
@pytest.mark.parametrize("kind", [BestFirstSearch, DepthFirstSearch])
def test_it_learns_to_search_or_says_which_would(kind, learner):
    n_epochs = 1 if isinstance(learner, Searn) else 10
    search = kind(Spell(), max_nodes=40, learner=learner, max_iter=n_epochs, random_state=0)
    needs_oracle = isinstance(learner, IncrementalPerceptron | LaSO) or (
        isinstance(learner, CRank) and learner.supervision != "rollout"
    )
    if needs_oracle:
        with pytest.raises(ValueError, match=r"needs an oracle.*a search.*Sarsa.*CRank\(\)"):
            search.fit(words(20, 0))
    else:
        # Untrained, a search opens over 20 nodes on average. The fewest are 4.
        n_opened = [len(result.opened) for result in search.fit(words(20, 0)).predict(words(20, 1))]
        assert sum(n_opened) / len(n_opened) < 7
