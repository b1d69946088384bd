"""Time the build of a wheel, beside that of an earlier commit."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

ROOT = Path(__file__).parents[2]


def build_seconds(commit: str) -> float:
    with TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder, check=True)
        start = perf_counter()
        command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "."]
        subprocess.run(command, cwd=folder, check=True)
        return perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scaling.build", description=__doc__)
    parser.add_argument("commit", help="the commit to compare HEAD with")
    commit = parser.parse_args().commit
    earlier, now = build_seconds(commit), build_seconds("HEAD")
    print(f"{commit}: {earlier:.0f} s. HEAD: {now:.0f} s, which is {earlier / now:.2f}x as fast.")


if __name__ == "__main__":
    main()
