"""Running code in a new process, without the seconds that importing the package takes."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor


def run_fresh(code, **variables):
    """Return what `code` sets `result` to, in a process that has only imported the package."""
    if sys.platform == "linux":  # elsewhere a fork is not safe, or not possible
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["crsklearn"])
    else:
        context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_run, code, variables).result()


def _run(code, variables):
    exec(code, variables)
    return variables.get("result")
