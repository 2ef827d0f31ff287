"""Names, numbers and line breaks in shader text."""

import math
import re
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
        # The shortest digits that read back the same, laid out by Python, since versions of NumPy differ there.
        return repr(float(str(np.float32(value))))
    return "(-2147483647 - 1)" if value == -(2**31) else str(int(value))


def fixed_point_number(value: float, type: Type) -> str:
    """For a compiler that keeps 14 decimal places: a small float becomes an exact quotient of larger ones."""
    if type is not Type.FLOAT or not 0 < abs(value) < 1e-4:
        return number(value, type)
    scale = 2.0 ** min(-math.floor(math.log2(abs(value))), 126)
    return f"({number(value * scale, type)} / {number(scale, type)})"


def wrapped(opening: str, items: Sequence[str], closing: str) -> list[str]:
    """A comma-separated list on one line, or else indented below its opening and broken between items."""
    line = opening + ", ".join(items) + closing
    if len(line) <= LINE_WIDTH:
        return [line]
    return [opening, *_filled(", ".join(item.replace(" ", "\0") for item in items) + closing, INDENT)]


def broken(statement: str, indent: str) -> list[str]:
    """A statement within the page: broken before a call's arguments, after commas and before loose operators."""
    if len(indent + statement) <= LINE_WIDTH + len(INDENT):
        return [indent + statement]
    call = re.match(r"(return|[\w ]+ =) \w+\((?=[^()]*\);)", statement)
    opening, rest = ([indent + call[0]], statement[call.end() :]) if call else ([], statement)
    first, *rows = _filled(re.sub(r"(?<![,=]) (?!([-+?:]|&&|\|\|) )", "\0", rest), indent + INDENT)
    return [*opening, first if call else first.removeprefix(INDENT), *rows]


def _filled(text: str, indent: str) -> list[str]:
    """A null character stands for a space that must not break."""
    rows = textwrap.wrap(text, LINE_WIDTH - len(indent), break_long_words=False, break_on_hyphens=False)
    return [indent + row.replace("\0", " ") for row in rows]


def comment(text: str) -> list[str]:
    return textwrap.wrap(text, LINE_WIDTH, initial_indent="// ", subsequent_indent="// ")
