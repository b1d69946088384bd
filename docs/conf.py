"""Sphinx's settings. The sources are the project's root, so links are the same as on a forge."""

import inspect
import re
import shutil
from pathlib import Path
from typing import Any

project = html_title = "crsklearn"
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "benchmarks/README.md", "docs/**"]
exclude_patterns = ["docs/templates"]
templates_path = [str(Path(__file__).with_name("templates"))]
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]

default_role = "literal"
autodoc_typehints = "none"
myst_heading_anchors = 3
numpydoc_show_class_members = False

html_theme = "furo"
html_show_copyright = html_show_sourcelink = False


def add_contents(app: Any, name: str, source: list[str]) -> None:
    """The README's table of pages gives the order of the site."""
    if name == root_doc:
        pages = re.findall(r"\]\(([^)#]+)\)", source[0].partition("## Documentation")[2])
        source[0] += "\n".join(["\n```{toctree}", ":hidden:", *pages, "benchmarks/README", "```"])


def keep_attributes(app: Any, what: str, name: str, documented: Any, *_: Any) -> None:
    """Else numpydoc puts a fitted property's general docstring in place of the class's entry."""
    if what == "class":
        for member, value in inspect.getmembers_static(documented):
            if member.endswith("_") and isinstance(value, property):
                value.__doc__ = ""


def add_index(app: Any, error: Exception | None) -> None:
    if not error:
        shutil.copy(Path(app.outdir, "README.html"), Path(app.outdir, "index.html"))


def setup(app: Any) -> None:
    app.connect("source-read", add_contents)
    app.connect("autodoc-process-docstring", keep_attributes, priority=400)
    app.connect("build-finished", add_index)
