"""Store normals as Blender's usual custom normals, which lie relative to the faces and so turn with them.

Each is two 16-bit angles: how far it leans from Blender's own normal, and which way, counted from an edge.
"""

import numpy as np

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
    if domain == "POINT":
        normals = normals[mesh_data.borrow(mesh, ".corner_vert")[:, 0]]
    mesh.normals_split_custom_set(normals)
    _undo_snapping(mesh, normals)


def _undo_snapping(mesh: Mesh, wanted: Floats) -> None:
    """Blender stores a direction within 0.8° of the edge as 0. Find the true angle by trying, on both sides of 0."""
    angles, shown = mesh_data.read(mesh, NAME), mesh_data.corner_normals(mesh)
    misses = np.linalg.norm(wanted - shown, axis=1)
    corners = np.flatnonzero((misses > _TOLERANCE) & (angles[:, 1] == 0))
    if not len(corners):
        return
    wanted, snapped, misses, best = wanted[corners], shown[corners], misses[corners], angles[corners, 1]

    def shown_with(directions: object) -> Floats:
        angles[corners, 1] = directions
        mesh.attributes[NAME].data.foreach_set("value", angles.ravel())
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
