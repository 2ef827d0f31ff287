"""A displacement's result, stored on a mesh.

A stamp of its inputs is stored with it, and so stays true through undo, saving, appending and duplicating.
"""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...geometry.detail import typical_spacing
from ...geometry.displacement import FOLDED, WIDTHS, Result, displace
from ...geometry.mesh import chunks
from ...geometry.settings import Displacement
from ...geometry.surface import Surface
from ...recipe.model import Recipe
from . import mesh_data
from .attribute_names import ANCHOR, NORMAL, OFFSET, REST, RESULTS, WORKING
from .types import Mesh

VERSION = 2
STATE = "noiseloom_state"
SOURCE = "noiseloom_source"  # On a carrier's mesh, this is a checksum of what it was built from.
CONTENT = "noiseloom_content"  # And this is one of the mesh that came of that.


class Inputs(NamedTuple):
    """Everything but the mesh that a displacement depends on, at one frame."""

    recipe: Recipe
    settings: Displacement
    time: float
    to_noise: NDArray[np.float64] | None


def stamp(inputs: Inputs, source: str, is_posed: bool) -> str:
    matrix = None if inputs.to_noise is None else inputs.to_noise.tolist()
    return hashlib.sha256(repr((inputs[:3], matrix, source, is_posed)).encode()).hexdigest()


def state(mesh: Mesh) -> Mapping[str, Any]:
    """Its `version` and `stamp`, the number of `folded` vertices, and the typical `spacing` in the recipe's space."""
    stored: Mapping[str, Any] = mesh.get(STATE, {})
    return stored


def is_current(mesh: Mesh, wanted: str) -> bool:
    return state(mesh).get("stamp") == wanted and all(name in mesh.attributes for name in RESULTS)


def has_corner_normals(mesh: Mesh) -> bool:
    return NORMAL in mesh.attributes and mesh.attributes[NORMAL].domain == "CORNER"


def open_attributes(mesh: Mesh, normal_domain: str = "POINT", offsets: str = OFFSET) -> Result:
    """Borrow the four attributes for writing, and make those that are missing."""
    layouts = {name: (width, "POINT") for name, width in zip((offsets, *RESULTS[1:]), WIDTHS, strict=True)}
    return Result(*mesh_data.open_for_writing(mesh, layouts | {NORMAL: (3, normal_domain)}))


def write_attributes(mesh: Mesh, surface: Surface, result: Result) -> None:
    samples = surface.corner_samples
    targets = open_attributes(mesh, "POINT" if samples is None else "CORNER")
    for name, values, out in zip(RESULTS, result, targets, strict=True):
        if name == NORMAL and samples is not None:
            for part in chunks(len(out)):
                values.take(samples[part], axis=0, out=out[part], mode="clip")  # This mode needs no buffer.
        else:
            out[...] = values[: surface.vertex_count]


def store(mesh: Mesh, surface: Surface, inputs: Inputs, new_stamp: str, is_posed: bool) -> None:
    count = surface.vertex_count
    mesh[STATE] = {}  # If this is interrupted, the result must not pass for current.
    if surface.corner_samples is None:
        result = displace(surface, *inputs, out=open_attributes(mesh))
    else:
        result = displace(surface, *inputs)
        write_attributes(mesh, surface, result)
    folded = int(np.count_nonzero(result.slope[:count] > FOLDED))
    # The modifier needs these two to turn the result with a deformation.
    mesh_data.remove(mesh, [REST, ANCHOR])
    if is_posed:
        mesh_data.write(mesh, REST, mesh_data.read(mesh, "position"))
    if surface.anchors is not None:
        mesh_data.write(mesh, ANCHOR, surface.anchors - np.arange(count, dtype=np.int32))
    spacing = typical_spacing(surface, inputs.settings, inputs.to_noise)
    mesh[STATE] = {"version": VERSION, "stamp": new_stamp, "folded": folded, "spacing": spacing}
    mesh.update_tag()


def clear(mesh: Mesh) -> None:
    if STATE in mesh and mesh.is_editable:
        mesh_data.remove(mesh, [*RESULTS, *WORKING])
        del mesh[STATE]
        mesh.update_tag()
