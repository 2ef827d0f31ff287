"""Read what a displacement depends on from an object."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...geometry import surface
from ...geometry.mesh import Floats
from ...geometry.settings import Displacement
from . import built_meshes, evaluation, masks, mesh_data, modifiers, properties, recipes
from .mesh_results import Inputs
from .types import Depsgraph, Mesh, Modifier, Object, Scene


def read(obj: Object, scene: Scene, depsgraph: Depsgraph | None) -> Inputs:
    texture, evaluated = obj.noiseloom.recipe, evaluation.at_frame(obj, depsgraph)
    if not texture:
        raise ValueError("it has no recipe")
    recipe, settings = recipes.read(texture, depsgraph), properties.read(Displacement, evaluated.noiseloom)
    to_noise = np.array(evaluated.matrix_world) if settings.space in ("world", "object") else None
    if settings.space == "object":
        if obj.noiseloom.space_object is None:
            raise ValueError("choose the object that gives it coordinates")
        to_noise = (
            np.array(evaluation.at_frame(obj.noiseloom.space_object, depsgraph).matrix_world.inverted_safe()) @ to_noise
        )
    return Inputs(recipe, settings, recipes.time(texture, scene, depsgraph) if recipe.moves() else 0.0, to_noise)


def box(obj: Object, mesh: Mesh, scene: Scene, depsgraph: Depsgraph) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The lowest and the highest corner of a mesh of the object at rest, in the recipe's space."""
    to_noise = read(obj, scene, depsgraph).to_noise
    _check_vertices(mesh)
    points: NDArray[Any]
    if obj.noiseloom.space == "UV":
        points = np.pad(mesh_data.uv_map(mesh, obj.noiseloom.uv_map), ((0, 0), (0, 1)))
    else:
        points = mesh_data.read(mesh, "position")
    if to_noise is not None:
        points = points @ to_noise[:3, :3].T + to_noise[:3, 3]
    return points.min(axis=0).astype(float), points.max(axis=0).astype(float)


def check(obj: Object, mask: str, space: str, uv_map: str) -> None:
    """Refuse settings that the object could not be displaced with, before any is assigned."""
    if space == "OBJECT" and not (obj.is_property_set("noiseloom") and obj.noiseloom.space_object):
        raise ValueError("choose the object that gives it coordinates")
    if modifiers.stack(obj).builders:  # They may supply what the mesh lacks.
        return
    if not modifiers.find(obj):
        _check_vertices(obj.data)
    if mask and mask not in obj.vertex_groups:
        masks.attribute(obj.data, mask)
    if space == "UV":
        mesh_data.uv_layer(obj.data, uv_map)


def mask_and_uvs(obj: Object, mesh: Mesh) -> tuple[Floats | None, Floats | None]:
    """From `mesh`, which is the object's or was built from it."""
    settings = obj.noiseloom
    mask = masks.weights(obj, mesh, settings.mask) if settings.mask else None
    if mask is not None and settings.invert_mask:
        mask = np.subtract(1, mask)
    return mask, mesh_data.uv_map(mesh, settings.uv_map) if settings.space == "UV" else None


def fingerprint(obj: Object, mesh: Mesh) -> int:
    """Changes when `survey` would give another surface at the same settings."""
    settings = obj.noiseloom
    names = [mesh_data.uv_layer(mesh, settings.uv_map).name] if settings.space == "UV" else []
    if settings.mask in obj.vertex_groups:
        return mesh_data.fingerprint(mesh, names, masks.weights(obj, mesh, settings.mask))
    return mesh_data.fingerprint(mesh, [*names, masks.attribute(mesh, settings.mask).name] if settings.mask else names)


def _check_vertices(mesh: Mesh) -> None:
    if not mesh.vertices:
        raise ValueError("its mesh has no vertices")
    if not np.isfinite(mesh_data.borrow(mesh, "position")).all():
        raise ValueError("some of its vertices are not at finite positions")


def survey(obj: Object, mesh: Mesh) -> surface.Surface:
    _check_vertices(mesh)
    mask, uvs = mask_and_uvs(obj, mesh)
    return surface.survey(mesh_data.arrays(mesh), mask, uvs)


def survey_shape(mesh: Mesh) -> surface.Surface:
    """Without any mask or UVs."""
    return surface.survey(mesh_data.arrays(mesh))


def reading(obj: Object, builders: list[Modifier], depsgraph: Depsgraph | None) -> tuple[object, ...]:
    """The settings that decide which surface is read from the object's mesh."""
    settings, evaluated = obj.noiseloom, evaluation.at_frame(obj, depsgraph).modifiers
    built = built_meshes.settings_checksum([evaluated.get(modifier.name) or modifier for modifier in builders])
    # Unpredictable builders may make another mesh for each object, so no other object's result will do.
    owner = not built_meshes.are_predictable(builders) and obj.name_full
    return settings.mask, settings.invert_mask, settings.space == "UV" and settings.uv_map, built, owner


def checksum(obj: Object, builders: list[Modifier]) -> int:
    """Of all that the builders, or else a survey, may read from the object's own mesh."""
    if not builders:
        return fingerprint(obj, obj.data)
    names = [obj.noiseloom.mask, *(getattr(modifier, "vertex_group", "") for modifier in builders)]
    weights = [masks.weights(obj, obj.data, name) for name in names if name in obj.vertex_groups]
    return mesh_data.fingerprint(obj.data, mesh_data.own_attributes(obj.data), *weights)
