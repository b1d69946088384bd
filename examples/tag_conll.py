"""Train a tagger on one CoNLL file, and score it on another.

Each line holds a token, any further columns, and the label. A blank line ends a sequence.
With --target, the files are CoNLL-U.
"""

import argparse
import pickle
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from sklearn.pipeline import make_pipeline

from crsklearn import LeftToRightTagger
from crsklearn.datasets import read_conll, read_conllu, write_conll, write_conllu
from crsklearn.features import TokenFeatures
from crsklearn.metrics import span_report, token_accuracy


def train_and_score(args: argparse.Namespace) -> None:
    read = partial(read_conllu, target=args.target) if args.target else read_conll
    write = write_conllu if args.target else write_conll
    X_train, y_train = read(args.train, encoding=args.encoding)
    X_test, y_test = read(args.test, encoding=args.encoding)

    tagger = LeftToRightTagger(random_state=0, verbose=int(sys.stderr.isatty()))
    model = make_pipeline(TokenFeatures(), tagger).fit(X_train, y_train)
    predicted = model.predict(X_test)

    if args.save:
        args.save.write_bytes(pickle.dumps(model))
    if args.output:
        write(args.output, X_test, predicted)

    with suppress(ValueError):  # Labels such as parts of speech form no spans.
        print(span_report(y_test, predicted), end="\n\n")
    print(f"token accuracy: {token_accuracy(y_test, predicted):.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the file to learn from, plain or compressed")
    parser.add_argument("test", type=Path, help="the file to score on, with the same columns")
    parser.add_argument("--encoding", help="of both files (default: UTF-8, or UTF-16 with a BOM)")
    parser.add_argument("--target", choices=["upos", "xpos", "feats"], help="the column to learn")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the predictions here")
    parser.add_argument("--save", type=Path, metavar="FILE", help="pickle the model to this file")
    args = parser.parse_args()
    inputs = {args.train.resolve(), args.test.resolve()}
    if any(path and path.resolve() in inputs for path in (args.output, args.save)):
        parser.error("--output and --save must not replace an input file")
    try:
        train_and_score(args)
    except (LookupError, OSError, ValueError) as error:  # LookupError: an unknown encoding
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
