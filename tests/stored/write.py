"""Store each recipe's model, with some input and its output, unless it is already there.

Run as ``python -m tests.stored.write``. A file that a release could read is never replaced.
"""

import lzma
import pickle
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import skops.io
from sklearn.pipeline import Pipeline

from crsklearn import compact
from crsklearn._compat.migrations import FORMAT_VERSION
from tests.stored import recipes
from tests.stored.outputs import can_compact, extracted, outputs, summary

FOLDER = Path(__file__).parent / f"format-{FORMAT_VERSION}"


def with_outputs(models, X, y):
    return {
        "X": X,
        "y": y,
        "models": [(each, outputs(each, X)) for each in models],
        "extracted": [extracted(each, X) for each in models],
    }


def models(name):
    model, X, y = recipes.fitted(name)
    can_shrink = can_compact(model) or isinstance(model, Pipeline)
    return with_outputs([model, *([compact(deepcopy(model))] if can_shrink else [])], X, y)


def stored_again(name):
    """A model of the first format, as this release stores it once it has loaded it."""
    path = FOLDER.parent / "format-1" / f"{name.removesuffix('-again')}.pickle.xz"
    stored = pickle.loads(lzma.decompress(path.read_bytes()))
    return with_outputs([model for model, _ in stored["models"]], stored["X"], stored["y"])


def others(_):
    objects = recipes.other_objects()
    return {name: (value, summary(name, value)) for name, value in objects.items()}


#: What makes the content of each file. The models that are stored again keep parts of format 1.
CONTENTS = {
    **dict.fromkeys([*recipes.RECIPES, *recipes.COMPOSITES], models),
    **{
        f"{name}-again": stored_again
        for name in ["left_to_right", "namespaces", "parser", "tables", "token_features"]
    },
    "others": others,
}


def main():
    FOLDER.mkdir(exist_ok=True)
    for name, make in CONTENTS.items():
        path = FOLDER / f"{name}.pickle.xz"
        if not path.exists():
            path.write_bytes(lzma.compress(pickle.dumps(make(name), protocol=5)))
            print(path)
    if not (path := FOLDER / "tagger.skops.xz").exists():
        path.write_bytes(lzma.compress(skops.io.dumps(recipes.fitted("crank")[0])))
        print(path)
    if not (path := FOLDER / "vectors.pickle").exists() and find_spec("transformers"):
        from tests.pretrained.encoders import to_store

        with TemporaryDirectory() as folder:
            path.write_bytes(pickle.dumps(to_store(folder), protocol=5))
        print(path)


if __name__ == "__main__":
    main()
