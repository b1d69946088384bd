"""Score RelationExtractor on wet lab protocols, from raw text and from the true entities."""

import json
import lzma
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import calibration_error, print_header, print_row, seconds
from crsklearn import RelationExtractor
from crsklearn.metrics import relation_f1


def read(path: Path) -> tuple[list[str], list[dict[str, Any]]]:
    rows = [json.loads(line) for line in lzma.decompress(path.read_bytes()).splitlines()]
    targets = [{key: list(map(tuple, row[key])) for key in ("spans", "relations")} for row in rows]
    return [row["text"] for row in rows], targets


def confidence_error(model: RelationExtractor, X: list[str], y: list[dict[str, Any]]) -> float:
    outcomes = []
    for target, found in zip(y, model.extract(X), strict=True):
        spans = target["spans"]
        true = {(spans[head], spans[tail], label) for head, tail, label in target["relations"]}
        outcomes += [(sure, (a[:3], b[:3], label) in true) for a, b, label, sure in found]
    return calibration_error(*np.transpose(outcomes))


def main() -> None:
    parser = data_parser("spans.relations", __doc__, "spans")
    parser.add_argument("--seeds", type=int, default=3, help="runs to average (default: 3)")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # a few spans cut a token
    folder, runs = args.data / "spans" / "wlp", []
    train, (X, y) = (
        read(folder / f"{part}.jsonl.xz") for part in ("train", "dev" if args.dev else "test")
    )
    for seed in range(args.seeds):
        model = RelationExtractor(random_state=seed).fit(*train)
        given = (None, [each["spans"] for each in y])
        scores = [100 * relation_f1(y, model.predict(X, known)) for known in given]
        ratios = [seconds(model.predict, X) / seconds(model.spans_.predict, X) for _ in range(3)]
        runs.append([*scores, confidence_error(model, X, y), np.median(ratios)])
    print_header(
        "from raw text", "from true entities", "calibration error", "time of the entities alone"
    )
    raw, known, error, ratio = np.mean(runs, axis=0)
    print_row([f"{raw:.1f}", f"{known:.1f}", f"{error:.3f}", f"{ratio:.1f}x"])


if __name__ == "__main__":
    main()
