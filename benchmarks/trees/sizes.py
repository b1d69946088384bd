"""Measure how TreeTransformer's time grows with the fields, and its memory with the markup."""

import argparse
import warnings
from random import Random

from benchmarks.common.measure import print_header, print_row, seconds
from benchmarks.common.memory import in_fresh_process, peak_bytes, resident_bytes
from benchmarks.sequences.tasks import Corpus
from crsklearn import TreeTransformer

WIDTHS = [("selecting", 20), ("building", 20), ("building", 200)]
CELLS, PROSE = "<tr><td>bato kimu<td>123", f"<p>{'The lamp stands on the desk. ' * 10}</p>"
#: The markup that is repeated, and a text of the examples that is no value.
MARKUP = {
    "paragraphs of prose": (PROSE, "<p>Free delivery</p>"),
    "a table of short cells": (CELLS, "<p>Free delivery</p>"),
    "the same, if the model weighs every cell as a value": (CELLS, ""),
}


def data_sheets(n_fields: int, n_pages: int, seed: int) -> Corpus:
    """Each page is a table with a row for each field."""

    def word(random: Random) -> str:
        return "".join(random.choice("bdfgklmnprst") + random.choice("aeiou") for _ in range(4))

    keys, random = [word(Random(-at)) for at in range(1, n_fields + 1)], Random(seed + 10**6)
    records = [{key: word(random).title() for key in keys} for _ in range(n_pages)]
    rows = ("".join(map("<tr><th>{}:<td>{}".format, each, each.values())) for each in records)
    return Corpus([f"<h1>Data sheet</h1><table>{each}</table>" for each in rows], records)


def measure(method: str, n_fields: int) -> tuple[float, float]:
    model, test = TreeTransformer(method=method, random_state=0), data_sheets(n_fields, 20, 1)
    fit = min(seconds(model.fit, *data_sheets(n_fields, 10, 0)) for _ in range(2))
    assert model.score(*test) > 0.99
    return fit, min(seconds(model.predict, test.X) for _ in range(3))


def report_fields() -> None:
    print_header("method", "fields", "fit on 10 pages (s)", "predict on 20 (s)")
    for method, size in WIDTHS:
        pairs = zip(measure(method, size), measure(method, 10 * size), strict=True)
        cells = (f"{few:.2f}, {many:.2f} ({many / few:.0f}x)" for few, many in pairs)
        print_row([method, f"{size:,} and {10 * size:,}", *cells])


def added_by_predict(piece: str, other: str, n_bytes: int) -> int:
    """The page is unlike the examples, so it is read twice: to build, and to select."""
    warnings.simplefilter("ignore")
    items = [("Desk lamp", 12.99), ("Stool", 30.5), ("Wool rug", 89.95)]
    pages = [f"<h1>{name}</h1>{other}<p>Price: ${price}</p>" for name, price in items]
    records = [{"name": name, "price": price} for name, price in items]
    model = TreeTransformer(random_state=0).fit(pages, records)
    large, before = "<h1>x</h1><table>" + piece * (n_bytes // len(piece)), resident_bytes()
    model.predict([large])
    return peak_bytes() - before


def report_memory() -> None:
    print_header("markup", "MB added for 1 MiB", "for 16 MiB")
    for name, parts in MARKUP.items():
        added = (in_fresh_process(added_by_predict, *parts, size << 20) for size in (1, 16))
        print_row([name, *(f"{each / 1e6:,.0f}" for each in added)])


if __name__ == "__main__":
    argparse.ArgumentParser("python -m benchmarks.trees.sizes", description=__doc__).parse_args()
    report_fields()
    report_memory()
