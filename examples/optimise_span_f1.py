"""Optimise span F1 directly, where it disagrees with getting each label right.

Most of these words are a name less than half of the time. The most accurate tagger never marks
them, and so misses most names. A program that is rewarded with F1 learns that guessing pays.
"""

import random
from collections.abc import Generator
from typing import Any

from crsklearn import ProgramEstimator, choose, reward
from crsklearn.learners import Chain, CRank
from crsklearn.metrics import span_f1, token_accuracy

#: How often each word starts a name.
NAME_RATES = {"Ada": 1, "rose": 0.4, "mark": 0.4, "bill": 0.4, "may": 0.4, "grace": 0.4}
OTHER_WORDS = ["the", "saw", "and", "then", "with", "left"]


def find_names(words: list[str], truth: list[str] | None = None) -> Generator[Any, Any, list[str]]:
    labels = []
    for t, word in enumerate(words):
        features = {"word": word, "before": labels[-1:]}
        oracle = truth[t] if truth else None
        labels.append((yield choose(["O", "B-PER", "I-PER"], features=features, oracle=oracle)))
    if truth:
        # F1 is no sum over words. It comes once, at the end.
        yield reward(span_f1([truth], [labels]))
    return labels


def make_sentence(rng: random.Random) -> tuple[list[str], list[str]]:
    tokens = []
    for word in rng.choices(list(NAME_RATES), k=5):
        tokens.append((word, "B-PER" if rng.random() < NAME_RATES[word] else "O"))
        if word == "Ada":
            tokens.append(("Lovelace", "I-PER"))
        tokens.append((rng.choice(OTHER_WORDS), "O"))
    return [word for word, _ in tokens], [label for _, label in tokens]


rng = random.Random(0)
X, y = zip(*(make_sentence(rng) for _ in range(800)), strict=True)

imitation = CRank(loss="softmax")
# A rollout tries a label, finishes the sentence as the model would, and looks at the reward.
by_reward = CRank(loss="logistic", decomposition="all_pairs", supervision="rollout")
learners = {"imitation": imitation, "then F1": Chain([(imitation, 3), (by_reward, 3)])}
for name, learner in learners.items():
    model = ProgramEstimator(find_names, learner=learner, random_state=0).fit(X[:300], y[:300])
    truth, found = y[300:], model.predict(X[300:])
    print(f"{name:10} accuracy {token_accuracy(truth, found):.3f}  F1 {span_f1(truth, found):.3f}")
