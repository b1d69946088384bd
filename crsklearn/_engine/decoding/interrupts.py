"""Ending episodes early. Ctrl-C reaches only the main thread, so the others watch a flag."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

#: One byte that becomes 1 when this thread's job is no longer wanted. Episodes read it without
#: the GIL.
stop_flag: ContextVar[bytes | bytearray] = ContextVar("stop_flag", default=bytes(1))


class EndlessEpisodeError(RuntimeError):
    """A user's code has taken more steps than it may."""


def check_stop_flag() -> None:
    if stop_flag.get()[0]:
        raise CancelledError


@contextmanager
def stoppable() -> Iterator[Callable[..., Any]]:
    """Give a function that calls a job with its arguments. Leaving the block stops all of those."""
    flag = bytearray(1)
    try:
        yield partial(_call, flag)
    finally:
        flag[0] = 1


def _call(flag: bytearray, job: Callable[..., Any], *arguments: Any) -> Any:
    token = stop_flag.set(flag)
    try:
        return job(*arguments)
    finally:
        stop_flag.reset(token)
