"""Find the vertices that were split from one, as importers split them along seams and hard edges."""

import numpy as np

from .mesh import Flags, Floats, Indices, Mesh, chunks

TOLERANCE = 1e-6  # of the mesh's size: a few roundings, far below any real edge; far from the origin, two roundings


def clusters(groups: Indices, vectors: Floats, tolerance: float) -> Indices:
    """Split groups until their members agree on every axis. Sorting, unlike rounding, never parts near values."""
    for plane in vectors:
        order = np.lexsort((plane, groups))
        starts = np.ones(len(order), dtype=bool)
        starts[1:] = (np.diff(groups[order]) != 0) | (np.diff(plane[order]) > tolerance)
        groups = np.empty(len(order), dtype=np.intp)
        groups[order] = np.cumsum(starts) - 1
    return groups


def anchors(mesh: Mesh) -> Indices | None:
    """For each vertex, the first of those that lie with it on open borders. None if there are no such."""
    candidates = np.flatnonzero(_on_borders(mesh))
    low, high = mesh.positions.min(axis=1), mesh.positions.max(axis=1)
    gap = max(TOLERANCE * (high - low).max(), 2 * np.spacing(np.abs([low, high]).max()))
    groups = clusters(np.zeros_like(candidates), mesh.positions[:, candidates], gap)
    _, firsts = np.unique(groups, return_index=True)
    if len(firsts) == len(candidates):
        return None
    result = np.arange(mesh.vertex_count, dtype=np.int32)
    result[candidates] = candidates[firsts[groups]]
    return result


def _on_borders(mesh: Mesh) -> Flags:
    faces_at_edge = np.zeros(len(mesh.edges), dtype=np.int32)
    for part in chunks(len(mesh.corner_edges)):
        np.add.at(faces_at_edge, mesh.corner_edges[part], np.int32(1))
    result = np.zeros(mesh.vertex_count, dtype=bool)
    result[mesh.edges[faces_at_edge < 2]] = True
    return result
