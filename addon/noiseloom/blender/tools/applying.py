"""End a displacement: remove it, or turn it into a plain mesh."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...geometry.displacement import Result, displace
from ...geometry.surface import Surface
from ..data import (
    applied_meshes,
    built_meshes,
    custom_normals,
    datablocks,
    displacement_inputs,
    mesh_data,
    mesh_results,
    modifiers,
)
from ..data.attribute_names import NORMAL
from ..data.modifiers import CARRIERS, DISPLACE, FRAMES, HARMLESS_TO_NORMALS
from ..data.types import Depsgraph, Modifier, Object, Scene, Texture, blend_data
from ..live import carriers, scheduler
from ..live.borrowers import Borrower
from ..nodes import modifier_groups, modifier_stack


class Plan(NamedTuple):
    obj: Object
    texture: Texture
    use_normals: bool
    is_exact: bool  # Whether the modifiers that stay can carry exact normals.
    surface: Surface
    result: Result


def remove(obj: Object) -> None:
    spare = modifiers.carriers(obj, (*CARRIERS, *FRAMES))
    for modifier in modifiers.with_role(obj, DISPLACE):
        # Blender 5.2 leaves a user on each input of a modifier that is removed.
        modifiers.set_inputs(modifier, dict.fromkeys((*CARRIERS, *FRAMES, "Coordinates")))
        obj.modifiers.remove(modifier)
    modifier_stack.keep_follower(obj, is_wanted=False)
    carriers.delete_unused(spare)
    obj.property_unset("noiseloom")
    twins = blend_data().objects if datablocks.is_shared(obj.data) else ()
    if not any(twin.data == obj.data and modifiers.find(twin) for twin in twins):
        mesh_results.clear(obj.data)
    modifier_groups.delete_unused()


def _applied_builders(obj: Object) -> list[Modifier]:
    """Apply gives what would have rendered. A modifier for the viewport only stays in the stack."""
    return [modifier for modifier in modifiers.stack(obj).builders if modifier.show_render]


def _copies(obj: Object) -> list[Modifier]:
    return [m for m in modifiers.stack(obj).after if modifiers.role(m) == DISPLACE and m.show_render]


def check(obj: Object) -> None:
    """Refuse what Apply would lose or change."""
    builders, stack = _applied_builders(obj), modifiers.stack(obj)
    if reason := scheduler.problem(obj):
        raise ValueError(reason)
    if builders and obj.data.shape_keys:
        raise ValueError(f"its shape keys would be lost in applying the {builders[0].name} modifier with it")
    earlier = stack.before[: stack.before.index(builders[-1])] if builders else []
    # A rig is meant to move the finished mesh. Any other deformer shapes what the builders get.
    if shaping := [modifier.name for modifier in earlier if modifier.type in modifiers.DEFORMERS - {"ARMATURE"}]:
        raise ValueError(f"the {shaping[0]} modifier would end up after {builders[-1].name}; apply it first")
    if (copies := _copies(obj)) != stack.after[: len(copies)]:
        raise ValueError(f"move {copies[-1].name} up to the modifier that it is a copy of, or remove it")
    if not builders and not datablocks.is_local(obj.data):
        raise ValueError("its mesh is linked from another file; make the mesh local first")


def keep_finest_levels(obj: Object) -> None:
    """Where the viewport shows a finer mesh than renders get, Apply keeps that one."""
    for modifier in _applied_builders(obj):
        viewport, render = built_meshes.LEVELS.get(modifier.type, ("", ""))
        if viewport and getattr(modifier, viewport) > getattr(modifier, render):
            setattr(modifier, render, getattr(modifier, viewport))


def plan(obj: Object, scene: Scene, depsgraph: Depsgraph) -> Plan:
    """Work the result out, changing nothing."""
    inputs, builders, copies = displacement_inputs.read(obj, scene, depsgraph), _applied_builders(obj), _copies(obj)
    inputs = inputs._replace(settings=replace(inputs.settings, strength=inputs.settings.strength * (1 + len(copies))))
    mesh = built_meshes.rest_mesh(obj, builders, scene, for_render=True) if builders else obj.data
    try:
        surface = displacement_inputs.survey(obj, mesh)
    finally:
        if builders:
            blend_data().meshes.remove(mesh)
    later = {modifier.type for modifier in modifiers.stack(obj).after if modifier not in copies}
    is_exact = later <= {"ARMATURE", *HARMLESS_TO_NORMALS} and not scheduler.readers(obj, Borrower)
    return Plan(obj, obj.noiseloom.recipe, obj.noiseloom.use_normals, is_exact, surface, displace(surface, *inputs))


def carry_out(plan: Plan, scene: Scene) -> None:
    obj, before, builders = plan.obj, modifiers.stack(plan.obj).before, _applied_builders(plan.obj)
    remove(obj)
    if builders:
        if built_meshes.make_more_than_a_mesh(obj, builders, scene):
            _split_off_instances(obj, [modifier.name for modifier in before[: before.index(builders[-1]) + 1]])
        _apply_builders(obj, builders, scene)
    elif datablocks.is_shared(obj.data):
        obj.data = obj.data.copy()
        mesh_results.clear(obj.data)
    mesh, offset = obj.data, plan.result.offset[: plan.surface.vertex_count]
    mesh_results.write_attributes(mesh, plan.surface, plan.result)
    mesh_data.write(mesh, "position", mesh_data.read(mesh, "position") + offset)
    for key in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        points = mesh_data.items(key.points, "co", 3, np.float32)
        key.points.foreach_set("co", (points + offset).ravel())
    mesh.update()
    if plan.use_normals:
        _shade(plan)
    applied_meshes.mark(mesh, plan.texture)


def _shade(plan: Plan) -> None:
    mesh = plan.obj.data
    has_own, domain = mesh.has_custom_normals, mesh.attributes[NORMAL].domain
    mesh.shade_smooth()
    # Setting normals also marks the creases as sharp, which Blender's own normals need as well.
    if plan.is_exact or (domain == "CORNER" and not has_own):
        custom_normals.store(mesh, mesh_data.read(mesh, NORMAL), domain)
        if not plan.is_exact:
            mesh_data.remove(mesh, [custom_normals.NAME])


def _apply_builders(obj: Object, builders: list[Modifier], scene: Scene) -> None:
    cage, obj.data = obj.data, built_meshes.rest_mesh(obj, builders, scene, for_render=True)
    for key, value in cage.items():
        if not key.startswith("noiseloom_"):
            obj.data[key] = value
    if not cage.users and cage.is_editable:
        name = cage.name
        blend_data().meshes.remove(cage)
        obj.data.name = name
    for modifier in builders:
        used = modifiers.datablocks_of(modifier)
        obj.modifiers.remove(modifier)
        for block in used:
            datablocks.keep_if_unused(block)


def _split_off_instances(obj: Object, names: list[str]) -> None:
    """A mesh cannot hold instances, so a child object goes on making them with the same mesh and modifiers."""
    child = obj.copy()
    child.name, child.parent = f"{obj.name} Instances", obj
    for modifier in [m for m in child.modifiers if m.name not in names or m.type == "PARTICLE_SYSTEM"]:
        child.modifiers.remove(modifier)
    modifier_stack.add(child, modifier_groups.WITHOUT_MESH)
    child.constraints.clear()
    child.constraints.new("COPY_TRANSFORMS").target = obj  # type: ignore[attr-defined]  # It overrides copied keyframes.
    for collection in obj.users_collection:
        collection.objects.link(child)
    child.select_set(False)
