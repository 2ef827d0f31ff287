"""A displacement's result, stored on a mesh.

A stamp of its inputs is stored with it, and so stays true through undo, saving, appending and duplicating.
"""

import hashlib
from typing import Any

import numpy as np

from ...geometry.detail import typical_spacing
from ...geometry.displacement import FOLDED, Result
from ...geometry.surface import Surface
from . import mesh_data
from .node_groups import ANCHOR, NORMAL, REST, RESULTS
from .settings import Job

STATE = "noiseloom_state"


def stamp(job: Job, source: str, is_posed: bool) -> str:
    matrix = None if job.to_noise is None else job.to_noise.tolist()
    return hashlib.sha256(repr((job[:3], matrix, source, is_posed)).encode()).hexdigest()


def state(mesh: Any) -> Any:
    """The stamp, the number of `folded` vertices, and the typical `spacing` in the recipe's space."""
    return mesh.get(STATE, {})


def is_current(mesh: Any, wanted: str) -> bool:
    return state(mesh).get("stamp") == wanted and all(name in mesh.attributes for name in RESULTS)


def has_corner_normals(mesh: Any) -> bool:
    return NORMAL in mesh.attributes and mesh.attributes[NORMAL].domain == "CORNER"


def write_attributes(mesh: Any, surface: Surface, result: Result, names: tuple[str, ...] = RESULTS) -> None:
    for name, role, values in zip(names, RESULTS, result, strict=True):
        if role == NORMAL and surface.corner_samples is not None:
            mesh_data.write(mesh, name, values.take(surface.corner_samples, axis=0), "CORNER")
        else:
            mesh_data.write(mesh, name, values[: surface.vertex_count])


def store(mesh: Any, surface: Surface, job: Job, result: Result, new_stamp: str, is_posed: bool) -> None:
    count = surface.vertex_count
    write_attributes(mesh, surface, result)
    # What the modifier needs to turn the result with a deformation.
    mesh_data.remove(mesh, [REST, ANCHOR])
    if is_posed:
        mesh_data.write(mesh, REST, mesh_data.read(mesh, "position"))
    if surface.anchors is not None:
        mesh_data.write(mesh, ANCHOR, surface.anchors - np.arange(count, dtype=np.int32))
    mesh[STATE] = {
        "stamp": new_stamp,
        "folded": int(np.count_nonzero(result.slope[:count] > FOLDED)),
        "spacing": typical_spacing(surface, job.settings, job.to_noise),
    }
    mesh.update_tag()


def clear(mesh: Any) -> None:
    if STATE in mesh and mesh.is_editable:
        mesh_data.remove(mesh, [*RESULTS, REST, ANCHOR])
        del mesh[STATE]
        mesh.update_tag()
