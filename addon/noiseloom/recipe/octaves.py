"""Trace one layer's noise: its frame, its warp and its octaves."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..backends import arrays
from ..compiler.ir import Value, Vector, constant
from ..compiler.language import define, floor, loop, named, outline, rounded, total, with_gradient, within
from ..compiler.settings import Binder
from ..noise.family import Lattice, Octaves
from ..noise.fractals import FRACTALS, Octave, Tuning, fractal, presence
from . import placement
from .layer import MOST_OCTAVES, Layer
from .placement import Frame

Locator = Callable[[Value, Vector], tuple[Vector, Lattice]]  # (octave, position) -> the basis's first two arguments


class Place(NamedTuple):
    """Where and when a sample is taken."""

    p: Vector
    time: Value
    spacing: Value | None = None  # of the samples around it, if octaves finer than that are to fade out

    @classmethod
    def example(cls, fading: bool = False) -> "Place":
        zero = constant(0.0)
        return cls((zero,) * 3, zero, zero if fading else None)


def layer_noise(layer: Layer, frame: Frame, at: Place, bind: Binder, form: str) -> Value:
    p, time, _ = at
    drift = bind.vector("drift", frame.drift)
    rows = [bind.vector(f"turn{axis}", row) for axis, row in enumerate(frame.turn)]
    # Products round alike on every target here, since the octaves magnify any difference.
    q = tuple(
        total(rounded(x * m) for x, m in zip(p, row, strict=True)) - rounded(time * v)
        for row, v in zip(rows, drift, strict=True)
    )
    q = named("q", q + (time,) * layer.has_time)
    if layer.warp:
        strength = bind.number("warp_strength", layer.warp.strength)
        pushes = [
            _sum(warp, frame, at._replace(p=q), bind.scope(f"warp{axis + 1}"), form)
            for axis, warp in enumerate(layer.warp_layers())
        ]
        q = named("warped", tuple(x + push * strength for x, push in zip(q, pushes, strict=False)) + q[len(pushes) :])
    return _sum(layer, frame, at._replace(p=q), bind, form)


def _sum(layer: Layer, frame: Frame, at: Place, bind: Binder, form: str) -> Value:
    family, weights = layer.noise, placement.weights(layer)
    basis = family.forms.get(form, family.basis)
    is_fastnoise = family.octaves is Octaves.FASTNOISELITE
    slope_axes = layer.space_axes if layer.fractal == "eroded" else 0

    def body(at: Place) -> Value:
        q, time, spacing = at
        locate = _fastnoise_locator(layer, frame, bind) if is_fastnoise else _table_locator(layer, frame, bind)
        options, limits = (
            _options(layer, frame, time, bind),
            bind.vector("limits", family.limits(layer.lattice_axes, **layer.options)),
        )
        weight = bind.table("weight", weights, MOST_OCTAVES)

        def octave(index: Value) -> Octave:
            def sample(space: Vector) -> Value:
                return within(named("basis", basis(*locate(index, space + q[len(space) :]), **options)), *limits)

            shown = constant(1.0)
            if spacing is not None:
                shown = presence(spacing * bind.table("fineness", placement.fineness(layer), MOST_OCTAVES)[index][0])
            if not slope_axes:
                return Octave(sample(q), (), weight[index][0], shown)
            noise, slope = with_gradient(sample, q[:slope_axes])
            frequency = np.maximum(layer.frequency * layer.lacunarity ** np.arange(len(weights)), 1e-12)
            (size,) = bind.table("size", 1 / frequency, MOST_OCTAVES)[index]
            return Octave(noise, tuple(x * size for x in slope), weight[index][0], shown)

        is_weighted = layer.weighted_strength is not None and "weighted_strength" in FRACTALS[layer.fractal].options
        tuning = Tuning(
            *(bind.number(key, getattr(layer, key)) for key in ("ping_pong_strength", "bias", "erosion")),
            weighted_strength=bind.number("weighted_strength", layer.weighted_strength or 0.0) if is_weighted else None,
            relative=bind.number("relative", float(1 / np.abs(weights).max())),
            mean=constant(0.0) if spacing is None else bind.number("mean", _mean_signal(layer)),
        )
        return fractal(layer.fractal, bind.number("octaves", len(weights)), octave, tuning, slope_axes)

    return outline(f"{bind.prefix}octaves", body, f"{family.label} noise as {FRACTALS[layer.fractal].label}.", at=at)


def _mean_signal(layer: Layer) -> float:
    low, high = layer.noise.limits(layer.lattice_axes, **layer.options)
    if low == -high and layer.fractal in ("fbm", "multifractal", "eroded"):
        return 0.0
    keys = ("family", "dimensions", "evolve", "ping_pong_strength", "bias", *layer.options)
    kind = "fbm" if layer.fractal == "eroded" else layer.fractal
    return _measured_mean(Layer(fractal=kind, **{key: getattr(layer, key) for key in keys}))


@lru_cache(maxsize=64)
def _measured_mean(octave: Layer) -> float:
    """On NumPy, which compiles nothing and gives every back end the same number."""
    bind, frame = Binder(as_constants=False), placement.frame(octave, (0.0,) * 3, 0.0, 0.0)
    function, *_ = define("octave", lambda at: layer_noise(octave, frame, at, bind, ""), at=Place.example())
    points = placement.spread_points(4096, 200.0)
    values = np.empty((*points.shape[:2], 1), np.float32)
    arrays.evaluate(function, bind.settings, [points], [values], backend="numpy")
    return float(values.mean())


def _options(layer: Layer, frame: Frame, time: Value, bind: Binder) -> dict[str, Any]:
    options = layer.options
    if "flow_angle" in options:
        turns = time * bind.number("flow", frame.flow)
        return options | {
            "flow_angle": named(
                "angle", bind.number("flow_angle", frame.flow_start) + (turns - floor(turns)) * math.tau
            )
        }
    return {key: bind.number(key, value) if isinstance(value, float) else value for key, value in options.items()}


def _table_locator(layer: Layer, frame: Frame, bind: Binder) -> Locator:
    columns = placement.octave_table(layer, frame)._asdict()
    tables = {name: bind.table(name, rows, MOST_OCTAVES) for name, rows in columns.items()}

    def locate(index: Value, q: Vector) -> tuple[Vector, Lattice]:
        row = {name: table[index] for name, table in tables.items()}
        p = tuple(rounded(x * f) + shift for x, f, shift in zip(q, row["frequency"], row["shift"], strict=True))
        period = tuple(cells if length else None for cells, length in zip(row["cells"], frame.period, strict=True))
        return named("p", p), Lattice(row["origin"], row["seed"][0], period, layer.has_time)

    return locate


def _fastnoise_locator(layer: Layer, frame: Frame, bind: Binder) -> Locator:
    """Each octave multiplies the last one's rounded position, and takes the next seed."""
    frequency, lacunarity = (
        bind.vector("frequency", placement.wanted_frequency(layer)),
        bind.number("lacunarity", layer.lacunarity),
    )
    seed, start = bind.number("seed", layer.seed), bind.vector("start", frame.start)

    def locate(index: Value, q: Vector) -> tuple[Vector, Lattice]:
        first = layer.noise.orient(
            tuple(rounded((x + s) * f) for x, s, f in zip(q, start, frequency, strict=True)), **layer.options
        )
        p = loop(index, lambda _, p: tuple(rounded(x * lacunarity) for x in p), named("first", first))
        return p, Lattice((constant(0),) * len(q), seed + index, (None,) * len(q), layer.has_time)

    return locate
