"""Store each recipe's model, with some input and its output, unless it is already there.

Run as ``python -m tests.stored.write``. A file that a release could read is never replaced.
"""

import lzma
import pickle
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from crsklearn._estimator.migrations import FORMAT_VERSION
from tests.stored import recipes

FOLDER = Path(__file__).parent / f"format-{FORMAT_VERSION}"


def models(name):
    model, X, y = recipes.fitted(name)
    both = [model, deepcopy(model).compact()] if recipes.can_compact(model) else [model]
    return {"X": X, "y": y, "models": [(each, recipes.outputs(each, X)) for each in both]}


def others():
    objects = recipes.other_objects()
    return {name: (value, recipes.summary(name, value)) for name, value in objects.items()}


def main():
    FOLDER.mkdir(exist_ok=True)
    for name in [*recipes.RECIPES, *recipes.COMPOSITES, "others"]:
        path = FOLDER / f"{name}.pickle.xz"
        if not path.exists():
            stored = others() if name == "others" else models(name)
            path.write_bytes(lzma.compress(pickle.dumps(stored, protocol=5)))
            print(path)
    if not (path := FOLDER / "vectors.pickle").exists() and find_spec("transformers"):
        from tests.pretrained.encoders import to_store

        with TemporaryDirectory() as folder:
            path.write_bytes(pickle.dumps(to_store(folder), protocol=5))
        print(path)


if __name__ == "__main__":
    main()
