"""The triangles that the preview draws, kept on the GPU while their mesh stays the same."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..displacing import mesh_data, stack
from ..displacing.node_groups import OFFSET
from . import device

ATTRIBUTES = ("noiseloom_position", "noiseloom_rest", "noiseloom_normal")


@dataclass
class Triangles:
    batch: Any
    is_displaced: bool
    checksum: int | None  # of the positions; None once the geometry is known to have changed
    is_checked: bool = True


_kept: dict[int, Triangles] = {}


def current(objects: Iterable[Any], texture: Any, depsgraph: Any) -> Iterator[tuple[Any, Triangles]]:
    """Each evaluated object that has faces, with its triangles. Those of other objects are let go."""
    evaluated = {obj.session_uid: obj.evaluated_get(depsgraph) for obj in objects}
    for key in _kept.keys() - evaluated.keys():
        del _kept[key]
    for key, obj in evaluated.items():
        if not obj.data.polygons:
            continue
        kept = _kept.get(key)
        if kept is None or not kept.is_checked:
            chosen = obj.original.noiseloom if stack.is_displaced_by(obj.original, texture) else None
            uvs = mesh_data.uv_map(obj.data, chosen.uv_map) if chosen and chosen.space == "UV" else None
            checksum = zlib.crc32(mesh_data.read(obj.data, "position").data, uvs is None)
            if kept is None or kept.checksum != checksum:
                kept = _kept[key] = Triangles(_batch(obj.data, uvs), OFFSET in obj.data.attributes, checksum)
            kept.is_checked = True
        yield obj, kept


def _batch(mesh: Any, uvs: Any) -> Any:
    """With `uvs`, those are the place of each corner in the noise."""
    positions, vertices = mesh_data.read(mesh, "position"), mesh_data.read(mesh, ".corner_vert")[:, 0]
    rest = positions - mesh_data.read(mesh, OFFSET, (len(positions), 3, np.float32))
    places = rest[vertices] if uvs is None else np.pad(uvs, ((0, 0), (0, 1)))
    corners, normals = mesh_data.triangle_corners(mesh), mesh_data.corner_normals(mesh)
    layout = device.types.GPUVertFormat()
    for name in ATTRIBUTES:
        layout.attr_add(id=name, comp_type="F32", len=3, fetch_mode="FLOAT")
    buffer = device.types.GPUVertBuf(layout, len(vertices))
    for name, values in zip(ATTRIBUTES, (positions[vertices], places, normals), strict=True):
        buffer.attr_fill(name, values)
    return device.types.GPUBatch(type="TRIS", buf=buffer, elem=device.types.GPUIndexBuf(type="TRIS", seq=corners))


def forget() -> None:
    _kept.clear()


def _doubt(_scene: Any, depsgraph: Any = None) -> None:
    """This may run on a render's thread, and so frees nothing.

    What other handlers change is not reported to any handler, so every mesh is compared again.
    """
    changed = depsgraph and {
        update.id.original.session_uid for update in depsgraph.updates if update.is_updated_geometry
    }
    for key, kept in list(_kept.items()):
        kept.is_checked = False
        if changed is None or key in changed:
            kept.checksum = None


HANDLERS = tuple((name, _doubt) for name in ("depsgraph_update_post", "frame_change_post", "undo_post", "redo_post"))
