"""Share tasks among the calling thread and helpers, which sleep between calls since starting one takes 0.3 ms."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")


def share(work: Callable[[Iterator[T]], None], tasks: list[T], threads: int) -> None:
    """Each thread's `work` takes tasks until none is left.

    After an interrupt a helper may still finish its task, so `work` must itself hold on to all that it touches.
    """
    waiting = iter(tasks)
    helpers: list[Future[None]] = []
    try:
        helpers.extend(_pool(os.getpid()).submit(work, waiting) for _ in range(threads - 1))
        work(waiting)
    finally:
        deque(waiting, maxlen=0)  # drops what an error left
        for helper in helpers:
            if not helper.cancel():
                helper.result()


@lru_cache(maxsize=1)
def _pool(_process: int) -> ThreadPoolExecutor:
    """A forked process inherits no threads."""
    return ThreadPoolExecutor(os.cpu_count(), "Noiseloom")


def stop() -> None:
    """The helpers end along with their pool."""
    _pool.cache_clear()
