"""Show what a pretrained encoder adds to a tagger, and how much of it a fast student keeps.

Each line of the two CoNLL files holds a word first and an IOB-style label last.
It needs `pip install '.[pretrained]'`.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline, make_pipeline

from crsklearn import Distiller, LeftToRightTagger
from crsklearn.datasets import read_conll
from crsklearn.features import PretrainedVectors, TokenFeatures
from crsklearn.metrics import span_f1


def tagger(*first_steps: Any) -> Pipeline:
    return make_pipeline(*first_steps, TokenFeatures(), LeftToRightTagger(random_state=0))


def compare(args: argparse.Namespace) -> None:
    X, y = read_conll(args.train, columns=0, encoding=args.encoding)
    X_test, y_test = read_conll(args.test, columns=0, encoding=args.encoding)
    text = args.unlabelled.read_text(args.encoding or "utf-8-sig") if args.unlabelled else ""
    unlabelled = [line.split() for line in text.splitlines() if line.strip()]

    def report(name: str, model: Any) -> None:
        print(f"span F1 {name:<17}{span_f1(y_test, model.predict(X_test)):.4f}", flush=True)

    report("without vectors:", tagger().fit(X, y))
    teacher = tagger(PretrainedVectors(args.model)).fit(X, y)
    report("with vectors:", teacher)
    if unlabelled:
        distiller = Distiller(FrozenEstimator(teacher), tagger())
        report("of the student:", distiller.fit(X + unlabelled, y + [None] * len(unlabelled)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the file to learn from, plain or compressed")
    parser.add_argument("test", type=Path, help="the file to score on")
    parser.add_argument("--unlabelled", type=Path, help="a sentence a line, split at its spaces")
    parser.add_argument("--model", default=PretrainedVectors().model, help="a name or a folder")
    parser.add_argument("--encoding", help="of all files (default: UTF-8)")
    try:
        compare(parser.parse_args())
    except (ImportError, LookupError, OSError, ValueError) as error:  # LookupError: the encoding
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
