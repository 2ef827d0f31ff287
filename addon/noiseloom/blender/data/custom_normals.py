"""Store normals as Blender's usual custom normals, which lie relative to the faces and so turn with them.

Each is two 16-bit angles: how far it leans from Blender's own normal, and which way, counted from an edge.
"""

import numpy as np
from numpy.typing import NDArray

from ...geometry.mesh import Floats
from . import mesh_data
from .types import Mesh

NAME = "custom_normal"
_FULL_TURN, _PROBE = 32767, 64
_TOLERANCE = 1.5e-4  # In radians. Rounding to 16 bits stays under this.


def store(mesh: Mesh, normals: Floats, domain: str) -> None:
    """This also marks the edges across which they differ as sharp."""
    mesh_data.remove(mesh, [NAME])
    if not mesh.loops:
        return
    # Blender reads a list four times as fast as an array.
    if domain == "POINT":
        mesh.normals_split_custom_set_from_vertices(normals.tolist())
        normals = normals[mesh_data.borrow(mesh, ".corner_vert")[:, 0]]
    else:
        mesh.normals_split_custom_set(normals.tolist())
    _undo_snapping(mesh, normals)


def _undo_snapping(mesh: Mesh, wanted: Floats) -> None:
    """Blender stores a direction within 0.8° of the edge as 0. Find the true angle by trying, on both sides of 0."""
    directions, shown = mesh_data.custom_normal_angles(mesh)[:, 1].copy(), mesh_data.corner_normals(mesh)
    misses = np.linalg.norm(wanted - shown, axis=1)
    corners = np.flatnonzero((misses > _TOLERANCE) & (directions == 0))
    if not len(corners):
        return
    wanted, snapped, misses, best = wanted[corners], shown[corners], misses[corners], directions[corners]

    def shown_with(tried: int | NDArray[np.integer]) -> Floats:
        mesh_data.custom_normal_angles(mesh)[corners, 1] = tried
        mesh.update()
        return mesh_data.corner_normals(mesh)[corners]

    # Just under 0 is a negative number on a border, and nearly a full turn inside the mesh.
    for start, step in ((0, _PROBE), (0, -_PROBE), (_FULL_TURN, -_PROBE)):
        change = shown_with(start + step) - snapped
        steps = ((wanted - snapped) * change).sum(axis=1) / np.maximum((change * change).sum(axis=1), 1e-30)
        tried = start + np.rint(steps.clip(0, _FULL_TURN // _PROBE) * step).astype(np.int32)
        errors = np.linalg.norm(wanted - shown_with(tried), axis=1)
        best, misses = np.where(errors < misses, tried, best), np.minimum(errors, misses)
    shown_with(best)
