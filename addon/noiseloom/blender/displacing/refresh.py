"""Bring displaced objects up to date, redoing only what a change touched."""

import sys
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...geometry.surface import Surface
from .. import live
from . import building, carriers, inputs, masks, mesh_data, node_groups, results, stack

_ANY_MOMENT = ()


@dataclass
class _Memory:
    """What is known of one object. It holds no Blender data, which undo would invalidate."""

    moment: tuple[float, ...] | None = None  # the frame and its rate for which it is up to date
    outline: object = None  # what `source` was computed for
    source: str = ""  # a checksum of everything that its surface depends on
    surfaces: dict[tuple[int, str], Surface] = field(default_factory=dict)  # by mesh and source
    problem: str = ""
    expects_echo: bool = False  # Blender is about to report our own change as an edit of the mesh


_memories: dict[int, _Memory] = {}


def problem(obj: Any) -> str:
    """Why the object's displacement is not up to date, if it is not."""
    return _memories.get(obj.session_uid, _Memory()).problem


def holders(obj: Any) -> list[Any]:
    """The meshes that hold the object's attributes, the viewport's first."""
    return [carrier.data for carrier in carriers.of(stack.find(obj))] or [obj.data]


def surface(obj: Any, mesh: Any) -> Surface:
    """Of one of its `holders`, as of the last evaluation."""
    memory = _memories.get(obj.session_uid, _Memory())
    is_followed = memory.outline is not None and not memory.problem
    return (is_followed and memory.surfaces.get((mesh.session_uid, memory.source))) or inputs.survey(obj, mesh)


def is_being_edited(obj: Any) -> bool:
    return bool(obj.data.is_editmode or obj.mode == "SCULPT")


def _displaced_objects() -> list[Any]:
    if not any(tree.get(node_groups.ROLE) for tree in bpy.data.node_groups):
        return []
    return [
        obj
        for obj in bpy.data.objects
        if any(map(stack.role, obj.modifiers)) and obj.type == "MESH" and obj.is_editable
    ]


def _moment(scene: Any) -> tuple[float, ...]:
    return scene.frame_current_final, scene.render.fps, scene.render.fps_base


def follow(scene: Any, depsgraph: Any) -> None:
    objects = _displaced_objects()
    for uid in _memories.keys() - {obj.session_uid for obj in objects}:
        del _memories[uid]
    if not objects:
        return
    updates = {update.id.original.session_uid: update.is_updated_geometry for update in depsgraph.updates}
    up_to_date = (_moment(scene), _ANY_MOMENT)
    for obj in objects:
        memory = _memories.setdefault(obj.session_uid, _Memory())
        is_echo, memory.expects_echo = memory.expects_echo, False
        if updates.get(obj.data.session_uid) and not is_echo:
            memory.outline = None
        if is_being_edited(obj) or not obj.evaluated_get(depsgraph).is_evaluated:
            memory.moment = memory.outline = None
            if obj.hide_viewport and not obj.hide_render and obj.name in scene.objects:
                live.protect_renders(scene)  # only a render will update it
            continue
        sources = (obj, obj.data, obj.noiseloom.recipe, obj.noiseloom.space_object)
        if memory.moment not in up_to_date or any(block and block.session_uid in updates for block in sources):
            _try_refresh(obj, scene, depsgraph, was_evaluated=bool(updates.get(obj.session_uid)) and not is_echo)


def refresh_early(obj: Any, scene: Any) -> None:
    """For a change of settings that no unevaluated edit of the mesh can accompany.

    Blender reports any change to an object as one to its mesh too. Left to `follow`, that costs a checksum of the
    mesh and a second run of the modifiers.
    """
    if stack.find(obj) and not is_being_edited(obj):
        with live.paused():
            _try_refresh(obj, scene, None)
        _memories[obj.session_uid].expects_echo = True
        obj.update_tag(refresh={"OBJECT"})  # so that there is one even if nothing changed


def _try_refresh(obj: Any, scene: Any, depsgraph: Any, was_evaluated: bool = False) -> None:
    """A handler has nobody to raise to: the last result stays, and the panel and the console say why."""
    before = problem(obj)
    try:
        refresh(obj, scene, depsgraph, was_evaluated)
    except ValueError as error:
        _memories[obj.session_uid].problem = str(error)
        if str(error) != before:
            print(f"Noiseloom cannot update {obj.name}: {error}", file=sys.stderr)


@masks.unchanging()
def refresh(obj: Any, scene: Any, depsgraph: Any, was_evaluated: bool = False, needs_carrier: bool = False) -> None:
    """Without a depsgraph, from the originals. `was_evaluated` says that Blender has just run its modifiers."""
    memory, modifier = _memories.setdefault(obj.session_uid, _Memory()), stack.find(obj)
    memory.moment = _moment(scene)
    if modifier is None:  # the user removed or applied it
        stack.keep_follower(obj, is_wanted=False)
        return
    builders, is_posed, _ = neighbours = stack.neighbours(obj)
    carriers.leave_scenes(modifier)
    if not stack.get_input(modifier, "Baked"):
        job, is_predictable = inputs.job(obj, scene, depsgraph), building.are_predictable(builders)
        is_keyed = obj.animation_data or obj.noiseloom.recipe.animation_data
        if not job.recipe.moves():
            memory.moment = _ANY_MOMENT
        if memory.moment or is_keyed or job.to_noise is not None or not is_predictable:
            live.protect_renders(scene)
        source = _source(obj, builders, depsgraph, memory)
        if not (needs_carrier or carriers.is_needed(obj, builders)):
            carriers.replace(modifier, [])
        elif scene.render.use_lock_interface or live.is_main_thread():
            carriers.update(obj, builders, scene, source, may_have_changed=was_evaluated and not is_predictable)
        _compute(obj, job, source, is_posed, memory)
    stack.configure(obj, neighbours, any(map(results.has_corner_normals, holders(obj))))
    memory.problem = ""


def _source(obj: Any, builders: list[Any], depsgraph: Any, memory: _Memory) -> str:
    chosen, mesh, evaluated = obj.noiseloom, obj.data, live.at_frame(obj, depsgraph).modifiers
    settings = building.settings_checksum([evaluated.get(modifier.name, modifier) for modifier in builders])
    reading = (chosen.mask, chosen.invert_mask, chosen.space == "UV" and chosen.uv_map, settings)
    outline = (mesh.session_uid, len(mesh.vertices), obj.vertex_groups.keys(), reading)
    if memory.outline != outline:
        if builders:
            names = [chosen.mask, *(getattr(modifier, "vertex_group", "") for modifier in builders)]
            weights = [masks.weights(obj, mesh, name) for name in names if name in obj.vertex_groups]
            checksum = mesh_data.fingerprint(mesh, mesh_data.own_attributes(mesh), *weights)
        else:
            checksum = inputs.fingerprint(obj, mesh)
        memory.outline, memory.source = outline, repr((checksum, reading))
    return memory.source


def _compute(obj: Any, job: inputs.Job, source: str, is_posed: bool, memory: _Memory) -> None:
    stamp = results.stamp(job, source, is_posed)
    meshes = {(mesh.session_uid, source): mesh for mesh in holders(obj)}
    memory.surfaces = {key: kept for key, kept in memory.surfaces.items() if key in meshes}
    for key, mesh in meshes.items():
        if results.is_current(mesh, stamp):
            continue
        if key not in memory.surfaces:
            memory.surfaces[key] = inputs.survey(obj, mesh)
        results.store(mesh, memory.surfaces[key], job, stamp, is_posed)


def _refresh_all(*_: Any) -> None:
    """Hidden objects and other scenes too. A file must render without the add-on, and a linked recipe may change."""
    if objects := _displaced_objects():
        depsgraph = bpy.context.evaluated_depsgraph_get()
        with live.paused():
            for obj in objects:
                if obj.users_scene and not obj.data.is_editmode:
                    is_here = bpy.context.scene in obj.users_scene
                    _try_refresh(obj, bpy.context.scene if is_here else obj.users_scene[0], depsgraph)


def _after_undo(*_: Any) -> None:
    for memory in _memories.values():
        memory.moment, memory.outline, memory.expects_echo = None, None, False


def stop(*_: Any) -> None:
    _memories.clear()


HANDLERS = (
    *live.handlers(follow),
    ("save_pre", _refresh_all),
    ("load_post", _refresh_all),
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("load_pre", stop),
)
