"""Read animated values, and evaluate scratch scenes without waking the live results."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from .types import ID, Depsgraph

Block = TypeVar("Block", bound=ID)
_thread = threading.local()


def is_paused() -> bool:
    return getattr(_thread, "is_paused", False)


def is_main_thread() -> bool:
    """A render in a window runs the handlers on a thread of its own."""
    return threading.current_thread() is threading.main_thread()


@contextmanager
def paused() -> Iterator[None]:
    """The scheduler ignores what this thread evaluates meanwhile."""
    before, _thread.is_paused = is_paused(), True
    try:
        yield
    finally:
        _thread.is_paused = before


def at_frame(block: Block, depsgraph: Depsgraph | None) -> Block:
    """During a render only a datablock's evaluated copy has the animated values."""
    return block.evaluated_get(depsgraph) if depsgraph else block
