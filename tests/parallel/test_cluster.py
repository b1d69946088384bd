"""The same calls on a Dask cluster of worker processes, which listen on loopback alone."""

import itertools
import os
import re
import signal
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from uuid import uuid4

import numpy as np
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from crsklearn import LeftToRightTagger, TreeTransformer
from crsklearn._parallel.shards import Shard, ShardedTraining
from crsklearn.learners import CRank
from crsklearn.metrics import span_f1_scorer
from tests.parallel.cases import for_every_estimator, same_model, sentences


@contextmanager
def local_client(folder):
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # Without a dashboard, the scheduler would still answer HTTP on a fixed port.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(folder),
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with local_client(tmp_path_factory.mktemp("dask")) as client:
        yield client


def n_tasks_run(client):
    counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
    return np.array([counts[worker] for worker in sorted(counts)])


@for_every_estimator
def test_a_cluster_gives_the_model_of_one_process(estimator, data, client):
    model = clone(estimator).set_params(n_shards=2, max_iter=2, early_stopping=True, random_state=0)
    expected, before = clone(model).fit(*data(0)), n_tasks_run(client)
    with parallel_config(backend="dask"):
        model.fit(*data(0))
        assert (n_tasks_run(client) > before).all()
        assert same_model(model, expected)
        assert model.set_params(n_jobs=2).predict(data(1)[0]) == expected.predict(data(1)[0])


@pytest.mark.parametrize("is_between_epochs", [True, False])
def test_a_fit_survives_the_end_of_a_worker(tmp_path, monkeypatch, is_between_epochs):
    tagger = LeftToRightTagger(n_shards=2, max_iter=3, random_state=0)
    expected, calls = clone(tagger).fit(*sentences(0)), itertools.count()
    owner, name = (ShardedTraining, "epoch") if is_between_epochs else (Shard, "local_ids")
    original = getattr(owner, name)

    def end_a_worker_once(*arguments):
        if next(calls) == (2 if is_between_epochs else 45):
            os.kill(processes.pop(), signal.SIGTERM)
        return original(*arguments)

    monkeypatch.setattr(owner, name, end_a_worker_once)
    with local_client(tmp_path) as client, parallel_config(backend="dask"):
        processes = list(client.run(os.getpid).values())
        assert same_model(tagger.fit(*sentences(0)), expected)
    assert len(processes) == 1


def test_replicas_leave_the_workers_when_the_fit_ends(client):
    tagger = LeftToRightTagger(n_shards=3, max_iter=1, warm_start=True, random_state=0)
    expected = clone(tagger).fit(*sentences(0)).fit(*sentences(1))
    with parallel_config(backend="dask"):
        assert same_model(tagger.fit(*sentences(0)).fit(*sentences(1)), expected)
    attempts = itertools.count()
    while any(client.run(lambda dask_worker: len(dask_worker.state.actors)).values()):
        assert next(attempts) < 3000  # the scheduler tells the workers a little later
        time.sleep(0.01)


def test_shards_go_to_the_client_and_the_workers_that_were_named(client):
    tagger, first = LeftToRightTagger(n_shards=2, max_iter=1), min(client.nthreads())
    before = n_tasks_run(client)
    with Client(client.scheduler.address, set_as_default=False) as other:
        with parallel_config(backend="dask", client=other, workers=[first]):
            tagger.fit(*sentences(0))
        assert (n_tasks_run(client) - before).tolist() == [2, 0]
        with (
            parallel_config(backend="dask", client=other, resources={"GPU": 1}),
            pytest.raises(ValueError, match="no worker for the shards"),
        ):
            tagger.fit(*sentences(0))


def test_an_error_of_a_replica_reaches_the_caller(client):
    with parallel_config(backend="dask"), pytest.raises(ValueError, match="'loss' parameter"):
        LeftToRightTagger(n_shards=2, learner=CRank(loss="nice")).fit(*sentences(0))


def read_elsewhere(driver, seed):
    assert os.getpid() != driver
    return sentences(seed)


def test_only_the_workers_read_files(client):
    tagger = LeftToRightTagger(n_shards=2, max_iter=2, random_state=0)
    expected = clone(tagger).fit_files([1, 2, 3], sentences)
    with parallel_config(backend="dask"):
        tagger.fit_files([1, 2, 3], partial(read_elsewhere, os.getpid()))
        assert same_model(tagger, expected)
        with pytest.raises(FileNotFoundError, match=r"in reading 'absent\.txt'"):
            tagger.fit_files(["absent.txt"], open)


def test_a_grid_search_spreads_over_the_cluster_with_shards_inside(client):
    search = GridSearchCV(
        LeftToRightTagger(max_iter=2, random_state=0),
        {"learner__loss": ["hinge", "softmax"], "n_shards": [1, 2]},
        scoring=span_f1_scorer,
        cv=2,
        error_score="raise",
    )
    expected, before = clone(search).fit(*sentences(0)), n_tasks_run(client)
    with parallel_config(backend="dask"):
        search.fit(*sentences(0))
    assert (n_tasks_run(client) > before).any()
    scores = [each.cv_results_["mean_test_score"] for each in (search, expected)]
    np.testing.assert_array_equal(*scores)
    assert same_model(search.best_estimator_, expected.best_estimator_)


class Marked(TreeTransformer):
    """Tells which copy of the model, in which process, has converted each document."""

    def predict(self, X):
        mark = os.getpid(), vars(self).setdefault("_copy", uuid4())
        return [(record, mark) for record in super().predict(X)]


def test_the_manual_converts_files_with_one_copy_of_the_model_on_each_worker(client, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "scaling.md").read_text("utf-8")
    exec(
        re.search(r"```py\n(from dask.distributed import as_c.*?)```", manual, re.S)[1], code := {}
    )
    page = "<html><h1>Lamp {0}</h1><p>Price: ${0}.50</p></html>".format
    records = {tmp_path / str(n): {"name": f"Lamp {n}", "price": n + 0.5} for n in range(1, 81)}
    for n, path in enumerate(records, 1):
        path.write_text(page(n))
    model = Marked(random_state=0).fit(list(records)[:4], list(records.values())[:4])
    found = dict(code["convert_on_cluster"](client, model, list(records), size=4))
    assert {path: record for path, (record, _) in found.items()} == records
    marks = {mark for _, mark in found.values()}
    assert len(marks) == len(dict(marks)) == 2
