"""Count the right, wrong and missing values that TreeTransformer gives at its defaults."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any
from zlib import crc32

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import print_header, print_row
from benchmarks.trees.conversions import as_corpus, read_rows
from crsklearn import TreeTransformer

Row = dict[str, Any]
#: The rows to fit a model on, and those to test it on.
Job = tuple[list[Row], list[Row]]

N_PAGES, N_POSTS = 3, 5
DEVELOPMENT_KINDS = ("auto", "book", "job")
_NAMES = re.compile(r"""\b(class|id)=(["'])(.*?)\2""")


def read_sites(folder: Path, dev: bool) -> dict[str, list[list[Row]]]:
    """Give the pages of each site, by its kind."""
    by_site, by_kind = defaultdict(list), defaultdict(list)
    for row in read_rows(folder / "few-sites" / "test.jsonl.xz"):
        by_site[row["site"]].append(row)
    for site, rows in by_site.items():
        if not dev or site.startswith(DEVELOPMENT_KINDS):
            by_kind[site.partition("-")[0]].append(rows)
    return by_kind


def same_site(folder: Path, dev: bool) -> list[Job]:
    sites = chain(*read_sites(folder, dev).values())
    return [(rows[:N_PAGES], rows[N_PAGES:]) for rows in sites]


def one_site(folder: Path, dev: bool, n_sites: int = 1) -> list[Job]:
    kinds = (sites for sites in read_sites(folder, dev).values() if len(sites) > n_sites)
    turns = (sites[at:] + sites[:at] for sites in kinds for at in range(len(sites)))
    return [([*chain(*sites[:n_sites])], [*chain(*sites[n_sites:])]) for sites in turns]


def two_sites(folder: Path, dev: bool) -> list[Job]:
    return one_site(folder, dev, 2)


def other_kinds(folder: Path, dev: bool) -> list[Job]:
    jobs = []
    for kind, sites in read_sites(folder, dev).items():
        others = chain(*(each for name, each in read_sites(folder, False).items() if name != kind))
        test = [{"source": rows[0]["source"], "target": {}} for rows in others]
        jobs += [(rows, test) for rows in sites]
    return jobs


def redesign(folder: Path, dev: bool) -> list[Job]:
    def rename(match: re.Match[str]) -> str:
        names = " ".join(f"css-{crc32(name.encode()):x}" for name in match[3].split())
        return f'{match[1]}="{names}"'

    return [
        (train, [row | {"source": _NAMES.sub(rename, row["source"])} for row in test])
        for train, test in same_site(folder, dev)
    ]


def threads(folder: Path, dev: bool) -> list[Job]:
    parts: list[list[Row]] = [
        read_rows(folder / "forums" / f"{part}.jsonl.xz") for part in ("train", "test")
    ]
    jobs = []
    for first, second in zip(*parts[:: -1 if dev else 1], strict=True):
        posts = first["target"]["rows"]
        labelled = posts[:N_POSTS] + [...] * (len(posts) > N_POSTS)
        jobs.append(([first | {"target": {"rows": labelled}}], [second]))
    return jobs


def forums(folder: Path, dev: bool) -> list[Job]:
    rows = read_rows(folder / "forums" / f"{'train' if dev else 'test'}.jsonl.xz")
    for row in rows:
        posts = [{key: post[key] for key in ("date", "text")} for post in row["target"]["rows"]]
        row["target"] = {"rows": posts}
    return [([r for i, r in enumerate(rows) if i % 3 != fold], rows[fold::3]) for fold in range(3)]


def receipts(folder: Path, dev: bool, convert: Callable[[Any], Any] = list) -> list[Job]:
    def read(part: str) -> list[Row]:
        rows: list[Row] = read_rows(folder / "receipts" / f"{part}.jsonl.xz")
        return [row | {"source": convert(row["source"])} for row in rows]

    return [(read("train"), read("dev" if dev else "test"))]


def new_shops(folder: Path, dev: bool) -> list[Job]:
    ((train, test),) = receipts(folder, dev)
    known = {row["site"] for row in train}
    return [(train, [row for row in test if row["site"] not in known])]


def receipt_lines(folder: Path, dev: bool) -> list[Job]:
    return receipts(folder, dev, lambda boxes: [text for text, _ in boxes])


def receipt_pdfs(folder: Path, dev: bool) -> list[Job]:
    return receipts(folder, dev, draw_pdf)


def draw_pdf(boxes: list[tuple[str, list[int]]]) -> bytes:
    """Write a page on which each text fills its box. A letter of Courier is 0.6 em wide."""
    width, height = (max(edges[side] for _, edges in boxes) for side in (2, 3))
    content = "\n".join(
        f"BT /F 1 Tf {(right - left) / 0.6 / len(text):.3f} 0 0 {bottom - top} "
        f"{left} {height - 0.8 * bottom - 0.2 * top:.3f} Tm "
        f"<{text.encode('cp1252', 'replace').hex()}> Tj ET"
        for text, (left, top, right, bottom) in boxes
        if text
    )
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {width} {height}]/Contents 4 0 R"
        "/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{body}{table}trailer<</Size 6/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF".encode()


def products(folder: Path, dev: bool) -> list[Job]:
    train = read_rows(folder / "products" / "train.jsonl.xz")
    if not dev:
        return [(train, read_rows(folder / "products" / "test.jsonl.xz"))]
    shops = sorted({row["site"] for row in train})
    folds = [set(shops[start::3]) for start in range(3)]
    return [
        ([r for r in train if r["site"] not in fold], [r for r in train if r["site"] in fold])
        for fold in folds
    ]


def other_pages(folder: Path, dev: bool) -> list[Job]:
    others = read_rows(folder / "articles" / f"{'train' if dev else 'test'}.jsonl.xz")
    others += read_rows(folder / "listings" / "test.jsonl.xz")
    ((train, _),) = products(folder, dev=False)
    return [(train, [{"source": row["source"], "target": {}} for row in others])]


TASKS: dict[str, Callable[[Path, bool], list[Job]]] = {
    each.__name__.replace("_", "-"): each
    for each in (
        *(same_site, redesign, one_site, two_sites, other_kinds, products, other_pages),
        *(threads, forums, receipts, new_shops, receipt_lines, receipt_pdfs),
    )
}


def flatten(target: Any, field: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(target, dict | list):
        parts = target.items() if isinstance(target, dict) else ((field, each) for each in target)
        for name, part in parts:
            yield from flatten(part, name)
    elif target is not None and (text := " ".join(str(target).split())):
        yield field, text.removesuffix(".0") if isinstance(target, float) else text


def matches(field: str, text: str, wanted: tuple[str, list[str]]) -> bool:
    """The text of a post may differ in a tenth of its words. Other values are exact."""
    if field != wanted[0] or text in wanted[1] or field != "text":
        return field == wanted[0] and text in wanted[1]
    own, *others = (Counter(re.findall(r"\w+", each)) for each in (text, *wanted[1]))
    return any(2 * (own & b).total() >= 0.9 * max(own.total() + b.total(), 1) for b in others)


def count(jobs: list[Job], seed: int) -> Counter[str]:
    counts = Counter[str]()
    for train, test in jobs:
        model = TreeTransformer(random_state=seed).fit(*as_corpus(train))
        for row, values in zip(test, model.extract(as_corpus(test).X), strict=True):
            accepted = [
                (k, [t for _, t in flatten(v)]) for k, v in row.get("accept", {}).items() if v
            ]
            wanted = accepted or [(field, [text]) for field, text in flatten(row["target"])]
            counts["true"] += len(wanted)
            for each in values:
                name = re.sub(r"/\d+$", "", each.path).rpartition("/")[2]
                for field, text in flatten(each.value, name):
                    if hit := next(filter(partial(matches, field, text), wanted), None):
                        wanted.remove(hit)
                    is_right, is_sure = bool(hit), each.confidence >= 0.9
                    counts.update(found=1, right=is_right, sure=is_sure, both=is_sure and is_right)
    return counts


def main() -> None:
    parser = data_parser("trees.values", __doc__, "records")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    parser.add_argument("--examples", type=int, help="learn from only so many, evenly spaced")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # some values of the targets are not in their pages
    print_header("task", "F1", "precision", "right at 0.9 or more", "wrong values")
    for name in args.tasks:
        jobs = TASKS[name](args.data / "records", args.dev)
        if size := args.examples:
            jobs = [(train[:: max(len(train) // size, 1)][:size], test) for train, test in jobs]
        runs = [count(jobs, seed) for seed in range(args.seeds)]
        figures = (
            (200 * n["right"] / max(n["true"] + n["found"], 1) for n in runs),
            (100 * n["right"] / max(n["found"], 1) for n in runs),
            (100 * n["both"] / max(n["sure"], 1) for n in runs),
            (n["found"] - n["right"] for n in runs),
        )
        print_row([name, *(f"{fmean(each):.1f}" for each in figures)])


if __name__ == "__main__":
    main()
