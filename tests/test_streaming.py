"""A corpus that comes from a generator is never in memory as a whole."""

import pytest

from crsklearn import RelationExtractor, SpanExtractor, TreeTransformer
from crsklearn._input import spans
from crsklearn.trees import _transformer

TEXT, SPANS = "Ada lives in Oslo.", [(0, 3, "PER"), (13, 17, "LOC")]
CASES = [
    (SpanExtractor, TEXT, SPANS),
    (RelationExtractor, TEXT, {"spans": SPANS, "relations": [(0, 1, "home")]}),
    (TreeTransformer, "<h1>Stool</h1>", {"name": "Stool"}),
]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(spans, "_BATCH_CHARACTERS", 100)
    monkeypatch.setattr(_transformer, "_BATCH_SIZE", 100)


@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize(("kind", "x", "y"), CASES)
def test_only_a_few_inputs_are_alive_at_once(kind, x, y, n_jobs):
    model, alive, counts = kind(n_jobs=n_jobs, random_state=0).fit([x] * 3, [y] * 3), set(), []

    class Tracked(str):
        def __del__(self):
            alive.remove(id(self))

    def corpus():
        for _ in range(200):
            alive.add(id(text := Tracked(x)))
            counts.append(len(alive))
            yield text

    assert model.predict(corpus()) == [y] * 200
    assert max(counts) < 50


@pytest.mark.parametrize(("kind", "x", "y"), CASES)
def test_an_error_counts_from_the_start_of_the_stream(kind, x, y):
    model = kind(random_state=0).fit([x] * 3, [y] * 3)
    with pytest.raises(TypeError, match=" 70 of X"):
        model.predict(iter([x] * 70 + [1.5]))
