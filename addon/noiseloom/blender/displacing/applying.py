"""Turn a displacement into a plain mesh."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...geometry.displacement import Result, displace
from ...geometry.surface import Surface
from .. import datablocks
from . import building, inputs, mesh_data, results, stack
from .node_groups import NORMAL, OFFSET


class Plan(NamedTuple):
    obj: Any
    scene: Any
    builders: list[str]
    is_deformed: bool
    use_normals: bool
    surface: Surface
    result: Result


def plan(obj: Any, scene: Any, depsgraph: Any) -> Plan:
    """Work everything out, changing nothing."""
    builders, is_posed, is_followed = stack.neighbours(obj)
    if builders and obj.data.shape_keys:
        raise ValueError(f"its shape keys would be lost in applying the {builders[0].name} modifier with it")
    if hidden := [modifier.name for modifier in builders if not modifier.show_viewport]:
        raise ValueError(f"the {hidden[0]} modifier is hidden in the viewport; show or remove it first")
    earlier = obj.modifiers[: obj.modifiers.find(builders[-1].name)] if builders else []
    # A rig is meant to move the finished mesh; any other deformer shapes what the builders get.
    if shaping := [modifier.name for modifier in earlier if modifier.type in stack.DEFORMERS - {"ARMATURE"}]:
        raise ValueError(f"the {shaping[0]} modifier would end up after {builders[-1].name}; apply it first")
    if not builders and not datablocks.is_local(obj.data):
        raise ValueError("its mesh is linked from another file; make the mesh local first")
    job = inputs.job(obj, scene, depsgraph)
    mesh = building.rest_mesh(obj, builders, scene) if builders else obj.data
    try:
        surface = inputs.survey(obj, mesh)
    finally:
        if builders:
            bpy.data.meshes.remove(mesh)
    names = [modifier.name for modifier in builders]
    return Plan(
        obj,
        scene,
        names,
        is_posed or is_followed,
        obj.noiseloom.use_normals,
        surface,
        displace(surface, *job),
    )


def carry_out(plan: Plan) -> None:
    """The object's own displacement must be gone. Height and slope stay, since materials read them."""
    obj, builders = plan.obj, [plan.obj.modifiers[name] for name in plan.builders]
    if builders:
        old, obj.data = obj.data, building.rest_mesh(obj, builders, plan.scene)
        if not old.users and old.is_editable:
            name = old.name
            bpy.data.meshes.remove(old)
            obj.data.name = name
        for modifier in builders:
            obj.modifiers.remove(modifier)
    elif datablocks.is_shared(obj.data):
        obj.data = obj.data.copy()
        results.clear(obj.data)
    mesh, offset = obj.data, plan.result.offset[: plan.surface.vertex_count]
    results.write_attributes(mesh, plan.surface, plan.result)
    mesh_data.write(mesh, "position", mesh_data.read(mesh, "position") + offset)
    for key in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        points = np.empty(offset.size, np.float32)
        key.points.foreach_get("co", points)
        key.points.foreach_set("co", points + offset.ravel())
    normals, domain = mesh_data.read(mesh, NORMAL), mesh.attributes[NORMAL].domain
    mesh_data.remove(mesh, [OFFSET, NORMAL, "custom_normal"])
    mesh.update()
    if plan.use_normals:
        mesh.shade_smooth()
        if not plan.is_deformed:
            mesh_data.write(mesh, "custom_normal", normals, domain)
        elif domain == "CORNER":  # Blender turns only its own 16-bit normals with a deformation
            mesh.normals_split_custom_set(normals)
        else:
            mesh.normals_split_custom_set_from_vertices(normals)
    mesh.update()
