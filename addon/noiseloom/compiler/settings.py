"""Numbers from the host that traced code reads: run-time arguments, or else constants."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .ir import Function, Settings, Table, Value, Vector


class Program(NamedTuple):
    function: Function  # the same for all settings, and so the key of compiled code
    settings: Settings


@dataclass(frozen=True)
class Binder:
    """Hands numbers to a trace and, unless they are to be constants, records them for the run."""

    as_constants: bool
    prefix: str = ""
    settings: Settings = field(default_factory=dict)

    def scope(self, name: str) -> "Binder":
        return replace(self, prefix=f"{self.prefix}{name}_")

    def constant_if(self, is_usual: bool) -> "Binder":
        """For numbers whose usual values give much faster code. Leaving those values compiles once more."""
        return replace(self, as_constants=self.as_constants or is_usual)

    def table(self, name: str, rows: ArrayLike, capacity: int = 1) -> Table:
        """Any number of rows up to `capacity` gives the same compiled code."""
        known = Table.of(self.prefix + name, rows, cyclic=False)
        if self.as_constants:
            return known
        table = replace(known, data=None, length=capacity)
        self.settings[table] = known.rows().tobytes().ljust(4 * capacity * table.width, b"\0")
        return table

    def vector(self, name: str, numbers: ArrayLike) -> Vector:
        return self.table(name, [np.asarray(numbers, dtype=float)])[0]

    def number(self, name: str, number: float) -> Value:
        """A float or an integer, as its Python type says."""
        return self.table(name, [number])[0][0]
