"""What a noise family tells the rest of the program."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ..compiler.ir import Table, Value, Vector
from ..parameters import Record


class Lattice(NamedTuple):
    """Where one octave lies. A basis gets a small position `p`, counted in cells from the cell `origin`."""

    origin: Vector  # integers
    seed: Value
    period: tuple[Value | None, ...]  # in cells, on the axes that tile
    has_time: bool  # as its last axis


class Octaves(Enum):
    """How a family's octaves are laid out."""

    NATIVE = auto()  # each with a seed and a fractional shift of its own
    TEXTBOOK = auto()  # one function at rising frequencies; seed 0 is the original
    FASTNOISELITE = auto()  # that library's float32 steps, one by one


@dataclass(frozen=True)
class Family:
    name: str
    label: str
    description: str
    dimensions: tuple[int, ...]
    # (p, lattice, **options) -> value. Options that are floats arrive traced.
    basis: Callable[..., Value]
    # (dimensions, **options) -> a range that the basis never leaves. It refuses options that do not go together.
    limits: Callable[..., tuple[float, float]]
    options: type[Record] = Record
    octaves: Octaves = Octaves.NATIVE
    # (axes of space, has time) -> the sides, at frequency 1, of the box in which the lattice repeats: its "cell"
    cell: Callable[[int, bool], tuple[float, ...]] = lambda space, has_time: (1.0,) * (space + has_time)
    fewest_cells: int = 1  # in a tile that is not flat
    fewest_moments: int = 1  # cells along time, in a loop that is not still
    steepness: float = 1.0  # the typical slope at frequency 1, roughly; erosion is relative to it
    # (p, **options) -> p, turned or skewed once before the octaves of a FASTNOISELITE family
    orient: Callable[..., Vector] = lambda p, **_: p
    credit: str = ""
    textures: tuple[Table, ...] = ()  # tables that GLSL may read from textures
    forms: Mapping[str, Callable[..., Value]] = field(default_factory=dict)  # other bases with the same values
