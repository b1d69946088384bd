"""Predicting parts of the input at the same time."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from itertools import chain, pairwise
from numbers import Integral
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed
from scipy import sparse

from crsklearn._engine.decoding.interrupts import check_stop_flag, stoppable
from crsklearn._estimator.params import refuse
from crsklearn._input.ragged import Predictions, is_sequence
from crsklearn.features._batch import SequenceBatch

T = TypeVar("T")

#: A part with fewer tokens takes less time than setting it up and handing it over.
LEAST_TOKENS = 4000
#: Each part that has begun holds a copy of its features.
MOST_TOKENS = 40_000
#: With several parts each, threads end together, and one's Python overlaps another's episodes.
PARTS_PER_JOB = 4


def count_jobs(owner: Any) -> int:
    """Read `n_jobs`, where -1 is every processor and -2 all but one."""
    n_jobs = owner.n_jobs
    if n_jobs is None:
        return 1
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        refuse(owner, "n_jobs", "None or an integer other than 0")
    return int(n_jobs) if int(n_jobs) > 0 else max(int(cpu_count()) + 1 + int(n_jobs), 1)


def in_threads(
    owner: Any,
    predict: Callable[..., Predictions[T]],
    X: Any,
    *beside: Any,
    by_tokens: bool = True,
) -> Predictions[T]:
    """Return ``predict(X, *beside)``, by calls on slices from ``owner.n_jobs`` threads.

    `beside` are None or have an item for each of `X`. With `by_tokens`, the items of `X` are
    sequences, and too few tokens are not worth a thread.
    """
    if owner.n_jobs is None or (type(X) is list and len(X) < 2):
        return predict(X, *beside)
    n_threads = count_jobs(owner)
    arguments = [_sliceable(argument) for argument in (X, *beside)]
    given = [arguments[0], *(argument for argument in arguments[1:] if argument is not None)]
    n_parts = 0
    if all(_can_be_split(each) and len(each) == len(given[0]) for each in given):
        n_parts = min(len(given[0]), PARTS_PER_JOB * n_threads)
    if n_parts and by_tokens:
        n_tokens = _estimate_tokens(given[0])
        n_parts = min(max(n_parts, n_tokens // MOST_TOKENS), n_tokens // LEAST_TOKENS)
        n_parts = min(n_parts, len(given[0]))
    if min(n_threads, n_parts) < 2:
        return predict(*arguments)

    def predict_part(part: slice) -> Predictions[T]:
        check_stop_flag()
        return predict(*(None if argument is None else argument[part] for argument in arguments))

    # `stoppable` ends first, so that the pool does not wait for parts that nobody wants.
    with ThreadPoolExecutor(n_threads) as pool, stoppable() as call:
        futures = [
            pool.submit(call, predict_part, part) for part in _slices(len(given[0]), n_parts)
        ]
        # The input is judged as a whole, and an error names its place in that.
        with suppress(TypeError, ValueError):
            return Predictions(chain.from_iterable(map(wait_for, futures)))
    return predict(*arguments)


def call_in_threads(owner: Any, jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Return what each job gives, with up to ``owner.n_jobs`` of them running at once."""
    if (n_threads := min(count_jobs(owner), len(jobs))) < 2:
        return [job() for job in jobs]
    with ThreadPoolExecutor(n_threads) as pool, stoppable() as call:
        return list(map(wait_for, [pool.submit(copy_context().run, call, job) for job in jobs]))


def in_processes(owner: Any, run: Callable[[list[Any], int], list[T]], items: list[Any]) -> list[T]:
    """Return ``run(items, 0)``, by calls of ``run(some, index of the first)`` through joblib."""
    n_jobs = count_jobs(owner) if len(items) > 1 else 1
    if n_jobs == 1:
        return run(items, 0)
    # Each part takes a copy of the model with it, so there are few.
    parts = _slices(len(items), min(len(items), 2 * n_jobs))
    with stoppable() as call:
        jobs = [delayed(call)(partial(run, items[part], part.start)) for part in parts]
        return list(chain.from_iterable(Parallel(n_jobs, batch_size=1, max_nbytes=None)(jobs)))


def wait_for(future: Future[T]) -> T:
    while not future.done():
        wait([future], timeout=0.1)  # on Windows, Ctrl-C cannot end a longer wait
    return future.result()


def _slices(n_items: int, n_parts: int) -> list[slice]:
    bounds = [n_items * part // n_parts for part in range(n_parts + 1)]
    return [slice(start, end) for start, end in pairwise(bounds)]


def _sliceable(items: Any) -> Any:
    """List an iterable. Anything else is left for `predict` to refuse."""
    if isinstance(items, list | SequenceBatch) or sparse.issparse(items):
        return items
    return list(items) if is_sequence(items) else items


def _can_be_split(items: Any) -> bool:
    if isinstance(items, list):  # an iterator could not be read again after an error
        return not any(issubclass(kind, Iterator) for kind in set(map(type, items)))
    return isinstance(items, SequenceBatch)


def _estimate_tokens(X: Sequence[Any] | SequenceBatch) -> int:
    if isinstance(X, SequenceBatch):
        return int(X.offsets[-1])
    sample = X[:: len(X) // 16 + 1]
    try:
        lengths = [each.shape[0] if sparse.issparse(each) else len(each) for each in sample]
    except TypeError:
        return 0
    return sum(lengths) * len(X) // len(sample)
