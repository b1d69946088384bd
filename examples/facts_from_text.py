"""Learn relations from an annotation tool's export, and list the facts of new texts in a table."""

import argparse
import csv
import sys
from pathlib import Path

from crsklearn import RelationExtractor
from crsklearn.datasets import read_spans


def as_text(cell: str) -> str:
    """Keep a spreadsheet from taking a text for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path, help="of brat, doccano, Prodigy or Label Studio")
    parser.add_argument("table", type=Path, help="a CSV file that does not exist yet")
    parser.add_argument("texts", type=Path, nargs="+", help="files in UTF-8")
    args = parser.parse_args()
    if args.table.exists():
        raise FileExistsError(f"{args.table} exists already.")
    new = [path.read_text(encoding="utf-8-sig") for path in args.texts]
    model = RelationExtractor(min_confidence=0.5, random_state=0)
    found = model.fit(*read_spans(args.export, relations=True)).extract(new)
    with args.table.open("x", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "head", "relation", "tail", "confidence"])
        for path, relations in zip(args.texts, found, strict=True):
            for head, tail, label, confidence in relations:
                cells = map(as_text, (str(path), head.text, str(label), tail.text))
                table.writerow([*cells, f"{confidence:.2f}"])


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(str(error))
