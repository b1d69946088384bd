"""Measure TreeTransformer's accuracy, its oracle, its speed and how it scales."""

import json
import lzma
import random
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from time import process_time
from timeit import repeat
from typing import Any, NamedTuple

from lxml import etree

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import Result, measure, print_header, print_row, seconds
from benchmarks.common.memory import added_by_fit
from benchmarks.scaling.growth import growth
from benchmarks.sequences.tasks import Corpus
from benchmarks.trees.path_tagger import PathTagger
from crsklearn import TreeTransformer
from crsklearn.metrics import structure_f1
from crsklearn.trees._pairs import read_pairs
from crsklearn.trees.build._training import BuildingSet

#: How lxml alone parses the sources of each corpus.
CORPORA: dict[str, Callable[[bytes], Any]] = {
    "shakespeare": etree.XML,
    "swde-book": etree.HTML,
    "swde-book-trimmed": etree.HTML,
    "jats-elife": etree.XML,
    "httpd-manual": etree.HTML,
    "marc-mods": etree.XML,
    "invoices": etree.XML,
}
PEER_CORPUS, PEER_SIZES = "jats-elife", (10, 20)
SHORT, LONG = 10_000, 100_000
#: Markup that grows in one place, with the smaller of the two sizes at which it is timed.
CROWDED: dict[str, tuple[int, Callable[[int], str]]] = {
    "numbers between commas": (10_000, lambda n: "<p>" + ",".join(["12"] * n)),
    "many numbers in a text": (10_000, lambda n: "<p>" + "; ".join(map(str, range(n)))),
    "one long number": (100_000, lambda n: "<p>" + "7" * n),
    "classes on an element": (3000, lambda n: f"<p class='{_words('c{}', n, ' ')}'>a"),
    "attributes on an element": (3000, lambda n: f"<p {_words('a{}=1', n, ' ')}>a"),
    "keys in a script": (1000, lambda n: _SCRIPT.format(_words('"k{}":"v"', n, ","))),
}
_SCRIPT = "<script type=application/json>{{{}}}</script>"

Load = Callable[..., tuple[Corpus, Corpus]]


class Setting(NamedTuple):
    corpus: str
    note: str = ""
    attributes: bool = False
    per_site: int | None = None


SETTINGS = [
    *map(Setting, CORPORA),
    Setting("marc-mods", ", with attributes", attributes=True),
    Setting("invoices", ", with attributes", attributes=True),
    Setting("swde-book-trimmed", ", 5 pages a site", per_site=5),
]


def _words(form: str, size: int, separator: str) -> str:
    return separator.join(map(form.format, range(size)))


def load(data: Path, name: str, *, dev: bool, per_site: int | None = None) -> tuple[Corpus, Corpus]:
    """Return the training corpus and the test corpus, or with `dev` the one to tune on."""
    rows = read_rows(data / "trees" / name / "train.jsonl.xz")
    if dev:
        held_out = rows[::5]
        del rows[::5]
    else:
        held_out = read_rows(data / "trees" / name / "test.jsonl.xz")
    if per_site:
        rows = first_of_each_site(rows, per_site)
    return as_corpus(rows), as_corpus(held_out)


def read_rows(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in lzma.decompress(path.read_bytes()).splitlines()]


def first_of_each_site(rows: list[dict[str, str]], n_pages: int) -> list[dict[str, str]]:
    seen: Counter[str] = Counter()
    kept = []
    for row in sorted(rows, key=lambda row: row["site"]):
        seen[row["site"]] += 1
        if seen[row["site"]] <= n_pages:
            kept.append(row)
    return kept


def as_corpus(rows: list[dict[str, Any]]) -> Corpus:
    return Corpus([row["source"] for row in rows], [row["target"] for row in rows])


def report_accuracy(split: Load, corpora: list[str], n_seeds: int) -> None:
    times = ["fit (s)", "predict (s)", "lxml alone (s)", "predict / lxml"]
    print_header("corpus", "structure F1", "worst seed", *times, "model (MB)")
    for setting in SETTINGS:
        if setting.corpus not in corpora:
            continue
        train, test = split(setting.corpus, per_site=setting.per_site)
        metric = partial(structure_f1, attributes=setting.attributes)
        runs = [
            measure(TreeTransformer(random_state=i), train, test, metric) for i in range(n_seeds)
        ]
        mean = Result(*map(fmean, zip(*runs, strict=True)))
        floor = lxml_seconds(CORPORA[setting.corpus], test)
        print_row(
            [
                setting.corpus + setting.note,
                f"{100 * mean.score:.2f}",
                f"{100 * min(run.score for run in runs):.2f}",
                f"{mean.fit_seconds:.2f}",
                f"{mean.predict_seconds:.3f}",
                f"{floor:.3f}",
                f"{mean.predict_seconds / floor:.1f}x",
                f"{mean.n_bytes / 1e6:.2f}",
            ]
        )


def lxml_seconds(parse: Callable[[bytes], Any], corpus: Corpus) -> float:
    """Time what any converter must do: parse the sources and serialise the targets."""
    targets = [etree.XML(target.encode()) for target in corpus.y]

    def convert() -> None:
        for source, target in zip(corpus.X, targets, strict=True):
            parse(source.encode())
            etree.tostring(target, encoding="unicode")

    return min(repeat(convert, timer=process_time, repeat=3, number=1))


def report_oracle(split: Load, corpora: list[str]) -> None:
    print_header("training set", "the oracle's structure F1", "with attributes")
    for name in corpora:
        train, _ = split(name)
        rebuilt = BuildingSet(read_pairs(*train)).rebuild()
        scores = [structure_f1(train.y, rebuilt, attributes=flag) for flag in (False, True)]
        print_row([name, *(f"{100 * score:.2f}" for score in scores)])


def report_peer(split: Load, n_documents: int) -> None:
    train, test = (Corpus(X[:n_documents], y[:n_documents]) for X, y in split(PEER_CORPUS))
    title = f"{PEER_CORPUS}, {n_documents} documents"
    print_header(
        title, "structure F1", "fit (s)", "predict (s)", "fit speed-up", "predict speed-up"
    )
    peer = measure(PathTagger(), train, test, structure_f1)
    ours = measure(TreeTransformer(random_state=0), train, test, structure_f1)
    for name, result in {"CRFsuite `ap` on paths": peer, "TreeTransformer": ours}.items():
        print_row(
            [
                name,
                f"{100 * result.score:.2f}",
                f"{result.fit_seconds:.2f}",
                f"{result.predict_seconds:.3f}",
                f"{peer.fit_seconds / result.fit_seconds:.1f}x",
                f"{peer.predict_seconds / result.predict_seconds:.1f}x",
            ]
        )


def report_scaling() -> None:
    print_header("one document", f"{SHORT:,} and {LONG:,} leaves")
    loads = [partial(catalogue, n_leaves) for n_leaves in (SHORT, LONG)]
    model = partial(TreeTransformer, random_state=0)
    small, large = (measure(model(), make(), make(seed=1), structure_f1) for make in loads)
    megabytes = [added_by_fit(model(), make) / 1e6 for make in loads]
    print_row(["fit (s)", growth(small.fit_seconds, large.fit_seconds)])
    print_row(["predict (s)", growth(small.predict_seconds, large.predict_seconds)])
    print_row(["peak memory added by fit (MB)", growth(*megabytes)])
    print_row(["structure F1", f"{100 * small.score:.2f}, {100 * large.score:.2f}"])


def report_growth() -> None:
    print_header("a page with", "size", "fit (s)", "predict (s)")
    for name, (size, make) in CROWDED.items():
        times = []
        for n in (size, 10 * size):
            X = [f"<h1>Part {i}</h1><p class=price>${i}.25</p>{make(n)}" for i in range(3)]
            y = [{"name": f"Part {i}", "price": i + 0.25} for i in range(3)]
            model = TreeTransformer(random_state=0)
            times.append((seconds(model.fit, X, y), seconds(model.predict, X)))
        print_row([name, f"{size:,} and {10 * size:,}", *map(growth, *times)])


def catalogue(n_leaves: int, seed: int = 0) -> Corpus:
    """Make one long table and its XML, with texts that repeat, are trimmed and are skipped."""
    rng = random.Random(seed)
    rows, items = [], []
    for _ in range(n_leaves // 4):
        name, price = f"Part {rng.randrange(10**6)}", f"{rng.uniform(1, 100):.2f}"
        colour = rng.choice(["red", "green", "blue"])
        rows.append(f"<tr><th>{name}<td>{colour}<td>Price: ${price}<td><a href=cart>Buy</a>")
        items.append(f"<item><name>{name}</name><colour>{colour}</colour><usd>{price}</usd></item>")
    return Corpus([f"<html><table>{''.join(rows)}</table>"], [f"<items>{''.join(items)}</items>"])


def main() -> None:
    parser = data_parser("trees", __doc__, "trees")
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    tables = ["accuracy", "oracle", "crfsuite", "scaling"]
    parser.add_argument("--only", choices=tables, help="print one table")
    args = parser.parse_args()
    # The oracle's table says how much of the targets goes unexplained.
    warnings.simplefilter("ignore", UserWarning)
    split = partial(load, args.data, dev=args.dev)
    if args.only in (None, "accuracy"):
        report_accuracy(split, args.corpora, args.seeds)
    if args.only in (None, "oracle"):
        report_oracle(split, args.corpora)
    if args.only == "crfsuite" or (args.only is None and PEER_CORPUS in args.corpora):
        for n_documents in PEER_SIZES:
            report_peer(split, n_documents)
    if args.only in (None, "scaling"):
        report_scaling()
        report_growth()


if __name__ == "__main__":
    main()
