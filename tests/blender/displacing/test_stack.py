"""Displacement among other modifiers, shape keys and users of the mesh."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from meshes import GENTLE, add, array, attribute, degrees, evaluated, grid, positions, select, shown, value
from noiseloom.blender.data import modifiers

TURN = Euler((0.7, -0.4, 1.9)).to_matrix()


def subdivide(obj, levels, render_levels=None, **options):
    modifier = obj.modifiers.new("Subdivision", "SUBSURF")
    modifier.levels, modifier.render_levels = levels, render_levels or levels
    for key, setting in options.items():
        setattr(modifier, key, setting)
    return modifier


def rig(obj):
    bpy.ops.object.armature_add()
    armature = bpy.context.active_object
    obj.vertex_groups.new(name="Bone").add(range(len(obj.data.vertices)), 1, "REPLACE")
    obj.modifiers.new("Armature", "ARMATURE").object = armature
    select(obj)
    return armature


def pose(armature):
    bone = armature.pose.bones[0]
    bone.matrix = TURN.to_4x4() @ bone.bone.matrix_local


def assert_same(result, expected, turn=np.eye(3), tolerance=0.02):  # noqa: B008
    assert np.abs(result[0] - expected[0] @ np.transpose(turn)).max() < 1e-4
    assert degrees(result[1], expected[1] @ np.transpose(turn)).max() < tolerance


def test_a_subdivided_cube_gets_real_detail_and_keeps_its_original(use_recipe):
    use_recipe({**GENTLE, "octaves": 5})
    cube, plain = add("cube"), add("cube")
    for obj in cube, plain:
        subdivide(obj, 5)
    bpy.ops.object.modifier_apply(modifier="Subdivision")
    select(cube, plain)
    bpy.ops.noiseloom.displace()
    assert len(cube.data.vertices) == 8
    assert not any(a.name.startswith("noiseloom") for a in cube.data.attributes)
    assert_same(shown(cube), shown(plain))
    assert attribute(cube, "noiseloom_height") == pytest.approx(attribute(plain, "noiseloom_height"), abs=1e-5)
    assert set(bpy.context.scene.objects) == {cube, plain}
    assert len(bpy.data.scenes) == 1


def test_changing_the_levels_or_the_cage_updates_it(use_recipe):
    recipe = use_recipe({**GENTLE, "octaves": 1})
    obj = add("plane")
    bpy.ops.noiseloom.displace(strength=1)
    modifier = subdivide(obj, 2, subdivision_type="SIMPLE")
    obj.modifiers.move(1, 0)

    def stretch():
        obj.data.transform(Matrix.Diagonal((2, 1, 1, 1)))
        obj.data.update()

    for change, count in (
        (lambda: None, 25),
        (lambda: setattr(modifier, "levels", 4), 289),
        (stretch, 289),
        (lambda: obj.modifiers.remove(modifier), 4),
    ):
        change()
        points = shown(obj)[0]
        assert len(points) == count
        assert points[:, 2:] == pytest.approx(value(recipe, points * [1, 1, 0]), abs=1e-5)
    bpy.context.scene.frame_set(2)
    assert (len(bpy.data.objects), len(bpy.data.meshes)) == (1, 1)


def test_a_render_gets_the_detail_of_its_own_level(use_recipe, rendered):
    recipe = use_recipe({**GENTLE, "octaves": 1})
    obj = add("plane")
    subdivide(obj, 1, 4, subdivision_type="SIMPLE")
    bpy.ops.noiseloom.displace(strength=1)
    points = rendered(obj)
    assert len(points) == 289
    assert points[:, 2:] == pytest.approx(value(recipe, points * [1, 1, 0]), abs=1e-5)


def test_simplify_still_shows_the_displacement(use_recipe):
    recipe = use_recipe({**GENTLE, "octaves": 1})
    obj = add("plane")
    subdivide(obj, 4, subdivision_type="SIMPLE")
    bpy.ops.noiseloom.displace(strength=1)
    bpy.context.scene.render.use_simplify, bpy.context.scene.render.simplify_subdivision = True, 2
    points = shown(obj)[0]
    assert len(points) == 25
    assert points[:, 2:] == pytest.approx(value(recipe, points * [1, 1, 0]), abs=1e-5)


def test_a_modifier_for_renders_only_leaves_the_viewport_alone(use_recipe):
    use_recipe(GENTLE)
    obj = add("cylinder")
    subdivide(obj, 1, subdivision_type="SIMPLE")
    bpy.ops.noiseloom.displace()
    before = shown(obj)
    obj.modifiers.new("Triangulate", "TRIANGULATE").show_viewport = False
    obj.modifiers.move(2, 1)
    assert_same(shown(obj), before)


def test_apply_refuses_to_reorder_a_deformer(use_recipe):
    use_recipe(GENTLE)
    obj = grid(4)
    obj.modifiers.new("Twist", "SIMPLE_DEFORM")
    obj.modifiers.new("Array", "ARRAY")
    bpy.ops.noiseloom.displace()
    with pytest.raises(RuntimeError, match="Twist modifier would end up after Array"):
        bpy.ops.noiseloom.apply_displacement()


def test_a_boolean_cutter_is_followed(use_recipe):
    recipe = use_recipe({**GENTLE, "octaves": 1})
    cutter, obj = add("cube", size=0.7, location=(0, 0, 1)), add("cube")
    obj.modifiers.new("Boolean", "BOOLEAN").object = cutter
    bpy.ops.noiseloom.displace(strength=0.1, direction="Z")
    cutter.data.transform(Matrix.Scale(1.5, 4))
    cutter.data.update()
    points = shown(obj)[0]
    rest = points - attribute(obj, "noiseloom_height")[:, None] * [0, 0, 1]
    assert (points - rest)[:, 2:] == pytest.approx(0.1 * value(recipe, rest), abs=1e-5)


@pytest.mark.parametrize("shape", ["ico_sphere", "cylinder"])
@pytest.mark.parametrize("order", ["before", "after", "before a subdivision"])
def test_exact_at_rest_and_following_an_armature(use_recipe, order, shape):
    use_recipe(GENTLE)
    plain, obj = add(shape), add(shape)
    armature = None if order == "after" else rig(obj)
    for each in (plain, obj) if "subdivision" in order else ():
        subdivide(each, 2)
    select(obj, plain)
    bpy.ops.noiseloom.displace(strength=0.1)
    armature = armature or rig(obj)
    assert_same(shown(obj), shown(plain))
    pose(armature)
    assert_same(shown(obj), shown(plain), TURN)
    obj.modifiers.remove(obj.modifiers["Armature"])
    assert_same(shown(obj), shown(plain))
    assert len(obj.modifiers) == len(plain.modifiers)


def test_following_a_shape_key(use_recipe):
    use_recipe(GENTLE)
    obj = add("ico_sphere", subdivisions=3)
    bpy.ops.noiseloom.displace()
    at_rest = shown(obj)
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.points.foreach_set("co", (positions(obj.data) @ np.transpose(TURN)).ravel())
    key.value = 0
    assert_same(shown(obj), at_rest)
    key.value = 1
    assert_same(shown(obj), at_rest, TURN)


def test_normals_follow_a_bend(use_recipe):
    use_recipe({**GENTLE, "octaves": 1})
    obj = grid(128)
    bpy.ops.noiseloom.displace(strength=0.1)
    bend = obj.modifiers.new("Bend", "SIMPLE_DEFORM")
    bend.deform_method, bend.deform_axis, bend.angle = "TWIST", "X", 1.0
    exact = shown(obj)[1]
    obj.noiseloom.use_normals = False
    obj.data.shade_smooth()
    assert np.median(degrees(exact, shown(obj)[1])) < 0.05


@pytest.mark.parametrize("with_subdivision", [False, True])
@pytest.mark.parametrize("linked", [False, True])
def test_duplicates_can_have_their_own_noise(use_recipe, linked, with_subdivision):
    first = use_recipe({**GENTLE, "octaves": 1})
    obj = grid(8)
    if with_subdivision:
        subdivide(obj, 1)
    bpy.ops.noiseloom.displace(strength=1)
    bpy.ops.object.duplicate(linked=linked)
    twin = bpy.context.active_object
    second = use_recipe({**GENTLE, "octaves": 1, "seed": 99})
    bpy.ops.noiseloom.displace(strength=1)
    assert (twin.data == obj.data) == linked
    for each, recipe in ((obj, first), (twin, second)):
        points = shown(each)[0]
        assert points[:, 2:] == pytest.approx(value(recipe, points * [1, 1, 0]), abs=1e-5)
    before = shown(obj)
    bpy.ops.noiseloom.remove_displacement()
    assert_same(shown(obj), before)
    assert not shown(twin)[0][:, 2].any()


def test_uvs_materials_and_later_modifiers_keep_working(use_recipe):
    use_recipe(GENTLE)
    obj = grid(8)
    obj.data.materials.append(bpy.data.materials.new("Paint"))
    subdivide(obj, 1)
    uvs = array(evaluated(obj).uv_layers[0].uv, width=2)
    bpy.ops.noiseloom.displace()
    mesh = evaluated(obj)
    assert (array(mesh.uv_layers[0].uv, width=2) == uvs).all()
    assert mesh.materials[0].name == "Paint"
    points = positions(mesh)
    obj.modifiers.new("Array", "ARRAY")
    assert shown(obj)[0][len(points) :, 2] == pytest.approx(points[:, 2])
    assert len(modifiers.carriers(obj)) == 1
