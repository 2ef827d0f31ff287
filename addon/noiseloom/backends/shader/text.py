"""Names, numbers and line breaks in shader text."""

import textwrap
from collections.abc import Iterable, Sequence

import numpy as np

from ...compiler.ops import Type

INDENT = "    "
LINE_WIDTH = 116


class Names:
    """Hands out each name once, numbering the repeats."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = set(taken)

    def claim(self, wish: str) -> str:
        name, number = wish, 1
        while name in self.taken:
            number += 1
            name = f"{wish}_{number}"
        self.taken.add(name)
        return name


def number(value: float, type: Type) -> str:
    if type is Type.FLOAT:
        return str(np.float32(value))  # the shortest digits that read back the same
    return "(-2147483647 - 1)" if value == -(2**31) else str(int(value))


def wrapped(opening: str, items: Sequence[str], closing: str) -> list[str]:
    """A comma-separated list on one line, or else indented below its opening and broken between items."""
    line = opening + ", ".join(items) + closing
    if len(line) <= LINE_WIDTH:
        return [line]
    unbroken = ", ".join(item.replace(" ", "\0") for item in items) + closing
    rows = textwrap.wrap(unbroken, LINE_WIDTH - len(INDENT), break_long_words=False, break_on_hyphens=False)
    return [opening, *(INDENT + row.replace("\0", " ") for row in rows)]


def comment(text: str) -> list[str]:
    return textwrap.wrap(text, LINE_WIDTH, initial_indent="// ", subsequent_indent="// ")
