"""Cellular noise, after Worley's "A Cellular Texture Basis Function" (1996), with one point in each cell.

Distances are in cells, and exact at any jitter. No natural period. C0, with creases where two points are
equally near; `smooth_f1` has none, and `cell` jumps there.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..compiler.ir import Value, Vector, constant
from ..compiler.language import dot, function, maximum, minimum, named, select, sqrt, when
from ..parameters import Choice, Number, RecipeError, Record, declare
from .blending import smooth_min
from .family import Family, Lattice
from .hashing import CELL_VALUE_STREAM, signed_integer
from .worley_search import FAR, Metric, Neighbourhood, Point

_FEATURES = {
    "f1": ("F1", "Distance to the nearest point"),
    "f2": ("F2", "Distance to the second-nearest point"),
    "f2-f1": ("F2 - F1", "Their difference: zero along the borders of cells"),
    "smooth_f1": ("Smooth F1", "F1 with its creases rounded off"),
    "cell": ("Cell Value", "A random level for each cell"),
    "edge": ("Distance to Edge", "True distance to the cell's border, for cracks of even width"),
}
_METRICS = {
    "euclidean": ("Euclidean", "In a straight line: round cells"),
    "manhattan": ("Manhattan", "Along the axes: diamonds"),
    "chebyshev": ("Chebyshev", "Along the longest axis: squares"),
    "minkowski": ("Minkowski", "From diamonds to squares, by an exponent"),
}
# In 4D the worst case needs 16 points in their far corners at once, and is twice what any search finds. Results are
# capped so that the range can be tighter: at the distance of a point this far along every axis, but at no less than
# the least cap. Searches find under three quarters of that.
_CAP_PER_AXIS, _LEAST_CAP, _EDGE_CAP = 0.85, 1.5, 1.0


@dataclass(frozen=True, kw_only=True)
class WorleyOptions(Record):
    feature: str = declare(Choice("Feature", "What is measured", "f1", _FEATURES))
    metric: str = declare(Choice("Metric", "How distance is measured", "euclidean", _METRICS))
    exponent: float = declare(Number("Exponent", "Of the Minkowski metric: 1 is Manhattan, 2 is round", 3.0, (1, 8)))
    jitter: float = declare(Number("Jitter", "How far points stray from a regular grid", 1.0, (0, 1), unit="share"))
    smoothness: float = declare(Number("Smoothness", "How far Smooth F1 rounds the creases", 0.5, (0, 1), unit="share"))


class _One(NamedTuple):
    nearest: Value


class _Two(NamedTuple):
    nearest: Value
    second: Value


class _Winner(NamedTuple):
    nearest: Value
    winner: Vector


def _nearest(around: Neighbourhood) -> Value:
    found = around.search(
        _One, lambda best, point: _One(minimum(point.measure, best.nearest)), lambda best: best.nearest
    )
    return around.metric.distance(found.nearest)


def _two_nearest(around: Neighbourhood) -> Vector:
    def visit(best: _Two, point: Point) -> _Two:
        return _Two(minimum(point.measure, best.nearest), minimum(maximum(best.nearest, point.measure), best.second))

    found = around.search(lambda bound: _Two(bound, bound), visit, lambda best: best.second)
    return tuple(map(around.metric.distance, found))


def _winner(around: Neighbourhood, wants_key: bool) -> _Winner:
    """The nearest point's key, or else its offset."""
    blank = (constant(0),) if wants_key else (constant(0.0),) * len(around.cell)

    def visit(best: _Winner, point: Point) -> _Winner:
        wins = named("wins", point.measure < best.nearest)
        pairs = zip((point.key,) if wants_key else point.offset, best.winner, strict=True)
        return _Winner(minimum(point.measure, best.nearest), tuple(select(wins, new, old) for new, old in pairs))

    return around.search(lambda bound: _Winner(bound, blank), visit, lambda best: best.nearest)


def _edge(around: Neighbourhood) -> Value:
    """The least distance to a plane halfway between the nearest point and another."""
    nearest, own = _winner(around, wants_key=False)
    f1 = named("f1", sqrt(nearest))

    def visit(best: _One, point: Point) -> _One:
        apart = named("apart", tuple(x - y for x, y in zip(point.offset, own, strict=True)))
        span = named("span", dot(apart, apart))
        plane = (dot(own, apart) + span * 0.5) / sqrt(maximum(span, 1e-10))
        return _One(select(span > 1e-10, minimum(plane, best.nearest), best.nearest))

    def limit(best: _One) -> Value:  # a point at distance d has its plane at least (d - f1) / 2 away
        return around.metric.measure((f1 + best.nearest * 2.0,))

    def widen(best: _One) -> _One:
        return around.scan(3, best, visit, limit, skip_adjacent=True)

    near = around.scan(1, _One(constant(FAR)), visit)
    return maximum(when(around.reaches_outer_cells(limit(near)), widen, near).nearest, 0.0)


def _smooth_nearest(around: Neighbourhood, smoothness: Value) -> Value:
    """Points join in the order of their cells, which is the same from every sample, so nothing jumps.

    Starting one radius short of the reach keeps the cells beyond it from having any effect.
    """
    metric = around.metric
    radius, reach = named("radius", smoothness * 0.5), metric.reach(len(around.cell))

    def join(best: _One, *offset: Value) -> _One:
        return _One(smooth_min(best.nearest, metric.distance(metric.measure(offset[::-1])), radius))

    def visit(best: _One, point: Point) -> _One:
        if metric.name != "minkowski":
            return join(best, *point.offset)
        return when(metric.least_distance(point.offset) < best.nearest + radius, join, best, *point.offset)

    def limit(best: _One) -> Value:
        return metric.measure((best.nearest + radius,))

    return around.scan(reach, _One(reach - radius), visit, limit).nearest


def _distance(around: Neighbourhood, feature: str, smoothness: Value) -> Value:
    if feature in ("f2", "f2-f1"):
        f1, f2 = _two_nearest(around)
        return f2 if feature == "f2" else maximum(f2 - f1, 0.0) if around.metric.name == "minkowski" else f2 - f1
    if feature == "smooth_f1":
        return _smooth_nearest(around, smoothness)
    return _edge(around) if feature == "edge" else _nearest(around)


@function
def worley(
    p: Vector, lattice: Lattice, feature: str, metric: str, exponent: Value, jitter: Value, smoothness: Value
) -> Value:
    """Distances to points scattered one to a cell."""
    around = Neighbourhood(p, lattice, Metric(metric, exponent), jitter)
    if feature == "cell":
        return signed_integer(_winner(around, wants_key=True).winner[0], CELL_VALUE_STREAM) * 2.0**-31
    distance = _distance(around, feature, smoothness)
    if len(p) < 4:
        return distance
    cap = maximum(around.metric.distance(around.metric.measure((constant(_CAP_PER_AXIS),) * 4)), _LEAST_CAP)
    return minimum(distance, _EDGE_CAP if feature == "edge" else cap)


def _limits(
    dimensions: int, feature: str, metric: str, exponent: float, jitter: float, smoothness: float
) -> tuple[float, float]:
    if feature == "cell":
        return -1.0, 1.0
    if feature == "edge" and metric != "euclidean":
        raise RecipeError(f"'metric' must be euclidean for the feature edge, not {metric}")
    order = {"euclidean": 2, "manhattan": 1, "chebyshev": math.inf}.get(metric, exponent)

    def length(first: float, others: float) -> float:
        return float(np.linalg.norm([first, *[others] * (dimensions - 1)], order))

    stray, cap = jitter / 2, max(length(_CAP_PER_AXIS, _CAP_PER_AXIS), _LEAST_CAP)
    if feature == "edge":  # halfway from the own point to the next cell's
        highest, cap = length(1 + jitter, jitter) / 2, _EDGE_CAP
    else:  # the own cell's point seen from a corner, and for F2 the next cell's seen from the centre
        highest = max(length(0.5 + stray, 0.5 + stray), length(1 + stray, stray) if "f2" in feature else 0)
    lowest = -smoothness / 2 - 1e-6 if feature == "smooth_f1" else 0.0
    return lowest, min(highest, cap if dimensions == 4 else math.inf) * 1.0001


WORLEY = Family(
    "worley",
    "Worley",
    "Cells, scales and cracks, from distances to scattered points",
    dimensions=(2, 3, 4),
    basis=worley,
    limits=_limits,
    options=WorleyOptions,
)
