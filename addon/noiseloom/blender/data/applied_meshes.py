"""Meshes whose displacement has been applied, by our operator or by Blender's."""

from . import custom_normals, mesh_data, mesh_results, modifiers
from .attribute_names import DISPLACED, NORMAL, WORKING
from .types import Mesh, Object, Texture

APPLIED = "noiseloom_applied"  # Its entry "recipe" is the one whose relief the mesh has, where that is known.


def is_applied(obj: Object) -> bool:
    return obj.type == "MESH" and APPLIED in obj.data


def has_any_relief(obj: Object) -> bool:
    """Whether some recipe displaces the object, or has been applied to it."""
    return is_applied(obj) or (obj.type == "MESH" and bool(modifiers.find(obj)))


def has_relief(obj: Object | None, texture: Texture) -> bool:
    """Whether the recipe has shaped the object already, so that a material must not add that relief again."""
    was_applied = obj and is_applied(obj) and obj.data[APPLIED].get("recipe") == texture
    return bool(was_applied) or modifiers.is_displaced_by(obj, texture)


def mark(mesh: Mesh, texture: Texture | None) -> None:
    """Drop what only a live displacement needs. Materials go on reading the offset, the height and the slope."""
    mesh_data.remove(mesh, [NORMAL, *WORKING])
    mesh.pop(mesh_results.STATE, None)
    mesh[APPLIED] = {"recipe": texture} if texture else {}
    mesh.update()


def was_applied_by_blender(obj: Object) -> bool:
    """As by Apply in the modifier's menu, or by Convert to Mesh."""
    return DISPLACED in obj.data.attributes and obj.data.is_editable


def adopt(obj: Object) -> None:
    """Make a mesh that Blender has applied equal to one that we applied. It keeps its shape and its shading."""
    fixed = obj.data.attributes.get(custom_normals.NAME)
    if fixed and fixed.data_type == "FLOAT_VECTOR" and fixed.domain in ("POINT", "CORNER"):
        custom_normals.store(obj.data, mesh_data.read(obj.data, fixed.name), fixed.domain)
    mark(obj.data, obj.noiseloom.recipe if obj.is_property_set("noiseloom") else None)
