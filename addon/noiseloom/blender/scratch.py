"""Datablocks that last for one piece of work."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def scratch() -> Iterator[Callable[..., Any]]:
    """Gives `new(collection, *arguments)`. What it made is removed afterwards, whatever happens."""
    with ExitStack() as stack:

        def new(collection: Any, *arguments: Any) -> Any:
            datablock = collection.new("Noiseloom Scratch", *arguments)
            stack.callback(collection.remove, datablock)
            return datablock

        yield new
