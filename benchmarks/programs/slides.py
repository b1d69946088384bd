"""Three experiments from the papers on the incremental perceptron, LaSO and SEARN."""

import argparse
import lzma
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.common.arguments import data_parser, run_reports
from benchmarks.common.measure import print_header, print_row, seconds
from crsklearn import ProgramEstimator
from crsklearn.learners import CRank, IncrementalPerceptron, LaSO, Searn
from examples.reproductions import parse_constituents as constituents
from examples.reproductions import summarise_reviews as summaries
from examples.reproductions import tag_and_chunk

BEAM = 4
#: Joint accuracy, chunk F1 and tag accuracy, as Daumé, Langford and Marcu report them.
PUBLISHED = {
    ("Searn", 1): (95.09, 92.99, 98.90),
    ("Searn", BEAM): (96.81, 93.62, 99.07),
    ("IncrementalPerceptron", 1): (91.40, 90.82, 96.94),
    ("IncrementalPerceptron", BEAM): (93.12, 92.44, 98.05),
    ("LaSO", 1): (94.74, 93.11, 98.89),
    ("LaSO", BEAM): (95.12, 93.49, 98.90),
}
#: LexRank's threshold of similarity and its damping, as Erkan and Radev set them.
THRESHOLD, DAMPING = 0.1, 0.85


def lines(path: Path) -> list[str]:
    return lzma.decompress(path.read_bytes()).decode().split("\n")


def report_joint(args: argparse.Namespace) -> None:
    folder = args.data / "sequences" / "conll2000"
    (X, y), test = (tag_and_chunk.read(folder / f"{part}.txt.xz") for part in ("train", "test"))
    if args.dev:
        X, y, test = X[:-1000], y[:-1000], (X[-1000:], y[-1000:])
    program = partial(tag_and_chunk.analyse, lexicon=tag_and_chunk.Lexicon(X, y))
    print_header("learner", "beam", "joint accuracy", "chunk F1", "tag accuracy", "fit (s)")
    for learner in (CRank(), IncrementalPerceptron(update="early"), LaSO(), Searn(beta=0.5)):
        name = type(learner).__name__
        for beam_size in (1, BEAM):
            model = ProgramEstimator(program, beam_size=beam_size, learner=learner, random_state=0)
            time = seconds(model.set_params(max_iter=2 if name == "Searn" else 5).fit, X, y)
            scores = tag_and_chunk.scores(test[1], model.predict(test[0])).values()
            theirs = [f" ({score:.2f})" for score in PUBLISHED.get((name, beam_size), ())] or [
                ""
            ] * 3
            cells = [f"{100 * own:.2f}{other}" for own, other in zip(scores, theirs, strict=True)]
            print_row([f"`{name}`", str(beam_size), *cells, f"{time:.0f}"])


def report_constituents(args: argparse.Namespace) -> None:
    folder = args.data / "programs" / "gum-constituents"
    parts = "train", "dev" if args.dev else "test"
    (X, y), test = (constituents.read(lines(folder / f"{part}.ptb.xz")) for part in parts)
    print_header("learner", "beam", "labelled bracket F1", "fit (s)")
    for params in ({"learner": CRank(), "beam_size": 1}, {}):
        model = constituents.make_parser(y, **params)
        time = seconds(model.fit, X, y)
        score = 100 * constituents.bracket_f1(test[1], model.predict(test[0]))
        print_row([f"`{model.learner}`", str(model.beam_size), f"{score:.2f}", f"{time:.0f}"])


def centroid(vectors: Any) -> Any:
    return vectors @ vectors.mean(axis=0)


def lexrank(vectors: Any) -> Any:
    links = (vectors @ vectors.T > THRESHOLD) / 1
    walk = DAMPING * links / links.sum(axis=0)
    return np.linalg.solve(np.eye(len(links)) - walk, np.ones(len(links)))


def by_rank(rank: Callable[[Any], Any], X: list[list[summaries.Words]]) -> list[summaries.Words]:
    """Take each topic's sentences in the order of their rank, until the summary is full."""
    tfidf = TfidfVectorizer(analyzer=list).fit([words for topic in X for words in topic])
    orders = [np.argsort(-rank(tfidf.transform(topic).toarray()), kind="stable") for topic in X]
    return [
        [word for index in order for word in topic[index]][: summaries.LENGTH]
        for topic, order in zip(X, orders, strict=True)
    ]


def report_summaries(args: argparse.Namespace) -> None:
    X, y = summaries.read(lines(args.data / "programs" / "opinosis" / "topics.jsonl.xz"))
    parser = summaries.fit_parser(args.data / "sequences/ud-english-ewt/en_ewt-ud-train.conllu.xz")
    topics = [summaries.Topic(sentences, parser) for sentences in X]
    systems = {
        "centroid": lambda: by_rank(centroid, X),
        "LexRank": lambda: by_rank(lexrank, X),
        "the programs' candidates, in order": lambda: [[*chain(*t.sentences)] for t in topics],
        "extraction": partial(summaries.summarise_unseen, summaries.extract, topics, y),
        "vine growth": partial(summaries.summarise_unseen, summaries.grow, topics, y),
    }
    print_header(f"summaries of {summaries.LENGTH} words", "ROUGE-2")
    for name, summarise in systems.items():
        print_row([name, f"{100 * fmean(map(summaries.rouge_2, summarise(), y)):.2f}"])


REPORTS = {
    "joint": report_joint,
    "constituents": report_constituents,
    "summaries": report_summaries,
}


def main() -> None:
    run_reports(data_parser("slides", __doc__, "programs"), REPORTS)


if __name__ == "__main__":
    main()
