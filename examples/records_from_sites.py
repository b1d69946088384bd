"""Learn records from labelled pages of many sites, and convert the pages of other sites.

The records are a JSON Lines file. Each line names a file in the folder of labelled pages:

    {"page": "a.html", "site": "a.example", "record": {"title": "Soup", "steps": ["Boil it."]}}

Without "site", each page counts as a site of its own.
"""

import argparse
import json
import sys
import warnings
from pathlib import Path
from typing import Any

from sklearn.model_selection import GroupKFold, cross_val_predict

from crsklearn import TreeTransformer
from crsklearn.metrics import field_report


def read_examples(folder: Path, path: Path) -> tuple[list[Path], list[Any], list[str]]:
    """Return the pages, their records and their sites."""
    pages, records, sites = [], [], []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            pages.append(folder / row["page"])
            records.append(row["record"])
            sites.append(str(row.get("site", row["page"])))
        except ValueError as error:
            raise ValueError(f"{path}, line {number} is not JSON: {error}") from None
        except (KeyError, TypeError):
            raise ValueError(f'{path}, line {number} needs a "page" and a "record".') from None
        if not isinstance(records[-1], dict):
            raise ValueError(f'{path}, line {number}: its "record" must be a JSON object.')
    return pages, records, sites


def learn_and_convert(args: argparse.Namespace) -> None:
    pages, records, sites = read_examples(args.labelled, args.records)
    new_pages = sorted(
        path for path in args.new.rglob("*") if path.suffix.lower().startswith(".htm")
    )
    if not new_pages:
        raise ValueError(f"{args.new} has no HTML file.")
    if len(set(sites)) < 4:
        raise ValueError(f"{args.records} needs pages of four sites, to test on unseen ones.")
    model = TreeTransformer(
        method="selecting", min_confidence=args.min_confidence, on_error="empty", random_state=0
    )
    # Its warnings number the pages, so they are named here instead.
    warnings.filterwarnings("ignore", ".* could not be traced")
    for document, path, value in model.fit(pages, records).untraced_:
        print(f"{pages[document]}: {path} is not in the page: {value!r:.60}", file=sys.stderr)

    # Each page is converted by a model that has seen no page of its site.
    with warnings.catch_warnings(action="ignore"):  # the fit above has given them
        predicted = cross_val_predict(model, pages, records, groups=sites, cv=GroupKFold(4))
    print(field_report(records, predicted))

    converted = model.predict(new_pages)
    with args.output.open("w", encoding="utf-8") as output:
        for page, record in zip(new_pages, converted, strict=True):
            row = {"page": page.relative_to(args.new).as_posix(), "record": record}
            print(json.dumps(row, ensure_ascii=False), file=output)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("labelled", type=Path, help="the folder of labelled pages")
    parser.add_argument("records", type=Path, help="their records, as JSON Lines")
    parser.add_argument("new", type=Path, help="the folder of pages to convert")
    parser.add_argument("output", type=Path, help="where to write their records")
    parser.add_argument("--min-confidence", type=float, default=0.5, help="leave out the rest")
    args = parser.parse_args()
    for folder in (args.labelled, args.new, args.output.parent):
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    if args.output.resolve() == args.records.resolve():
        parser.error("the output must not replace the labelled records")
    try:
        learn_and_convert(args)
    except (OSError, TypeError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
