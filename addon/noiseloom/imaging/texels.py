"""What each channel of a map holds, in the traced language."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from ..compiler.ir import Function, Operand, Table, Value, Vector, constant
from ..compiler.language import (
    clamp,
    cos,
    define,
    dot,
    floor,
    loop,
    maximum,
    mix,
    power,
    select,
    sin,
    sqrt,
    to_float,
    to_int,
    with_gradient,
)
from ..compiler.series import arc_cosine
from ..compiler.tracing import call
from ..compiler.vectors import cross, scaled, unit
from ..noise.blending import smooth_step

CURVE_POINTS = 1024
SPOKES = 8
ZERO, ONE = constant(0.0), constant(1.0)


class Axes(NamedTuple):
    """They need be neither of unit length nor at right angles."""

    tangent: Vector = (ONE, ZERO, ZERO)  # toward the image's right
    bitangent: Vector = (ZERO, ONE, ZERO)  # toward its top
    normal: Vector = (ZERO, ZERO, ONE)


class Site(NamedTuple):
    """Where a pixel lies."""

    p: Vector
    time: Value
    spacing: Value
    axes: Axes = Axes()
    bend: Value = ZERO  # 1 / radius, on a sphere
    covered: Value = ONE  # 0 between UV islands
    displaced: tuple[Vector, Axes] | None = None  # on a displaced mesh: the true normal, and the mesh's own axes
    laplacian: Value | None = None  # if `rims` has worked it out


class Dials(NamedTuple):
    """The numbers that maps read. They are run-time arguments, so that changing one compiles nothing."""

    low: Operand
    span: Operand
    strength: Operand
    green: Operand  # 1 for up, -1 for down
    threshold: Operand
    softness: Operand
    roughness_low: Operand
    roughness_high: Operand
    swirl: Operand  # 1 along the contours, 0 downhill
    flow_scale: Operand
    curvature_scale: Operand
    curvature_radius: Operand
    survey_low: Operand  # the values that the `ranks` table spans
    survey_span: Operand


class Tables(NamedTuple):
    dials: Table
    ramp: Table  # linear colors over the range
    ranks: Table  # the share of the area below each value


class Variant(NamedTuple):
    """The choices that change the code."""

    is_tangent: bool
    is_srgb: bool
    is_laplacian_given: bool  # as the last input


def spoke_angle(index: Any) -> Any:
    """Of a traced value, or of an array."""
    return (index + 0.25) * (math.tau / SPOKES)


def in_tangent_space(direction: Vector, axes: Axes) -> Vector:
    """The exact inverse of a renderer's normalize(x T + y B + z N), also where the UVs are mirrored."""
    t, b, n = axes
    side = select(dot(t, cross(b, n)) < 0.0, -1.0, 1.0)
    return unit(tuple(dot(direction, cross(*pair)) * side for pair in ((b, n), (n, t), (t, b))))


def _curve(table: Table, share: Value) -> Vector:
    position = clamp(share, 0.0, 1.0) * (CURVE_POINTS - 1.0)
    below = clamp(floor(position), 0.0, CURVE_POINTS - 2.0)
    index = to_int(below)
    return tuple(mix(a, b, position - below) for a, b in zip(table[index], table[index + 1], strict=True))


def _srgb(linear: Value) -> Value:
    return select(linear < 0.0031308, linear * 12.92, power(linear, 1 / 2.4) * 1.055 - 0.055)


class Texel:
    """Each quantity is traced when a channel first asks for it."""

    def __init__(self, field: Function, site: Site, tables: Tables, variant: Variant, needs_slope: bool) -> None:
        self.field, self.site, self.tables, self.variant = field, site, tables, variant
        self.dials = Dials(*tables.dials[0])
        self.up = unit(site.axes.normal)
        value, gradient = with_gradient(self.at, site.p) if needs_slope else (self.at(site.p), (ZERO,) * 3)
        self.value, self.covered = value * site.covered, site.covered
        # The rise per unit of length along the displaced surface, which on a sphere is larger than the base.
        stretch = maximum(1.0 + self.value * self.dials.strength * site.bend, 1e-6) if site.bend is not ZERO else ONE
        rise = scaled(gradient, self.dials.strength * site.covered / stretch)
        self.outward = dot(rise, self.up)
        self.rise = tuple(x - n * self.outward for x, n in zip(rise, self.up, strict=True))
        self.height = (self.value - self.dials.low) / self.dials.span

    def at(self, p: Vector, spacing: Value | None = None) -> Value:
        return call(self.field, (*p, self.site.time, self.site.spacing if spacing is None else spacing))[0]

    @cached_property
    def bearings(self) -> tuple[Vector, Vector]:
        """Right and up in the image, as unit vectors along the surface."""
        top = unit(cross(self.up, self.site.axes.tangent))
        return cross(top, self.up), scaled(top, select(dot(top, self.site.axes.bitangent) < 0.0, -1.0, 1.0))

    @cached_property
    def steepness(self) -> Value:
        return sqrt(dot(self.rise, self.rise))

    @cached_property
    def normal(self) -> Vector:
        bumped = tuple(n - g for n, g in zip(self.up, self.rise, strict=True))
        tilted, axes = self.site.displaced or (bumped, self.site.axes)
        if not self.variant.is_tangent:
            return tuple(x * 0.5 + 0.5 for x in unit(tilted))
        x, y, z = in_tangent_space(tilted, axes)
        return tuple(c * 0.5 + 0.5 for c in (x, y * self.dials.green, z))

    @cached_property
    def slope(self) -> Value:
        """The angle, from 0 for level ground to 1 for a wall."""
        square = dot(self.rise, self.rise)
        secant = sqrt(1.0 + square)
        return arc_cosine(1.0 / secant, gap=square / (secant * (secant + 1.0))) * (2 / math.pi)

    @cached_property
    def radius(self) -> Value:
        """Of the disc over which curvature is averaged. Octaves finer than the disc are left out."""
        return maximum(self.dials.curvature_radius, self.site.spacing)

    def slopes(self, directions: Sequence[Vector], steps: Vector) -> Vector:
        """Of the coarse octaves, along some directions, after a step in each."""

        def along(steps: Vector) -> Value:
            p = tuple(x + dot(axis, steps) for x, *axis in zip(self.site.p, *directions, strict=True))
            return self.at(p, self.radius * 2.0)

        return with_gradient(along, steps)[1]

    @cached_property
    def rim(self) -> Vector:
        """The gradient that this pixel gives to those on whose rims it lies."""
        return self.slopes(self.site.axes, (ZERO,) * 3)

    @cached_property
    def laplacian(self) -> Value:
        """Averaged over a disc, which makes it the gradient's flux through the rim.

        At a point it would be all finest octave, and blind to creases.
        """

        def add_spoke(index: Value, flux: Value) -> Value:
            angle = spoke_angle(to_float(index))
            spoke = tuple(x * cos(angle) + y * sin(angle) for x, y in zip(*self.bearings, strict=True))
            return flux + self.slopes([spoke], (self.radius,))[0]

        return loop(SPOKES, add_spoke, ZERO) * (2 / SPOKES) / self.radius

    @cached_property
    def convexity(self) -> Value:
        """Minus the height's Laplacian along the surface: positive on crests."""
        laplacian = self.laplacian if self.site.laplacian is None else self.site.laplacian
        return 2.0 * self.site.bend * self.outward - laplacian * self.dials.strength * self.site.covered

    @cached_property
    def curvature(self) -> Value:
        x = self.convexity / self.dials.curvature_scale
        return 0.5 + 0.5 * x / sqrt(1.0 + x * x)

    @cached_property
    def mask(self) -> Value:
        above, softness = self.value - self.dials.threshold, constant(self.dials.softness)
        return select(softness > 0.0, smooth_step(above / softness + 0.5), select(above > 0.0, 1.0, 0.0))

    @cached_property
    def dissolve(self) -> Value:
        return _curve(self.tables.ranks, (self.value - self.dials.survey_low) / self.dials.survey_span)[0]

    @cached_property
    def color(self) -> Vector:
        linear = _curve(self.tables.ramp, self.height)
        return tuple(map(_srgb, linear)) if self.variant.is_srgb else linear

    @cached_property
    def roughness(self) -> Value:
        return mix(self.dials.roughness_low, self.dials.roughness_high, clamp(self.height, 0.0, 1.0))

    @cached_property
    def flow(self) -> Vector:
        x, y = (dot(self.rise, axis) for axis in self.bearings)
        half = 0.5 / maximum(self.dials.flow_scale, self.steepness)
        across, up = mix(-x, y, self.dials.swirl), mix(-y, -x, self.dials.swirl)
        return 0.5 + across * half, 0.5 + up * self.dials.green * half


def _parts(prefix: str, suffixes: str) -> dict[str, Callable[[Texel], Value]]:
    def part(index: int) -> Callable[[Texel], Value]:
        return lambda texel: getattr(texel, prefix)[index]

    return {f"{prefix}_{suffix}": part(index) for index, suffix in enumerate(suffixes)}


_PARTS = _parts("normal", "xyz") | _parts("flow", "xy") | _parts("color", "rgb") | _parts("rim", "xyz")
_PARTS |= {"black": lambda _: ZERO, "white": lambda _: ONE}
NEED_SLOPE = frozenset(
    ("normal_x", "normal_y", "normal_z", "flow_x", "flow_y", "slope", "steepness", "curvature", "convexity")
)


@lru_cache(maxsize=64)
def pixel_function(
    field: Function,
    locate: Callable[[Vector], Site],
    input_count: int,
    channels: tuple[str, ...],
    tables: Tables,
    variant: Variant,
) -> Function:
    """From a domain's inputs to the channels, as one function."""

    def body(inputs: Vector) -> Vector:
        site = locate(inputs[:-1])._replace(laplacian=inputs[-1]) if variant.is_laplacian_given else locate(inputs)
        texel = Texel(field, site, tables, variant, not NEED_SLOPE.isdisjoint(channels))
        return tuple(_PARTS[name](texel) if name in _PARTS else getattr(texel, name) for name in channels)

    return define("pixel", body, inputs=(0.0,) * input_count)[0]
