"""Tag parts of speech and find chunks in one program, whose two decisions see each other."""

import random
from collections.abc import Generator
from typing import Any

from crsklearn import ProgramEstimator, choose, reward
from crsklearn.metrics import span_f1, token_accuracy

#: A part of speech and a chunk label for each word.
Analysis = list[tuple[str, str]]

AMBIGUOUS = ["duck", "watch", "fish", "train", "book", "park"]
WORDS = {
    "DET": ["the", "a", "every"],
    "ADJ": ["old", "green", "light", "quiet"],
    "NOUN": [*AMBIGUOUS, "light", "child", "river"],
    "AUX": ["will", "can"],
    "VERB": [*AMBIGUOUS, "light", "see"],
    "ADP": ["near", "with"],
}
PHRASES = {
    "NP": ["NOUN", "DET NOUN", "DET ADJ NOUN"],
    "VP": ["VERB", "AUX VERB"],
    "PP": ["ADP"],
}


def analyse(words: list[str], truth: Analysis | None = None) -> Generator[Any, Any, Analysis]:
    analysis = []
    tag, chunk = "start", "O"
    for t, word in enumerate(words):
        true_tag, true_chunk = truth[t] if truth else (None, None)
        features = {"word": word, "next": words[t + 1 : t + 2], "before": f"{tag} {chunk}"}
        tag = yield choose(WORDS, features=features, oracle=true_tag, site="tag")

        # Only the open chunk can go on. After a mistake, the true label may not be on offer.
        labels = [f"B-{kind}" for kind in PHRASES] + ([f"I-{chunk[2:]}"] if t else [])
        chunk = yield choose(
            labels,
            features={"tag": tag, "tag and before": f"{tag} {features['before']}"},
            cost=[label != true_chunk for label in labels],
            site="chunk",
        )
        analysis.append((tag, chunk))
        yield reward((tag == true_tag) + (chunk == true_chunk))
    return analysis


def make_sentence(rng: random.Random) -> tuple[list[str], Analysis]:
    analysis = [
        (tag, f"{'I' if i else 'B'}-{kind}")
        for kind in rng.choice(["NP VP", "NP VP NP", "NP VP PP NP", "NP PP NP VP NP"]).split()
        for i, tag in enumerate(rng.choice(PHRASES[kind]).split())
    ]
    return [rng.choice(WORDS[tag]) for tag, _ in analysis], analysis


def column(analyses: list[Analysis], index: int) -> list[list[str]]:
    return [[pair[index] for pair in analysis] for analysis in analyses]


rng = random.Random(0)
X, y = zip(*(make_sentence(rng) for _ in range(700)), strict=True)
model = ProgramEstimator(analyse, random_state=0).fit(X[:500], y[:500])

truth, found = y[500:], model.predict(X[500:])
print(f"tag accuracy: {token_accuracy(column(truth, 0), column(found, 0)):.3f}")
print(f"chunk F1: {span_f1(column(truth, 1), column(found, 1)):.3f}")
words = ["the", "old", "duck", "can", "duck", "near", "a", "train"]
for word, (tag, chunk) in zip(words, model.predict([words])[0], strict=True):
    print(f"{word:6}{tag:6}{chunk}")
