"""Running code where a library seems not to be installed."""

import subprocess
import sys

_HIDE = """
import sys

class Hiding:
    def find_spec(self, name, *others):
        if name == {library!r}:
            raise ModuleNotFoundError(f"No module named {{name!r}}")

sys.meta_path.insert(0, Hiding())
"""


def run_without(library, code, stdin=b""):
    command = [sys.executable, "-c", _HIDE.format(library=library) + code]
    done = subprocess.run(command, input=stdin, capture_output=True)
    return done.stdout.decode().strip(), done.stderr.decode().strip()
