"""The command-line arguments that the benchmarks on corpora share."""

import argparse
from pathlib import Path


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
