"""Predicting on threads, a tenfold corpus, and many calls at once. Memory needs Linux."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from pathlib import Path
from time import perf_counter
from typing import Any

from sklearn.base import clone

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import print_header, print_row, seconds
from benchmarks.common.memory import resident_bytes
from benchmarks.scaling.tenfold import dialect, read_words
from benchmarks.sequences.tasks import TASKS, Corpus
from crsklearn import LeftToRightTagger, SpanExtractor
from crsklearn.datasets import read_spans
from crsklearn.features import TokenFeatures

N_CALLS, N_THREADS = 100_000, 4


def wall_seconds(function: Callable[[], Any]) -> float:
    start = perf_counter()
    function()
    return perf_counter() - start


def best_of(n_runs: int, *functions: Callable[[], Any]) -> list[float]:
    """Time the functions in turn, so that they meet the same conditions."""
    runs = [list(map(wall_seconds, functions)) for _ in range(n_runs)]
    return list(map(min, zip(*runs, strict=True)))


def threads(data: Path, dev: bool) -> None:
    words, y = read_words(data)
    batch = TokenFeatures().fit_transform(words)
    tagger = LeftToRightTagger(max_iter=2, random_state=0)
    on_words = clone(tagger).fit(batch, y)
    images = TASKS["ocr-large"].load(data, dev=dev)[0]
    dicts = TASKS["ner-large"].load(data, dev=dev)[0]
    texts, spans = read_spans(data / "spans" / "ncbi-disease" / "train.jsonl.xz")
    cases = {
        "`SequenceBatch`": (on_words, batch),
        "`SequenceBatch`, after `compact()`": (clone(tagger).fit(batch, y).compact(), batch),
        "arrays": (clone(tagger).fit(*images), images.X * 4),
        "feature dicts": (clone(tagger).fit(*dicts), dicts.X),
        "raw text, for `SpanExtractor`": (SpanExtractor(random_state=0).fit(texts, spans), texts),
    }
    print_header("input", "one thread, ms", "two threads, ms", "ratio")
    for name, (model, X) in cases.items():
        assert predict(model, X, 2) == predict(model, X, None)
        compare(name, partial(predict, model, X, None), partial(predict, model, X, 2))
    compare("SHA-256, for what the machine allows", partial(digest, 1), partial(digest, 2))


def compare(name: str, *functions: Callable[[], Any]) -> None:
    one, two = best_of(25, *functions)
    print_row([name, f"{1000 * one:.0f}", f"{1000 * two:.0f}", f"{one / two:.2f}"])


def digest(n_threads: int) -> None:
    with ThreadPoolExecutor(n_threads) as pool:
        list(pool.map(sha256, [bytes(4 << 20)] * 16))


def predict(model: Any, X: Any, n_jobs: int | None) -> Any:
    model.n_jobs = n_jobs
    return model.predict(X)


def tenfold(data: Path) -> None:
    words, y = read_words(data)
    larger = Corpus([one for index in range(10) for one in dialect(words, index)], y * 10)
    print_header("corpus", "tokens", "features", "`TokenFeatures`, s", "`fit`, s", "`predict`, s")
    times = []
    for name, corpus, n_runs in [("once", Corpus(words, y), 3), ("tenfold", larger, 1)]:
        features, tagger = TokenFeatures(), LeftToRightTagger(random_state=0)
        batch = features.fit_transform(corpus.X)
        steps = [(features.fit, corpus.X), (tagger.fit, batch, corpus.y), (tagger.predict, batch)]
        times.append([min(seconds(*step) for _ in range(n_runs)) for step in steps])
        sizes = f"{corpus.n_tokens:,}", f"{features.n_features_out_:,}"
        print_row([name, *sizes, *(f"{time:.2f}" for time in times[-1])])
    print_row(["ratio", "", "", *(f"{ten / one:.1f}" for one, ten in zip(*times, strict=True))])


def calls(data: Path, dev: bool) -> None:
    train, test = TASKS["ner-large"].load(data, dev=dev)
    tagger = LeftToRightTagger(max_iter=1, random_state=0).fit(*train)
    expected = tagger.predict(test.X)

    def count_differences(numbers: range) -> int:
        places = (number % len(expected) for number in numbers)
        return sum(tagger.predict([test.X[at]]) != [expected[at]] for at in places)

    def call(n_calls: int) -> int:
        shares = [range(first, n_calls, N_THREADS) for first in range(N_THREADS)]
        return sum(pool.map(count_differences, shares))

    with ThreadPoolExecutor(N_THREADS) as pool:
        call(N_CALLS // 10)  # until each thread has its own memory
        before = resident_bytes()
        n_differences = call(N_CALLS)
        growth = resident_bytes() - before
    print_header("calls", "threads", "answers that differ", "growth of resident memory, kB")
    print_row([f"{N_CALLS:,}", str(N_THREADS), str(n_differences), f"{growth / 1000:.0f}"])


def main() -> None:
    names = ["threads", "tenfold", "calls"]
    parser = data_parser("parallel", __doc__, "sequences")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    args = parser.parse_args()
    tables = {
        "threads": partial(threads, args.data, args.dev),
        "tenfold": partial(tenfold, args.data),
        "calls": partial(calls, args.data, args.dev),
    }
    for name in args.only:
        tables[name]()


if __name__ == "__main__":
    main()
