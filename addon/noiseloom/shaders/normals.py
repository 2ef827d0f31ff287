"""The normal of a displaced surface, for shaders that know how things change from one pixel to the next."""

from ..compiler.ir import Vector
from ..compiler.language import define, dot, function, named, select
from ..compiler.vectors import cross, scaled, unit


@function
def _along_surface(direction: Vector, up: Vector) -> Vector:
    """Without its part along the normal."""
    outward = named("outward", dot(direction, up))
    return tuple(x - n * outward for x, n in zip(direction, up, strict=True))


def tilted(up: Vector, slope: Vector) -> Vector:
    """The normal under a bump, not of unit length. It is exact where the surface is flat or has not moved."""
    return tuple(n - g for n, g in zip(up, _along_surface(slope, up), strict=True))


def _displaced_normal(up: Vector, slope: Vector, step1: Vector, step2: Vector, bend1: Vector, bend2: Vector) -> Vector:
    def moved(tangent: Vector, bend: Vector) -> Vector:
        rise = scaled(up, named("rise", dot(slope, tangent)))
        return tuple(t + b + r for t, b, r in zip(tangent, _along_surface(bend, up), rise, strict=True))

    # Steps lie in a flat triangle. Laid into the smooth tangent plane, they leave no facets.
    first, second = named("tangent1", _along_surface(step1, up)), named("tangent2", _along_surface(step2, up))
    area = named("area", dot(cross(first, second), up))
    curved = cross(named("moved1", moved(first, bend1)), named("moved2", moved(second, bend2)))
    level = tilted(up, slope)
    has_steps = named("has_steps", abs(area) > 1e-30)
    return unit(named("tilted", tuple(select(has_steps, c / area, x) for c, x in zip(curved, level, strict=True))))


DISPLACED_NORMAL, *_ = define(
    "displaced_normal",
    _displaced_normal,
    "The chain rule for P + h N. Each step is a change of P, and its bend is h times the change of N, which brings "
    "in the surface's own curvature. The slope is the gradient of h.",
    **dict.fromkeys(("up", "slope", "step1", "step2", "bend1", "bend2"), (0.0,) * 3),
)
