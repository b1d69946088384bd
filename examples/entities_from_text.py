"""Learn entities from an annotation tool's export, and find them in new texts."""

import argparse
import pickle
import sys
import warnings
from pathlib import Path

from sklearn.model_selection import train_test_split

from crsklearn import SpanExtractor, compact
from crsklearn.datasets import read_spans, write_spans
from crsklearn.inspection import compare
from crsklearn.metrics import span_report


def learn_and_tag(args: argparse.Namespace) -> None:
    texts, spans = read_spans(args.export)
    if len(texts) < 5:
        raise ValueError(f"{args.export} needs at least five texts, to test on some.")
    new_texts = []
    for path in args.new:
        try:
            new_texts.append(path.read_bytes().decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            raise ValueError(f"{path} is not UTF-8: {error}") from None

    model = SpanExtractor(min_confidence=args.min_confidence, random_state=0)
    model.fit(texts, spans)
    for path, found in zip(args.new, extracted := model.extract(new_texts), strict=True):
        for start, end, label, text, confidence in found:
            print(f"{path}\t{start}\t{end}\t{label}\t{confidence:.2f}\t{' '.join(text.split())}")
    if args.output:
        write_spans(args.output, new_texts, extracted)
    if args.save:
        args.save.write_bytes(pickle.dumps(compact(model)))

    # Another fit shows how well it does on texts that it has not seen.
    train, test, train_spans, test_spans = train_test_split(texts, spans, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # the first fit has given them
        model.fit(train, train_spans)
    print(span_report(test_spans, model.predict(test)))
    if args.page:
        compare(model, test, test_spans).save(args.page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path, help="of doccano, Prodigy, Label Studio or brat")
    parser.add_argument("new", type=Path, nargs="*", help="text files to find entities in")
    parser.add_argument("--output", type=Path, help="write those for doccano or Prodigy to import")
    parser.add_argument("--page", type=Path, help="write the mistakes on held-out texts as HTML")
    parser.add_argument("--save", type=Path, help="write the model as a pickle")
    parser.add_argument("--min-confidence", type=float, default=0.0, help="leave out the rest")
    args = parser.parse_args()
    inputs = {path.resolve() for path in (args.export, *args.new)}
    for path in filter(None, (args.output, args.page, args.save)):
        if path.resolve() in inputs or not path.parent.is_dir():
            parser.error(f"cannot write {path}: it is an input, or its folder does not exist")
    try:
        learn_and_tag(args)
    except (OSError, TypeError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
