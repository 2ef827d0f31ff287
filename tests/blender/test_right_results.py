"""Results stay right through what people do next in Blender."""

import re

import bpy
import numpy as np
import pytest

from baked_scenes import first_layer, look_down, pixels, render
from meshes import GENTLE, add, array, degrees, evaluated, grid, select, shading_errors, shown, value
from users_work import material, reopen

ops = bpy.ops.noiseloom
MOVING = {**GENTLE, "octaves": 1, "evolve": 3}
DETAILED = {**GENTLE, "octaves": 6}


def rendered_tilt(obj):
    """The mean angle from the vertical of the normals that its shader gets."""
    tree = obj.active_material.node_tree
    shader, normal = tree.nodes["Principled BSDF"], tree.nodes.new("ShaderNodeNewGeometry").outputs["Normal"]
    output = tree.nodes["Material Output"].inputs[0]
    tree.links.new(next((link.from_socket for link in shader.inputs["Normal"].links), normal), output)
    return np.degrees(np.arccos(render()[..., 2].clip(-1, 1))).mean()


@pytest.mark.parametrize("maps", [{"HEIGHT", "NORMAL"}, {"HEIGHT"}])
@pytest.mark.parametrize("how", ["default", "fitted", "applied", "through UVs"])
def test_baked_maps_do_not_add_the_relief_twice(how, maps):
    ops.add_terrain(resolution=96, size=8)
    obj = bpy.context.object
    look_down(6, 48)
    before = rendered_tilt(obj)
    if how == "fitted":
        ops.fit_area()
    ops.bake(width=96, height=96, maps=maps, domain="SURFACE" if how == "through UVs" else "PLANE")
    if how == "applied":
        ops.apply_displacement()
    ops.create_material()
    assert rendered_tilt(obj) == pytest.approx(before, abs=1.5)


def test_a_material_gives_up_its_relief_while_the_same_recipe_displaces_the_mesh(use_recipe):
    use_recipe(GENTLE)
    other, obj = grid(2), grid(2)
    ops.bake(width=8, height=8)
    ops.create_material()
    other.active_material = obj.active_material

    def have_relief():
        return [o.active_material.node_tree.nodes["Principled BSDF"].inputs["Normal"].is_linked for o in (obj, other)]

    ops.displace()
    assert have_relief() == [False, True]
    ops.remove_displacement()
    assert have_relief() == [True, True]


def test_the_detail_map_comes_and_goes_with_the_displacement(use_recipe):
    use_recipe(DETAILED)
    obj = grid(4)
    ops.displace()
    ops.bake_detail(width=8, height=8)
    normal = obj.active_material.node_tree.nodes["Principled BSDF"].inputs["Normal"]
    ops.remove_displacement()
    assert not normal.is_linked
    ops.displace()
    assert normal.is_linked


def test_a_file_saved_in_sculpt_mode_renders_its_animation(use_recipe, rendered, tmp_path):
    recipe = use_recipe(MOVING)
    grid(8)
    ops.displace(strength=1)
    bpy.ops.object.mode_set(mode="SCULPT")
    reopen(tmp_path / "a.blend")
    assert bpy.context.object.mode == "SCULPT"
    for frame in (7, 13):
        points = rendered(bpy.context.object, frame)
        at = np.column_stack([points[:, :2], np.zeros(len(points)), np.full(len(points), (frame - 1) / 24)])
        assert points[:, 2:] == pytest.approx(value(recipe, at), abs=1e-5)


@pytest.mark.parametrize("kind", ["PARTICLE_SYSTEM", "CLOTH", "SOFT_BODY"])
def test_a_simulation_goes_on_while_the_displacement_moves(use_recipe, kind):
    use_recipe(MOVING)
    falls = []
    for is_ours in (False, True):
        bpy.context.scene.frame_set(1)
        obj = grid(4)
        if is_ours:
            ops.displace(strength=0.01)
        else:
            obj.modifiers.new("Wave", "WAVE").height = 0.01
        simulation = obj.modifiers.new("Simulation", kind)
        if kind == "SOFT_BODY":
            simulation.settings.use_goal = False
        for system in obj.particle_systems:
            system.settings.frame_end, system.settings.count = 1, 20
        for frame in range(1, 21):
            bpy.context.scene.frame_set(frame)
        systems = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).particle_systems
        falls.append((array(systems[0].particles, "location") if systems else shown(obj)[0])[:, 2].mean())
    assert falls[0] < -1
    assert falls[1] == pytest.approx(falls[0], rel=0.1)


@pytest.mark.parametrize(
    "change", [lambda: ops.new_recipe(preset="dunes"), lambda: (ops.copy_recipe(), ops.new_seed())]
)
def test_the_detail_map_follows_the_object_to_another_recipe(change):
    ops.add_terrain(resolution=16, size=40)
    ops.bake_detail(width=32, height=32)
    (node,) = (node for node in bpy.context.object.active_material.node_tree.nodes if node.type == "TEX_IMAGE")
    before = pixels(node.image)
    change()
    followed = pixels(node.image)
    ops.bake_detail(width=32, height=32)
    assert np.abs(followed - before).mean() > 0.01
    np.testing.assert_array_equal(followed, pixels(node.image))
    assert len(bpy.data.images) == 1


def heights_at(obj, moments):
    found = []
    for moment in moments:
        bpy.context.scene.frame_set(int(moment), subframe=moment % 1)
        found.append(shown(obj)[0][:, 2])
    return np.array(found)


@pytest.mark.parametrize("stretch", [50, 100, 200])
def test_a_baked_animation_is_as_live_under_time_stretching_and_between_frames(use_recipe, stretch):
    use_recipe({**MOVING, "evolve": 0.5})
    obj, settings = grid(8), bpy.context.scene.render
    settings.frame_map_new, settings.use_motion_blur = stretch, True
    ops.displace(strength=1)
    frames, between = [1, 24, 48], [0.75, 23.75, 24.25, 48.25]
    live = heights_at(obj, frames), heights_at(obj, between)
    ops.bake_animation(frame_end=48)
    np.testing.assert_allclose(heights_at(obj, frames), live[0], atol=1e-5)
    assert np.abs(heights_at(obj, between) - live[1]).max() < 0.1 * np.abs(live[1][1] - live[1][2]).max()


@pytest.mark.parametrize("is_posed", [False, True])
def test_a_baked_animation_keeps_its_creases_and_the_renders_level(use_recipe, rendered, is_posed):
    use_recipe(MOVING)
    obj = add("cube")
    if is_posed:
        obj.modifiers.new("Twist", "SIMPLE_DEFORM")
    obj.modifiers.new("Finer", "SUBSURF").subdivision_type = "SIMPLE"
    ops.displace()
    bpy.context.scene.frame_set(3)
    normals, in_render = array(evaluated(obj).corner_normals), rendered(obj)
    select(obj)
    ops.bake_animation(frame_end=5)
    assert degrees(array(evaluated(obj).corner_normals), normals).max() < 0.01
    np.testing.assert_allclose(rendered(obj), in_render, atol=1e-6)


def key(owner, name, first, last, index=-1):
    for frame, setting in ((1, first), (3, last)):
        setattr(owner, name, setting)
        owner.keyframe_insert(name, frame=frame, index=index)


def keyed_array(obj):
    key(obj.modifiers.new("Array", "ARRAY"), "count", 1, 3)
    obj.modifiers.move(1, 0)


def moving_twin(obj):
    obj.noiseloom.space = "WORLD"
    bpy.context.collection.objects.link(obj.copy())
    bpy.context.view_layer.update()


def keyed_shape(obj):
    obj.shape_key_add()
    shape = obj.shape_key_add()
    shape.points[0].co.x -= 5
    key(shape, "value", 0, 1)


@pytest.mark.parametrize("set_up", [keyed_array, moving_twin, keyed_shape])
def test_a_rendered_animation_keeps_the_users_keyframes(use_recipe, rendered_frames, set_up):
    use_recipe(MOVING)
    obj = grid(4, size=6)
    ops.displace()
    set_up(obj)
    key(obj, "location", (0, 0, 0), (3, 0, 0))
    expected = []
    for frame in (3, 2, 1):
        bpy.context.scene.frame_set(frame)
        expected.insert(0, shown(obj)[0] + obj.location)
    for found, wanted in zip(rendered_frames(obj, 3), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-5)


def test_a_rigid_body_cache_outlasts_a_moving_floor(use_recipe):
    use_recipe(MOVING)
    grid(4, size=30)
    ops.displace()
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    cube, played = add("cube", location=(0, 0, 20)), {}
    bpy.ops.rigidbody.object_add()
    for frame in (*range(1, 21), 10, 11, 15):
        bpy.context.scene.frame_set(frame)
        assert cube.matrix_world.translation.z == played.setdefault(frame, cube.matrix_world.translation.z)
    assert played[15] < played[11] < 20


def test_the_detail_map_of_a_baked_animation_moves_as_when_live(use_recipe):
    use_recipe({**DETAILED, "evolve": 3})
    grid(8)
    ops.displace()
    ops.bake_detail(width=16, height=16)
    bpy.context.scene.frame_set(4)
    live = pixels("Grid Normal")
    ops.bake_animation(frame_end=5)
    for frame in (1, 4):
        bpy.context.scene.frame_set(frame)
    np.testing.assert_allclose(pixels("Grid Normal"), live, atol=1e-5)


def test_the_detail_map_of_an_instanced_object_follows(use_recipe):
    use_recipe(DETAILED)
    obj, collection = grid(8), bpy.data.collections.new("Rocks")
    ops.displace()
    ops.bake_detail(width=16, height=16)
    before = pixels("Grid Normal")
    collection.objects.link(obj)
    bpy.context.scene.collection.objects.unlink(obj)
    bpy.ops.object.collection_instance_add(collection="Rocks")
    ops.new_seed()
    assert np.abs(pixels("Grid Normal") - before).mean() > 0.01


def test_a_duplicate_gets_a_detail_map_of_its_own(use_recipe):
    use_recipe(DETAILED)
    first = grid(8)
    ops.displace()
    for step in (bpy.ops.object.duplicate, lambda: None):
        ops.bake_detail(width=8, height=8)
        step()
    maps = [obj.active_material.node_tree.nodes["Image Texture"].image.name for obj in (first, bpy.context.object)]
    assert maps == ["Grid Normal", "Grid.001 Normal"]


def file_size(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False)
    return path.stat().st_size


@pytest.mark.parametrize("is_subdivided", [False, True])
def test_linked_duplicates_store_equal_results_once(tmp_path, is_subdivided):
    ops.add_rock(resolution=6 - is_subdivided, size=5)
    first = bpy.context.object
    if is_subdivided:
        ops.subdivide()
    one = file_size(tmp_path / "a.blend")
    for _ in range(10):
        bpy.ops.object.duplicate(linked=True)
    ops.new_seed()
    assert file_size(tmp_path / "a.blend") < 1.1 * one
    before = shown(first)[0]
    bpy.context.object.noiseloom.strength = 0
    np.testing.assert_array_equal(shown(first)[0], before)
    assert np.abs(shown(bpy.context.object)[0] - before).max() > 0.1
    assert file_size(tmp_path / "a.blend") < 2.2 * one


def test_twins_in_two_scenes_each_show_their_own_frame(use_recipe, tmp_path):
    use_recipe(MOVING)
    first, second = grid(4), bpy.data.scenes.new("Second")
    ops.displace()
    second.collection.objects.link(first.copy())
    second.frame_current, expected = 20, shown(first)[0]
    reopen(tmp_path / "a.blend", with_addon=False)
    np.testing.assert_array_equal(shown(bpy.data.objects["Grid"])[0], expected)


def test_duplicates_share_their_baked_frames(use_recipe, tmp_path):
    use_recipe(MOVING)
    grid(32)
    ops.displace()
    for _ in range(4):
        bpy.ops.object.duplicate(linked=True)
    bpy.ops.object.select_all(action="SELECT")
    before = file_size(tmp_path / "a.blend")
    ops.bake_animation(frame_end=100)
    assert file_size(tmp_path / "a.blend") - before < 1.1 * 32 * 33**2 * 100


@pytest.mark.parametrize("is_detail", [True, False])
def test_a_deleted_object_does_not_survive_a_purge(use_recipe, is_detail):
    use_recipe(DETAILED)
    grid(4).modifiers.new("Finer", "SUBSURF")
    ops.displace()
    ops.bake_detail(width=8, height=8) if is_detail else ops.bake(width=8, height=8, domain="SURFACE")
    bpy.ops.object.delete()
    bpy.ops.outliner.orphans_purge(do_recursive=True)
    assert (len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.materials)) == (0, 0, 0)
    assert bool(bpy.data.images) != is_detail


def test_the_limit_of_a_baked_animation_is_its_true_size(use_recipe, tmp_path, monkeypatch):
    use_recipe(MOVING)
    obj = add("cube")
    obj.modifiers.new("Finer", "SUBSURF").subdivision_type = "SIMPLE"
    obj.modifiers[0].levels = obj.modifiers[0].render_levels = 5
    ops.displace()
    before = file_size(tmp_path / "a.blend")
    ops.bake_animation(frame_end=50)
    size = file_size(tmp_path / "a.blend") - before
    assert size < 40 * 50 * len(shown(obj)[0])
    ops.free_animation()
    monkeypatch.setattr("noiseloom.blender.tools.animation.MOST_BYTES", 0.98 * size)
    with pytest.raises(RuntimeError, match="bake fewer frames"):
        ops.bake_animation(frame_end=50)


def test_a_longer_bake_has_no_more_to_look_through_in_each_frame(use_recipe):
    """Blender finds attributes and datablocks by going through them all. The benchmark has the times."""
    use_recipe(MOVING)
    grid(2)
    ops.displace()
    counts = []
    for frames in (2, 200):
        ops.bake_animation(frame_end=frames)
        counts.append(sum(1 + len(mesh.attributes) for mesh in bpy.data.meshes))
        ops.free_animation()
    assert counts[0] == counts[1]


COPIES = {
    "copy": lambda: bpy.ops.object.modifier_copy_to_selected(modifier="Noiseloom Displace"),
    "link": lambda: bpy.ops.object.make_links_data(type="MODIFIERS"),
}


@pytest.mark.parametrize(("is_baked", "was_displaced"), [(False, False), (True, False), (False, True)])
@pytest.mark.parametrize("copy", COPIES)
def test_a_copied_modifier_brings_its_recipe_and_settings(use_recipe, copy, is_baked, was_displaced):
    recipe = use_recipe({**GENTLE, "octaves": 1})
    other = grid(5, size=7)
    if was_displaced:
        ops.displace()
    first = grid(8)
    ops.displace(strength=0.7, mid_level=0.2)
    if is_baked:
        ops.bake_animation(frame_end=2)
    use_recipe(GENTLE)
    select(first, other)
    COPIES[copy]()
    points = shown(other)[0]
    assert points[:, 2:] == pytest.approx(0.7 * (value(recipe, points * [1, 1, 0]) - 0.2), abs=1e-5)
    other.noiseloom.strength = 0
    assert not shown(other)[0][:, 2].any()
    assert shown(first)[0][:, 2].any()


def test_a_duplicate_keeps_what_a_script_sets_before_the_next_evaluation(use_recipe):
    use_recipe(GENTLE)
    first = grid(4)
    ops.displace(strength=1)
    twin = first.copy()
    twin.noiseloom.strength = 2
    bpy.context.collection.objects.link(twin)
    np.testing.assert_allclose(shown(twin)[0][:, 2], 2 * shown(first)[0][:, 2], atol=1e-6)


@pytest.mark.parametrize("is_subdivided", [False, True])
def test_a_duplicated_modifier_displaces_twice_and_applies(use_recipe, is_subdivided):
    use_recipe(GENTLE)
    obj = grid(32)
    if is_subdivided:
        obj.modifiers.new("Finer", "SUBSURF").levels = 2
    ops.displace(strength=0.2)
    once = shown(obj)[0]
    bpy.ops.object.modifier_copy(modifier="Noiseloom Displace")
    for step in (bpy.context.view_layer.update, ops.apply_displacement):
        step()
        np.testing.assert_allclose(shown(obj)[0], once * [1, 1, 2], atol=1e-5)
        assert shading_errors(obj).mean() < 8
    assert not obj.modifiers


@pytest.mark.parametrize("with_addon", [True, False])
def test_a_library_override_keeps_its_settings(use_recipe, tmp_path, with_addon):
    use_recipe(GENTLE)
    before = shown(grid(8))[0]
    ops.displace(strength=0.25)
    heights = shown(bpy.context.object)[0][:, 2] - before[:, 2]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=f"{tmp_path / 'library.blend'}/Object/", filename="Grid")
    (linked,) = bpy.context.scene.objects
    linked.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, do_fully_editable=True)
    for collection in linked.users_collection:
        collection.objects.unlink(linked)
    (obj,) = bpy.context.scene.objects
    obj.noiseloom.strength = 1
    reopen(tmp_path / "a.blend", with_addon)
    (obj,) = bpy.context.scene.objects
    assert obj.override_library
    np.testing.assert_allclose(shown(obj)[0][:, 2], 4 * heights, atol=1e-5)


@pytest.mark.parametrize("step", [lambda: None, lambda: ops.bake_animation(frame_end=2), ops.apply_displacement])
def test_usd_gets_only_the_attributes_that_are_meant_for_users(use_recipe, tmp_path, step):
    use_recipe(GENTLE)
    obj = add("cube")
    obj.active_material = material()
    obj.modifiers.new("Finer", "SUBSURF")
    ops.displace()
    obj.modifiers.new("Twist", "SIMPLE_DEFORM")
    step()
    bpy.ops.wm.usd_export(filepath=str(tmp_path / "a.usda"))
    names = set(re.findall(r":_?noiseloom_(\w+)", (tmp_path / "a.usda").read_text()))
    assert {"height", "slope"} <= names <= {"height", "slope", "offset", "normal"}


def test_lock_interface_is_turned_on_once(use_recipe):
    use_recipe(MOVING)
    grid(2)
    ops.displace()
    settings = bpy.context.scene.render
    assert settings.use_lock_interface
    settings.use_lock_interface = False
    first_layer().seed = 1
    bpy.context.scene.frame_set(2)
    assert not settings.use_lock_interface
