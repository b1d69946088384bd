"""Parse tagged sentences into phrases from left to right, with a beam and early updates.

Each line of the two files holds a tree in Penn Treebank brackets. The moves and their oracle are
from Cross and Huang, "Span-Based Constituency Parsing with a Structure-Label System and Provably
Optimal Dynamic Oracles". Every parse of a sentence takes equally many, which suits a beam.
"""

import argparse
import re
from collections import Counter
from collections.abc import Generator, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from crsklearn import ProgramEstimator, choose
from crsklearn.learners import IncrementalPerceptron

#: Each word with its part of speech.
Sentence = list[tuple[str, str]]
#: The label of each phrase, by its start and end. Phrases of the same words share one: "S VP".
Tree = dict[tuple[int, int], str]
NO_LABEL, BEYOND = "", ("", "")


class Span(NamedTuple):
    start: int = 0
    end: int = 0
    #: The categories of its first and last part. A word is its own part.
    first: str = ""
    last: str = ""
    label: str | None = NO_LABEL  # None until it is chosen

    @property
    def category(self) -> str:
        return self.label or (
            self.last if self.end == self.start + 1 else f"{self.first}+{self.last}"
        )


class State(NamedTuple):
    stack: tuple[Span, ...] = ()
    phrases: tuple[Span, ...] = ()


START = State()


def describe(sentence: Sentence, stack: tuple[Span, ...]) -> list[str]:
    def at(position: int) -> tuple[str, str]:
        return sentence[position] if 0 <= position < len(sentence) else BEYOND

    s2, s1, s0 = (Span(), Span(), Span(), *stack[-3:])[-3:]
    c0, c1, c2 = s0.category, s1.category, s2.category
    (w1, t1), (w2, t2), (_, t3) = at(s0.end), at(s0.end + 1), at(s0.end + 2)
    (fw, ft), (lw, lt), (bw, bt), (ow, ot) = map(at, (s0.start, s0.end - 1, s0.start - 1, s1.start))
    return [
        *(f"a {c0}", f"b {c0} {t1}", f"c {c0} {w1}", f"d {c0} {t1} {t2}", f"e {c0} {w1} {t2}"),
        *(f"f {c1} {c0}", f"g {c1} {c0} {t1}", f"h {c1} {c0} {w1}", f"i {c2} {c1} {c0}"),
        *(f"j {c2} {c1} {c0} {t1}", f"k {c1} {c0} {t1} {t2}", f"l {t1} {t2} {t3}", f"m {w1} {w2}"),
        *(f"n {c0} {fw}", f"o {c0} {lw}", f"p {c0} {ft} {lt}", f"q {c0} {bw}", f"r {c0} {bt} {t1}"),
        *(f"s {lw} {w1}", f"t {lt} {t1}", f"u {bw} {fw}", f"v {c1} {ow} {c0}", f"w {c1} {fw} {c0}"),
        *(f"x {ot} {c1} {ft} {c0}", f"y {s0.first} {t1}", f"z {s0.last} {c0} {t1}"),
        *(f"A {s0.first} {c1}", f"B {s1.first} {s1.last} {c0}", f"C {bt} {ft} {lt} {t1}"),
        f"D {c0} {min(s0.end - s0.start, 6)} {s0.start == 0} {len(sentence) - s0.end < 2}",
    ]


def best_move(stack: tuple[Span, ...], tree: Tree) -> str:
    """Head for the smallest true phrase around the top span that can still be built."""
    top, starts = stack[-1], {span.start for span in stack}
    around = [(a, b) for a, b in tree if a in starts and b >= top.end and (a, b) != top[:2]]
    start, _ = min(around, key=lambda span: span[1] - span[0], default=(0, 0))
    return "shift" if start == top.start else "join"


def parse(
    sentence: Sentence, tree: Tree | None = None, *, labels: list[str], state: State = START
) -> Generator[Any, Any, Tree]:
    while True:
        stack, phrases = state
        top = stack[-1] if stack else Span()
        ask = partial(
            choose,
            features=partial(describe, sentence, stack),
            resume=partial(parse, sentence, tree, labels=labels, state=state),
        )
        if top.label is None:
            # A true label that is too rare to be offered leaves all choices equally wrong.
            cost = None if tree is None else tree.get(top[:2], NO_LABEL).__ne__
            top = top._replace(label=(yield ask(labels, cost=cost, site="label")))
            state = State((*stack[:-1], top), (*phrases, top) if top.label else phrases)
            continue
        moves = ["shift"] * (top.end < len(sentence)) + ["join"] * (len(stack) > 1)
        if not moves:
            return {phrase[:2]: phrase.label for phrase in phrases}
        oracle = None if tree is None else best_move(stack, tree) if moves[1:] else moves[0]
        if (yield ask(moves, oracle=oracle, site="move")) == "shift":
            tag = sentence[top.end][1]
            state = State((*stack, Span(top.end, top.end + 1, tag, tag, None)), phrases)
        else:
            left = stack[-2]
            first = left.label or left.first
            joined = Span(left.start, top.end, first, top.label or top.last, None)
            state = State((*stack[:-2], joined), phrases)


def read(lines: Iterable[str]) -> tuple[list[Sentence], list[Tree]]:
    """Function labels such as -SBJ are dropped, and so is the ROOT around each tree."""
    X, y = [], []
    for line in filter(str.strip, lines):
        sentence, tree, opened = [], {}, []
        for tag, word, label in re.findall(r"\(([^\s()]+) ([^\s()]+)\)|(\([^\s()]*|\))", line):
            if word:
                sentence.append((word.lower(), tag))
            elif label != ")":
                opened.append((len(sentence), re.split("[-=]", label[1:])[0]))
            else:
                start, name = opened.pop()
                if name not in ("ROOT", "TOP", ""):
                    span = start, len(sentence)
                    tree[span] = f"{name} {tree.get(span, '')}".strip()
        X.append(sentence)
        y.append(tree)
    return X, y


def bracket_f1(truth: list[Tree], found: list[Tree]) -> float:
    wanted, got = (
        Counter(
            (i, s, name) for i, tree in enumerate(side) for s in tree for name in tree[s].split()
        )
        for side in (truth, found)
    )
    return 2 * (wanted & got).total() / (wanted.total() + got.total())


def make_parser(trees: list[Tree], **params: Any) -> ProgramEstimator:
    counts = Counter(label for tree in trees for label in tree.values())
    labels = [NO_LABEL, *(label for label, _ in counts.most_common(31))]
    settings = {"beam_size": 4, "learner": IncrementalPerceptron(update="early"), "random_state": 0}
    return ProgramEstimator(partial(parse, labels=labels), **settings | params)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    paths = vars(parser.parse_args()).values()
    (X, y), (X_test, y_test) = (read(path.read_text("utf-8-sig").splitlines()) for path in paths)
    found = make_parser(y).fit(X, y).predict(X_test)
    print(f"labelled bracket F1: {bracket_f1(y_test, found):.3f}")


if __name__ == "__main__":
    main()
