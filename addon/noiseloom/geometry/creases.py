"""Group the corners around a vertex into fans that are shaded as one surface.

Edges marked sharp part fans, and so do custom normals that differ. Flat shading and seams between split
vertices do so only where the faces really meet at an angle: a new grid or sphere is flat-shaded, and is meant
to be smooth.
"""

import math
from typing import NamedTuple

import numpy as np

from .mesh import Flags, Floats, Indices, Mesh, between, chunks, dot, summed, unit
from .welding import clusters

CREASE_ANGLE = math.radians(40)  # above a coarse torus's 30, below a chamfer's 45
_SAME_NORMAL = 0.03  # Blender's 16-bit custom normals are off by up to 0.014


class Fans(NamedTuple):
    """Only at vertices that have more than one."""

    vertices: Indices
    normals: Floats
    corners: Indices
    fan_of_corner: Indices


def directions_and_fans(mesh: Mesh, anchors: Indices | None) -> tuple[Floats, Fans | None]:
    """One direction for all the vertices in a place, and the fans."""
    corners = np.flatnonzero(_needs_a_look(mesh, anchors)[mesh.corner_vertices])
    if not len(corners):
        return (mesh.normals if anchors is None else mesh.normals.take(anchors, axis=1)), None
    faces, before, after = mesh.around(corners)
    own, previous, following = (_welded(mesh.corner_vertices[c], anchors) for c in (corners, before, after))
    sides = unit(between(mesh.positions, own, previous)), unit(between(mesh.positions, own, following))
    angles = np.arccos(np.clip(dot(*sides), -1, 1))
    if mesh.custom_normals is None:
        normals = mesh.face_normals[:, faces]
        spokes = np.concatenate([previous, following]), mesh.corner_edges[np.concatenate([before, corners])]
        labels = _joined(len(corners), *_smooth_pairs(mesh, own, faces, *spokes))
    else:
        normals = mesh.custom_normals[:, corners]
        labels = clusters(own, normals, _SAME_NORMAL)
    # A face without area has a made-up normal, and must neither tilt a fan nor be one.
    weighted = normals * angles * (np.sin(angles) > 1e-6) * (dot(sides[0], sides[0]) * dot(sides[1], sides[1]))

    directions = mesh.normals
    if anchors is not None:
        places, place_of_corner = np.unique(own, return_inverse=True)
        directions = directions.copy()
        directions[:, places] = _unit_or(summed(place_of_corner, weighted, len(places)), directions[:, places])
        directions = directions.take(anchors, axis=1)

    _, firsts, labels = np.unique(labels, return_index=True, return_inverse=True)
    vertices, fan_normals = own[firsts], summed(labels, weighted, len(firsts))
    has_area = dot(fan_normals, fan_normals) > 0
    is_kept = has_area & (np.bincount(vertices, has_area)[vertices] > 1)
    if not is_kept.any():
        return directions, None
    members = is_kept[labels]
    numbers = np.cumsum(is_kept) - 1
    return directions, Fans(
        vertices[is_kept], unit(fan_normals.compress(is_kept, axis=1)), corners[members], numbers[labels[members]]
    )


def _welded(vertices: Indices, anchors: Indices | None) -> Indices:
    return vertices if anchors is None else anchors[vertices]


def _unit_or(vectors: Floats, fallback: Floats) -> Floats:
    """The two sides of a sheet cancel."""
    return np.where(dot(vectors, vectors) > 1e-8, unit(vectors), fallback)


def _needs_a_look(mesh: Mesh, anchors: Indices | None) -> Flags:
    """A quick test that most vertices of most meshes pass as plainly smooth."""
    marked = np.zeros(mesh.vertex_count, dtype=bool)
    marked[mesh.edges[mesh.sharp_edges]] = True
    has_custom = mesh.custom_normals is not None
    # Of two faces that meet at the crease angle, one is half of it off the vertex's normal.
    least = math.cos(_SAME_NORMAL / 2 if has_custom else CREASE_ANGLE / 2)
    for part in chunks(len(mesh.flat_faces) if has_custom or mesh.flat_faces.any() else 0):
        starts = mesh.face_starts[part.start : part.stop + 1]
        vertices = mesh.corner_vertices[starts[0] : starts[-1]]
        if mesh.custom_normals is None:
            normals = mesh.face_normals[:, part].repeat(np.diff(starts), axis=1)
        else:
            normals = mesh.custom_normals[:, starts[0] : starts[-1]]
        marked[vertices[dot(normals, mesh.normals.take(vertices, axis=1)) < least]] = True
    if anchors is not None:
        members = np.flatnonzero(anchors != np.arange(len(anchors)))
        marked[members] = marked[anchors[members]] = True
    return marked


def _smooth_pairs(mesh: Mesh, own: Indices, faces: Indices, far: Indices, edges: Indices) -> tuple[Indices, Indices]:
    """Corners, by position in `own`, that meet across a smooth edge. Each has two spokes, in `far` and `edges`."""
    keys = np.tile(own.astype(np.int64), 2) * mesh.vertex_count + far
    order = np.argsort(keys)
    meets = np.flatnonzero(np.diff(keys[order]) == 0)
    one, other = order[meets], order[meets + 1]
    face, other_face = faces[one % len(own)], faces[other % len(own)]
    is_steep = dot(mesh.face_normals[:, face], mesh.face_normals[:, other_face]) < math.cos(CREASE_ANGLE)
    goes_by_angle = mesh.flat_faces[face] | mesh.flat_faces[other_face] | (edges[one] != edges[other])
    is_smooth = ~(mesh.sharp_edges[edges[one]] | mesh.sharp_edges[edges[other]] | (goes_by_angle & is_steep))
    return one[is_smooth] % len(own), other[is_smooth] % len(own)


def _joined(count: int, a: Indices, b: Indices) -> Indices:
    """Label connected items alike."""
    labels = np.arange(count)
    while (apart := labels[a] != labels[b]).any():
        ends = labels[a[apart]], labels[b[apart]]
        labels[np.maximum(*ends)] = np.minimum(*ends)
        while ((shorter := labels[labels]) != labels).any():
            labels = shorter
    return labels
