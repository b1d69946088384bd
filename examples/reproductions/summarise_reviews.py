"""Summarise many sentences on one topic in a few words, with ROUGE-2 itself as the reward.

Each line of the file is a JSON object with a topic's "sentences" and its human "summaries".
One program extracts whole sentences. The other grows compressed ones down their dependency trees,
which Daumé, Langford and Marcu call vine growth in "Search-based Structured Prediction".
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from itertools import chain, pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

from sklearn.model_selection import KFold, cross_val_predict

from crsklearn import DependencyParser, ProgramEstimator, choose, reward
from crsklearn.datasets import read_conllu
from crsklearn.learners import PolicyGradient

Words = list[str]
Arcs = list[tuple[int, str]]
#: The length of a summary in words, and how many sentences it is chosen from.
LENGTH, N_CANDIDATES = 20, 30
#: A word brings these dependents along, since it would be ungrammatical without them.
BOUND = {"aux", "case", "cc", "compound", "cop", "det", "fixed", "flat", "mark", "nsubj"}


def split(text: str) -> Words:
    return re.findall(r"\w+", text.lower())


def rouge_2(summary: Words, references: list[Words]) -> float:
    """Return the mean share of a reference's pairs of words that the first LENGTH words have."""
    found = Counter(pairwise(summary[:LENGTH]))
    wanted = [Counter(pairwise(words)) for words in references]
    return fmean((found & pairs).total() / max(pairs.total(), 1) for pairs in wanted)


class Topic:
    """The sentences that share the most pairs of words with all the others."""

    def __init__(self, sentences: list[Words], parser: DependencyParser | None = None) -> None:
        counts = Counter(chain.from_iterable(set(pairwise(words)) for words in sentences))
        most = max(counts.values(), default=1)
        self.weights = {pair: (n / most) ** 0.5 for pair, n in counts.items() if n > 1}
        ranked = sorted(sentences, key=lambda words: -self.gain(words, set()) / (len(words) + 3))
        self.sentences = ranked[:N_CANDIDATES]
        self.trees: list[Arcs] = parser.predict(self.sentences) if parser else []

    def gain(self, words: Words, said: set[tuple[str, str]]) -> float:
        return sum(self.weights.get(pair, 0) for pair in sorted(set(pairwise(words)) - said))

    def describe(self, before: Words, after: Words, said: set[tuple[str, str]]) -> dict[str, Any]:
        """Give the features of making a sentence longer. `said` has the other sentences' pairs."""
        added = len(after) - len(before)
        gain = self.gain(after, said) - self.gain(before, said)
        return {"gain": gain / 3, "gain a word": 2 * gain / added, "length": added / LENGTH}


def extract(topic: Topic, references: list[Words] | None = None) -> Generator[Any, Any, Words]:
    summary, left = [], list(topic.sentences)

    def describe(words: Words) -> dict[str, Any]:
        kept = words[: LENGTH - len(summary)]
        features = topic.describe([], kept, set(pairwise(summary)))
        return features | {
            "is cut": kept != words,
            "repeats": len({*kept} & {*summary}) / len(kept),
        }

    while left and len(summary) < LENGTH:
        left.remove(words := (yield choose(left, choice_features=describe)))
        summary += words
    if references:
        yield reward(rouge_2(summary, references))
    return summary[:LENGTH]


def with_bound(tree: Arcs, word: int) -> list[int]:
    """List a word's position, and those of the words that must come with it."""
    own = [
        t for t, (head, name) in enumerate(tree) if head == word + 1 and name.split(":")[0] in BOUND
    ]
    return [word, *chain.from_iterable(with_bound(tree, each) for each in own)]


def grow(topic: Topic, references: list[Words] | None = None) -> Generator[Any, Any, Words]:
    """Each step adds a sentence's root, or a dependent of a word that is there already."""
    taken: dict[int, list[int]] = {}  # the positions in each sentence that has been begun

    def words_of(sentence: int, more: Iterable[int] = ()) -> Words:
        return [topic.sentences[sentence][t] for t in sorted([*taken.get(sentence, ()), *more])]

    def describe(choice: tuple[int, int]) -> dict[str, Any]:
        sentence, word = choice
        after = words_of(sentence, with_bound(topic.trees[sentence], word))
        said = {pair for other in taken if other != sentence for pair in pairwise(words_of(other))}
        features = topic.describe(words_of(sentence), after, said)
        return features | {"relation": topic.trees[sentence][word][1]}

    while sum(map(len, taken.values())) < LENGTH:
        choices = [
            (sentence, t)
            for sentence, tree in enumerate(topic.trees)
            for own in [taken.get(sentence, ())]
            for t, (head, _) in enumerate(tree)
            if t not in own and (head == 0 or head - 1 in own)
        ]
        if not choices:
            break
        sentence, word = yield choose(choices, choice_features=describe)
        taken.setdefault(sentence, []).extend(with_bound(topic.trees[sentence], word))
    summary = [word for sentence in taken for word in words_of(sentence)][:LENGTH]
    if references:
        yield reward(rouge_2(summary, references))
    return summary


def read(lines: Iterable[str]) -> tuple[list[list[Words]], list[list[Words]]]:
    topics = [json.loads(line) for line in lines if line.strip()]
    X, y = (
        [[*filter(None, map(split, t[key]))] for t in topics] for key in ("sentences", "summaries")
    )
    return X, y


def fit_parser(treebank: Path) -> DependencyParser:
    """It learns from words in lower case and without tags, as the summaries have them."""
    X, y = read_conllu(treebank)
    return DependencyParser(random_state=0).fit([[w["form"].lower() for w in s] for s in X], y)


def summarise_unseen(
    program: Callable[..., Any], topics: list[Topic], y: list[list[Words]], seed: int = 0
) -> list[Words]:
    """Summarise each topic by a model of the topics in the other four folds."""
    model = ProgramEstimator(program, learner=PolicyGradient(), max_iter=5, random_state=seed)
    return list(cross_val_predict(model, topics, y, cv=KFold(5, shuffle=True, random_state=0)))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("topics", type=Path, help="a JSON Lines file of at least five topics")
    arguments.add_argument("--treebank", type=Path, help="a CoNLL-U file, to compress sentences")
    args = arguments.parse_args()
    X, y = read(args.topics.read_text("utf-8-sig").split("\n"))
    parser = fit_parser(args.treebank) if args.treebank else None
    found = summarise_unseen(grow if parser else extract, [Topic(x, parser) for x in X], y)
    print(*map(" ".join, found), f"ROUGE-2: {fmean(map(rouge_2, found, y)):.3f}", sep="\n")


if __name__ == "__main__":
    main()
