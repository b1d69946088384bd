"""Ask for the labels of the sequences that the tagger is least sure of.

The labels of a pool of digit codes stand in for a person. With the same number of questions, asking
about doubtful codes gives a somewhat better tagger than asking about random ones, on average.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from crsklearn import LeftToRightTagger
from crsklearn.datasets import load_digit_codes

Doubt = Callable[[LeftToRightTagger, list[NDArray]], NDArray]

N_ROUNDS, BATCH_SIZE, N_RUNS = 7, 20, 5


def least_sure(tagger: LeftToRightTagger, pool: list[NDArray]) -> NDArray:
    """The share of each sequence that the tagger expects to get wrong."""
    return np.array([1 - table.max(axis=1).mean() for table in tagger.predict_proba(pool)])


def at_random(tagger: LeftToRightTagger, pool: list[NDArray]) -> NDArray:
    return np.random.default_rng(len(pool)).random(len(pool))


def learn_by_asking(
    doubt: Doubt, X: list[NDArray], answers: list[list], seed: int
) -> LeftToRightTagger:
    tagger = LeftToRightTagger(warm_start=True, random_state=seed)
    pool = np.random.default_rng(seed).permutation(len(X)).tolist()
    asked, pool = pool[:BATCH_SIZE], pool[BATCH_SIZE:]
    tagger.fit([X[i] for i in asked], [answers[i] for i in asked])
    for _ in range(N_ROUNDS):
        doubts = doubt(tagger, [X[i] for i in pool])
        pool = [pool[i] for i in np.argsort(-doubts, kind="stable")]
        asked, pool = asked + pool[:BATCH_SIZE], pool[BATCH_SIZE:]
        tagger.fit([X[i] for i in asked], [answers[i] for i in asked])
    return tagger


if __name__ == "__main__":
    X_pool, X_test, y_pool, y_test = load_digit_codes()
    for doubt in (at_random, least_sure):
        taggers = [learn_by_asking(doubt, X_pool, y_pool, seed) for seed in range(N_RUNS)]
        accuracy = np.mean([tagger.score(X_test, y_test) for tagger in taggers])
        print(f"{doubt.__name__}: {accuracy:.1%} after {(N_ROUNDS + 1) * BATCH_SIZE} questions")
