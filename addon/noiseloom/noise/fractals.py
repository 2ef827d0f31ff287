"""Sums of octaves. In each, an octave adds weight x signal x factor, and leaves a factor for the next.

The multifractals are Musgrave's (Texturing and Modeling: A Procedural Approach). Ridged, ping-pong and the
weighted strength are as in FastNoiseLite. The slope damping is after Quilez.
"""

from collections.abc import Callable
from typing import NamedTuple

from ..compiler.ir import Value, Vector, constant
from ..compiler.language import clamp, dot, floor, loop, mix, named, within
from .blending import smooth_step

WORN_LEVEL = -0.6  # chosen by eye: at 0 the crests are round, and at -1 they are spikes


class Octave(NamedTuple):
    noise: Value
    slope: Vector  # relative to the typical one; only the eroded fractal asks for it
    weight: Value  # the absolute weights sum to 1
    presence: Value  # under 1 where the samples are too far apart for this octave


class Tuning(NamedTuple):
    ping_pong_strength: Value
    bias: Value
    erosion: Value
    relative: Value  # one over the largest absolute weight
    weighted_strength: Value | None
    mean: Value  # of the signal; an octave fades toward it, so that the overall level stays


class Fractal(NamedTuple):
    label: str
    description: str
    signal: Callable[[Value, Tuning], Value] = lambda noise, _: noise
    # (factor, weight x signal, signal, sum so far, tuning) -> next factor
    feedback: Callable[[Value, Value, Value, Value, Tuning], Value] | None = None
    options: tuple[str, ...] = ("weighted_strength",)
    is_linear: bool = True  # the signal is the noise, plus the bias if that is an option
    compounds: bool = False  # the factor can grow past 1


def _folded(noise: Value, _: Tuning) -> Value:
    return abs(noise) * 2.0 - 1.0


def _creased(noise: Value, _: Tuning) -> Value:
    return 1.0 - abs(noise) * 2.0


def _ping_pong(noise: Value, tuning: Tuning) -> Value:
    turns = named("turns", (noise + 1.0) * tuning.ping_pong_strength * 0.5)
    return within(1.0 - abs(turns - floor(turns) - 0.5) * 4.0, -1.0, 1.0)


def _biased(noise: Value, tuning: Tuning) -> Value:
    return noise + tuning.bias


def _worn(signal: Value, slope: Vector, tuning: Tuning) -> Value:
    """Where the coarser octaves are steep, this one flattens and sinks, which leaves crests between smooth flanks."""
    kept = named("kept", within(1.0 / (1.0 + tuning.erosion * dot(slope, slope)), 0.0, 1.0))
    return mix(WORN_LEVEL, signal, kept)


FRACTALS = {
    "fbm": Fractal("fBm", "Plain sum: clouds and rolling hills"),
    "billow": Fractal("Billow", "Round tops and sharp valleys", _folded, is_linear=False),
    "ridged": Fractal("Ridged", "Sharp ridges and round valleys", _creased, is_linear=False),
    "ping_pong": Fractal(
        "Ping-Pong",
        "Folded into nested bands",
        _ping_pong,
        options=("weighted_strength", "ping_pong_strength"),
        is_linear=False,
    ),
    "multifractal": Fractal(
        "Multifractal",
        "Octaves multiply: rough in some places, calm in others",
        feedback=lambda factor, term, _signal, _sum, tuning: factor * (1.0 + term * tuning.relative),
        options=(),
        compounds=True,
    ),
    "hybrid": Fractal(
        "Hybrid Multifractal",
        "Smooth valleys at every height, and rough peaks",
        _biased,
        lambda factor, _term, signal, _sum, _tuning: clamp(factor * signal, 0.0, 1.0),
        options=("bias",),
    ),
    "hetero_terrain": Fractal(
        "Hetero Terrain",
        "Calm near zero, rougher with height",
        _biased,
        lambda _factor, _term, _signal, height, tuning: height * tuning.relative,
        options=("bias",),
        compounds=True,
    ),
    "eroded": Fractal(
        "Eroded", "Detail fades on steep ground, as if worn away", options=("weighted_strength", "erosion")
    ),
}


class _Sum(NamedTuple):
    height: Value
    factor: Value | None
    slope: Vector


def fractal(kind: str, count: Value, octave: Callable[[Value], Octave], tuning: Tuning, slope_axes: int) -> Value:
    rule = FRACTALS[kind]

    def add_octave(index: Value, so_far: _Sum) -> _Sum:
        noise, steepness, weight, presence = octave(index)
        signal, factor = named("signal", mix(tuning.mean, rule.signal(noise, tuning), presence)), so_far.factor
        slope = named("steepness", tuple(a + b * presence for a, b in zip(so_far.slope, steepness, strict=True)))
        term = weight * (_worn(signal, so_far.slope, tuning) if slope else signal)
        if factor is None:
            return _Sum(so_far.height + term, None, slope)
        height = so_far.height + term * factor
        if rule.feedback:
            factor = rule.feedback(factor, term, signal, height, tuning)
        elif tuning.weighted_strength is not None:
            factor *= mix(1.0, clamp(signal * 0.5 + 0.5, 0.0, 1.0), tuning.weighted_strength)
        return _Sum(height, factor, slope)

    zero = constant(0.0)
    has_factor = rule.feedback is not None or tuning.weighted_strength is not None
    start = _Sum(zero, constant(1.0) if has_factor else None, (zero,) * slope_axes)
    return loop(count, add_octave, start, "octave").height


def presence(cells_per_sample: Value) -> Value:
    """1 while a cell spans two samples, falling to 0 as it shrinks to one."""
    return smooth_step(2.0 - cells_per_sample * 2.0)
