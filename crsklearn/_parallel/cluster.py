"""Objects that stay on the workers of a Dask cluster, as its actors."""

import operator
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from copy import copy
from functools import partial
from itertools import cycle
from typing import Any


class LostWorkerError(OSError):
    """A worker has gone, and with it the object that it kept."""


class RemoteObject:
    """Stands for an object on a worker: it calls that object's methods, and waits for them."""

    def __init__(self, future: Any) -> None:
        with future.client.as_current():  # a new handle takes this client, not the default one
            self._actor = copy(future.result())
        self._future = future
        # Dask's reference cycles would keep the object on its worker until a collection here.
        cancel = partial(future.cancel, asynchronous=True)
        weakref.finalize(self, future.client.loop.add_callback, cancel).atexit = False

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._call, method)

    def _call(self, method: str, *arguments: Any) -> Any:
        try:
            return getattr(self._actor, method)(*arguments).result()
        except Exception as error:
            # Dask raises one of several classes, by when it has noticed.
            is_lost = isinstance(error, OSError) or self._future.status != "finished"
            if is_lost or "Actor was lost" in str(error):
                raise LostWorkerError("A Dask worker was lost, and with it a shard.") from error
            raise


def place(backend: Any, makers: Sequence[Callable[[], Any]]) -> list[Any]:
    """Call each maker on the next worker of joblib's Dask backend, and keep its result there."""
    client, futures = backend.client, []
    # Inside a job of the cluster, such as a grid search's, this frees that job's thread.
    with backend.retrieval_context():
        try:
            for make, worker in zip(makers, cycle(_eligible_workers(backend))):
                options = backend.submit_kwargs | {"workers": [worker], "actor": True}
                sent = client.scatter(make, workers=[worker], hash=False)
                futures.append(client.submit(operator.call, sent, **options))
            return list(map(RemoteObject, futures))
        except (CancelledError, OSError) as error:
            raise LostWorkerError("A Dask worker was lost as it was given a shard.") from error


def _eligible_workers(backend: Any) -> list[str]:
    """Heed the `workers` and `resources` that `parallel_config` was given."""
    client, options = backend.client, backend.submit_kwargs
    backend.effective_n_jobs(-1)  # waits for a first worker
    workers = sorted(client.nthreads(options.get("workers")))
    if workers and (needs := options.get("resources")):
        have = client.run(lambda dask_worker: dask_worker.state.total_resources, workers=workers)
        workers = [at for at in workers if all(have[at].get(k, 0) >= n for k, n in needs.items())]
    if not workers:
        raise ValueError(f"The Dask cluster has no worker for the shards that fits {options}.")
    return workers
