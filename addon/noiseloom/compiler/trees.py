"""Nested tuples of values, as traced functions take and return them. Anything else in one is static."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from .ir import Value, constant

T = TypeVar("T")
AXES = "xyzw"


def flatten(tree: Any, name: str = "") -> Iterator[tuple[str, Value]]:
    """Each value with a name for it, such as `offset_x`. Floats count as values."""
    if isinstance(tree, Value | float):
        yield name, constant(tree)
    elif isinstance(tree, tuple):
        fields = getattr(tree, "_fields", None)
        for index, branch in enumerate(tree):
            suffix = AXES[index] if len(tree) <= len(AXES) else str(index)
            yield from flatten(branch, fields[index] if fields else f"{name}_{suffix}")


def refill(tree: T, values: Iterable[Any]) -> T:
    """The same tree around other values."""
    supply = iter(values)

    def visit(branch: Any) -> Any:
        if isinstance(branch, Value | float):
            return next(supply)
        if isinstance(branch, tuple):
            return getattr(branch, "_make", tuple)([visit(twig) for twig in branch])
        return branch

    filled: T = visit(tree)
    return filled
