"""Datablocks that last for one piece of work."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Protocol

from .evaluation import Block


class _Datablocks(Protocol[Block]):
    def new(self, *arguments: object) -> Block: ...
    def remove(self, block: Block, /) -> None: ...


class _Scratch(ExitStack):
    def __call__(self, collection: _Datablocks[Block], *arguments: object) -> Block:
        block = collection.new("Noiseloom Scratch", *arguments)
        self.callback(collection.remove, block)
        return block


@contextmanager
def scratch() -> Iterator[_Scratch]:
    """Gives `new(collection, *arguments)`. What it made is removed afterwards, whatever happens."""
    with _Scratch() as new:
        yield new
