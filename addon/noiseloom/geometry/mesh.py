"""A mesh as arrays. Vectors are planes, (components, count), unless they are called rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.integer]
Flags = NDArray[np.bool_]
CHUNK = 32768  # temporaries of this length stay in the cache, and memory does not grow with the mesh


class Mesh(NamedTuple):
    """Only the positions and the normals outlive a survey, so the rest may be borrowed memory."""

    positions: Floats
    normals: Floats  # per vertex
    edges: Indices  # rows
    corner_vertices: Indices
    corner_edges: Indices  # each leads to the face's next corner
    face_starts: Indices  # each face's first corner, then the number of corners
    face_normals: Floats  # rows
    flat_faces: Flags
    sharp_edges: Flags
    custom_normals: Floats | None = None  # rows, per corner

    @property
    def vertex_count(self) -> int:
        return int(self.positions.shape[1])

    def around(self, corners: Indices) -> tuple[Indices, Indices, Indices]:
        """Each corner's face, and the corners before and after it there."""
        # With another type, NumPy would convert all the starts at each call.
        faces = np.searchsorted(self.face_starts, corners.astype(self.face_starts.dtype), side="right") - 1
        first, last = self.face_starts.take(faces), self.face_starts.take(faces + 1) - 1
        return faces, np.where(corners == first, last, corners - 1), np.where(corners == last, first, corners + 1)


def chunks(count: int) -> Iterator[slice]:
    return (slice(start, min(start + CHUNK, count)) for start in range(0, count, CHUNK))


def planes(rows: Floats) -> Floats:
    return np.ascontiguousarray(rows.T)


def picked(rows: Floats, numbers: Indices) -> Floats:
    return planes(rows.take(numbers, axis=0))


def dot(a: Floats, b: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->j", a, b)
    return products


def between(values: Floats, near: Indices, far: Indices) -> Floats:
    return values.take(far, axis=1) - values.take(near, axis=1)


def unit(vectors: Floats) -> Floats:
    """Zero stays zero."""
    scaled: Floats = vectors / np.maximum(np.sqrt(dot(vectors, vectors)), np.float32(1e-30))
    return scaled


def summed(groups: Indices, vectors: Floats, count: int) -> Floats:
    return np.array([np.bincount(groups, plane, count) for plane in vectors], dtype=np.float32)
