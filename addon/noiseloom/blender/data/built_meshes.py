"""The mesh that the modifiers before ours build, in its rest pose."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from . import evaluation, mesh_results
from .types import Depsgraph, Mesh, Modifier, Object, Scene, blend_data

# What these make follows from the mesh, their own settings, and where the objects that they name stand.
_PREDICTABLE = {
    *("ARRAY", "BEVEL", "DECIMATE", "EDGE_SPLIT", "MASK", "MIRROR", "REMESH", "SCREW", "SOLIDIFY", "SUBSURF"),
    *("TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "WIREFRAME"),
}
_OTHER_GEOMETRY = ("curve", "start_cap", "end_cap", "armature")
# The settings that say how fine a modifier's mesh is, in the viewport and in renders.
LEVELS = {
    "SUBSURF": ("levels", "render_levels"),
    "MULTIRES": ("levels", "render_levels"),
    "SCREW": ("steps", "render_steps"),
    "OCEAN": ("viewport_resolution", "resolution"),
}
_SHOWN = ("show_viewport", "show_render")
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


def are_predictable(builders: list[Modifier]) -> bool:
    """If they are not, only building the mesh again shows whether it has changed."""
    return all(m.type in _PREDICTABLE and not any(getattr(m, key, None) for key in _OTHER_GEOMETRY) for m in builders)


def _setting(modifier: Modifier, key: str) -> object:
    value = getattr(modifier, key)
    if isinstance(value, bpy.types.Object):
        return np.array(modifier.id_data.matrix_world.inverted_safe() @ value.matrix_world).tolist()
    if isinstance(value, bpy.types.bpy_struct | bpy.types.bpy_prop_collection):
        return None
    return sorted(value) if isinstance(value, set) else value[:] if hasattr(value, "__len__") else value


def settings_checksum(builders: list[Modifier]) -> int:
    keys = [(modifier, prop.identifier) for modifier in builders for prop in modifier.bl_rna.properties]
    settings = [_setting(modifier, key) for modifier, key in keys if not key.startswith(_COSMETIC)]
    return zlib.crc32(repr(settings).encode())


def differ_in_render(builders: list[Modifier]) -> bool:
    pairs = [(modifier, *keys) for modifier in builders for keys in (_SHOWN, LEVELS.get(modifier.type)) if keys]
    return any(getattr(modifier, own) != getattr(modifier, render) for modifier, own, render in pairs)


def rest_mesh(obj: Object, builders: list[Modifier], scene: Scene, for_render: bool = False) -> Mesh:
    """A new mesh: what the builders make of the object without its shape keys and deformations."""
    with _built(obj, builders, scene, for_render) as (built, depsgraph):
        mesh: Mesh = blend_data().meshes.new_from_object(built, preserve_all_data_layers=True, depsgraph=depsgraph)
    mesh_results.clear(mesh)
    return mesh


def make_more_than_a_mesh(obj: Object, builders: list[Modifier], scene: Scene) -> bool:
    """Whether the builders also give instances, curves, points or volumes."""
    if not any(modifier.type == "NODES" for modifier in builders):
        return False
    with _built(obj, builders, scene, for_render=True) as (_, depsgraph):
        return any(instance.is_instance for instance in depsgraph.object_instances)


@contextmanager
def _built(obj: Object, builders: list[Modifier], scene: Scene, for_render: bool) -> Iterator[tuple[Object, Depsgraph]]:
    """Evaluate a copy of the object with only these modifiers, in a scene of its own."""
    scratch, stand_in = blend_data().scenes.new("Noiseloom"), obj.copy()
    try:
        scratch.render.fps, scratch.render.fps_base = scene.render.fps, scene.render.fps_base
        scratch.frame_float = scene.frame_current_final
        stand_in.hide_viewport, stand_in.show_only_shape_key, stand_in.active_shape_key_index = False, True, 0
        stand_in.instance_type = "NONE"
        kept = {modifier.name for modifier in builders if getattr(modifier, _SHOWN[for_render])}
        for modifier in list(stand_in.modifiers):
            if modifier.name not in kept and modifier.type == "NODES":
                modifier.show_viewport = False  # Removing it would leave a user on each of its inputs in Blender 5.2.
            elif modifier.name not in kept:
                stand_in.modifiers.remove(modifier)  # Hiding it would lose against a keyframe.
            elif for_render:
                own, render = LEVELS.get(modifier.type, _SHOWN)
                modifier.show_viewport = True
                setattr(modifier, own, getattr(modifier, render))
        scratch.collection.objects.link(stand_in)
        with evaluation.paused():
            scratch.view_layers[0].update()
        depsgraph = scratch.view_layers[0].depsgraph
        yield stand_in.evaluated_get(depsgraph), depsgraph
    finally:
        blend_data().batch_remove([stand_in, scratch])
