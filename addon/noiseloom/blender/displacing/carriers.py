"""Hidden copies of a mesh that hold the attributes when the object's own mesh cannot.

That is when modifiers before ours, such as a Subdivision, build another mesh, when the mesh is shared or linked,
and when an animation is baked. A render may get a finer mesh than the viewport, and then has its own carrier.
"""

import threading
import zlib
from typing import Any

import bpy

from .. import live
from . import results, stack

INPUTS = {"VIEWPORT": "Viewport Carrier", "RENDER": "Render Carrier"}
SOURCE = "noiseloom_source"  # on a carrier's mesh: a checksum of what it was built from
_OPAQUE = {"BOOLEAN", "NODES", "DATA_TRANSFER", "VERTEX_WEIGHT_PROXIMITY", "MESH_SEQUENCE_CACHE"}  # read other data
_RENDER_SETTINGS = {
    "SUBSURF": ("levels", "render_levels"),
    "MULTIRES": ("levels", "render_levels"),
    "SCREW": ("steps", "render_steps"),
    "OCEAN": ("viewport_resolution", "resolution"),
}
_COSMETIC = {"rna_type", "name", "is_active", "show_expanded", "execution_time", "persistent_uid", "face_count"}
_dropped: set[int] = set()


def is_needed(obj: Any, builders: list[Any]) -> bool:
    mesh = obj.data
    return bool(builders) or mesh.users - mesh.use_fake_user > 1 or not mesh.is_editable or bool(mesh.override_library)


def of(modifier: Any) -> list[Any]:
    return [carrier for name in INPUTS.values() if (carrier := stack.get_input(modifier, name))]


def depends_on_more(builders: list[Any]) -> bool:
    """Whether something besides the mesh and their own settings can change what the builders make."""
    return any(modifier.type in _OPAQUE for modifier in builders)


def _setting(modifier: Any, key: str) -> Any:
    value = getattr(modifier, key)
    if isinstance(value, bpy.types.Object):
        return [row[:] for row in modifier.id_data.matrix_world.inverted_safe() @ value.matrix_world]
    if isinstance(value, bpy.types.bpy_struct | bpy.types.bpy_prop_collection):
        return None
    return sorted(value) if isinstance(value, set) else value[:] if hasattr(value, "__len__") else value


def settings_checksum(builders: list[Any]) -> int:
    keys = [
        [
            p.identifier
            for p in m.bl_rna.properties
            if p.identifier not in _COSMETIC and not p.identifier.startswith("open_")
        ]
        for m in builders
    ]
    values = [[_setting(modifier, key) for key in own] for modifier, own in zip(builders, keys, strict=True)]
    return zlib.crc32(repr(values).encode())


def _differs_in_render(modifier: Any) -> bool:
    own, render = _RENDER_SETTINGS.get(modifier.type, ("name", "name"))
    return bool(modifier.show_viewport != modifier.show_render or getattr(modifier, own) != getattr(modifier, render))


def rest_mesh(obj: Any, builders: list[Any], frame: int, mode: str = "VIEWPORT") -> Any:
    """A new mesh: what the builders make of the object without its shape keys and deformations."""
    scene: Any = bpy.data.scenes.new("Noiseloom")
    stand_in = obj.copy()
    try:
        scene.frame_current = frame
        stand_in.hide_viewport, stand_in.show_only_shape_key, stand_in.active_shape_key_index = False, True, 0
        kept = {m.name for m in builders if (m.show_render if mode == "RENDER" else m.show_viewport)}
        for modifier in list(stand_in.modifiers):
            modifier.show_viewport = modifier.name in kept
            if mode == "RENDER" and modifier.type in _RENDER_SETTINGS:
                own, render = _RENDER_SETTINGS[modifier.type]
                setattr(modifier, own, getattr(modifier, render))
        scene.collection.objects.link(stand_in)
        with live.paused():
            scene.view_layers[0].update()
        depsgraph = scene.view_layers[0].depsgraph
        mesh = bpy.data.meshes.new_from_object(
            stand_in.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
        )
    finally:
        bpy.data.batch_remove([stand_in, scene])
    results.clear(mesh)
    return mesh


def are_current(modifier: Any, source: str) -> bool:
    """A duplicated object starts out with its original's carriers, and needs its own."""
    carriers = of(modifier)
    return bool(carriers) and all(c.users == 1 and c.is_editable and c.data.get(SOURCE) == source for c in carriers)


def rebuild(obj: Any, builders: list[Any], frame: int, source: str) -> None:
    modifier = stack.find(obj)
    modes = INPUTS if any(map(_differs_in_render, builders)) else ["VIEWPORT"]
    made = {}
    for mode in modes:
        mesh = rest_mesh(obj, builders, frame, mode)
        mesh.name, mesh[SOURCE] = f".{obj.name} Noiseloom", source
        mesh.materials.clear()
        carrier = made[INPUTS[mode]] = bpy.data.objects.new(mesh.name, mesh)
        # Appending the object brings its carriers into the scene.
        carrier.hide_viewport = carrier.hide_render = carrier.hide_select = True
    replace(modifier, made)


def replace(modifier: Any, carriers: dict[str, Any]) -> None:
    _dropped.update(carrier.session_uid for carrier in of(modifier))
    stack.set_inputs(modifier, {name: carriers.get(name) for name in INPUTS.values()})


def sweep(*_: Any) -> None:
    """Delete the carriers that were replaced. Never after an evaluation: other handlers still read its datablocks."""
    if _dropped and threading.current_thread() is threading.main_thread():
        unused = [obj for obj in bpy.data.objects if obj.session_uid in _dropped and not obj.users and obj.is_editable]
        _dropped.clear()
        bpy.data.batch_remove([*unused, *(obj.data for obj in unused if obj.data.users == 1)])


def leave_scenes(modifier: Any) -> None:
    for carrier in of(modifier):
        if carrier.users > 1:
            for collection in carrier.users_collection:
                collection.objects.unlink(carrier)


HANDLERS = tuple((event, sweep) for event in ("depsgraph_update_pre", "frame_change_pre", "save_pre"))
