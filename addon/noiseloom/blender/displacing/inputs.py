"""Read what a displacement depends on from an object."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...geometry import surface
from ...geometry.mesh import Floats
from ...geometry.settings import Displacement
from ...recipe.model import Recipe
from .. import live, properties, recipes
from . import masks, mesh_data, stack


class Job(NamedTuple):
    """Everything but the mesh that a displacement depends on, at one frame."""

    recipe: Recipe
    settings: Displacement
    time: float
    to_noise: NDArray[np.float64] | None


def job(obj: Any, scene: Any, depsgraph: Any) -> Job:
    texture, evaluated = obj.noiseloom.recipe, live.at_frame(obj, depsgraph)
    if texture is None:
        raise ValueError("it has no recipe")
    recipe, settings = recipes.read(texture, depsgraph), properties.read(Displacement, evaluated.noiseloom)
    to_noise = np.array(evaluated.matrix_world) if settings.space in ("world", "object") else None
    if settings.space == "object":
        if obj.noiseloom.space_object is None:
            raise ValueError("choose the object that gives it coordinates")
        to_noise = (
            np.array(live.at_frame(obj.noiseloom.space_object, depsgraph).matrix_world.inverted_safe()) @ to_noise
        )
    return Job(recipe, settings, recipes.time(texture, scene, depsgraph) if recipe.moves() else 0.0, to_noise)


def box(obj: Any, mesh: Any, scene: Any, depsgraph: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The lowest and the highest corner of a mesh of the object at rest, in the recipe's space."""
    to_noise = job(obj, scene, depsgraph).to_noise
    _check_vertices(mesh)
    points: NDArray[Any]
    if obj.noiseloom.space == "UV":
        points = np.pad(mesh_data.uv_map(mesh, obj.noiseloom.uv_map), ((0, 0), (0, 1)))
    else:
        points = mesh_data.read(mesh, "position")
    if to_noise is not None:
        points = points @ to_noise[:3, :3].T + to_noise[:3, 3]
    return points.min(axis=0).astype(float), points.max(axis=0).astype(float)


def check(obj: Any, mask: str, space: str, uv_map: str) -> None:
    """Refuse settings that the object could not be displaced with, before any is assigned."""
    if space == "OBJECT" and not (obj.is_property_set("noiseloom") and obj.noiseloom.space_object):
        raise ValueError("choose the object that gives it coordinates")
    if stack.neighbours(obj).builders:  # they may supply what the mesh lacks
        return
    if not stack.find(obj):
        _check_vertices(obj.data)
    if mask and mask not in obj.vertex_groups:
        masks.attribute(obj.data, mask)
    if space == "UV":
        mesh_data.uv_layer(obj.data, uv_map)


def mask_and_uvs(obj: Any, mesh: Any) -> tuple[Floats | None, Floats | None]:
    """From `mesh`, which is the object's or was built from it."""
    chosen = obj.noiseloom
    mask = masks.weights(obj, mesh, chosen.mask) if chosen.mask else None
    if mask is not None and chosen.invert_mask:
        mask = np.subtract(1, mask)
    return mask, mesh_data.uv_map(mesh, chosen.uv_map) if chosen.space == "UV" else None


def fingerprint(obj: Any, mesh: Any) -> int:
    """Changes when `survey` would give another surface at the same settings."""
    chosen = obj.noiseloom
    names = [mesh_data.uv_layer(mesh, chosen.uv_map).name] if chosen.space == "UV" else []
    if chosen.mask in obj.vertex_groups:
        return mesh_data.fingerprint(mesh, names, masks.weights(obj, mesh, chosen.mask))
    return mesh_data.fingerprint(mesh, [*names, masks.attribute(mesh, chosen.mask).name] if chosen.mask else names)


def _check_vertices(mesh: Any) -> None:
    if not mesh.vertices:
        raise ValueError("its mesh has no vertices")
    if not np.isfinite(mesh_data.borrow(mesh, "position")).all():
        raise ValueError("some of its vertices are not at finite positions")


def survey(obj: Any, mesh: Any) -> surface.Surface:
    _check_vertices(mesh)
    mask, uvs = mask_and_uvs(obj, mesh)
    return surface.survey(mesh_data.arrays(mesh), mask, uvs)
