"""Measure stored models: their size, what `compact` costs, and what a process does not share."""

import ctypes
import re
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import print_header, print_row
from benchmarks.sequences.tasks import TASKS
from benchmarks.trees import conversions as trees
from crsklearn import LeftToRightTagger, TreeTransformer
from crsklearn.metrics import structure_f1


def private_bytes() -> int:
    """Return the memory of this process that no file backs. Linux with glibc only."""
    ctypes.CDLL(None).malloc_trim(0)
    (kibibytes,) = re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)


def added_by_mapping(path: Path, X: Any) -> int:
    joblib.load(path).predict(X)  # so that imports and caches do not count
    before = private_bytes()
    model = joblib.load(path, mmap_mode="r")
    model.predict(X)
    return private_bytes() - before


def main() -> None:
    parser = data_parser("stored", __doc__, dev=False)
    data = parser.parse_args().data
    entities = TASKS["ner-large"]
    settings = [
        ("ner-large", LeftToRightTagger, entities.load(data), entities.metric),
        ("jats-elife", TreeTransformer, trees.load(data, "jats-elife", dev=False), structure_f1),
    ]
    print_header("corpus", "model", "score", "file (MB)", "private memory when mapped (MB)")
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for corpus, estimator, (train, test), metric in settings:
            with warnings.catch_warnings(action="ignore"):  # of values that have no source
                model = estimator(random_state=0).fit(*train)
            for stage in "as fitted", "after `compact()`":
                path = Path(folder) / f"{corpus} {stage}"
                joblib.dump(model, path)
                private = pool.submit(added_by_mapping, path, test.X[:1]).result()
                score = 100 * metric(test.y, model.predict(test.X))
                figures = score, path.stat().st_size / 1e6, private / 1e6
                print_row([corpus, stage, *(f"{figure:.2f}" for figure in figures)])
                model.compact()


if __name__ == "__main__":
    main()
