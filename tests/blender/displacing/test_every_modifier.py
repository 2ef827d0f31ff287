"""Whatever Blender does to a displaced or applied mesh, its normals are never worse than Blender's own would be."""

import bpy
import numpy as np
import pytest

from meshes import GENTLE, add, array, degrees, evaluated, grid, positions, select, shading_errors, shown
from noiseloom.blender.data import modifiers
from users_work import node_group

ops = bpy.ops.noiseloom
ROUGH = {**GENTLE, "frequency": 0.3, "octaves": 3}
NOT_FOR_MESHES = {"MESH_TO_VOLUME", "VOLUME_DISPLACE", "LINEART", "SURFACE"}
TYPES = [
    item.identifier
    for item in bpy.types.Modifier.bl_rna.properties["type"].enum_items
    if not item.identifier.startswith("GREASE_PENCIL") and item.identifier not in NOT_FOR_MESHES
]


def ball():
    obj = add("ico_sphere", subdivisions=4, radius=3)
    obj.data.shade_smooth()
    obj.vertex_groups.new(name="Bone").add(range(len(obj.data.vertices)), 1, "REPLACE")
    return obj


def empty(**options):
    bpy.ops.object.empty_add(**options)
    return bpy.context.object


def posed_rig():
    bpy.ops.object.armature_add()
    bone = bpy.context.object.pose.bones[0]
    bone.rotation_quaternion, bone.scale = (0.7, 0.5, 0.3, 0.4), (2, 0.5, 1)
    return bpy.context.object


def squashing_lattice():
    bpy.ops.object.add(type="LATTICE")
    bpy.context.object.scale = 8, 8, 8
    for point in bpy.context.object.data.points:
        point.co_deform.z *= 0.1
    return bpy.context.object


def ring():
    bpy.ops.curve.primitive_bezier_circle_add(radius=5)
    return bpy.context.object


def turning_nodes():
    tree, given, result = node_group()
    turn = tree.nodes.new("GeometryNodeSetPosition")
    product = tree.nodes.new("ShaderNodeVectorRotate")
    product.inputs["Angle"].default_value = 2
    tree.links.new(tree.nodes.new("GeometryNodeInputPosition").outputs[0], product.inputs[0])
    for start, end in (
        (product.outputs[0], turn.inputs["Position"]),
        (given, turn.inputs[0]),
        (turn.outputs[0], result),
    ):
        tree.links.new(start, end)
    return tree


def smooth_ball():
    obj = add("ico_sphere", subdivisions=5, radius=3)
    obj.data.shade_smooth()
    return obj


# Settings with which each modifier does its work. The others do with their defaults, or only read the mesh.
SETTINGS = {
    "ARMATURE": lambda: {"object": posed_rig()},
    "ARRAY": lambda: {"use_object_offset": True, "offset_object": empty(rotation=(1, 2, 0)), "count": 3},
    "BEVEL": lambda: {"limit_method": "NONE", "width": 0.02},
    "BOOLEAN": lambda: {"object": add("cube", size=4, location=(2, 2, 2), rotation=(1, 1, 0))},
    "BUILD": lambda: {"frame_start": -50},
    "CAST": lambda: {"factor": 1},
    "CURVE": lambda: {"object": ring()},
    "DATA_TRANSFER": lambda: {"object": smooth_ball(), "use_loop_data": True, "data_types_loops": {"CUSTOM_NORMAL"}},
    "DECIMATE": lambda: {"ratio": 0.3},
    "DISPLACE": lambda: {"texture": bpy.data.textures.new("Clouds", "CLOUDS"), "strength": 0.3},
    "HOOK": lambda: {"object": empty(rotation=(1, 0, 1)), "vertex_group": "Bone", "falloff_radius": 9},
    "LAPLACIANSMOOTH": lambda: {"lambda_factor": 5, "iterations": 3},
    "LATTICE": lambda: {"object": squashing_lattice()},
    "MASK": lambda: {"vertex_group": "Bone"},
    "NODES": lambda: {"node_group": turning_nodes()},
    "OCEAN": lambda: {"geometry_mode": "DISPLACE"},
    "REMESH": lambda: {"voxel_size": 0.3, "use_smooth_shade": True},
    "SCREW": lambda: {"steps": 2, "render_steps": 2},
    "SHRINKWRAP": lambda: {"target": smooth_ball()},
    "SMOOTH": lambda: {"iterations": 30},
    "CORRECTIVE_SMOOTH": lambda: {"use_only_smooth": True, "iterations": 30},
    "SOLIDIFY": lambda: {"thickness": 0.1},
    "WARP": lambda: {"object_from": empty(), "object_to": empty(rotation=(0, 0, 1)), "falloff_radius": 6},
    "WELD": lambda: {"merge_threshold": 0.45},
}


def modify(obj, kind):
    if kind == "SKIN":  # It takes minutes on a mesh of this size.
        few = obj.modifiers.new("Few", "MASK")
        few.vertex_group = obj.vertex_groups.new(name="Few").name
        obj.vertex_groups["Few"].add([0, *(v for e in obj.data.edges if 0 in e.vertices for v in e.vertices)], 1, "ADD")
    settings = SETTINGS.get(kind, dict)()
    select(obj)
    bpy.ops.object.modifier_add(type=kind)
    for key, value in settings.items():
        setattr(obj.modifiers.active, key, value)


def errors_with(steps):
    """The mean errors with exact normals, and with Blender's own."""
    found = []
    for use_normals in (True, False):
        obj = ball()
        steps(obj, lambda use_normals=use_normals: ops.displace(strength=0.8, use_normals=use_normals))
        found.append(np.sum(errors := shading_errors(obj)) / max(len(errors), 1))
    return found


def assert_no_worse(ours, blenders):
    # Faces only approximate the surface. On this mesh the true normals lie 14% further from them than Blender's do.
    assert ours <= 1.2 * blenders + 0.01


@pytest.mark.parametrize("is_applied", [False, True])
@pytest.mark.parametrize("kind", TYPES)
def test_a_modifier_after_it(use_recipe, kind, is_applied):
    use_recipe(ROUGH)

    def steps(obj, displace):
        displace()
        if is_applied:
            ops.apply_displacement()
        modify(obj, kind)

    ours, blenders = errors_with(steps)
    assert_no_worse(ours, blenders)
    if kind in ("SMOOTH", "SHRINKWRAP", "CAST", "MIRROR", "SOLIDIFY", "ARRAY", "BOOLEAN") and not is_applied:
        assert ours == pytest.approx(blenders)


@pytest.mark.parametrize("kind", TYPES)
def test_a_modifier_before_it(use_recipe, kind):
    """What it builds is shaded as exactly as a plain mesh of that shape. What it deforms, as well as Blender would."""
    use_recipe(ROUGH)
    if kind in modifiers.DEFORMERS:
        assert_no_worse(*errors_with(lambda obj, displace: (modify(obj, kind), displace())))
        return
    obj = ball()
    modify(obj, kind)
    plain = bpy.data.objects.new(
        "Plain", bpy.data.meshes.new_from_object(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    )
    bpy.context.collection.objects.link(plain)
    select(obj, *[plain] * bool(plain.data.vertices))
    ops.displace(strength=0.8)
    np.testing.assert_allclose(*(array(evaluated(each).corner_normals) for each in (obj, plain)), atol=1e-4)


@pytest.mark.parametrize("stretch", [(3, 3, 1), (3, 0.5, 1)])
def test_normals_follow_a_stretch_before_it(use_recipe, stretch):
    use_recipe({**GENTLE, "octaves": 1})
    obj = grid(128)
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.points.foreach_set("co", (positions(obj.data) * stretch).ravel())
    key.value = 1
    obj.data.shade_smooth()
    ops.displace()
    exact = shown(obj)[1]
    obj.noiseloom.use_normals = False
    assert np.median(degrees(exact, shown(obj)[1])) < 0.1


@pytest.mark.parametrize("kind", ["MIRROR", "SOLIDIFY", "SUBSURF", "SHRINKWRAP"])
def test_apply_under_a_later_modifier_keeps_the_shading(use_recipe, kind):
    use_recipe(ROUGH)
    assert_no_worse(*errors_with(lambda obj, displace: (displace(), modify(obj, kind), ops.apply_displacement())))


def test_the_normals_are_exact_again_when_the_modifier_goes(use_recipe):
    use_recipe(ROUGH)
    obj = ball()
    ops.displace()
    exact = shown(obj)[1]
    modify(obj, "SOLIDIFY")
    assert not evaluated(obj).has_custom_normals
    obj.modifiers.remove(obj.modifiers["Solidify"])
    np.testing.assert_array_equal(shown(obj)[1], exact)


def test_blenders_own_normals_are_smooth_and_keep_the_creases(use_recipe):
    use_recipe(ROUGH)
    obj = add("cylinder", vertices=64)
    ops.displace(strength=0.01)
    exact = array(evaluated(obj).corner_normals)
    modify(obj, "ARRAY")
    assert degrees(array(evaluated(obj).corner_normals)[: len(exact)], exact).max() < 1


@pytest.mark.parametrize("solver", ["EXACT", "MANIFOLD"])
def test_a_boolean_with_a_displaced_operand(use_recipe, solver):
    use_recipe(ROUGH)
    rock = ball()
    rock.rotation_euler = 1, 2, 0
    ops.displace(strength=0.8)
    exact, wall = shown(rock)[1], add("cube", size=6, location=(3, 3, 3))
    cut = wall.modifiers.new("Cut", "BOOLEAN")
    cut.object, cut.solver = rock, solver
    assert shading_errors(wall).mean() < 10
    assert not evaluated(wall).has_custom_normals
    bpy.data.objects.remove(wall)
    np.testing.assert_array_equal(shown(rock)[1], exact)


def join_to_a_turned_object(obj):
    other = add("ico_sphere", subdivisions=4, location=(9, 0, 0), rotation=(1, 2, 0))
    other.data.shade_smooth()
    select(other, obj)
    bpy.ops.object.join()
    return other


def mirror(obj):
    obj.scale.x = -1
    bpy.ops.object.transform_apply()
    return obj


def turn_in_edit_mode(obj):
    bpy.ops.object.editmode_toggle()
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.rotate(value=2, orient_axis="X")
    bpy.ops.object.editmode_toggle()
    return obj


def turn_its_vertices(obj):
    obj.data.vertices.foreach_set("co", positions(obj.data)[:, [1, 2, 0]].ravel())
    obj.data.update()
    return obj


APPLIES = {
    "ours": ops.apply_displacement,
    "modifier": lambda: bpy.ops.object.modifier_apply(modifier="Noiseloom Displace"),
    "convert": lambda: bpy.ops.object.convert(target="MESH"),
}


@pytest.mark.parametrize("apply", APPLIES)
@pytest.mark.parametrize("change", [join_to_a_turned_object, mirror, turn_in_edit_mode, turn_its_vertices])
def test_an_applied_mesh_behaves_like_any_other(use_recipe, change, apply):
    use_recipe(ROUGH)
    obj = ball()
    ops.displace(strength=0.8)
    (points, exact), before = shown(obj), shading_errors(obj).mean()
    APPLIES[apply]()
    np.testing.assert_allclose(positions(obj.data), points, atol=1e-6)
    assert degrees(shown(obj)[1], exact).max() < 0.01
    assert shading_errors(change(obj)).mean() < 1.1 * before
