"""Measure TreeTransformer on real pages, beside autoscraper."""

import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from autoscraper import AutoScraper

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import print_header, print_row
from benchmarks.sequences.tasks import Corpus
from benchmarks.trees.conversions import as_corpus, read_rows
from crsklearn import TreeTransformer
from crsklearn.metrics import field_report

N_LABELLED = 3
#: What to fit and what to test on: a model is made for each site.
Job = tuple[Corpus, Corpus]


def listings(data: Path, dev: bool) -> list[Job]:
    """The first three rows of a list, and all its rows. The sites are too few to spare any."""
    jobs = []
    for row in read_rows(data / "records" / "listings" / "test.jsonl.xz"):
        whole = as_corpus([row])
        jobs.append((Corpus(whole.X, [{"rows": [*whole.y[0]["rows"][:N_LABELLED], ...]}]), whole))
    return jobs


def recipes_one(data: Path, dev: bool) -> list[Job]:
    """One page of a site, and a second. Development swaps the two."""
    folder = data / "records" / "recipes"
    first = {row["site"]: as_corpus([row]) for row in read_rows(folder / "test.jsonl.xz")}
    pairs = [(first[row["site"]], as_corpus([row])) for row in read_rows(folder / "again.jsonl.xz")]
    return [(b, a) if dev else (a, b) for a, b in pairs]


def row_f1(truth: list[Any], found: list[Any]) -> float:
    """Return the F1 over whole rows other than the labelled ones, as the mean over the pages."""
    scores = []
    for pair in zip(truth, found, strict=True):
        true, guessed = (
            [frozenset((k, " ".join(v.split())) for k, v in row.items()) for row in each["rows"]]
            for each in pair
        )
        a, b = (Counter(r for r in side if r not in true[:N_LABELLED]) for side in (true, guessed))
        scores.append(2 * (a & b).total() / max(a.total() + b.total(), 1))
    return fmean(scores)


def field_f1(truth: list[Any], found: list[Any]) -> float:
    """Return the F1 over exact values, as the mean over the fields."""
    report: Any = field_report(truth, found, output_dict=True)
    return fmean(row["f1-score"] for name, row in report.items() if name != "all values")


class Peer:
    """autoscraper, with a scraper for each field. It resolves links, given the site's address.

    It gets two items of a list, since it searches the whole page for each.
    """

    def fit(self, X: list[str], y: list[Any]) -> "Peer":
        (page,), (target,) = X, y
        rows = [row for row in target.get("rows", [target]) if row is not ...]
        self.has_rows, self.example = "rows" in target, rows[0]
        links = [v for v in rows[0].values() if isinstance(v, str) and v.startswith("http")]
        self.url = "/".join(links[0].split("/")[:3]) if links else "https://example.org"
        self.scrapers = {field: AutoScraper() for field in rows[0]}
        for field, scraper in self.scrapers.items():
            wanted = [str(each) for row in rows for each in _listed(row.get(field))[:2]]
            if wanted:
                scraper.build(self.url, wanted, html=page)
        return self

    def predict(self, X: list[str]) -> list[Any]:
        found = {
            field: self._scrape(
                scraper, X[0], self.has_rows or isinstance(self.example[field], list)
            )
            for field, scraper in self.scrapers.items()
        }
        if self.has_rows:
            columns = {field: values for field, values in found.items() if values}
            rows = zip(*columns.values(), strict=False)
            return [{"rows": [dict(zip(columns, row, strict=True)) for row in rows]}]
        return [
            {k: v if isinstance(self.example[k], list) else v[0] for k, v in found.items() if v}
        ]

    def _scrape(self, scraper: AutoScraper, page: str, is_list: bool) -> list[str]:
        """For a list, take the one rule that gives the most values: together they repeat many."""
        by_rule = scraper.get_result_similar(self.url, page, grouped=True)
        values = (
            max(by_rule.values(), key=len, default=[])
            if is_list
            else scraper.get_result_exact(self.url, page)
        )
        return [value for value in values if isinstance(value, str)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


class Task(NamedTuple):
    jobs: Callable[[Path, bool], list[Job]]
    scores: dict[str, Callable[[list[Any], list[Any]], float]]


TASKS = {
    "listings": Task(listings, {"whole rows": row_f1, "fields": field_f1}),
    "recipes-one": Task(recipes_one, {"fields": field_f1}),
}


def run(jobs: list[Job], make: Callable[[], Any]) -> tuple[list[Any], list[Any]]:
    found = [make().fit(*train).predict(test.X)[0] for train, test in jobs]
    return [test.y[0] for _, test in jobs], found


def report_accuracy(data: Path, dev: bool, n_seeds: int) -> None:
    print_header("task", "F1 over", "TreeTransformer", "worst seed", "autoscraper")
    for name, task in TASKS.items():
        jobs = task.jobs(data, dev)
        ours = [run(jobs, partial(TreeTransformer, random_state=seed)) for seed in range(n_seeds)]
        peer = run(jobs, Peer)
        for unit, score in task.scores.items():
            own = [score(*each) for each in ours]
            figures = fmean(own), min(own), score(*peer)
            print_row([name, unit, *(f"{100 * figure:.1f}" for figure in figures)])


def main() -> None:
    parser = data_parser("records", __doc__, "records")
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # some values of the targets are not in their pages
    report_accuracy(args.data, args.dev, args.seeds)


if __name__ == "__main__":
    main()
