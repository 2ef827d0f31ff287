"""A displacement's result, stored on a mesh.

A stamp of its inputs is stored with it, and so stays true through undo, saving, appending and duplicating.
"""

import hashlib
from typing import Any

import numpy as np

from ...geometry.detail import typical_spacing
from ...geometry.displacement import FOLDED, WIDTHS, Result, displace
from ...geometry.mesh import chunks
from ...geometry.surface import Surface
from . import mesh_data
from .inputs import Job
from .node_groups import ANCHOR, NORMAL, REST, RESULTS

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


def _open(mesh: Any, surface: Surface) -> Result:
    layouts = {name: (width, "POINT") for name, width in zip(RESULTS, WIDTHS, strict=True)}
    if surface.corner_samples is not None:
        layouts[NORMAL] = 3, "CORNER"
    return Result(*mesh_data.open_for_writing(mesh, layouts))


def write_attributes(mesh: Any, surface: Surface, result: Result) -> None:
    for name, values, out in zip(RESULTS, result, _open(mesh, surface), strict=True):
        if name == NORMAL and surface.corner_samples is not None:
            for part in chunks(len(out)):
                values.take(surface.corner_samples[part], axis=0, out=out[part], mode="clip")  # which needs no buffer
        else:
            out[...] = values[: surface.vertex_count]


def store(mesh: Any, surface: Surface, job: Job, new_stamp: str, is_posed: bool) -> None:
    count = surface.vertex_count
    mesh[STATE] = {}  # not current, should this be interrupted
    if surface.corner_samples is None:
        result = displace(surface, *job, out=_open(mesh, surface))
    else:
        result = displace(surface, *job)
        write_attributes(mesh, surface, result)
    folded = int(np.count_nonzero(result.slope[:count] > FOLDED))
    # What the modifier needs to turn the result with a deformation.
    mesh_data.remove(mesh, [REST, ANCHOR])
    if is_posed:
        mesh_data.write(mesh, REST, mesh_data.read(mesh, "position"))
    if surface.anchors is not None:
        mesh_data.write(mesh, ANCHOR, surface.anchors - np.arange(count, dtype=np.int32))
    mesh[STATE] = {
        "stamp": new_stamp,
        "folded": folded,
        "spacing": typical_spacing(surface, job.settings, job.to_noise),
    }
    mesh.update_tag()


def clear(mesh: Any) -> None:
    if STATE in mesh and mesh.is_editable:
        mesh_data.remove(mesh, [*RESULTS, REST, ANCHOR])
        del mesh[STATE]
        mesh.update_tag()
