"""Where a layer's octaves lie, worked out in float64: snapped to tile and loop, and split for far offsets."""

import math
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..compiler.ir import Value
from ..noise.family import Octaves
from ..parameters import RecipeError
from .layer import Layer

Floats = NDArray[np.float64]
Integer = TypeVar("Integer", int, Value)
HIGHEST_FREQUENCY = 1e12  # second derivatives stay finite in float32
MOST_CELLS = 2**28  # in a tile; quarters of them still fit an integer
FEWEST_CELLS_PER_UNIT = 1e-9  # a pattern coarser than this is flat, and has nothing to slide
RIGHT_ANGLE_TOLERANCE = 1e-4  # radians; 1.5708 is a right angle
# The steps of the R4 low-discrepancy sequence: powers of the real root of x⁵ = x + 1.
EVEN_STEPS = 1.1673039782614187 ** -np.arange(1.0, 5.0)
_FIRST_SHIFT = (0.37, 0.61)  # cells along x and y; away from the lattice's points and lines
# Cells along z and time. Slices there have the average contrast of Perlin noise, and the evenest look of simplex.
_SLICE = 0.27


class Frame(NamedTuple):
    """A layer's own axes, x, y and z as far as it has them, then the time if it has that."""

    turn: Floats  # rows: from input space to each of the space axes
    drift: Floats  # along the space axes
    start: Floats  # the position of the input's origin at time 0
    period: Floats  # 0 where there is none
    flow: float  # turns per unit of time
    flow_start: float  # radians


class OctaveTable(NamedTuple):
    """A row per octave."""

    frequency: Floats  # cells per unit, for each axis
    shift: Floats
    origin: NDArray[np.int64]
    cells: NDArray[np.int64]  # in a tile
    seed: NDArray[np.int64]


def _rotation(angles: tuple[float, ...]) -> Floats:
    matrix = np.eye(3)
    for axis, angle in enumerate(angles):
        if angle:
            a, b, step = (axis + 1) % 3, (axis + 2) % 3, np.eye(3)
            step[[a, a, b, b], [a, b, a, b]] = math.cos(angle), -math.sin(angle), math.sin(angle), math.cos(angle)
            matrix = step @ matrix
    whole = np.rint(matrix)
    is_square = np.abs(matrix - whole).max(axis=0) < RIGHT_ANGLE_TOLERANCE
    return np.asarray(np.where(is_square, whole, matrix))


def _whole(count: Floats | float, fewest: ArrayLike = 1) -> Floats:
    return np.asarray(np.sign(count) * np.maximum(np.floor(np.abs(count) + 0.5), fewest))


def wanted_frequency(layer: Layer) -> Floats:
    """Of the first octave along each axis, in cells of its lattice, before any snapping."""
    speed = [1.0 if layer.evolve is None else layer.evolve] * layer.has_time
    return np.asarray(layer.frequency * np.array([*layer.scale[: layer.space_axes], *speed]) / layer.cell)


def _looping_drift(layer: Layer, drift: Floats, periods: Floats, loop: float) -> tuple[Floats, Floats]:
    """A sliding pattern comes back only if it repeats along the way. Return the drift and periods that do."""
    cells, is_tiled = wanted_frequency(layer)[: layer.space_axes], periods > 0
    drift = drift * (is_tiled | (cells > FEWEST_CELLS_PER_UNIT))
    lap = np.where(is_tiled, periods, 1 / np.maximum(cells, FEWEST_CELLS_PER_UNIT))
    wanted = drift * loop / lap
    # The fastest axis always moves. A slight drift along another must not become a whole lap.
    moves = (np.abs(wanted) >= 0.5) | (np.abs(drift) == np.abs(drift).max())
    laps = _whole(wanted * moves, np.where(is_tiled, 1, layer.noise.fewest_cells))
    return laps * lap / loop, np.where(is_tiled, periods, np.abs(laps) * lap)


def frame(layer: Layer, period: tuple[float, ...], loop: float, start_time: float) -> Frame:
    space = layer.space_axes
    turn = _rotation(layer.rotation).T
    repeats = np.abs(turn) * period  # each column is one of the input's periods, along the layer's axes
    if (np.count_nonzero(repeats, axis=0) > 1).any():
        raise RecipeError("cannot tile with this 'rotation'; a tiled axis may turn only by right angles")
    turn, periods = turn[:space], repeats[:space].sum(axis=1)
    drift, flow = turn @ layer.drift, layer.flow * ("flow_angle" in layer.options)
    if loop:
        drift, periods = _looping_drift(layer, drift, periods, loop)
        flow = float(_whole(flow * loop)) / loop
    periods = np.array([*periods, *[loop] * layer.has_time])
    if periods.any() and layer.noise.octaves is Octaves.FASTNOISELITE:
        job, key = ("tile", "period") if repeats[:space].any() else ("loop", "loop")
        raise RecipeError(f"{layer.family} cannot {job}; set '{key}' to 0, or use perlin, simplex, value or worley")
    time = start_time + layer.offset[3]
    start = np.array([*(turn @ layer.offset[:3] - drift * time), *[time] * layer.has_time])
    flow_start = math.remainder(layer.flow_angle + flow * time % 1 * math.tau, math.tau)
    return Frame(turn, drift, start, periods, flow, flow_start)


def weights(layer: Layer) -> Floats:
    """Of each octave. Their absolute values sum to 1."""
    index = np.arange(math.ceil(layer.octaves))
    raw = layer.gain**index * np.minimum(layer.octaves - index, 1)
    return np.asarray(raw / np.abs(raw).sum())


def fineness(layer: Layer) -> Floats:
    """Each octave's features per unit of length, for fading it out. The first never fades, and gets 0."""
    index = np.arange(math.ceil(layer.octaves))
    return np.asarray(layer.frequency * max(layer.scale[: layer.space_axes]) * layer.lacunarity**index * (index > 0))


def _mixed(seed: Integer) -> Integer:
    """MurmurHash3's finalizer: near seeds end up unrelated, and 0 stays 0."""
    for shift, multiplier in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        seed = (seed ^ ((seed >> shift) & (0xFFFFFFFF >> shift))) * multiplier
    return seed


def octave_seed(seed: Integer, octave: Integer, layout: Octaves) -> Integer:
    """Its low 32 bits count. Shaders that take the seed as an input trace this too."""
    return _mixed(_mixed(seed) + (octave + 1) * 0x9E3779B9) if layout is Octaves.NATIVE else _mixed(seed)


def octave_table(layer: Layer, frame: Frame) -> OctaveTable:
    family, index = layer.noise, np.arange(math.ceil(layer.octaves))[:, None]
    frequency = wanted_frequency(layer) * layer.lacunarity**index
    if frequency.max() > HIGHEST_FREQUENCY:
        raise RecipeError(
            f"the last octave's frequency, {frequency.max():.3g}, is over {HIGHEST_FREQUENCY:g}; "
            "lower 'octaves', 'lacunarity' or 'frequency'"
        )
    fewest = [family.fewest_cells] * layer.space_axes + [family.fewest_moments] * layer.has_time
    tiled, cells = frame.period > 0, _whole(frequency * frame.period, fewest)
    if cells.max() > MOST_CELLS:
        raise RecipeError(
            f"cannot tile or loop with over {MOST_CELLS} cells; lower 'octaves', 'frequency' or the length"
        )
    if family.octaves is Octaves.TEXTBOOK:
        _check_original_tiles(layer, frequency[0] * frame.period)
    frequency = np.where(tiled, cells / np.where(tiled, frame.period, 1), frequency)
    cells = np.maximum(cells, 1)
    position = frequency * frame.start
    seeds = [octave_seed(layer.seed, k, family.octaves) & 0xFFFFFFFF for k in range(len(index))]
    if family.octaves is Octaves.NATIVE:
        position[:, :2] += (_FIRST_SHIFT + index * EVEN_STEPS[:2]) % 1
        position[:, 2:] += _SLICE
    whole = np.floor(position + 0.5)
    origin = np.mod(whole, np.where(tiled, cells, 2.0**32)).astype(np.int64)
    return OctaveTable(frequency, position - whole, origin, cells.astype(np.int64), np.array(seeds, dtype=np.int64))


def _check_original_tiles(layer: Layer, cells: Floats) -> None:
    """A whole number of rows promises the original's tile, which half a cell cannot be."""
    rows = cells * layer.cell
    if (np.isclose(rows, np.rint(rows)) & (np.rint(rows) % layer.cell != 0)).any():
        raise RecipeError(
            f"{layer.family} cannot tile an odd number of rows in 2D; 'period' times 'frequency' must be even along y"
        )


def snapped(layer: Layer, frame: Frame) -> list[str]:
    """How tiling and looping changed the frequencies, in words."""
    axes = [*"xyz"[: layer.space_axes], *["time"] * layer.has_time]
    got = octave_table(layer, frame).frequency * layer.cell
    wanted = wanted_frequency(layer) * layer.cell * layer.lacunarity ** np.arange(len(got))[:, None]
    notes = _changes([f"frequency along {axis}" for axis in axes], wanted[0], got[0])
    moved = np.abs(got[1:] - wanted[1:]) / np.maximum(wanted[1:], 1e-30)
    if moved.size and moved.max() > 1e-4:
        notes.append(f"finer octaves moved by up to {moved.max():.2%}")
    return notes


def snapped_motion(layer: Layer, looping: Frame, free: Frame) -> list[str]:
    """How a loop changed the drift and the flow, in words. `free` is the frame without the loop."""
    axes = "xyz"[: layer.space_axes]
    repeats = zip(axes, looping.period, free.period, strict=False)
    return [
        *_changes([f"drift along {axis}" for axis in axes], free.drift, looping.drift),
        *(f"repeats every {new:.4g} along {axis}, so that its drift loops" for axis, new, old in repeats if new != old),
        *_changes(["flow"], [free.flow], [looping.flow]),
    ]


def _changes(names: list[str], wanted: Iterable[float], got: Iterable[float]) -> list[str]:
    changes = zip(names, wanted, got, strict=True)
    return [
        f"{name} is {new + 0:.4g}, not {old:.4g}"
        for name, old, new in changes
        if not math.isclose(old, new, rel_tol=1e-4, abs_tol=1e-12)
    ]
