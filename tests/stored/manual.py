"""The programs of the manual: the code blocks of its pages, and the examples in docstrings.

At a release, ``python -m tests.stored.manual FOLDER`` keeps them, for later releases to run.
"""

import doctest
import inspect
import re
import sys
from pathlib import Path

from tests.public import PUBLIC

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def docstring_examples():
    for value in PUBLIC.values():
        members = [getattr(value, name) for name in dir(value) if not name.startswith("_")]
        own = [each for each in members if "crsklearn" in str(getattr(each, "__module__", ""))]
        for doc in map(inspect.getdoc, [value, *filter(inspect.isfunction, own)]):
            if doctest.DocTestParser().get_examples(doc or ""):
                yield doc[doc.index(">>> ") :]


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    for page in filter(python_blocks, PAGES):
        (folder / f"{page.stem}.txt").write_text("\n".join(python_blocks(page)), "utf-8")
    examples = dict.fromkeys(docstring_examples())
    (folder / "docstrings.doctest").write_text("\n\n".join(examples) + "\n", "utf-8")
