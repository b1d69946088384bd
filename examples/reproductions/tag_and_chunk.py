"""Tag parts of speech and find chunks in one program, whose two decisions see each other.

Each line of the two files holds a word, its part of speech and its chunk label, as in CoNLL-2000.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any

from crsklearn import ProgramEstimator, choose, reward
from crsklearn.datasets import read_conll
from crsklearn.metrics import span_f1, token_accuracy

#: A word's part of speech, its chunk label, the next word's part of speech, and so on.
Analysis = tuple[str, ...]
#: A word that is rarer than this may have any tag that such words have.
COMMON = 6


class Lexicon:
    """Which tags a word may have, and which chunk labels a tag. Fewer choices are faster."""

    def __init__(self, X: list[list[str]], y: list[Analysis]) -> None:
        counts = Counter(word for words in X for word in words)
        tags, chunks = defaultdict(set), defaultdict(lambda: {"O"})
        for words, analysis in zip(X, y, strict=True):
            for word, tag, chunk in zip(words, analysis[::2], analysis[1::2], strict=True):
                tags[word if counts[word] >= COMMON else None].add(tag)
                chunks[tag].add(chunk)
        self.tags = {word: sorted(own) for word, own in tags.items()}
        self.chunks = {tag: sorted(own) for tag, own in chunks.items()}

    def tags_of(self, word: str) -> list[str]:
        return self.tags.get(word) or self.tags.get(None) or sorted(self.chunks)

    def chunks_of(self, tag: str, before: str) -> list[str]:
        return [c for c in self.chunks[tag] if c[0] != "I" or c[2:] == before[2:]]


def describe(words: list[str], done: Analysis, lexicon: Lexicon) -> list[str]:
    t = len(done) // 2
    before, word, after, later = (
        words[at] if 0 <= at < len(words) else "" for at in range(t - 1, t + 3)
    )
    ahead, further = (" ".join(lexicon.tags.get(w, [w[-2:]])) for w in (after, later))
    a, b, c, d = ("", "", "", "", *done[-4:])[-4:]
    return [
        *(f"word {word}", f"lower {word.lower()}", f"before {before}", f"after {after}"),
        *(f"pair {before} {word}", f"next pair {word} {after}", f"later {later}"),
        *(f"end {word[-n:]}" for n in (1, 2, 3)),
        f"shape {word[:1].isupper()} {t > 0} {'-' in word} {word[:1].isdigit()}",
        *(f"last {d}", f"two {c} {d}", f"three {b} {c} {d}", f"four {a} {b} {c} {d}"),
        *(f"same {c}", f"both same {a} {c}", f"word and two {word} {c} {d}"),
        *(f"ahead {ahead}", f"last and ahead {d} {ahead}", f"two ahead {ahead} / {further}"),
    ]


def analyse(
    words: list[str], truth: Analysis | None = None, *, lexicon: Lexicon, done: Analysis = ()
) -> Generator[Any, Any, Analysis]:
    for step in range(len(done), 2 * len(words)):
        if step % 2:
            site, choices = "chunk", lexicon.chunks_of(done[-1], done[-2] if step > 1 else "O")
        else:
            site, choices = "tag", lexicon.tags_of(words[step // 2])
        choice = yield choose(
            choices,
            features=partial(describe, words, done, lexicon) if len(choices) > 1 else None,
            # After a mistake the true label may not be on offer, so there are costs and no oracle.
            cost=truth and truth[step].__ne__,
            site=site,
            state=done[-4:],
            resume=partial(analyse, words, truth, lexicon=lexicon, done=done),
        )
        done += (choice,)
        if truth:
            yield reward(choice == truth[step])
    return done


def read(path: Path) -> tuple[list[list[str]], list[Analysis]]:
    rows, chunks = read_conll(path, columns=[0, 1])
    y = [
        tuple(label for (_, tag), chunk in zip(*pair, strict=True) for label in (tag, chunk))
        for pair in zip(rows, chunks, strict=True)
    ]
    return [[word for word, _ in sentence] for sentence in rows], y


def scores(truth: list[Analysis], found: list[Analysis]) -> dict[str, float]:
    def both(analyses: list[Analysis]) -> list[list[str]]:
        return [list(map("{} {}".format, each[::2], each[1::2])) for each in analyses]

    tags, chunks = ([[each[k::2] for each in side] for side in (truth, found)] for k in (0, 1))
    return {
        "joint accuracy": token_accuracy(both(truth), both(found)),
        "chunk F1": span_f1(*chunks),
        "tag accuracy": token_accuracy(*tags),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--beam", type=int, default=1, help="4 is slower and more accurate")
    args = parser.parse_args()
    (X, y), (X_test, y_test) = read(args.train), read(args.test)
    program = partial(analyse, lexicon=Lexicon(X, y))
    model = ProgramEstimator(program, beam_size=args.beam, random_state=0).fit(X, y)
    for name, score in scores(y_test, model.predict(X_test)).items():
        print(f"{name}: {score:.3f}")


if __name__ == "__main__":
    main()
