"""How a quantity changes along a surface, fitted at each sample to the edges that leave it."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from ..backends import arrays
from ..compiler.ir import Function, Vector
from ..compiler.language import define, select
from .mesh import Floats, Indices, chunks, dot

_STIFFNESS = np.float32(2e-5)  # where the edges lie on one line, nothing changes across it


class Spokes(NamedTuple):
    samples: Indices
    edges: Floats  # from the sample to the far end
    changes: Floats  # of each component of the quantity along them


def tangents(normal: Vector) -> tuple[Vector, Vector]:
    """Two unit vectors whose cross product is the normal (Duff and others, "Building an Orthonormal Basis")."""
    x, y, z = normal
    side = select(z < 0.0, -1.0, 1.0)
    fold = -1.0 / (side + z)
    shear = x * y * fold
    return (1.0 + side * x * x * fold, side * shear, -side * x), (shear, side + y * y * fold, -y)


@cache
def _traced_tangents() -> Function:
    return define("tangents", tangents, normal=(0.0,) * 3)[0]


def tangent_planes(normals: Floats, backend: arrays.Backend = None) -> Floats:
    """Each sample's `tangents`: shape (2, 3, samples)."""
    axes = np.empty((6, 1, normals.shape[1], 1), np.float32)
    arrays.evaluate(_traced_tangents(), {}, list(normals.reshape(3, 1, -1, 1)), list(axes), backend)
    return axes.reshape(2, 3, -1)


def fit(normals: Floats, spokes: Iterable[Spokes], components: int) -> Floats:
    """Least-squares derivatives along each sample's two `tangents`: shape (2, components, samples)."""
    count = normals.shape[1]
    axes = tangent_planes(normals, backend="numpy")  # which saves a first run one compilation
    moments, slopes = np.zeros((3, count), np.float32), np.zeros((2, components, count), np.float32)
    for samples, edges, changes in spokes:
        frame = axes.reshape(6, count).take(samples, axis=1)
        a, b = dot(frame[:3], edges), dot(frame[3:], edges)
        # Long and short edges count alike.
        weight = 1 / np.maximum(dot(edges, edges), np.float32(1e-30))
        weighted_a, weighted_b = a * weight, b * weight
        terms = (weighted_a * a, weighted_a * b, weighted_b * b, *(weighted_a * changes), *(weighted_b * changes))
        for total, term in zip((*moments, *slopes[0], *slopes[1]), terms, strict=True):
            np.add.at(total, samples, term)
    for part in chunks(count):
        aa, ab, bb = moments[:, part]
        margin = _STIFFNESS * np.maximum(aa + bb, 1)
        aa, bb, (by_a, by_b) = aa + margin, bb + margin, slopes[:, :, part]
        inverse = 1 / (aa * bb - ab * ab)
        slopes[:, :, part] = (bb * by_a - ab * by_b) * inverse, (aa * by_b - ab * by_a) * inverse
    return slopes
