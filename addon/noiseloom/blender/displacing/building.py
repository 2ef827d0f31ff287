"""The mesh that the modifiers before ours build, in its rest pose."""

import zlib
from typing import Any

import bpy

from .. import live
from . import results

# What these make follows from the mesh, their own settings, and where the objects that they name stand.
_PREDICTABLE = {
    *("ARRAY", "BEVEL", "DECIMATE", "EDGE_SPLIT", "MASK", "MIRROR", "REMESH", "SCREW", "SOLIDIFY", "SUBSURF"),
    *("TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "WIREFRAME"),
}
_OTHER_GEOMETRY = ("curve", "start_cap", "end_cap", "armature")
_RENDER_SETTINGS = {
    "SUBSURF": ("levels", "render_levels"),
    "MULTIRES": ("levels", "render_levels"),
    "SCREW": ("steps", "render_steps"),
    "OCEAN": ("viewport_resolution", "resolution"),
}
_COSMETIC = (
    "rna_type",
    "name",
    "is_active",
    "show_expanded",
    "execution_time",
    "persistent_uid",
    "face_count",
    "open_",
)


def are_predictable(builders: list[Any]) -> bool:
    """If not, only building the mesh again shows whether it has changed."""
    return all(m.type in _PREDICTABLE and not any(getattr(m, key, None) for key in _OTHER_GEOMETRY) for m in builders)


def _setting(modifier: Any, key: str) -> Any:
    value = getattr(modifier, key)
    if isinstance(value, bpy.types.Object):
        return [row[:] for row in modifier.id_data.matrix_world.inverted_safe() @ value.matrix_world]
    if isinstance(value, bpy.types.bpy_struct | bpy.types.bpy_prop_collection):
        return None
    return sorted(value) if isinstance(value, set) else value[:] if hasattr(value, "__len__") else value


def settings_checksum(builders: list[Any]) -> int:
    keys = [(modifier, prop.identifier) for modifier in builders for prop in modifier.bl_rna.properties]
    return zlib.crc32(
        repr([_setting(modifier, key) for modifier, key in keys if not key.startswith(_COSMETIC)]).encode()
    )


def differ_in_render(builders: list[Any]) -> bool:
    pairs = [
        (m, *keys)
        for m in builders
        for keys in (("show_viewport", "show_render"), _RENDER_SETTINGS.get(m.type))
        if keys
    ]
    return any(getattr(modifier, own) != getattr(modifier, render) for modifier, own, render in pairs)


def rest_mesh(obj: Any, builders: list[Any], scene: Any, for_render: bool = False) -> Any:
    """A new mesh: what the builders make of the object without its shape keys and deformations."""
    scratch: Any = bpy.data.scenes.new("Noiseloom")
    stand_in = obj.copy()
    try:
        scratch.render.fps, scratch.render.fps_base = scene.render.fps, scene.render.fps_base
        scratch.frame_float = scene.frame_float
        stand_in.hide_viewport, stand_in.show_only_shape_key, stand_in.active_shape_key_index = False, True, 0
        kept = {
            modifier.name for modifier in builders if (modifier.show_render if for_render else modifier.show_viewport)
        }
        for modifier in stand_in.modifiers[:]:
            if modifier.name not in kept and modifier.type == "NODES":
                modifier.show_viewport = False  # removing it would leave a user on each of its inputs in Blender 5.2
            elif modifier.name not in kept:
                stand_in.modifiers.remove(modifier)  # hiding it would lose against a keyframe
            elif for_render:
                own, render = _RENDER_SETTINGS.get(modifier.type, ("show_viewport", "show_render"))
                modifier.show_viewport = True
                setattr(modifier, own, getattr(modifier, render))
        scratch.collection.objects.link(stand_in)
        with live.paused():
            scratch.view_layers[0].update()
        depsgraph = scratch.view_layers[0].depsgraph
        built = stand_in.evaluated_get(depsgraph)
        mesh = bpy.data.meshes.new_from_object(built, preserve_all_data_layers=True, depsgraph=depsgraph)
    finally:
        bpy.data.batch_remove([stand_in, scratch])
    results.clear(mesh)
    return mesh
