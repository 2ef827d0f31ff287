"""Read and write meshes as arrays. Attributes are a hundred times faster than `vertices` and `loops`."""

import ctypes
import zlib
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...geometry.mesh import Floats, Indices
from ...geometry.mesh import Mesh as MeshArrays
from .types import Attribute, Mesh

# For each data type: the field of its items, their width and their element.
_LAYOUTS: dict[str, tuple[str, int, DTypeLike]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "INT32_2D": ("value", 2, np.int32),
    "INT16_2D": ("value", 2, np.int32),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}
_PACKED_BYTES = {"INT8": 1, "INT16_2D": 4, "BYTE_COLOR": 4}  # These types are stored smaller than they are read.
_KINDS = {1: "FLOAT", 3: "FLOAT_VECTOR"}
_SHAPE = ("position", ".edge_verts", ".corner_vert", "sharp_face", "sharp_edge", "custom_normal")


def items(collection: Any, field: str, width: int, element: DTypeLike) -> NDArray[Any]:
    array = np.empty((len(collection), width), element)
    collection.foreach_get(field, array.ravel())
    return array


def read(mesh: Mesh, name: str, missing: tuple[int, int, DTypeLike] = (0, 1, np.int32)) -> NDArray[Any]:
    """An attribute as (count, width). `missing` gives the count, width and element of the zeros that stand in."""
    attribute = mesh.attributes.get(name)
    return items(attribute.data, *_LAYOUTS[attribute.data_type]) if attribute else np.zeros(missing[:2], missing[2])


def _memory(collection: Any, width: int, element: DTypeLike, extra: int = 0) -> NDArray[Any]:
    """Blender's own array, and `extra` rows past its items. Good until the mesh is next touched.

    Reaching for an item makes Blender stop sharing the array with other meshes, as it does for an assignment.
    """
    if not (count := len(collection)):
        return np.zeros((extra, width), element)
    start, stride = collection[0].as_pointer(), width * np.dtype(element).itemsize
    if collection[count - 1].as_pointer() != start + stride * (count - 1):
        raise RuntimeError("This version of Blender does not store meshes as plain arrays")
    stored = np.ctypeslib.as_array(ctypes.cast(start, ctypes.POINTER(ctypes.c_uint8)), (count + extra, stride))
    return np.asarray(stored.view(element))


def borrow(mesh: Mesh, name: str, missing: tuple[int, int, DTypeLike] = (0, 1, np.int32)) -> NDArray[Any]:
    """`read` without a copy, good until the mesh is next touched."""
    attribute = mesh.attributes.get(name)
    if attribute is None or attribute.data_type in _PACKED_BYTES:
        return read(mesh, name, missing)
    return _memory(attribute.data, *_LAYOUTS[attribute.data_type][1:])


def face_starts(mesh: Mesh) -> Indices:
    """Borrowed. A polygon is its entry in the array of starts, which ends with the number of corners."""
    starts = _memory(mesh.polygons, 1, np.int32, extra=1)[:, 0]
    if starts[-1] != len(mesh.loops):
        raise ValueError("its faces do not match its corners")
    return starts


def triangle_corners(mesh: Mesh) -> Indices:
    """Borrowed."""
    return _memory(mesh.loop_triangles, 3, np.int32)


def corner_normals(mesh: Mesh) -> Floats:
    """Borrowed."""
    return _memory(mesh.corner_normals, 3, np.float32)


def custom_normal_angles(mesh: Mesh) -> NDArray[np.int16]:
    """Borrowed."""
    return _memory(mesh.attributes["custom_normal"].data, 2, np.int16)


def arrays(mesh: Mesh) -> MeshArrays:
    """Good until the mesh is next touched."""
    return MeshArrays(
        positions=borrow(mesh, "position").T.copy(),
        normals=_memory(mesh.vertex_normals, 3, np.float32).T.copy(),
        edges=borrow(mesh, ".edge_verts", (0, 2, np.int32)),
        corner_vertices=borrow(mesh, ".corner_vert")[:, 0],
        corner_edges=borrow(mesh, ".corner_edge")[:, 0],
        face_starts=face_starts(mesh),
        face_normals=_memory(mesh.polygon_normals, 3, np.float32),
        flat_faces=borrow(mesh, "sharp_face", (len(mesh.polygons), 1, np.bool_))[:, 0],
        sharp_edges=borrow(mesh, "sharp_edge", (len(mesh.edges), 1, np.bool_))[:, 0],
        custom_normals=corner_normals(mesh) if mesh.has_custom_normals else None,
    )


def fingerprint(mesh: Mesh, names: Sequence[str], *others: NDArray[Any]) -> int:
    """Changes when the mesh's shape, its shading, one of the named attributes or one of the other arrays does."""
    attributes = [mesh.attributes[name] for name in dict.fromkeys((*_SHAPE, *names)) if name in mesh.attributes]
    result = zlib.crc32(repr((len(mesh.polygons), [(a.name, a.data_type, a.domain) for a in attributes])).encode())
    for attribute in attributes:
        size = _PACKED_BYTES.get(attribute.data_type)
        stored = _memory(attribute.data, size, np.uint8) if size else borrow(mesh, attribute.name)
        result = zlib.crc32(stored.data, result)
    for array in others:
        result = zlib.crc32(array.data, result)
    return result


def is_numeric(attribute: Attribute) -> bool:
    return attribute.data_type in _LAYOUTS


def own_attributes(mesh: Mesh) -> list[str]:
    """The user's, such as creases and UV maps: what modifiers may read or pass on."""
    return sorted(a.name for a in mesh.attributes if is_numeric(a) and not a.name.startswith((".", "noiseloom_")))


def uv_layer(mesh: Mesh, name: str) -> bpy.types.MeshUVLoopLayer:
    layer = mesh.uv_layers.get(name) if name else next((layer for layer in mesh.uv_layers if layer.active_render), None)
    if layer is None:
        raise ValueError(f"it has no UV map named {name!r}" if name else "it has no UV map to take coordinates from")
    return layer


def uv_map(mesh: Mesh, name: str) -> Floats:
    """Borrowed, as (corners, 2)."""
    return borrow(mesh, uv_layer(mesh, name).name)


def _ensure(mesh: Mesh, name: str, kind: str, domain: str) -> Attribute:
    attribute = mesh.attributes.get(name)
    if attribute is None or (attribute.data_type, attribute.domain) != (kind, domain):
        remove(mesh, [name])
        active = mesh.attributes.active_index
        mesh.attributes.new(name, kind, domain)
        mesh.attributes.active_index = active
    return mesh.attributes[name]


def write(mesh: Mesh, name: str, values: NDArray[Any], domain: str = "POINT") -> None:
    """`values` is (count, 1 or 3) floats or (count,) integers."""
    kind = "INT" if values.ndim == 1 else _KINDS[values.shape[1]]
    _ensure(mesh, name, kind, domain).data.foreach_set(_LAYOUTS[kind][0], values.ravel())


def open_for_writing(mesh: Mesh, layouts: dict[str, tuple[int, str]]) -> list[Floats]:
    """Borrow float attributes, each of some width and domain, and make those that are missing."""
    for name, (width, domain) in layouts.items():
        _ensure(mesh, name, _KINDS[width], domain)
    return [borrow(mesh, name) for name in layouts]


def remove(mesh: Mesh, names: list[str]) -> None:
    for name in names:
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])
