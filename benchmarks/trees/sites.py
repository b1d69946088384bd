"""Measure TreeTransformer on unseen sites, beside trafilatura and recipe_scrapers."""

import pickle
import random
import re
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import trafilatura
from recipe_scrapers import scrape_html

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import calibration_error, print_header, print_row, seconds
from benchmarks.trees.conversions import as_corpus, read_rows
from crsklearn import TreeTransformer
from crsklearn.inspection import compare
from crsklearn.metrics import field_report

Rows = list[dict[str, Any]]
TASKS = ("articles", "recipes", "recipes-visible")
SIZES = (5, 10, 20, 40, 80)
_SCRIPT = re.compile(r"<script\b.*?</script\s*>", re.DOTALL | re.IGNORECASE)
_VISIBLE = ("title", "ingredients", "steps")


def load(data: Path, task: str, dev: bool) -> tuple[Rows, Rows]:
    """Development tests on every fourth training site."""
    folder = data / "records" / task.partition("-")[0]
    train, test = (read_rows(folder / f"{part}.jsonl.xz") for part in ("train", "test"))
    if dev:
        held = set(list(dict.fromkeys(row["site"] for row in train))[::4])
        train, test = ([r for r in train if (r["site"] in held) == side] for side in (False, True))
    for row in train + test if task == "recipes-visible" else ():
        row["source"] = _SCRIPT.sub("", row["source"])
        row["target"] = {key: row["target"][key] for key in _VISIBLE if key in row["target"]}
    return train, test


def body_f1(truth: list[Any], found: list[Any]) -> float:
    """Return the F1 of the mean precision and recall over each page's runs of four words."""
    precisions, recalls = [], []
    for pair in zip(truth, found, strict=True):
        true, guessed = (_four_words(record.get("body", [])) for record in pair)
        n_shared = (true & guessed).total()
        precisions += [n_shared / guessed.total()] if guessed else []
        recalls += [n_shared / true.total()] if true else []
    precision, recall = fmean(precisions or [0]), fmean(recalls)
    return 2 * precision * recall / (precision + recall or 1)


def _four_words(lines: str | list[str]) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", lines if isinstance(lines, str) else " ".join(lines))
    return Counter(tuple(words[at : at + 4]) for at in range(max(len(words) - 3, bool(words))))


def field_f1(truth: list[Any], found: list[Any]) -> float:
    """Return the F1 over exact values, as the mean over the true records' fields."""
    report: Any = field_report(truth, found, output_dict=True)
    return fmean(report[field]["f1-score"] for field in {key for each in truth for key in each})


def score(task: str, test: Rows, found: list[Any]) -> float:
    return 100 * (body_f1 if task == "articles" else field_f1)(as_corpus(test).y, found)


def by_trafilatura(row: dict[str, Any]) -> dict[str, Any]:
    return {"body": trafilatura.extract(row["source"], include_comments=False) or ""}


def by_recipe_scrapers(row: dict[str, Any]) -> dict[str, Any]:
    """Use its reader for unknown sites, since its scrapers for these made the targets."""
    methods = {"minutes": "total_time", "steps": "instructions_list"}
    record = {}
    with suppress(Exception):
        scraper = scrape_html(row["source"], "https://example.org/", supported_only=False)
        for field in ("author", "minutes", "image", *_VISIBLE):
            with suppress(Exception):
                record[field] = getattr(scraper, methods.get(field, field))()
    return record


def fit(train: Rows, seed: int) -> TreeTransformer:
    return TreeTransformer(min_confidence=0.0, random_state=seed).fit(*as_corpus(train))


def confidence_error(model: TreeTransformer, test: Rows) -> float:
    model = copy(model).set_params(min_confidence=0.0)
    rows = [row for rows in compare(model, *as_corpus(test)).documents for row in rows]
    found = [(row.confidence, row.verdict == "right") for row in rows if row.confidence is not None]
    return calibration_error(*np.transpose(found))


def report_accuracy(data: Path, dev: bool, n_seeds: int) -> None:
    print_header(
        *("task", "TreeTransformer", "worst seed", "peer", "calibration error", "fit (s)"),
        *("compact (MB)", "compact's score"),
    )
    for task in TASKS:
        train, test = load(data, task, dev)
        runs, pages = [], as_corpus(test).X
        for seed in range(n_seeds):
            model = TreeTransformer(random_state=seed)
            fit_seconds = seconds(model.fit, *as_corpus(train))
            full, error = score(task, test, model.predict(pages)), confidence_error(model, test)
            size = len(pickle.dumps(model.compact())) / 1e6
            runs.append((full, error, fit_seconds, size, score(task, test, model.predict(pages))))
        full, error, fit_seconds, size, compact = np.mean(runs, axis=0)
        peer = by_trafilatura if task == "articles" else by_recipe_scrapers
        figures = full, min(runs)[0], score(task, test, list(map(peer, test)))
        cells = f"{error:.3f}", f"{fit_seconds:.0f}", f"{size:.1f}", f"{compact:.1f}"
        print_row([task, *(f"{figure:.1f}" for figure in figures), *cells])


def report_speed(data: Path, dev: bool, n_seeds: int) -> None:
    """The two take turns, so that a busy moment of the machine slows both."""
    train, test = load(data, "articles", dev)
    model, pages = fit(train, 0), as_corpus(test).X
    turns = [
        (seconds(list, map(by_trafilatura, test)), seconds(model.predict, pages)) for _ in range(7)
    ]
    peer, own = np.median(turns, axis=0)
    print_header("articles", "trafilatura", "TreeTransformer", "speed-up")
    rates = (f"{len(test) / time:.0f}" for time in (peer, own))
    print_row(["pages a second", *rates, f"{peer / own:.1f}x"])


def report_curve(data: Path, dev: bool, n_seeds: int) -> None:
    """Each seed draws other training sites, and one page of each."""
    print_header("training pages", *map(str, SIZES))
    for task in TASKS:
        train, test = load(data, task, dev)
        pages, sites = as_corpus(test).X, list({row["site"]: row for row in train}.values())
        means = (
            fmean(
                score(task, test, fit(_draw(sites, size, seed), seed).predict(pages))
                for seed in range(n_seeds)
            )
            for size in SIZES
        )
        print_row([task, *(f"{mean:.1f}" for mean in means)])


def _draw(rows: Rows, size: int, seed: int) -> Rows:
    return random.Random(seed).sample(rows, len(rows))[:size]


REPORTS: dict[str, Callable[[Path, bool, int], None]] = {
    "accuracy": report_accuracy,
    "speed": report_speed,
    "curve": report_curve,
}


def main() -> None:
    parser = data_parser("sites", __doc__, "records")
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    parser.add_argument("--only", choices=REPORTS, help="print one table")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # some values of the targets are not in their pages
    for name in [args.only] if args.only else REPORTS:
        REPORTS[name](args.data, args.dev, args.seeds)


if __name__ == "__main__":
    main()
