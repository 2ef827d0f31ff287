"""Hidden copies of a mesh that hold the attributes when the object's own mesh cannot.

That is when modifiers before ours, such as a Subdivision, build another mesh, when the mesh is shared or linked,
and when an animation is baked. A render may get a finer mesh than the viewport, and then has its own carrier.
"""

from functools import partial
from typing import Any

import bpy

from .. import datablocks, live, undo_guard
from . import building, inputs, results, stack

INPUTS = ("Viewport Carrier", "Render Carrier")
SOURCE = "noiseloom_source"  # on a carrier's mesh: a checksum of what it was built from
CONTENT = "noiseloom_content"  # and one of what came of that
_dropped: set[int] = set()


def is_needed(obj: Any, builders: list[Any]) -> bool:
    return bool(builders) or datablocks.is_shared(obj.data) or not datablocks.is_local(obj.data)


def of(modifier: Any) -> list[Any]:
    return [carrier for name in INPUTS if (carrier := stack.get_input(modifier, name))]


def update(obj: Any, builders: list[Any], scene: Any, source: str, may_have_changed: bool) -> None:
    """`may_have_changed` says that the builders might now make another mesh of the same source."""
    modifier = stack.find(obj)
    old = of(modifier)
    # A duplicated object starts out with its original's carriers, and needs its own.
    are_current = bool(old) and all(c.users == 1 and c.is_editable and c.data.get(SOURCE) == source for c in old)
    if are_current and not may_have_changed:
        return
    uses = (False, True)[: 1 + building.differ_in_render(builders)]
    meshes = [building.rest_mesh(obj, builders, scene, for_render) for for_render in uses]
    try:
        contents = [str(inputs.fingerprint(obj, mesh)) for mesh in meshes]
        if not (are_current and contents == [carrier.data.get(CONTENT) for carrier in old]):
            replace(modifier, [_carrier(obj, *pair, source) for pair in zip(meshes, contents, strict=True)])
    finally:
        bpy.data.batch_remove([mesh for mesh in meshes if not mesh.users])
    if not datablocks.is_shared(obj.data):
        results.clear(obj.data)


def _carrier(obj: Any, mesh: Any, content: str, source: str) -> Any:
    mesh.name, mesh[SOURCE], mesh[CONTENT] = f".{obj.name} Noiseloom", source, content
    mesh.materials.clear()
    carrier = bpy.data.objects.new(mesh.name, mesh)
    # Appending the object brings its carriers into the scene.
    carrier.hide_viewport = carrier.hide_render = carrier.hide_select = True
    return carrier


def replace(modifier: Any, carriers: list[Any]) -> None:
    old = of(modifier)
    stack.set_inputs(modifier, dict.fromkeys(INPUTS))
    for name, carrier in zip(INPUTS, carriers, strict=False):
        undo_guard.link(modifier.id_data, partial(_get, name), partial(_set, name), carrier)
    for carrier in old:
        if not carrier.users and carrier.is_editable:
            _dropped.add(carrier.session_uid)
            carrier.data.clear_geometry()  # a long render may drop one per frame before any is swept
            carrier.data.pop(SOURCE, None)  # undo may bring it back as it is now


def _get(name: str, obj: Any) -> Any:
    return stack.get_input(_modifier(obj), name)


def _set(name: str, obj: Any, carrier: Any) -> None:
    stack.set_inputs(_modifier(obj), {name: carrier})


def _modifier(obj: Any) -> Any:
    if modifier := stack.find(obj):
        return modifier
    raise LookupError(f"{obj.name} is not displaced")


def _drop_unused(*_: Any) -> None:
    """Undo may bring back a carrier without the pointer to it."""
    objects: Any = bpy.data.objects
    _dropped.update(obj.session_uid for obj in objects if not obj.users and obj.data and CONTENT in obj.data)


def sweep(*_: Any) -> None:
    """Delete the carriers that were replaced. Never after an evaluation: other handlers still read its datablocks."""
    if _dropped and live.is_main_thread():
        unused: list[Any] = [obj for obj in bpy.data.objects if obj.session_uid in _dropped and not obj.users]
        _dropped.clear()
        bpy.data.batch_remove([*unused, *(obj.data for obj in unused)])


def leave_scenes(modifier: Any) -> None:
    for carrier in of(modifier):
        if carrier.users > 1:
            for collection in carrier.users_collection:
                collection.objects.unlink(carrier)


HANDLERS = (
    *((event, sweep) for event in ("depsgraph_update_pre", "frame_change_pre", "save_pre")),
    *((event, _drop_unused) for event in ("undo_post", "redo_post")),
)
