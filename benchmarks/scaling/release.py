"""Time `fit` and `predict` beside another version of crsklearn, which runs in another Python."""

import json
import lzma
import sys
import warnings
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

TASKS = {
    **dict.fromkeys(["products", "recipes", "articles"], "records"),
    **dict.fromkeys(["ncbi-disease", "snips", "ja-wikipedia", "litbank"], "spans"),
}
N_TURNS = 5


def read(path: Path) -> tuple[list[Any], list[Any]]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    keys = ("source", "target") if "source" in rows[0] else ("text", "spans")
    return [row[keys[0]] for row in rows], [row[keys[1]] for row in rows]


def serve(folder: Path) -> None:
    """Fit on the first line of input and predict on each other one, and print the seconds."""
    from crsklearn import SpanExtractor, TreeTransformer

    warnings.simplefilter("ignore")  # some labels do not fit their input
    train, (X, _) = read(folder / "train.jsonl.xz"), read(folder / "test.jsonl.xz")
    model = (SpanExtractor if folder.parent.name == "spans" else TreeTransformer)(random_state=0)
    for turn, _ in enumerate(sys.stdin):
        start = process_time()
        _ = model.predict(X) if turn else model.fit(*train)
        print(process_time() - start, flush=True)


def take_turns(pythons: list[str], folder: Path) -> list[list[float]]:
    """Give the seconds of each turn, for each Python. A clone's sources would hide its package."""
    with TemporaryDirectory() as elsewhere:
        options: dict[str, Any] = {
            "stdin": PIPE,
            "stdout": PIPE,
            "bufsize": 0,
        }
        servers = [
            Popen([python, __file__, "--serve", folder], cwd=elsewhere, **options)
            for python in pythons
        ]
        seconds: list[list[float]] = [[] for _ in servers]
        for _ in range(1 + N_TURNS):
            for server, own in zip(servers, seconds, strict=True):
                server.stdin.write(b"\n")
                own.append(float(server.stdout.readline()))
        for server in servers:
            server.communicate()
    return seconds


def main() -> None:
    # The other Python runs this file too, and need not have what these import.
    from benchmarks.common.arguments import data_parser
    from benchmarks.common.measure import print_header, print_row

    parser = data_parser("scaling.release", __doc__, dev=False)
    parser.add_argument("python", help="an interpreter that has the other version installed")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS), metavar="TASK")
    args = parser.parse_args()
    print_header("task", "fit (s)", "speed-up", "predict (s)", "speed-up")
    for task in args.tasks:
        folder = (args.data / TASKS[task] / task).absolute()
        other, own = take_turns([args.python, sys.executable], folder)
        fit = f"{own[0]:.1f}", f"{other[0] / own[0]:.2f}x"
        print_row([task, *fit, f"{min(own[1:]):.3f}", f"{min(other[1:]) / min(own[1:]):.2f}x"])


if __name__ == "__main__":
    serve(Path(sys.argv[2])) if sys.argv[1:2] == ["--serve"] else main()
