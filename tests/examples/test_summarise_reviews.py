import json
import sys
from random import Random

import pytest

from examples.reproductions import summarise_reviews as example

ROWS = "1 dogs _ _ _ _ 2 nsubj _ _", "2 bark _ _ _ _ 0 root _ _", "3 now _ _ _ _ 2 advmod _ _"
TREEBANK = "\n".join(ROWS).replace(" ", "\t") + "\n\n"


def test_rouge_is_the_mean_recall_of_pairs_within_the_length():
    references = [["a", "b", "a", "b"], ["x", "a", "b"]]
    assert example.rouge_2(["a", "b", "c"], references) == pytest.approx((1 / 3 + 1 / 2) / 2)
    assert example.rouge_2(["c"] * example.LENGTH + ["a", "b"], references) == 0


@pytest.mark.parametrize("compresses", [False, True])
def test_it_says_what_many_reviews_say(tmp_path, monkeypatch, capsys, compresses):
    random, lines = Random(0), []
    for topic in range(10):
        noise = [" ".join(f"w{random.randrange(999)}" for _ in range(8)) for _ in range(12)]
        opinion = f"Thing{topic} works well!"
        lines.append(json.dumps({"sentences": noise + [opinion] * 3, "summaries": [opinion]}))
    (tmp_path / "topics").write_text("\n".join(lines))
    (tmp_path / "trees").write_text(TREEBANK * 3)
    options = ["--treebank", str(tmp_path / "trees")] * compresses
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "topics"), *options])
    example.main()
    *summaries, score = capsys.readouterr().out.splitlines()
    assert [len(summary.split()) for summary in summaries] == [example.LENGTH] * 10
    assert score == "ROUGE-2: 1.000"
