"""Group the corners around a vertex into fans that are shaded as one surface.

Edges marked sharp part fans, and so do custom normals that differ. Flat shading and seams between split
vertices do so only where the faces really meet at an angle: a new grid or sphere is flat-shaded, and is meant
to be smooth.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .mesh import CHUNK, Flags, Floats, Indices, Mesh, between, chunks, dot, picked, planes, summed, unit
from .welding import clusters, followers, welded

CREASE_ANGLE = math.radians(40)  # above a coarse torus's 30, below a chamfer's 45
_SAME_NORMAL = 0.03  # Blender's 16-bit custom normals are off by up to 0.014
_BLOCK = CHUNK // 4  # vertices, which have about a chunk of corners


class Fans(NamedTuple):
    """Only at vertices that have more than one."""

    vertices: Indices
    normals: Floats
    corners: Indices
    fan_of_corner: Indices


class _Wedges(NamedTuple):
    """Corners, with all the others at their vertices."""

    corners: Indices
    vertices: Indices  # welded
    normals: Floats  # as long as their weights
    labels: Indices  # the same throughout a fan, and under the number of corners


def directions_and_fans(mesh: Mesh, anchors: Indices | None) -> tuple[Floats, Fans | None]:
    """One direction for all the vertices in a place, and the fans."""
    directions, parts, count = mesh.normals if anchors is None else mesh.normals.copy(), [], 0
    for first, corners in _blocks(mesh, anchors):
        wedges = _wedges(mesh, anchors, corners)
        if anchors is not None:
            some = directions[:, first : first + _BLOCK]
            some[...] = _unit_or(summed(wedges.vertices - first, wedges.normals, some.shape[1]), some)
        parts.append(_fans(wedges, first, count))
        count += len(parts[-1].vertices)
    fans = Fans(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True))) if count else None
    return (directions if anchors is None else directions.take(anchors, axis=1)), fans


def _blocks(mesh: Mesh, anchors: Indices | None) -> Iterator[tuple[int, Indices]]:
    """Each block's first vertex, and those of its corners that may lie on a crease or a seam."""
    corners = np.flatnonzero(_needs_a_look(mesh, anchors)[mesh.corner_vertices]).astype(np.int32)
    blocks = (welded(mesh.corner_vertices[corners], anchors) // _BLOCK).astype(np.uint16)  # which sort in linear time
    corners = corners[np.argsort(blocks, kind="stable")]
    for block, some in enumerate(np.split(corners, np.cumsum(np.bincount(blocks)))):
        if len(some):
            yield block * _BLOCK, some


def _wedges(mesh: Mesh, anchors: Indices | None, corners: Indices) -> _Wedges:
    faces, before, after = mesh.around(corners)
    own, previous, following = (welded(mesh.corner_vertices.take(c), anchors) for c in (corners, before, after))
    sides = unit(between(mesh.positions, own, previous)), unit(between(mesh.positions, own, following))
    angles = np.arccos(np.clip(dot(*sides), -1, 1))
    if mesh.custom_normals is None:
        normals = picked(mesh.face_normals, faces)
        spokes = np.concatenate([previous, following]), mesh.corner_edges.take(np.concatenate([before, corners]))
        labels = _joined(len(corners), *_smooth_pairs(mesh, own, normals, mesh.flat_faces[faces], *spokes))
    else:
        normals = picked(mesh.custom_normals, corners)
        labels = clusters(own, normals, _SAME_NORMAL)
    # A face without area has a made-up normal, and must neither tilt a fan nor be one.
    weights = angles * (np.sin(angles) > 1e-6) * (dot(sides[0], sides[0]) * dot(sides[1], sides[1]))
    return _Wedges(corners, own, normals * weights, labels)


def _fans(wedges: _Wedges, first_vertex: int, first_number: int) -> Fans:
    corners, own, weighted, labels = wedges
    vertices, normals = np.full(len(labels), first_vertex, np.int32), summed(labels, weighted, len(labels))
    vertices[labels] = own
    has_area = dot(normals, normals) > 0
    is_kept = has_area & (np.bincount(vertices - first_vertex, has_area)[vertices - first_vertex] > 1)
    members, numbers = is_kept[labels], np.cumsum(is_kept, dtype=np.int32) + np.int32(first_number - 1)
    return Fans(vertices[is_kept], unit(normals.compress(is_kept, axis=1)), corners[members], numbers[labels[members]])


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
            normals = mesh.face_normals[part].T.repeat(np.diff(starts), axis=1)
        else:
            normals = planes(mesh.custom_normals[starts[0] : starts[-1]])
        marked[vertices[dot(normals, mesh.normals.take(vertices, axis=1)) < least]] = True
    if anchors is not None:
        members = followers(anchors)
        marked[members] = marked[anchors[members]] = True
    return marked


def _smooth_pairs(
    mesh: Mesh, own: Indices, normals: Floats, is_flat: Flags, far: Indices, edges: Indices
) -> tuple[Indices, Indices]:
    """Corners, by position in `own`, that meet across a smooth edge. Each has two spokes, in `far` and `edges`."""
    keys = np.tile(own.astype(np.int64), 2) * mesh.vertex_count + far
    order = np.argsort(keys)
    meets = np.flatnonzero(np.diff(keys[order]) == 0)
    spoke, other_spoke = order[meets], order[meets + 1]
    one, other, edge, other_edge = spoke % len(own), other_spoke % len(own), edges[spoke], edges[other_spoke]
    is_steep = dot(normals.take(one, axis=1), normals.take(other, axis=1)) < math.cos(CREASE_ANGLE)
    goes_by_angle = is_flat[one] | is_flat[other] | (edge != other_edge)
    is_smooth = ~(mesh.sharp_edges[edge] | mesh.sharp_edges[other_edge] | (goes_by_angle & is_steep))
    return one[is_smooth], other[is_smooth]


def _joined(count: int, a: Indices, b: Indices) -> Indices:
    """Label connected items alike."""
    labels = np.arange(count)
    while (apart := labels[a] != labels[b]).any():
        ends = labels[a[apart]], labels[b[apart]]
        labels[np.maximum(*ends)] = np.minimum(*ends)
        while ((shorter := labels[labels]) != labels).any():
            labels = shorter
    return labels
