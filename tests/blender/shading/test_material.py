"""The OSL material, rendered by Cycles."""

import tempfile

import bpy
import numpy as np
import pytest

import displaced_sphere as sphere
import noiseloom
from meshes import grid, select
from noiseloom.blender.data import recipes
from noiseloom.blender.live import osl_materials, scheduler
from noiseloom.blender.nodes import osl_coordinates, osl_material, osl_scripts


@pytest.fixture
def scene(use_recipe, tmp_path):
    use_recipe(sphere.LAYER)
    bpy.ops.object.camera_add(location=(0, 0, 9))
    scene = bpy.context.scene
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", sphere.SPAN
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=7, calc_uvs=False)
    bpy.context.object.data.shade_smooth()
    scene.render.resolution_x = scene.render.resolution_y = sphere.SIDE
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(tmp_path / "render.exr")
    return scene


def script():
    return bpy.context.object.active_material.node_tree.nodes[osl_material.SCRIPT]


def layer():
    return bpy.context.scene.noiseloom_recipe.noiseloom.layers[0]


def strengths(*objects):
    bpy.context.view_layer.update()
    return [obj.active_material.node_tree.nodes[osl_coordinates.STRENGTH].outputs[0].default_value for obj in objects]


def emit(output):
    tree = script().id_data
    emission = tree.nodes.new("ShaderNodeEmission")
    tree.links.new(script().outputs[output], emission.inputs["Color"])
    tree.links.new(emission.outputs[0], tree.get_output_node("CYCLES").inputs["Surface"])


def pixels(path):
    return np.reshape(bpy.data.images.load(path).pixels, (sphere.SIDE, sphere.SIDE, 4))[..., :3]


def render(output):
    emit(output)
    bpy.ops.render.render(write_still=True)
    return pixels(bpy.context.scene.render.filepath)


def assert_shows(values, time=0.0):
    recipe = recipes.read(bpy.context.scene.noiseloom_recipe)
    np.testing.assert_allclose(values[..., 0], sphere.expected(0, recipe=recipe, time=time)[0], atol=3e-3)


def test_one_click_wires_color_and_normal(scene):
    bpy.ops.noiseloom.create_osl_material()
    surface = script().id_data.nodes["Principled BSDF"]
    assert surface.inputs["Normal"].links[0].from_socket == script().outputs["Normal"]
    assert surface.inputs["Base Color"].is_linked
    assert {"Seed", "Frequency", "Octaves", "Lacunarity", "Gain", "Amplitude", "Time"} < set(script().inputs.keys())
    assert (scene.render.engine, scene.cycles.shading_system) == ("CYCLES", True)
    assert_shows(render("Value"))


@pytest.mark.parametrize("displaces", [False, True])
def test_the_normal_is_that_of_the_displaced_surface(scene, displaces):
    bpy.ops.noiseloom.create_osl_material(strength=sphere.STRENGTH, use_displacement=displaces)
    values, normals = sphere.expected(is_displaced=displaces)
    np.testing.assert_allclose(render("Value")[..., 0], values, atol=3e-3)
    assert sphere.degrees_between(render("Normal"), normals).max() < 0.3


def test_a_mesh_that_the_recipe_displaced_is_not_displaced_again(scene):
    bpy.ops.noiseloom.displace(strength=sphere.STRENGTH)
    bpy.ops.noiseloom.create_osl_material(use_displacement=True)
    values, normals = sphere.expected()
    np.testing.assert_allclose(render("Value")[..., 0], values, atol=3e-3)
    assert sphere.degrees_between(render("Normal"), normals).max() < 0.5


def test_main_settings_reach_the_sockets_without_compiling(scene, monkeypatch):
    bpy.ops.noiseloom.create_osl_material()
    monkeypatch.setattr(osl_scripts, "compile_node", lambda _: pytest.fail("compiled"))
    layer().seed, layer().frequency, layer().octaves, layer().gain = -(2**31), 0.8, 2.5, 0.3
    bpy.context.view_layer.update()
    assert script().inputs["Frequency"].default_value == pytest.approx(0.8)
    assert_shows(render("Value"))


def test_other_changes_compile_it_again_and_keep_its_links(scene):
    bpy.ops.noiseloom.create_osl_material()
    layer().family = "VALUE"
    bpy.ops.noiseloom.edit_list(list="LAYERS", action="ADD")
    bpy.context.view_layer.update()
    assert script().outputs["Normal"].is_linked
    assert_shows(render("Value"))
    assert len(bpy.data.texts) == 1


def test_a_socket_keeps_the_users_value_until_its_setting_changes(scene):
    bpy.ops.noiseloom.create_osl_material()
    script().inputs["Gain"].default_value = 0.25
    layer().seed = 9
    bpy.context.view_layer.update()
    assert (script().inputs["Gain"].default_value, script().inputs["Seed"].default_value) == (0.25, 9)


def test_keyframes_and_time_reach_a_rendered_frame(scene, tmp_path):
    layer().use_evolve = True
    for frame, frequency in ((1, 1.0), (13, 0.6)):
        layer().frequency = frequency
        layer().keyframe_insert("frequency", frame=frame)
    scene.frame_set(1)
    bpy.ops.noiseloom.create_osl_material()
    emit("Value")
    scene.frame_start, scene.frame_end, scene.render.filepath = 13, 13, str(tmp_path / "frame")
    bpy.ops.render.render(animation=True)
    scene.frame_set(13)
    assert_shows(pixels(str(tmp_path / "frame0013.exr")), time=0.5)


def test_the_users_keyframes_in_the_material_reach_a_rendered_animation(scene, tmp_path):
    layer().use_evolve = True
    bpy.ops.noiseloom.create_osl_material()
    emit("Value")
    strength = script().id_data.nodes["Emission"].inputs["Strength"]
    for frame in (2, 1):
        strength.default_value = frame - 1
        strength.keyframe_insert("default_value", frame=frame)
    scene.frame_end, scene.render.filepath = 2, str(tmp_path / "frame")
    bpy.ops.render.render(animation=True)
    assert_shows(pixels(str(tmp_path / "frame0002.exr")), time=1 / 24)


def test_a_compile_error_is_reported_and_stops_the_old_shader(scene, monkeypatch):
    bpy.ops.noiseloom.create_osl_material()
    kept = bpy.context.object.active_material.noiseloom
    with monkeypatch.context() as patch:
        patch.setattr(osl_materials, "material_script", lambda _: "shader broken() { missing_name = 1; }")
        layer().family = "VALUE"
        bpy.context.view_layer.update()
        assert "missing_name" in kept.fault
        assert np.ptp(render("Value")) == 0
        before = len(bpy.data.materials), len(bpy.data.texts)
        with pytest.raises(RuntimeError, match="missing_name"):
            bpy.ops.noiseloom.create_osl_material()
        assert (len(bpy.data.materials), len(bpy.data.texts)) == before
    layer().seed = 2
    bpy.context.view_layer.update()
    assert not kept.fault
    assert_shows(render("Value"))


def test_a_broken_recipe_stops_the_shader_until_it_is_mended(scene):
    bpy.ops.noiseloom.create_osl_material()
    settings = scene.noiseloom_recipe.noiseloom
    layer().rotation, settings.period = (0, 0, 0.3), (2, 2, 0)
    bpy.context.view_layer.update()
    assert "cannot tile" in scheduler.problem(bpy.context.object.active_material)
    assert not script().bytecode
    layer().rotation, settings.period = (0, 0, 0), (0, 0, 0)
    bpy.context.view_layer.update()
    assert_shows(render("Value"))


def test_it_renders_without_the_add_on(scene, tmp_path):
    bpy.ops.noiseloom.create_osl_material()
    name = bpy.context.object.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    noiseloom.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert bpy.context.object.name == name
    np.testing.assert_allclose(render("Value")[..., 0], sphere.expected(0)[0], atol=3e-3)


@pytest.mark.parametrize("is_new", [True, False])
def test_code_that_the_user_wrote_is_never_overwritten(scene, is_new):
    bpy.ops.noiseloom.create_osl_material()
    code, text = "shader mine(output float Value = 1) {}", bpy.data.texts.new("Mine") if is_new else script().script
    text.from_string(code)
    script().script = text
    layer().family = "VALUE"
    bpy.context.view_layer.update()
    assert (text.as_string(), text.use_fake_user) == (code, True)
    assert_shows(render("Value"))


def test_a_renamed_script_node_still_follows(scene):
    bpy.ops.noiseloom.create_osl_material()
    node = script()
    node.name, layer().family, layer().seed = "Rock", "VALUE", 77
    bpy.context.view_layer.update()
    node.name = osl_material.SCRIPT
    assert node.inputs["Seed"].default_value == 77


def test_the_users_color_range_outlasts_a_compile(scene):
    bpy.ops.noiseloom.create_osl_material()
    low = script().id_data.nodes[osl_material.RANGE].inputs[1]
    low.default_value, layer().offset = -0.25, (1, 0, 0, 0)
    bpy.context.view_layer.update()
    assert low.default_value == -0.25


def test_grease_pencil_keeps_its_material(scene):
    bpy.ops.object.grease_pencil_add(type="STROKE")
    before = bpy.context.object.active_material
    bpy.ops.noiseloom.create_osl_material()
    assert bpy.context.object.active_material == before


def test_it_samples_world_space_where_the_displacement_does(scene):
    bpy.context.object.location.z = 1
    bpy.ops.noiseloom.displace(strength=0, space="WORLD")
    bpy.ops.noiseloom.create_osl_material()
    np.testing.assert_allclose(render("Value")[..., 0], sphere.expected(0, recipe=sphere.RAISED)[0], atol=3e-3)


def test_compiling_leaves_no_temporary_files(scene, tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    scene.render.engine = "CYCLES"
    bpy.ops.noiseloom.create_osl_material()
    bpy.ops.noiseloom.check_parity()
    assert script().bytecode
    assert (list(folder.iterdir()), tempfile.gettempdir()) == ([], str(folder))


def test_it_follows_a_displacement_that_comes_and_goes(scene):
    bpy.ops.noiseloom.create_osl_material(strength=sphere.STRENGTH)
    for is_displaced, change in ((True, bpy.ops.noiseloom.displace), (False, bpy.ops.noiseloom.remove_displacement)):
        change()
        values, normals = sphere.expected(is_displaced=is_displaced)
        np.testing.assert_allclose(render("Value")[..., 0], values, atol=3e-3)
        assert sphere.degrees_between(render("Normal"), normals).max() < 0.5


def test_an_applied_displacement_gets_no_second_relief(scene):
    bpy.ops.noiseloom.create_osl_material(strength=sphere.STRENGTH)
    bpy.ops.noiseloom.displace()
    bpy.ops.noiseloom.apply_displacement()
    assert sphere.degrees_between(render("Normal"), sphere.expected()[1]).max() < 0.5


@pytest.mark.parametrize("space", ["OBJECT", "UV"])
def test_it_takes_the_coordinates_that_the_displacement_is_changed_to(scene, space):
    bpy.ops.object.delete()
    obj, anchor = grid(200), bpy.data.objects.new("Anchor", None)
    scene.collection.objects.link(anchor)
    obj.location.x = 0.2
    bpy.ops.noiseloom.displace()
    bpy.ops.noiseloom.create_osl_material()
    obj.noiseloom.space, obj.noiseloom.space_object = space, anchor
    bpy.context.view_layer.update()
    anchor.location, anchor.rotation_euler, anchor.scale = (1, 2, 3), (0.3, 0.5, 0.7), (1, 2, 0.7)
    values, tree = render("Value"), script().id_data
    heights = tree.nodes.new("ShaderNodeAttribute")
    heights.attribute_name = "noiseloom_height"
    tree.links.new(heights.outputs["Vector"], tree.nodes["Emission"].inputs["Color"])
    bpy.ops.render.render(write_still=True)
    assert np.ptp(values) > 0.1
    np.testing.assert_allclose(values * obj.noiseloom.strength, pixels(scene.render.filepath), atol=1e-3)


def test_an_object_that_is_not_displaced_keeps_its_own_relief(scene):
    first = bpy.context.object
    bpy.ops.noiseloom.create_osl_material(strength=0.25)
    bpy.ops.object.duplicate(linked=True)
    bpy.ops.noiseloom.displace()
    assert strengths(first, bpy.context.object) == [0.25, 0]
    assert len(bpy.data.materials) == 2


def test_the_users_own_coordinates_stay(scene):
    bpy.ops.noiseloom.create_osl_material()
    tree = script().id_data
    own = tree.nodes.new("ShaderNodeTexCoord")
    tree.links.new(own.outputs["Generated"], script().inputs["Vector"])
    bpy.ops.noiseloom.displace()
    assert script().inputs["Vector"].links[0].from_node == own


def test_a_material_of_the_first_release_stays_as_it_was_saved(scene, tmp_path):
    bpy.ops.noiseloom.create_osl_material(strength=0.25)
    del bpy.context.object.active_material.noiseloom["placed"]  # which that release did not store
    bpy.ops.object.duplicate()
    bpy.ops.noiseloom.displace(space="WORLD")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    layer().seed = 9
    bpy.context.view_layer.update()
    assert script().inputs["Seed"].default_value == 9
    assert strengths(bpy.context.object) == [0.25]
    assert (script().inputs["Vector"].is_linked, len(bpy.data.materials)) == (False, 1)


def test_a_linked_twin_gets_its_relief_back(scene):
    first = bpy.context.object
    bpy.ops.noiseloom.create_osl_material(strength=0.25)
    bpy.ops.noiseloom.displace()
    bpy.ops.object.duplicate(linked=True)
    bpy.ops.noiseloom.remove_displacement()
    assert strengths(first, bpy.context.object) == [0, 0.25]


def test_an_applied_mesh_keeps_its_material_when_a_sharer_needs_another(scene):
    first = bpy.context.object
    bpy.ops.noiseloom.create_osl_material(strength=0.25)
    bpy.ops.noiseloom.displace()
    bpy.ops.object.duplicate()
    applied = bpy.context.object
    bpy.ops.noiseloom.apply_displacement()
    assert (strengths(first, applied), len(bpy.data.materials)) == ([0, 0], 1)
    select(first)
    bpy.ops.noiseloom.remove_displacement()
    assert (strengths(first, applied), len(bpy.data.materials)) == ([0.25, 0], 2)


def test_a_mesh_that_takes_another_recipe_gets_no_second_relief(scene):
    bpy.ops.noiseloom.displace()
    bpy.ops.noiseloom.create_osl_material(strength=0.25)
    bpy.ops.noiseloom.copy_recipe()
    assert bpy.context.object.noiseloom.recipe == bpy.context.object.active_material.noiseloom.recipe
    assert (strengths(bpy.context.object), script().inputs["Vector"].is_linked) == ([0], True)
    bpy.ops.noiseloom.remove_displacement()
    assert strengths(bpy.context.object) == [0.25]
