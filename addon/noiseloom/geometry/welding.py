"""Find the vertices that were split from one, as importers split them along seams and hard edges."""

import math

import numpy as np

from .mesh import Flags, Floats, Indices, Mesh, chunks

TOLERANCE = 1e-6  # of the mesh's size: a few roundings, far below any real edge; far from the origin, two roundings


def clusters(groups: Indices, vectors: Floats, tolerance: float) -> Indices:
    """Split groups until their members agree on every axis. Sorting, unlike rounding, never parts near values."""
    for plane in vectors if len(groups) else ():
        # Each group gets a stretch of its own on one line. Its length is a power of two, so that little is rounded.
        keys = plane.astype(np.float64) - plane.min()
        keys += groups * 2.0 ** math.frexp(2 * (keys.max() + tolerance))[1]
        order = np.argsort(keys)
        groups = np.zeros(len(order), np.int32)
        groups[order[1:]] = np.cumsum(np.diff(keys[order]) > tolerance, dtype=np.int32)
    return groups


def anchors(mesh: Mesh) -> Indices | None:
    """For each vertex, the first of those that lie with it on open borders. None if there are no such."""
    candidates = np.flatnonzero(_on_borders(mesh)).astype(np.int32)
    low, high = mesh.positions.min(axis=1), mesh.positions.max(axis=1)
    gap = max(TOLERANCE * (high - low).max(), 2 * np.spacing(np.abs([low, high]).max()))
    groups = clusters(np.zeros_like(candidates), mesh.positions.take(candidates, axis=1), gap)
    firsts = np.full(groups.max(initial=-1) + 1, mesh.vertex_count, np.int32)
    np.minimum.at(firsts, groups, candidates)
    if len(firsts) == len(candidates):
        return None
    result = np.arange(mesh.vertex_count, dtype=np.int32)
    result[candidates] = firsts[groups]
    return result


def welded(vertices: Indices, anchors: Indices | None) -> Indices:
    return vertices if anchors is None else anchors.take(vertices)


def followers(anchors: Indices) -> Indices:
    """The vertices that are not their own anchors."""
    return np.flatnonzero(anchors != np.arange(len(anchors), dtype=anchors.dtype))


def _on_borders(mesh: Mesh) -> Flags:
    faces_at_edge = np.zeros(len(mesh.edges), dtype=np.int32)
    for part in chunks(len(mesh.corner_edges)):
        np.add.at(faces_at_edge, mesh.corner_edges[part], np.int32(1))
    result = np.zeros(mesh.vertex_count, dtype=bool)
    result[mesh.edges[faces_at_edge < 2]] = True
    return result
