"""The command line that the benchmarks on corpora share."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path

from threadpoolctl import threadpool_limits


def data_parser(
    program: str, description: str, folder: str = "", *, dev: bool = True
) -> argparse.ArgumentParser:
    """Return a parser of the data folder, which must have `folder`, and of `--dev`."""

    def data_folder(name: str) -> Path:
        if folder and not (Path(name) / folder).is_dir():
            raise argparse.ArgumentTypeError(
                f"{name} has no folder '{folder}': see benchmarks/README.md"
            )
        return Path(name)

    parser = argparse.ArgumentParser(f"python -m benchmarks.{program}", description=description)
    parser.add_argument("data", type=data_folder, help="the data folder: see benchmarks/README.md")
    if dev:
        parser.add_argument("--dev", action="store_true", help="score on development data")
    return parser


def run_reports(
    parser: argparse.ArgumentParser, reports: Mapping[str, Callable[[argparse.Namespace], None]]
) -> None:
    """Print every report, or the one that `--only` names, on one thread."""
    parser.add_argument("--only", choices=reports, help="print one table")
    args = parser.parse_args()
    with threadpool_limits(1):
        for name in [args.only] if args.only else reports:
            reports[name](args)
