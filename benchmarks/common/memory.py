"""The memory that a call adds to a process at its peak, native allocations included. Linux only."""

import ctypes
import gc
import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks.sequences.tasks import Corpus

RESET_PEAK = "5"  # see proc_pid_clear_refs(5)


def added_by_fit(model: Any, load: Callable[[], Corpus]) -> int:
    """Load a corpus in a fresh process, and return the most bytes that fitting adds to it."""
    return int(in_fresh_process(_fit, model, load))


def in_fresh_process(function: Callable[..., Any], *args: Any) -> Any:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def resident_bytes() -> int:
    """Return the memory in use, and count the peak from here."""
    # Otherwise a call could reuse, unseen, memory that was freed before it.
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text(RESET_PEAK)
    return peak_bytes()


def peak_bytes() -> int:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)


def _fit(model: Any, load: Callable[[], Corpus]) -> int:
    X, y = load()
    before = resident_bytes()
    model.fit(X, y)
    return peak_bytes() - before
