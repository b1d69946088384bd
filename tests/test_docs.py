import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import crsklearn
from tests.fresh import run_fresh
from tests.stored.manual import PAGES, ROOT, python_blocks


@pytest.mark.parametrize("page", [p for p in PAGES if python_blocks(p)], ids=lambda page: page.name)
def test_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for block in python_blocks(page):
        exec(block, namespace)


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("c++"), reason="needs a compiler")
def test_the_task_of_the_architecture_page_compiles_and_learns(tmp_path):
    pytest.importorskip("Cython")
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    page = page.partition("## Adding a task")[2].replace("crsklearn.spacing", "spacing")
    task, package, use = re.findall(r"^```(?:cython|py)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    (tmp_path / "spacing").mkdir()
    (tmp_path / "spacing" / "__init__.py").write_text(package)
    (tmp_path / "spacing" / "_task.pyx").write_text(task)
    headers = ["-I", Path(crsklearn.__file__).parent.parent]
    translate = [sys.executable, "-m", "cython", "--cplus", "--shared=crsklearn._cyutility"]
    build = ["c++", "-shared", "-fPIC", "-I", sysconfig.get_path("include")]
    for command in (
        [*translate, *headers, "spacing/_task.pyx"],
        [*build, *headers, "spacing/_task.cpp", "-o", "spacing/_task.so"],
        [sys.executable, "-c", use],
    ):
        subprocess.run(command, cwd=tmp_path, check=True)


def test_the_reader_and_the_conversion_of_the_architecture_page_are_learned_and_stored():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8").partition("## Adding a task")[0]
    code = "".join(re.findall(r"^```py\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
    code += """if True:
        import pickle
        from crsklearn import TreeTransformer
        from crsklearn._documents.readers import READERS
        from crsklearn._documents.values.catalogue import CONVERSIONS

        READERS["settings"] = SettingsReader
        CONVERSIONS.append(Roman)
        kings = {"Otto": 3, "Ivan": 4, "Pius": 9, "Leo": 10, "Carl": 7}
        X = [f"[settings]\\nname = {name}\\nnth = {NUMERALS[n - 1]}" for name, n in kings.items()]
        y = [{"king": name, "nth": n} for name, n in kings.items()]
        models = [TreeTransformer(method=each).fit(X[1:], y[1:]) for each in ("auto", "selecting")]
        result = [pickle.loads(pickle.dumps(model)).predict(X[:1])[0] for model in models]
    """
    assert run_fresh(code) == [{"king": "Otto", "nth": 3}] * 2


def test_ci_calls_the_test_command_of_the_readme():
    (command,) = re.findall(
        r"^python3 .*pytest -n auto$", PAGES[0].read_text("utf-8"), re.MULTILINE
    )
    assert command in (ROOT / ".ci" / "run").read_text()


@pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "CHANGELOG.md", ROOT / "benchmarks/README.md"],
    ids=lambda page: page.name,
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
