"""Several runs of one example: replays, `resume` and the n best. Also learning in batches."""

import pickle
from functools import partial
from itertools import product

import pytest

from crsklearn import ProgramEstimator, choose, reward
from crsklearn._estimator.stored import same_state
from crsklearn.inspection import trace
from crsklearn.learners import CRank, IncrementalPerceptron, Searn
from tests.programs.toys import LABELS, TAGS, WORDS, tag


def resumable(words, labels=None, *, out=(), resumes=True, steps=None):
    yield reward(0 if out else 10)
    for t in range(len(out), len(words)):
        again = partial(resumable, words, labels, out=out, steps=steps)
        label = yield choose(
            LABELS,
            features=lambda t=t, out=out: [words[t], f"{words[t]} {out[-1:]}"],
            oracle=labels and labels[t],
            resume=again if resumes else None,
        )
        out += (label,)
        if steps is not None:
            steps.append(t)
        yield reward(bool(labels) and label == labels[t])
    return list(out)


@pytest.mark.parametrize(
    "params",
    [
        {"beam_size": 3},
        {"beam_size": 300, "max_iter": 1},
        {"beam_size": 2, "learner": IncrementalPerceptron(update="early")},
        {"learner": CRank(supervision="rollout")},
        {"beam_size": 2, "learner": Searn(supervision="rollout"), "max_iter": 2},
    ],
    ids=str,
)
def test_resuming_gives_what_replaying_gives(params):
    X, y = [words * 2 for words in WORDS], [tags * 2 for tags in TAGS]
    resumed, replayed = (
        ProgramEstimator(partial(resumable, resumes=each), random_state=0, **params).fit(X, y)
        for each in (True, False)
    )
    assert same_state(resumed.history_, replayed.history_)
    X, y = X[: len(X) // 3], y[: len(y) // 3]  # the rest repeats them
    assert resumed.predict(X) == replayed.predict(X)
    assert resumed.score(X, y) == replayed.score(X, y) > 16


def test_with_resume_a_beam_takes_each_step_once():
    steps = []
    model = ProgramEstimator(partial(resumable, steps=steps), beam_size=3, random_state=0)
    model.fit(WORDS, TAGS)
    steps.clear()
    assert model.predict([WORDS[0] * 50]) == [TAGS[0] * 50]
    assert len(steps) == 3 * 200


def test_paths_that_do_not_fork_are_not_replayed():
    calls = []

    def fork_once(length):
        calls.append(length)
        first = yield choose("abc", oracle="b")
        for _ in range(length):
            yield choose("-", oracle="-", site="on")
        return first

    model = ProgramEstimator(fork_once, beam_size=3, random_state=0).fit([1] * 5)
    assert model.predict([100]) == ["b"]
    assert calls.count(100) == 3


def test_a_resume_that_starts_elsewhere_is_an_error():
    def program(x):
        yield choose("a", oracle="a")
        yield choose("xy", oracle="y", resume=partial(program, x))

    with pytest.raises(RuntimeError, match="`resume` must start at its own choose"):
        ProgramEstimator(program, beam_size=2).fit([0])
    with pytest.raises(TypeError, match="resume must be a function"):
        choose("a", resume=program(0))


def test_the_n_best_are_all_runs_in_the_order_of_their_scores():
    def score(words, labels):
        """Follow one run, and add up the scores that the trace gives its choices."""
        total = 0
        for t, label in enumerate(labels):
            forced.set_params(program=partial(after, before=labels[:t]))
            (decision,) = trace(forced, words[t], n_candidates=None).decisions
            total += {c.action: c.score for c in [decision.chosen, *decision.rivals]}[label]
        return total

    def after(word, *, before):
        yield choose(LABELS, features={"word": word, "both": f"{word} {before[-1:]}"})

    model = ProgramEstimator(tag, beam_size=2, random_state=0).fit(WORDS, TAGS)
    forced, words = pickle.loads(pickle.dumps(model)), ["1", "next", "0"]
    ranked, only = model.predict_nbest([words, []], 30)
    assert only == [([], 0)]
    assert sorted(labels for labels, _ in ranked) == list(map(list, product(LABELS, repeat=3)))
    assert [s for _, s in ranked] == sorted((s for _, s in ranked), reverse=True)
    assert [s for _, s in ranked] == pytest.approx(
        [score(words, each) for each, _ in ranked], abs=1e-4
    )
    assert [best[0][0] for best in model.predict_nbest(WORDS, 2)] == model.predict(WORDS)
    with pytest.raises(ValueError, match="integer n"):
        model.predict_nbest(WORDS, 0)


def test_partial_fit_learns_new_features_choices_and_sites_and_keeps_the_old():
    def name(x, y=None):
        site, word, choices = x
        return (yield choose(choices, features=[word], oracle=y, site=site))

    old = [("pets", "bark", ("cat", "dog")), ("pets", "purr", ("cat", "dog"))], ["dog", "cat"]
    new = [("pets", "tweet", ("cat", "bird")), ("trees", "acorn", ("elm", "oak"))], ["bird", "oak"]
    model = ProgramEstimator(name, random_state=0)
    for X, y in [old] * 5 + [new] * 5:
        model.partial_fit(X * 5, y * 5)
    assert model.n_iter_ == 10
    assert model.predict(old[0] + new[0]) == old[1] + new[1]
