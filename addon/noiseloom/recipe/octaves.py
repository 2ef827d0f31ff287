"""One layer's noise, ready to be traced: its frame, its warp and its octaves."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from ..compiler.ir import Table, Value, Vector, constant
from ..compiler.language import define, floor, loop, named, outline, rounded, to_float, total, with_gradient, within
from ..compiler.settings import Binder, Program
from ..noise.catalog import FAMILIES
from ..noise.family import Lattice, Octaves
from ..noise.fractals import FRACTALS, Octave, Tuning, fractal, presence
from . import placement
from .layer import MOST_OCTAVES, Layer
from .measuring import spread_values
from .placement import Frame, OctaveTable


class Place(NamedTuple):
    """Where and when a sample is taken."""

    p: Vector
    time: Value
    spacing: Value | None = None  # of the samples around it, if octaves finer than that are to fade out

    @classmethod
    def example(cls, fading: bool = False) -> Self:
        zero = constant(0.0)
        return cls((zero,) * 3, zero, zero if fading else None)


@dataclass(frozen=True)
class _TableLocator:
    """Each octave has a row that says where it lies."""

    columns: tuple[Table, ...]  # those of an OctaveTable
    tiles: tuple[bool, ...]
    has_time: bool

    @classmethod
    def of(cls, layer: Layer, frame: Frame, table: OctaveTable, bind: Binder) -> Self:
        columns = tuple(bind.table(name, rows, MOST_OCTAVES) for name, rows in table._asdict().items())
        return cls(columns, tuple((frame.period > 0).tolist()), layer.has_time)

    def locate(self, index: Value, q: Vector) -> tuple[Vector, Lattice]:
        frequency, shift, origin, cells, (seed,) = (column[index] for column in self.columns)
        p = tuple(rounded(x * f) + s for x, f, s in zip(q, frequency, shift, strict=True))
        period = tuple(count if tiles else None for count, tiles in zip(cells, self.tiles, strict=True))
        return named("place", p), Lattice(origin, seed, period, self.has_time)


@dataclass(frozen=True)
class _FastNoiseLocator:
    """Each octave multiplies the last one's rounded position, and takes the next seed."""

    family: str
    rotation_3d: str
    start: Vector
    frequency: Vector
    lacunarity: Value
    seed: Value

    @classmethod
    def of(cls, layer: Layer, frame: Frame, _table: OctaveTable, bind: Binder) -> Self:
        return cls(
            layer.family,
            layer.rotation_3d,
            bind.vector("start", frame.start),
            bind.vector("frequency", placement.wanted_frequency(layer)),
            bind.constant_if(layer.lacunarity == 2).number("lacunarity", layer.lacunarity),
            bind.number("seed", layer.seed),
        )

    def locate(self, index: Value, q: Vector) -> tuple[Vector, Lattice]:
        scaled = tuple(rounded((x + s) * f) for x, s, f in zip(q, self.start, self.frequency, strict=True))
        first = named("first", FAMILIES[self.family].orient(scaled, self.rotation_3d))
        if self.lacunarity.literal == 2:  # doubling never rounds, so one product does it
            growth = named("growth", abs(to_float(constant(1) << index)))
            p = named("place", tuple(x * growth for x in first))
        else:
            p = loop(index, lambda _, p: tuple(rounded(x * self.lacunarity) for x in p), first)
        return p, Lattice((constant(0),) * len(q), self.seed + index, (None,) * len(q), has_time=False)


@dataclass(frozen=True)
class _Sum:
    name: str
    family: str
    form: str
    options: tuple[tuple[str, Any], ...]
    flow: Value | None
    limits: Vector
    locator: _TableLocator | _FastNoiseLocator
    fractal: str
    tuning: Tuning
    count: Value
    weights: Table
    fineness: Table | None  # if octaves fade out
    slope_units: Table | None  # if the fractal reads slopes
    space_axes: int

    @classmethod
    def of(cls, layer: Layer, frame: Frame, bind: Binder, form: str, fading: bool) -> Self:
        family, weights, table = layer.noise, placement.weights(layer), placement.octave_table(layer, frame)
        options, flows = layer.options, "flow_angle" in layer.options
        if flows:
            options["flow_angle"] = frame.flow_start
        locator = _FastNoiseLocator if family.octaves is Octaves.FASTNOISELITE else _TableLocator
        slope_units = None
        if "erosion" in FRACTALS[layer.fractal].options:
            finest = (table.frequency * layer.cell)[:, : layer.space_axes].max(axis=1)
            slope_units = bind.table("unit", 1 / np.maximum(finest * family.steepness, 1e-12), MOST_OCTAVES)
        return cls(
            name=f"{bind.prefix}octaves",
            family=layer.family,
            form=form if form in family.forms else "",
            options=tuple((key, bind.number(key, x) if isinstance(x, float) else x) for key, x in options.items()),
            flow=bind.number("flow", frame.flow) if flows else None,
            limits=bind.vector("limits", layer.limits),
            locator=locator.of(layer, frame, table, bind),
            fractal=layer.fractal,
            tuning=_tuning(layer, weights, bind, fading),
            count=bind.number("octaves", len(weights)),
            weights=bind.table("weight", weights, MOST_OCTAVES),
            fineness=bind.table("fineness", placement.fineness(layer), MOST_OCTAVES) if fading else None,
            slope_units=slope_units,
            space_axes=layer.space_axes,
        )

    def value(self, at: Place) -> Value:
        comment = f"{FAMILIES[self.family].label} noise as {FRACTALS[self.fractal].label}."
        return outline(self.name, self._octaves, comment, at=at)

    def _octaves(self, at: Place) -> Value:
        family, options, (q, time, spacing) = FAMILIES[self.family], dict(self.options), at
        basis, slope_axes = family.forms.get(self.form, family.basis), self.space_axes * bool(self.slope_units)
        if self.flow is not None:
            turns = time * self.flow
            options["flow_angle"] = named("angle", options["flow_angle"] + (turns - floor(turns)) * math.tau)

        def octave(index: Value) -> Octave:
            def sample(space: Vector) -> Value:
                noise = basis(*self.locator.locate(index, space + q[len(space) :]), **options)
                return within(named("basis", noise), *self.limits)

            (weight,), shown = self.weights[index], constant(1.0)
            if self.fineness is not None and spacing is not None:
                shown = presence(spacing * self.fineness[index][0])
            if self.slope_units is None:
                return Octave(sample(q), (), weight, shown)
            noise, slope = with_gradient(sample, q[:slope_axes])
            return Octave(noise, tuple(x * self.slope_units[index][0] for x in slope), weight, shown)

        return fractal(self.fractal, self.count, octave, self.tuning, slope_axes)


@dataclass(frozen=True)
class Pattern:
    turn: tuple[Vector, ...]
    drift: Vector
    has_time: bool
    warp_strength: Value
    warps: tuple[_Sum, ...]
    noise: _Sum

    @classmethod
    def of(cls, layer: Layer, frame: Frame, bind: Binder, form: str = "", fading: bool = False) -> Self:
        warps = enumerate(layer.warp_layers())
        bind_turn = bind.constant_if(not any(layer.rotation))  # keeps a grid's columns and rows apart
        return cls(
            turn=tuple(bind_turn.vector(f"turn{axis}", row) for axis, row in enumerate(frame.turn)),
            drift=bind.vector("drift", frame.drift),
            has_time=layer.has_time,
            warp_strength=bind.number("warp_strength", layer.warp.strength) if layer.warp else constant(0.0),
            warps=tuple(_Sum.of(warp, frame, bind.scope(f"warp{axis + 1}"), form, fading) for axis, warp in warps),
            noise=_Sum.of(layer, frame, bind, form, fading),
        )

    def value(self, at: Place) -> Value:
        # Products round alike on every target here, since the octaves magnify any difference.
        q = tuple(
            total(rounded(x * m) for x, m in zip(at.p, row, strict=True)) - rounded(at.time * speed)
            for row, speed in zip(self.turn, self.drift, strict=True)
        )
        q = named("q", q + (at.time,) * self.has_time)
        if self.warps:
            pushes = [warp.value(at._replace(p=q)) * self.warp_strength for warp in self.warps]
            q = named("warped", tuple(x + push for x, push in zip(q, pushes, strict=False)) + q[len(pushes) :])
        return self.noise.value(at._replace(p=q))


def _tuning(layer: Layer, weights: placement.Floats, bind: Binder, fading: bool) -> Tuning:
    is_weighted = layer.weighted_strength is not None and "weighted_strength" in FRACTALS[layer.fractal].options
    numbers = (layer.ping_pong_strength, layer.bias, layer.erosion, 1 / np.abs(weights).max())
    folds, bias, erosion, relative = bind.vector("tuning", numbers)
    weighted = bind.number("weighted_strength", layer.weighted_strength or 0.0) if is_weighted else None
    mean = bind.number("mean", _mean_signal(layer)) if fading else constant(0.0)
    return Tuning(folds, bias, erosion, relative, weighted, mean)


def _mean_signal(layer: Layer) -> float:
    rule, (low, high) = FRACTALS[layer.fractal], layer.limits
    shift = layer.bias * ("bias" in rule.options)
    if rule.is_linear and low == -high:
        return shift
    kind = "fbm" if rule.is_linear else layer.fractal
    same = {key: getattr(layer, key) for key in ("family", "dimensions", "ping_pong_strength", *layer.options)}
    return shift + _measured_mean(Layer(fractal=kind, evolve=None if layer.evolve is None else 1.0, **same))


@lru_cache(maxsize=64)
def _measured_mean(octave: Layer) -> float:
    """On NumPy, which compiles nothing and gives every back end the same number."""
    bind = Binder(as_constants=False)
    pattern = Pattern.of(octave, placement.frame(octave, (0.0,) * 3, 0.0, 0.0), bind)
    function, *_ = define("octave", pattern.value, at=Place.example())
    return float(spread_values(Program(function, bind.settings), 4096, 200.0, "numpy").mean())
