"""The example that turns annotated texts into a table."""

import csv
import runpy
import sys
from pathlib import Path

import pytest

from crsklearn.datasets import write_spans
from tests.relations.test_extractor import TRAIN

SCRIPT = str(Path(__file__).parents[2] / "examples" / "facts_from_text.py")


def test_it_lists_facts_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_spans("export.jsonl", *TRAIN)
    Path("=new.txt").write_text("Cleo joined Hooli .")
    monkeypatch.setattr(sys, "argv", [SCRIPT, "export.jsonl", "facts.csv", "=new.txt"])
    runpy.run_path(SCRIPT, run_name="__main__")
    _, row = csv.reader(Path("facts.csv").read_text("utf-8-sig").splitlines())
    assert row[:4] == ["'=new.txt", "Cleo", "works_at", "Hooli"]
    with pytest.raises(SystemExit, match="exists already"):
        runpy.run_path(SCRIPT, run_name="__main__")
