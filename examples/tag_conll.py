"""Train a tagger on one CoNLL file, and score it on another.

Each line holds a token, any further columns, and the label. A blank line ends a sequence.
"""

import argparse
import pickle
import sys
from contextlib import suppress
from pathlib import Path

from sklearn.pipeline import make_pipeline

from crsklearn import LeftToRightTagger
from crsklearn.datasets import read_conll
from crsklearn.features import TokenFeatures
from crsklearn.metrics import span_report, token_accuracy


def train_and_score(train: Path, test: Path, encoding: str | None, save: Path | None) -> None:
    X_train, y_train = read_conll(train, encoding=encoding)
    X_test, y_test = read_conll(test, encoding=encoding)

    tagger = LeftToRightTagger(random_state=0, verbose=int(sys.stderr.isatty()))
    model = make_pipeline(TokenFeatures(), tagger).fit(X_train, y_train)
    predicted = model.predict(X_test)

    with suppress(ValueError):  # Labels such as parts of speech form no spans.
        print(span_report(y_test, predicted), end="\n\n")
    print(f"token accuracy: {token_accuracy(y_test, predicted):.4f}")

    if save:
        save.write_bytes(pickle.dumps(model))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the file to learn from, plain or compressed")
    parser.add_argument("test", type=Path, help="the file to score on, with the same columns")
    parser.add_argument("--encoding", help="of both files (default: UTF-8, or UTF-16 with a BOM)")
    parser.add_argument("--save", type=Path, metavar="FILE", help="pickle the model to this file")
    args = parser.parse_args()
    try:
        train_and_score(args.train, args.test, args.encoding, args.save)
    except (LookupError, OSError, ValueError) as error:  # LookupError: an unknown encoding
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
