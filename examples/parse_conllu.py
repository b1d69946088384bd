"""Train a dependency parser on one CoNLL-U file, and parse another.

The second file needs the same columns as the first. If it has trees, they are scored.
"""

import argparse
import pickle
import sys
from pathlib import Path

from crsklearn import DependencyParser
from crsklearn.datasets import read_conllu, write_conllu
from crsklearn.metrics import las, uas


def train_and_parse(args: argparse.Namespace) -> None:
    X_train, y_train = read_conllu(args.train)
    X_test, y_test = read_conllu(args.test)

    model = DependencyParser(beam_size=args.beam, random_state=0, verbose=int(sys.stderr.isatty()))
    predicted = model.fit(X_train, y_train).predict(X_test)

    if args.save:
        args.save.write_bytes(pickle.dumps(model.compact()))
    if args.output:
        write_conllu(args.output, X_test, predicted)
    if any(map(any, y_test)):
        print(f"UAS: {uas(y_test, predicted):.4f}\nLAS: {las(y_test, predicted):.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the treebank to learn from, plain or compressed")
    parser.add_argument("test", type=Path, help="the file to parse")
    parser.add_argument("--beam", type=int, default=1, help="8 is slower and more accurate")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the parsed file here")
    parser.add_argument("--save", type=Path, metavar="FILE", help="pickle the model to this file")
    args = parser.parse_args()
    inputs = {args.train.resolve(), args.test.resolve()}
    if any(path and path.resolve() in inputs for path in (args.output, args.save)):
        parser.error("--output and --save must not replace an input file")
    try:
        train_and_parse(args)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
