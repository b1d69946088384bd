"""Copy the project to a folder with Cython's checks switched on, and print what it requires.

Files that are already there keep their dates, so that a build skips them.
"""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

SWITCHED_OFF = re.compile(rb"\b(boundscheck|initializedcheck)([=(])False")


def main(folder: Path) -> None:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    sources = map(Path, subprocess.check_output(listing, text=True).split("\0"))
    copies = {folder / source: source.read_bytes() for source in sources if source.is_file()}
    for copy, content in copies.items():
        if copy.suffix in (".pyx", ".pxd"):
            content = SWITCHED_OFF.sub(rb"\1\2True", content)
        if not copy.exists() or copy.read_bytes() != content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
    for pattern in ("*.py", "*.pyx", "*.pxd"):
        for removed in set(folder.rglob(pattern)) - copies.keys():
            removed.unlink()

    settings = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))
    project = settings["project"]
    needed = project["dependencies"] + project["optional-dependencies"]["test"]
    print(*settings["build-system"]["requires"], "ninja", *needed, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
