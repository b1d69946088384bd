import os
import re
import sys
from pathlib import Path

import pytest

import crsklearn
from tests.fresh import run_fresh

# Each call needs some gigabytes in compiled code, though its input is small.
STARVED = """
import re, resource
from pathlib import Path
import numpy as np
from scipy import sparse
from crsklearn import GraphLabeler, LeftToRightTagger
from crsklearn.baselines import CRFTagger
from crsklearn.learners import CRank

def starve(model, call):
    before = model.predict(short)
    in_use = 1024 * int(re.search(r"VmSize:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (in_use + 100 * 2**20, limits[1]))
    try:
        call(model)
    except MemoryError as error:
        result.append(str(error))
    resource.setrlimit(resource.RLIMIT_AS, limits)
    assert model.predict(short) == before

def tokens(n):
    return sparse.eye_array(n, 100_000, format="csr")

result, short, labels = [], [tokens(1000)], [list(range(1000))]
starve(CRFTagger(max_iter=1).fit([tokens(1)] * 300, [[i] for i in range(300)]),
       lambda model: model.predict([tokens(300_000)]))
starve(LeftToRightTagger(max_iter=1).fit(short, labels),
       lambda model: model.set_params(learner=CRank(loss="softmax"))
       .fit([tokens(100_000)], [labels[0] * 100]))
short = [(tokens(1000), sparse.eye_array(1000))]
starve(GraphLabeler(max_iter=1, hidden_fractions=[1]).fit(short, labels),
       lambda model: model.predict([(tokens(100_000), sparse.eye_array(100_000))]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the limit")
@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="its `new` never throws")
def test_a_failed_allocation_raises_and_leaves_the_model_as_it_was():
    assert run_fresh(STARVED) == ["std::bad_alloc"] * 3


# Nearly every episode meets a new context of labels, and these learners keep its rows to its end.
EXPLORING = """
import resource
import numpy as np
from crsklearn import LeftToRightTagger, learners

random = np.random.default_rng(0)
X = list(random.random((100, 50, 400), np.float32))
y = random.integers(20, size=(100, 50)).tolist()
result = []
for max_iter in (1, 12):
    learner = getattr(learners, name)()
    LeftToRightTagger(3, learner=learner, max_iter=max_iter, random_state=0).fit(X, y)
    result.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems count in other units")
@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="it delays every `free`")
@pytest.mark.parametrize("learner", ["OLPOMDP", "MonteCarloControl", "Sarsa"])
def test_memory_does_not_grow_with_the_epochs(learner):
    early, late = run_fresh(EXPLORING, name=learner)
    assert late - early < 20  # MB


def test_no_module_takes_a_container_whose_failure_would_end_the_process():
    sources = list(Path(crsklearn.__file__).parent.rglob("*.p[xy][dx]"))
    text = "".join(source.read_text("utf-8") for source in sources)
    assert set(re.findall(r"from libcpp\.(\w+)", text)) == {"algorithm", "utility"}


DENSE = """
import re
from pathlib import Path
from crsklearn import TreeTransformer

def megabytes(name):
    return int(re.search(name + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) >> 10

page = "<html><h1>{}</h1><p>Free delivery</p><p>Price: ${}</p></html>".format
items = [("Desk lamp", 12.99), ("Stool", 30.5), ("Wool rug", 89.95)]
model = TreeTransformer(random_state=0)
model.fit([page(*each) for each in items], [{"name": n, "price": p} for n, p in items])
dense, before = "<h1>x</h1><table>" + row * (2**20 // len(row)), megabytes("VmRSS")
model.predict([dense])
result = megabytes("VmHWM") - before
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="it delays every `free`")
@pytest.mark.parametrize("row", ["<tr><td>bato kimu<td>123", "<li class=a><a href=#>bato</a> 12"])
def test_a_mebibyte_of_dense_markup_takes_under_100_megabytes(row):
    assert run_fresh(DENSE, row=row) < 100
