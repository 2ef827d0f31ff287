"""The triangles that the preview draws, kept on the GPU while their mesh stays the same."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import gpu
import numpy as np

from ...geometry.mesh import Floats
from ..data import applied_meshes, mesh_data, modifiers
from ..data.attribute_names import OFFSET
from ..data.types import Depsgraph, Mesh, Object, Texture
from . import device

ATTRIBUTES = ("noiseloom_position", "noiseloom_rest", "noiseloom_normal")


@dataclass
class Triangles:
    batch: gpu.types.GPUBatch
    is_displaced: bool
    checksum: int | None  # It covers the positions, and is None once the geometry is known to have changed.
    is_checked: bool = True


_kept: dict[int, Triangles] = {}


def current(objects: Iterable[Object], texture: Texture, depsgraph: Depsgraph) -> Iterator[tuple[Object, Triangles]]:
    """Each evaluated object that has faces, with its triangles. Those of other objects are let go."""
    evaluated = {obj.session_uid: obj.evaluated_get(depsgraph) for obj in objects}
    for key in _kept.keys() - evaluated.keys():
        del _kept[key]
    for key, obj in evaluated.items():
        if not obj.data.polygons:
            continue
        triangles = _kept.get(key)
        if triangles is None or not triangles.is_checked:
            settings = obj.original.noiseloom if modifiers.is_displaced_by(obj.original, texture) else None
            uvs = mesh_data.uv_map(obj.data, settings.uv_map) if settings and settings.space == "UV" else None
            checksum = zlib.crc32(mesh_data.read(obj.data, "position").data, uvs is None)
            if triangles is None or triangles.checksum != checksum:
                # A linked twin of a displaced object has its offsets, but is not moved by them.
                is_displaced = applied_meshes.has_any_relief(obj.original)
                triangles = _kept[key] = Triangles(_batch(obj.data, uvs, is_displaced), is_displaced, checksum)
            triangles.is_checked = True
        yield obj, triangles


def _batch(mesh: Mesh, uvs: Floats | None, is_displaced: bool) -> gpu.types.GPUBatch:
    """With `uvs`, those are the place of each corner in the noise."""
    positions, vertices = mesh_data.read(mesh, "position"), mesh_data.read(mesh, ".corner_vert")[:, 0]
    rest = positions - is_displaced * mesh_data.read(mesh, OFFSET, (len(positions), 3, np.float32))
    places = rest[vertices] if uvs is None else np.pad(uvs, ((0, 0), (0, 1)))
    corners, normals = mesh_data.triangle_corners(mesh), mesh_data.corner_normals(mesh)
    layout = device.types.GPUVertFormat()
    for name in ATTRIBUTES:
        layout.attr_add(id=name, comp_type="F32", len=3, fetch_mode="FLOAT")
    buffer = device.types.GPUVertBuf(layout, len(vertices))
    for name, values in zip(ATTRIBUTES, (positions[vertices], places, normals), strict=True):
        buffer.attr_fill(name, values)
    triangles = device.types.GPUIndexBuf(type="TRIS", seq=corners)
    batch: gpu.types.GPUBatch = device.types.GPUBatch(type="TRIS", buf=buffer, elem=triangles)
    return batch


def forget() -> None:
    _kept.clear()


def notice(reshaped: set[int] | None) -> None:
    """This may run on a render's thread, and so frees nothing.

    What other handlers change is not reported to any handler, so every mesh is compared again.
    """
    for key, triangles in list(_kept.items()):
        triangles.is_checked = False
        if reshaped is None or key in reshaped:
            triangles.checksum = None
