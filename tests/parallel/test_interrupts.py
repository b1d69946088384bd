"""Ctrl-C reaches only the main thread, which must stop the others."""

import _thread
import threading
from concurrent.futures import CancelledError
from contextlib import contextmanager
from time import sleep

import pytest
from joblib import parallel_config
from sklearn.base import clone

from crsklearn import LeftToRightTagger, ProgramEstimator, TreeTransformer, choose
from crsklearn._documents.readers.base import Reader
from crsklearn._engine.decoding.interrupts import stoppable
from crsklearn.features._encoder import Encoder
from crsklearn.graphs._input import read_graphs
from crsklearn.learners import CRank
from tests.parallel.cases import for_every_estimator
from tests.toys import noisy_chain


@contextmanager
def interrupted():
    """Expect an interrupt, after which every thread that was started since must end."""
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        yield
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()


@for_every_estimator
def test_every_task_heeds_the_flag(estimator, data):
    X, y = data(0)
    model = clone(estimator).set_params(max_iter=1).fit(X, y)
    with stoppable() as call:
        assert call(model.predict, X) == model.predict(X)
    with pytest.raises(CancelledError):
        call(model.predict, X)
    with pytest.raises(CancelledError):
        call(model.fit, X, y)


def test_the_threads_of_a_sharded_fit_stop():
    """Its one epoch would take hours."""
    learner = CRank(supervision="rollout", horizon=10**6, max_candidates=50)
    X, y = noisy_chain(40, n_labels=50)
    X, y = [x.repeat(128, axis=0) for x in X] * 10, [labels * 128 for labels in y] * 10
    tagger = LeftToRightTagger(learner=learner, n_shards=2, n_jobs=2)
    with interrupted():
        threading.Timer(1, _thread.interrupt_main).start()
        tagger.fit(X, y)


def test_threads_that_convert_pages_stop_at_the_next_one(monkeypatch):
    pages = [f"<p>Page {i}</p>" for i in range(4000)]
    model = TreeTransformer(n_jobs=2).fit(pages[:3], [{"t": f"Page {i}"} for i in range(3)])
    read, parse = [], Reader.read

    def slowly(reader, page, *arguments):
        read.append(page)
        if page is pages[0]:
            _thread.interrupt_main()
        sleep(0.01)
        return parse(reader, page, *arguments)

    monkeypatch.setattr(Reader, "read", slowly)
    with interrupted():
        model.predict(pages)
    assert len(read) < 500  # the size of one part


def endless(x):
    for step in range(x):
        if step == 100 and x % 2:
            _thread.interrupt_main()
        yield choose([0, 1], features=["a"], oracle=0)


def test_programs_in_threads_stop():
    model = ProgramEstimator(endless, max_steps=2**31 - 1, n_jobs=2).fit([2, 2])
    with parallel_config(backend="threading"), interrupted():
        model.predict([2**31 - 1, 2**31 - 2])


def test_reading_many_graphs_heeds_the_flag():
    with stoppable() as call:
        pass
    with pytest.raises(CancelledError):
        call(lambda: read_graphs([([{}], [[0]])], Encoder(), grow=True))
