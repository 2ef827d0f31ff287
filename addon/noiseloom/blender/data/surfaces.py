"""Read an object's surface, for baking through its UVs."""

from collections.abc import Sequence

import numpy as np

from ...geometry.mesh import Floats, Indices
from ...geometry.surface import Surface
from ...imaging.displaced import Displaced, Relief
from ...imaging.maps import MAPS
from ...imaging.settings import Area
from ...imaging.texels import NEED_SLOPE
from ...imaging.unwrapped import Triangles, Unwrapped
from . import displacement_inputs, mesh_data, mesh_results, modifiers
from .attribute_names import NORMAL, OFFSET
from .types import Depsgraph, Mesh, Object, Scene, Texture, blend_data


def obstacle(obj: Object | None) -> str | None:
    if obj is None or obj.type != "MESH":
        return "Select a mesh object to bake through its UVs"
    return f"Leave Edit Mode to bake {obj.name}" if obj.data.is_editmode else None


def scenes_of(obj: Object) -> list[Scene]:
    """Much quicker than `users_scene`, which lists all objects in Python."""
    return [scene for scene in blend_data().scenes if obj.name in scene.objects]


def is_displaced(obj: Object | None, texture: Texture | None) -> bool:
    return bool(obj and modifiers.is_displaced_by(obj, texture) and modifiers.ours(obj).show_render)


def stamp(obj: Object | None, texture: Texture) -> str:
    """Changes with the object's displacement by this recipe."""
    if not (obj and is_displaced(obj, texture)):
        return ""
    mesh = modifiers.result_meshes(obj)[-1]
    return f"{mesh_results.state(mesh).get('stamp', '')}{mesh.get(mesh_results.CONTENT, '')}"


def read(obj: Object, area: Area, channels: Sequence[str], depsgraph: Depsgraph) -> Unwrapped:
    mesh = obj.evaluated_get(depsgraph).data
    corners, positions = _corners(mesh), mesh_data.read(mesh, "position")
    normals = None if NEED_SLOPE.isdisjoint(channels) else mesh_data.corner_normals(mesh).take(corners, axis=0)
    return Unwrapped(area, _triangles(obj, mesh, corners, positions, normals))


def read_displaced(
    obj: Object, surface: Surface, area: Area, channels: Sequence[str], scene: Scene, depsgraph: Depsgraph
) -> Displaced:
    """From the stored result, which is there before Blender has evaluated it, and for the mesh that renders."""
    mesh, inputs = modifiers.result_meshes(obj)[-1], displacement_inputs.read(obj, scene, depsgraph)
    if not obj.noiseloom.use_normals and not set(MAPS["normal"].channels).isdisjoint(channels):
        raise ValueError("its normal map builds on the displacement's Exact Normals, which are turned off")
    corners, normals = _corners(mesh), None
    vertices = mesh_data.borrow(mesh, ".corner_vert").take(corners)
    positions = mesh_data.borrow(mesh, "position") + mesh_data.borrow(mesh, OFFSET)
    if not NEED_SLOPE.isdisjoint(channels):
        owners = corners if mesh_results.has_corner_normals(mesh) else vertices
        normals = mesh_data.borrow(mesh, NORMAL).take(owners, axis=0)
    samples = vertices if surface.corner_samples is None else surface.corner_samples.take(corners)
    relief = Relief(surface, samples, inputs.recipe, inputs.settings, inputs.to_noise)
    return Displaced(area, _triangles(obj, mesh, corners, positions, normals), relief)


def _corners(mesh: Mesh) -> Indices:
    if not mesh.polygons:
        raise ValueError("it has no faces")
    return mesh_data.triangle_corners(mesh).astype(np.intp)


def _triangles(obj: Object, mesh: Mesh, corners: Indices, positions: Floats, normals: Floats | None) -> Triangles:
    """`positions` are per vertex, and `normals`, if there are to be axes, per corner of each triangle."""
    if not mesh.uv_layers:
        raise ValueError("it has no UV map")
    vertices = mesh_data.borrow(mesh, ".corner_vert").take(corners)
    uvs, axes = mesh_data.uv_map(mesh, "").take(corners, axis=0), np.empty((*corners.shape, 0), np.float32)
    if normals is not None:
        axes = np.dstack([normals, *_mikk_tangents(obj, positions, vertices, uvs, normals)])
    return Triangles(vertices, uvs, positions.take(vertices, axis=0), axes)


def _mikk_tangents(obj: Object, positions: Floats, vertices: Indices, uvs: Floats, normals: Floats) -> list[Floats]:
    """Blender's own, then their signs. It computes none for n-gons, and so gets a scratch mesh of triangles."""
    mesh = obj.to_mesh()
    try:
        mesh.clear_geometry()
        mesh.vertices.add(len(positions))
        mesh.loops.add(vertices.size)
        mesh.polygons.add(len(vertices))
        mesh_data.write(mesh, "position", positions)
        mesh_data.write(mesh, ".corner_vert", vertices.ravel(), "CORNER")
        mesh_data.face_starts(mesh)[:] = np.arange(0, vertices.size + 1, 3)
        mesh.update(calc_edges=True)
        mesh.uv_layers.new(name="UV", do_init=False).uv.foreach_set("vector", uvs.ravel())
        mesh_data.write(mesh, "custom_normal", normals.reshape(-1, 3), "CORNER")
        mesh.calc_tangents(uvmap="UV")
        fields = {"tangent": 3, "bitangent_sign": 1}
        return [mesh_data.items(mesh.loops, key, n, np.float32).reshape(-1, 3, n) for key, n in fields.items()]
    finally:
        obj.to_mesh_clear()
