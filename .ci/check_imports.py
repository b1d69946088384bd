"""Hold the package's imports to the contracts in `.importlinter`.

import-linter reads only Python files. So it gets a copy of the package in which each Cython module
is a Python file of just its imports, with `cimport` as `import`.
"""

import configparser
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
IMPORT = re.compile(
    r"^ *(?:from (crsklearn\S*) c?import (\([^)]*\)|.*)|c?import (crsklearn\S*))", re.M
)


def copy_imports(folder: Path) -> list[str]:
    """Return the names of the modules, less the packages."""
    modules = []
    for source in (ROOT / "crsklearn").rglob("*"):
        if source.suffix not in (".py", ".pyx", ".pxd"):
            continue
        text, path = source.read_text("utf-8"), source.relative_to(ROOT).with_suffix("")
        if source.suffix != ".py":
            found = IMPORT.findall(text)
            text = "".join(f"from {a} import {b}\n" if a else f"import {c}\n" for a, b, c in found)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).with_suffix(".py").open("a", encoding="utf-8") as copy:
            copy.write(text)
        if path.name != "__init__":
            modules.append(".".join(path.parts[1:]))
    return modules


def main() -> int | str:
    config = configparser.ConfigParser()
    config.read(ROOT / ".importlinter")
    layers = re.findall(r"[\w.]+", config["importlinter:contract:layers"]["layers"])
    with tempfile.TemporaryDirectory() as folder:
        for module in copy_imports(Path(folder)):
            if not any(f"{module}.".startswith(f"{layer}.") for layer in layers):
                return f"crsklearn.{module} is in no layer of .importlinter."
        shutil.copy(ROOT / ".importlinter", folder)
        # Without `site`, an editable install cannot hide the copy.
        run = "from importlinter.cli import lint_imports_command as main; main()"
        command = [sys.executable, "-S", "-c", run, "--no-cache", "--no-logo"]
        path = os.pathsep.join([folder, *sys.path])
        return subprocess.call(command, cwd=folder, env=os.environ | {"PYTHONPATH": path})


if __name__ == "__main__":
    sys.exit(main())
