import os
import shutil
import subprocess
import sys
from pathlib import Path

import crsklearn


def test_an_import_runs_no_build_step_once_all_is_built():
    """Or else workers that import an editable install at once would race for the build log."""
    verbose = os.environ | {"MESONPY_EDITABLE_VERBOSE": "1"}
    command = [sys.executable, "-P", "-c", "import crsklearn"]
    done = subprocess.run(command, env=verbose, capture_output=True, text=True, check=True)
    assert done.stdout == ""


def test_a_clone_that_hides_the_installed_package_says_so(tmp_path):
    sources = Path(crsklearn.__file__).parent
    shutil.copytree(sources, tmp_path / "crsklearn", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    command = [sys.executable, "-E", "-S", "-c", "import crsklearn"]  # -S: no editable install
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "start Python in another folder" in done.stderr
