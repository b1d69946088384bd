import os
import subprocess
import sys


def test_an_import_runs_no_build_step_once_all_is_built():
    """Or else workers that import an editable install at once would race for the build log."""
    verbose = os.environ | {"MESONPY_EDITABLE_VERBOSE": "1"}
    command = [sys.executable, "-P", "-c", "import crsklearn"]
    done = subprocess.run(command, env=verbose, capture_output=True, text=True, check=True)
    assert done.stdout == ""
