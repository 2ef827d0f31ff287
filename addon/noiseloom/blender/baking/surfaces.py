"""Read an object's surface, for baking through its UVs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...imaging.displaced import Displaced, Relief
from ...imaging.maps import MAPS
from ...imaging.settings import Area
from ...imaging.texels import NEED_SLOPE
from ...imaging.unwrapped import Triangles, Unwrapped
from ..displacing import inputs, mesh_data, node_groups, refresh, results, stack


def obstacle(obj: Any) -> str | None:
    if obj is None or obj.type != "MESH":
        return "Select a mesh object to bake through its UVs"
    return f"Leave Edit Mode to bake {obj.name}" if obj.data.is_editmode else None


def is_displaced(obj: Any, texture: Any) -> bool:
    return bool(obj and obj.noiseloom.recipe == texture and (modifier := stack.find(obj)) and modifier.show_render)


def stamp(obj: Any, texture: Any) -> str:
    """Changes with the object's displacement by this recipe."""
    return str(results.state(refresh.holders(obj)[-1]).get("stamp", "")) if is_displaced(obj, texture) else ""


def read(obj: Any, texture: Any, area: Area, channels: Sequence[str], scene: Any, depsgraph: Any) -> Unwrapped:
    if reason := obstacle(obj):
        raise ValueError(reason)
    try:
        if is_displaced(obj, texture):
            return _displaced(obj, area, channels, scene, depsgraph)
        mesh, needs_axes = obj.evaluated_get(depsgraph).data, not NEED_SLOPE.isdisjoint(channels)
        normals = _floats(mesh.corner_normals, "vector", 3) if needs_axes else None
        return Unwrapped(area, _triangles(obj, mesh, _corners(mesh), mesh_data.read(mesh, "position"), normals))
    except ValueError as error:
        raise ValueError(f"Cannot bake {obj.name}: {error}") from None


def _displaced(obj: Any, area: Area, channels: Sequence[str], scene: Any, depsgraph: Any) -> Displaced:
    """From the stored result, which is there before Blender has evaluated it, and for the mesh that renders."""
    mesh, job = refresh.holders(obj)[-1], inputs.job(obj, scene, depsgraph)
    if reason := refresh.problem(obj):
        raise ValueError(reason)
    if not obj.noiseloom.use_normals and not set(MAPS["normal"].channels).isdisjoint(channels):
        raise ValueError("its normal map builds on the displacement's Exact Normals, which are turned off")
    surface, corners, vertices = (
        refresh.surface(obj, mesh),
        _corners(mesh),
        mesh_data.read(mesh, ".corner_vert")[:, 0],
    )
    positions = mesh_data.read(mesh, "position") + mesh_data.read(mesh, node_groups.OFFSET)
    normals = mesh_data.read(mesh, node_groups.NORMAL)
    triangles = _triangles(
        obj, mesh, corners, positions, normals if results.has_corner_normals(mesh) else normals[vertices]
    )
    samples = vertices if surface.corner_samples is None else surface.corner_samples
    return Displaced(area, triangles, Relief(surface, samples[corners], job.recipe, job.settings, job.to_noise))


def _floats(collection: Any, field: str, width: int) -> NDArray[np.float32]:
    return mesh_data.items(collection, field, width, np.float32)


def _corners(mesh: Any) -> NDArray[np.int32]:
    if not mesh.polygons:
        raise ValueError("it has no faces")
    return mesh_data.items(mesh.loop_triangles, "loops", 3, np.int32)


def _triangles(obj: Any, mesh: Any, corners: NDArray[np.int32], positions: NDArray[Any], normals: Any) -> Triangles:
    """`positions` are per vertex, and `normals`, if there are to be axes, per corner."""
    if not mesh.uv_layers:
        raise ValueError("it has no UV map")
    vertices, uvs = mesh_data.read(mesh, ".corner_vert")[:, 0][corners], mesh_data.uv_map(mesh, "")[corners]
    axes = np.empty((*corners.shape, 0), np.float32)
    if normals is not None:
        axes = np.dstack([normals[corners], _mikk_tangents(obj, positions, vertices, uvs, normals[corners])])
    return Triangles(vertices, uvs, positions[vertices], axes)


def _mikk_tangents(obj: Any, positions: Any, vertices: Any, uvs: Any, normals: Any) -> NDArray[np.float32]:
    """Blender's own, each with its sign. It computes none for n-gons, and so gets a scratch mesh of triangles."""
    mesh = obj.to_mesh()
    try:
        mesh.clear_geometry()
        mesh.vertices.add(len(positions))
        mesh.loops.add(vertices.size)
        mesh.polygons.add(len(vertices))
        mesh_data.write(mesh, "position", positions)
        mesh_data.write(mesh, ".corner_vert", vertices.ravel(), "CORNER")
        mesh.polygons.foreach_set("loop_start", np.arange(0, vertices.size, 3, dtype=np.int32))
        mesh.update(calc_edges=True)
        mesh.uv_layers.new(name="UV", do_init=False).uv.foreach_set("vector", np.ravel(uvs))
        mesh_data.write(mesh, "custom_normal", normals.reshape(-1, 3), "CORNER")
        mesh.calc_tangents(uvmap="UV")
        return np.hstack([_floats(mesh.loops, "tangent", 3), _floats(mesh.loops, "bitangent_sign", 1)]).reshape(
            -1, 3, 4
        )
    finally:
        obj.to_mesh_clear()
