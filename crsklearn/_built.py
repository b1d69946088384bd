"""The first import, which explains why a folder of sources cannot be used as it is."""

from importlib.util import find_spec
from pathlib import Path

if find_spec("crsklearn._cyutility") is None:
    raise ImportError(
        f"crsklearn was found at {Path(__file__).parent}, which has no compiled modules for this "
        "Python. If that is a clone, it hides the installed package: start Python in another "
        "folder, or with `python -P`. If it is not installed yet, run `pip install .` in the clone."
    )
