"""Store each recipe's model, with some input and its output, unless it is already there.

Run as ``python -m tests.stored.write``. A file that a release could read is never replaced.
"""

import lzma
import pickle
from copy import deepcopy
from pathlib import Path

from crsklearn._persistence import FORMAT_VERSION
from tests.stored.recipes import RECIPES, can_compact, fitted, outputs


def main():
    folder = Path(__file__).parent / f"format-{FORMAT_VERSION}"
    folder.mkdir(exist_ok=True)
    for name in RECIPES:
        path = folder / f"{name}.pickle.xz"
        if path.exists():
            continue
        model, X, y = fitted(name)
        models = [model, deepcopy(model).compact()] if can_compact(model) else [model]
        stored = {"X": X, "y": y, "models": [(each, outputs(each, X)) for each in models]}
        path.write_bytes(lzma.compress(pickle.dumps(stored, protocol=5)))
        print(path)


if __name__ == "__main__":
    main()
