"""These run only under ``pytest tests --encoder NAME``, which may download that model."""

import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from crsklearn import Distiller, LeftToRightTagger
from crsklearn.features import PretrainedVectors, TokenFeatures
from tests.pretrained.encoders import matrix
from tests.pretrained.without import run_without

ROOT = Path(__file__).parents[2]
WORDS = {
    "B-ANIMAL": "dog cat horse cow sheep goat rabbit tiger wolf pig lion monkey deer fox",
    "B-PLACE": "paris london berlin rome madrid vienna oslo tokyo dublin moscow lisbon cairo",
    "O": "chair table idea spoon lamp door song letter shirt window pencil clock hat box",
}


@pytest.fixture
def name(request):
    return request.config.getoption("--encoder", None) or pytest.skip("needs --encoder")


def corpus(part):
    pairs = [(word, label) for label, words in WORDS.items() for word in words.split()[part::2]]
    return [["we", "saw", word] for word, _ in pairs], [["O", "O", label] for _, label in pairs]


def plain():
    return make_pipeline(TokenFeatures(), LeftToRightTagger(random_state=0))


def test_a_student_learns_the_meaning_of_new_words_and_loads_without_pytorch(name):
    (X, y), (unseen, truth) = corpus(0), corpus(1)
    teacher = make_pipeline(PretrainedVectors(name), *plain())
    model = Distiller(teacher, plain()).fit(X + unseen, y + [None] * len(unseen))
    assert plain().fit(X, y).score(unseen, truth) < 0.87
    assert model.score(unseen, truth) > 0.95
    code = "import pickle; model, X = pickle.load(sys.stdin.buffer); print(model.predict(X))"
    printed = run_without("torch", code, pickle.dumps((model, unseen)))
    assert printed == (str(model.predict(unseen)), "")


def test_a_pickle_pins_the_revision_and_reads_any_text(name):
    X = [["the", "dog", "\N{SOFT HYPHEN}", "😀", "[SEP]", "東", "京"] * 300]
    vectors = PretrainedVectors(name).fit(corpus(0)[0])
    assert Path(name).is_dir() or re.fullmatch("[0-9a-f]{40}", vectors.revision_)
    stored, expected = pickle.dumps(vectors), matrix(vectors.transform(X))
    del vectors
    assert len(stored) < 20_000
    assert expected[1::7].all()
    np.testing.assert_allclose(matrix(pickle.loads(stored).transform(X)), expected, atol=1e-5)


def test_the_code_of_the_manual_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, namespace = (ROOT / "docs" / "pretrained.md").read_text("utf-8"), {}
    for block in re.findall(r"^```py\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        exec(block.replace("PretrainedVectors(", f"PretrainedVectors({name!r}, "), namespace)
    assert namespace["model"].student_.classes_.tolist() == ["LOC", "PER"]


def test_the_example_scores_the_plain_tagger_the_teacher_and_the_student(name, tmp_path):
    for part, file in enumerate(["train", "test"]):
        rows = ("".join(map("{} {}\n".format, *pair)) for pair in zip(*corpus(part), strict=True))
        (tmp_path / file).write_text("\n".join(rows))
    (tmp_path / "more").write_text("\n".join(map(" ".join, corpus(1)[0])))
    script = ROOT / "examples" / "pretrained_vectors.py"
    command = [sys.executable, script, "train", "test", "--unlabelled", "more", "--model", name]
    report = subprocess.check_output(command, cwd=tmp_path, text=True)
    alone, teacher, student = map(float, re.findall(r"[\d.]+$", report, re.MULTILINE))
    assert alone + 0.3 < min(teacher, student)
