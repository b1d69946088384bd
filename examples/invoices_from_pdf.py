"""Learn from a few labelled PDF invoices, and turn a folder of others into records.

Each labelled invoice has its record beside it, so a.pdf has a.json:

    {"number": "2024-117", "date": "2024-03-05", "total": 1299.5}

It needs `pip install crsklearn[pdf]`.
"""

import argparse
import json
import sys
import warnings
from pathlib import Path
from typing import Any

from crsklearn import TreeTransformer


def list_invoices(folder: Path) -> list[Path]:
    if not (found := sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".pdf")):
        raise ValueError(f"{folder} is not a folder with PDF files.")
    return found


def read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from None
    if not isinstance(record, dict):
        raise ValueError(f"{path} must hold a JSON object.")
    return record


def learn_and_convert(args: argparse.Namespace) -> None:
    invoices, new = list_invoices(args.labelled), list_invoices(args.new)
    records = [read_record(path.with_suffix(".json")) for path in invoices]
    # With on_error="empty", a scan or a damaged file gives a warning and an empty record.
    model = TreeTransformer(source_format="pdf", on_error="empty", random_state=0)
    # This warning numbers the invoices, so they are named here instead.
    warnings.filterwarnings("ignore", ".* could not be traced")
    for document, path, value in model.fit(invoices, records).untraced_:
        print(f"{invoices[document]}: {path} is not in it: {value!r:.60}", file=sys.stderr)

    converted = model.predict(new)
    with args.output.open("x", encoding="utf-8") as output:
        for invoice, record in zip(new, converted, strict=True):
            row = {"invoice": invoice.relative_to(args.new).as_posix(), "record": record}
            print(json.dumps(row, ensure_ascii=False), file=output)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("labelled", type=Path, help="the folder of labelled invoices")
    parser.add_argument("new", type=Path, help="the folder of invoices to convert")
    parser.add_argument("output", type=Path, help="a new file for their records, as JSON Lines")
    args = parser.parse_args()
    if args.output.exists() or not args.output.parent.is_dir():
        parser.error(f"{args.output} must be a new file in an existing folder")
    try:
        learn_and_convert(args)
    except (ImportError, OSError, TypeError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
