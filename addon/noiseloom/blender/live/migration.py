"""Bring what Noiseloom 0.2 and earlier stored (format 1) to the present format, when it is first seen.

That covers opening a file, appending from one, and enabling the add-on with one open.
"""

from functools import partial

import numpy as np

from ..data import applied_meshes, displacement_inputs, images, mesh_data, mesh_results, modifiers, pixels
from ..data.attribute_names import ANCHOR, HEIGHT, NORMAL, OFFSET, REST, RESULTS
from ..data.modifiers import CARRIERS, FRAMES
from ..data.types import Image, NodeTree, Object
from ..nodes import group_writer, modifier_groups
from . import baked_frames, undo_guard


def slots(obj: Object) -> tuple[str, ...]:
    """The inputs for carriers that the object's modifier has."""
    return (*CARRIERS, *FRAMES) if group_writer.is_current(modifiers.ours(obj).node_group) else CARRIERS


def was_applied(obj: Object) -> bool:
    """Format 1 did not mark an applied mesh, but only such a mesh has heights without offsets."""
    attributes = obj.data.attributes
    is_unmarked = HEIGHT in attributes and OFFSET not in attributes and not applied_meshes.is_applied(obj)
    is_live = mesh_results.STATE in obj.data or mesh_results.CONTENT in obj.data
    return is_unmarked and obj.data.is_editable and not is_live


def upgrade_object(obj: Object) -> None:
    if was_applied(obj):
        applied_meshes.adopt(obj)
    old = [m for m in obj.modifiers if modifiers.role(m) and not group_writer.is_current(m.node_group)]
    for modifier in old:
        tree = modifier_groups.group(str(modifiers.role(modifier)))
        undo_guard.link(obj, partial(_get_group, modifier.name), partial(_set_group, modifier.name, {}), tree)
    if old and modifiers.find(obj):
        for mesh in modifiers.result_meshes(obj):
            for name in (REST, ANCHOR):
                if mesh.is_editable and name[1:] in mesh.attributes:
                    mesh.attributes[name[1:]].name = name
        if modifiers.is_baked(obj):
            _upgrade_frames(obj)


def _get_group(name: str, obj: Object) -> NodeTree:
    return obj.modifiers[name].node_group


def _set_group(name: str, known: dict[str, object], obj: Object, tree: NodeTree) -> None:
    """Blender matches inputs by position, so they are carried over by name. `known` keeps those that a group lacks."""
    modifier = obj.modifiers[name]
    inputs = {key: modifiers.get_input(modifier, key) for key in _defaults(modifier.node_group)}
    objects = {key: value for key, value in inputs.items() if isinstance(value, Object)}
    known |= inputs | dict.fromkeys(objects)
    modifiers.set_inputs(modifier, dict.fromkeys(objects))
    modifier.node_group = tree
    modifiers.set_inputs(modifier, {key: (known | objects).get(key, blank) for key, blank in _defaults(tree).items()})


def _defaults(tree: NodeTree) -> dict[str, object]:
    return {item.name: item.default_value for item in tree.interface.items_tree if hasattr(item, "default_value")}


def _upgrade_frames(obj: Object) -> None:
    """Each frame had four attributes of its own on the carriers, named with its number."""
    first, last = (modifiers.get_input(modifiers.ours(obj), f"{end} Frame") for end in ("First", "Last"))
    frames, stores = range(first, last + 1), []
    for carrier in modifiers.carriers(obj):
        mesh = carrier.data
        surface = displacement_inputs.survey_shape(mesh)
        stores.append(store := baked_frames.Store(mesh, surface, len(frames)))
        for number, frame in enumerate(frames):
            for name, out in zip(RESULTS, store.frame(number), strict=True):
                is_per_corner = name == NORMAL and surface.corner_samples is not None
                out[surface.corner_samples if is_per_corner else slice(surface.vertex_count)] = mesh_data.read(
                    mesh, f"{name}.{frame}"
                )
    baked_frames.attach(obj, stores, frames, frames)


def drop_old_frames(obj: Object) -> None:
    """This waits until the file is saved, since an undo right after the upgrade would need them again."""
    for carrier in modifiers.carriers(obj) if slots(obj) != CARRIERS else ():
        if carrier.is_editable and (
            names := [a.name for a in carrier.data.attributes if a.name.rpartition(".")[0] in RESULTS]
        ):
            carrier.animation_data_clear()
            mesh_data.remove(carrier.data, names[::-1])


def upgrade_image(image: Image) -> None:
    """The job was a list, and the checksums were sums over some of the rows."""
    state = image.noiseloom
    if state.version >= images.VERSION:
        return
    state.job, state.version = images.stored_job(image).to_json(), images.VERSION
    old, old_packed, state.checksum, state.packed_checksum = state.checksum, state.packed_checksum, "unknown", ""
    if not image.size[0] or (image.source == "GENERATED" and not image.is_dirty):
        return
    if image.source == "TILED":
        pixels.name_tiles(image)
    rows = pixels.read(image)[:: 4 if image.size[1] > 1024 else 1]
    total = str(rows.reshape(len(rows), -1).view(np.uint64).sum())
    # A tiled image has no sum to go by, but painting on one always turned Live off.
    if state.use_live if image.source == "TILED" else total == old:
        state.checksum = state.packed_checksum = pixels.present_checksum(image)
    elif total == old_packed and image.source != "TILED":
        state.packed_checksum = pixels.present_checksum(image)
