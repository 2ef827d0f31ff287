"""Baked images hold the right pixels, and keep them."""

import os
import shutil
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest

import noiseloom
from baked_scenes import first_layer, load_pixels, look_down, pixels
from image_files import read
from noiseloom.imaging.maps import MAPS
from noiseloom.imaging.settings import Look

LAYER = {"family": "perlin", "dimensions": 3, "frequency": 2, "octaves": 2, "amplitude": 3}


def everything():
    return {image.name: pixels(image.name) for image in bpy.data.images if image.type != "RENDER_RESULT"}


def assert_holds(expected):
    found = everything()
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_array_equal(found[name], expected[name], name)


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    noiseloom.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(path))


@pytest.mark.parametrize(("period", "size"), [([0, 0, 0], (1, 1)), ([3, 2, 0], (3, 2))])
def test_height_is_raw_and_normals_are_exact_over_one_period(use_recipe, period, size):
    recipe = use_recipe(LAYER, period=period)
    assert bpy.ops.noiseloom.bake(width=96, height=64) == {"FINISHED"}
    x, y = np.meshgrid((np.arange(96) + 0.5) / 96 * size[0], (np.arange(64) + 0.5) / 64 * size[1])
    values, gradients = noiseloom.sample_gradient(recipe, np.stack([x, y], axis=-1))
    normals = np.dstack([-gradients, np.ones_like(x)])
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    np.testing.assert_allclose(pixels("recipe Height"), np.dstack([values] * 3 + [np.ones_like(x)]), atol=1e-5)
    np.testing.assert_allclose(pixels("recipe Normal")[..., :3], normals / 2 + 0.5, atol=1e-4)
    assert all(image.is_float and image.colorspace_settings.is_data for image in bpy.data.images)


@pytest.mark.parametrize("second_width", [32, 48])
def test_the_latest_bake_survives_reopening_without_the_add_on(use_recipe, tmp_path, second_width):
    use_recipe(LAYER)
    bpy.ops.noiseloom.bake(width=32, height=16)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    first_layer().seed = 5
    bpy.ops.noiseloom.bake(width=second_width, height=16)
    expected = everything()
    assert len(expected) == 2
    assert expected["recipe Height"].min() < 0
    reopen(tmp_path / "a.blend")
    assert_holds(expected)


def test_disabling_the_add_on_before_saving_loses_nothing(use_recipe, tmp_path):
    use_recipe(LAYER)
    bpy.ops.noiseloom.bake(width=32, height=16, maps={name.upper() for name in MAPS}, pack_alpha="BLACK")
    expected = everything()
    assert len(expected) == len(MAPS)
    assert expected["recipe Packed"][..., :3].any()
    noiseloom.unregister()
    reopen(tmp_path / "a.blend")
    assert_holds(expected)


@pytest.mark.parametrize("is_live", [True, False])
def test_undo_and_redo_bring_back_each_bake(use_recipe, tmp_path, is_live):
    use_recipe(LAYER)
    bpy.ops.ed.undo_push()
    states = [{}]
    for seed, width in ((1, 32), (2, 32), (3, 48)):
        first_layer().seed = seed
        bpy.ops.noiseloom.bake(width=width, height=16)
        for image in bpy.data.images:
            image.noiseloom.use_live = is_live
        bpy.ops.ed.undo_push()
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
        states.append(everything())
    for expected in states[-2::-1]:
        bpy.ops.ed.undo()
        assert_holds(expected)
    for expected in states[1:]:
        bpy.ops.ed.redo()
        assert_holds(expected)
    reopen(tmp_path / "a.blend")
    assert_holds(states[-1])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"width": 0}, "'width' must be a whole number from 1 to 32,768, not 0"),
        ({"height": 10**6}, "'height' must be a whole number from 1 to 32,768"),
        ({"width": 30000, "height": 30000}, "at most 100,000,000 pixels"),
        ({"maps": set()}, "No map is chosen"),
        ({"domain": "SURFACE"}, "Select a mesh object"),
        ({"low": 1, "high": 1}, "must differ"),
    ],
)
def test_a_refusal_names_the_cause_and_changes_nothing(use_recipe, arguments, cause):
    use_recipe(LAYER)
    bpy.ops.noiseloom.bake(width=8, height=8)
    expected = everything()
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.noiseloom.bake(**arguments)
    assert_holds(expected)


@pytest.mark.parametrize("value", [-0.25, 0, 0.5, 1.5])
def test_data_is_exact_in_the_file_and_untouched_by_the_view_transform(use_recipe, tmp_path, value):
    use_recipe(LAYER, shape=[{"kind": "remap", "to_low": value, "to_high": value}])
    bpy.context.scene.view_settings.view_transform = "AgX"
    bpy.ops.noiseloom.bake(width=4, height=4)
    bpy.ops.noiseloom.export_maps(filepath=str(tmp_path / "a.png"), width=4, height=4, maps={"HEIGHT"}, low=0, high=1)
    assert np.abs(read(tmp_path / "a.png") - np.clip(value, 0, 1) * 65535).max() <= 0.5
    reopen(tmp_path / "a.blend")
    assert (pixels("recipe Height")[..., :3] == value).all()


def test_a_first_bake_needs_no_recipe_and_a_refused_one_adds_none():
    with pytest.raises(RuntimeError, match="at most"):
        bpy.ops.noiseloom.bake(width=30000, height=30000)
    assert not bpy.data.textures
    bpy.ops.noiseloom.bake(width=8, height=8)
    assert len(everything()) == 2


def test_the_users_own_image_of_the_same_name_is_left_alone(use_recipe):
    use_recipe(LAYER)
    own = bpy.data.images.new("recipe Height", 2, 2)
    bpy.ops.noiseloom.bake(width=8, height=8)
    assert (own.name, own.size[:], len(everything())) == ("recipe Height", (2, 2), 3)


def test_images_follow_the_recipe_and_the_look_unless_frozen(use_recipe):
    recipe = use_recipe(LAYER)
    bpy.ops.noiseloom.bake(width=32, height=32, maps={"HEIGHT", "MASK", "NORMAL"}, threshold=0.5)
    bpy.data.images["recipe Normal"].noiseloom.use_live = False
    frozen = pixels("recipe Normal")
    first_layer().amplitude = 6
    bpy.context.view_layer.update()
    expected = noiseloom.sample_grid(recipe, (32, 32)) * 2
    np.testing.assert_allclose(pixels("recipe Height")[..., 0], expected, atol=1e-5)
    np.testing.assert_array_equal(pixels("recipe Mask")[..., 0], expected > 0.5)
    bpy.context.scene.noiseloom_recipe.noiseloom_look.threshold = -0.5
    bpy.context.view_layer.update()
    np.testing.assert_array_equal(pixels("recipe Mask")[..., 0], expected > -0.5)
    np.testing.assert_array_equal(pixels("recipe Normal"), frozen)


def set_seed(seed):
    first_layer().seed = seed
    bpy.context.view_layer.update()


@pytest.mark.parametrize("name", ["Height", "Color", "Packed"])
@pytest.mark.parametrize("is_reopened", [False, True])
def test_painting_freezes_an_image_until_it_is_made_live_again(use_recipe, tmp_path, name, is_reopened):
    use_recipe(LAYER)
    bpy.ops.noiseloom.bake(width=15, height=7, maps={name.upper(), "SLOPE"})
    for is_painted in (False, True):
        if is_painted:
            bpy.data.images[f"recipe {name}"].pixels[5] = 0
        if is_reopened:
            reopen(tmp_path / "a.blend")
            noiseloom.register()
        before = everything()
        set_seed(1 + is_painted)
        kept = {key for key in before if (pixels(key) == before[key]).all()}
        assert kept == ({f"recipe {name}"} if is_painted else set())
    bpy.data.images[f"recipe {name}"].noiseloom.use_live = True
    bpy.context.view_layer.update()
    followed = everything()
    bpy.ops.noiseloom.bake(width=15, height=7, maps={name.upper()})
    assert_holds(followed)


def test_painting_is_saved_after_the_add_on_was_off(use_recipe, tmp_path):
    use_recipe(LAYER)
    bpy.ops.noiseloom.bake(width=8, height=8)
    noiseloom.unregister()
    noiseloom.register()
    bpy.data.images[0].pixels[0] = 7
    expected = everything()
    reopen(tmp_path / "a.blend")
    assert_holds(expected)


@pytest.mark.parametrize("is_live", [True, False])
@pytest.mark.parametrize("accident", ["reload", "buffers_free", "color space", "copy"])
@pytest.mark.parametrize("was_saved", [True, False])
def test_pixels_that_blender_drops_come_back(use_recipe, tmp_path, accident, is_live, was_saved):
    use_recipe(LAYER)
    bpy.ops.noiseloom.bake(width=8, height=8)
    if was_saved:
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
        set_seed(1)
    image = bpy.data.images[0]
    image.noiseloom.use_live, expected = is_live, pixels(image)
    if accident == "color space":
        image.colorspace_settings.name = "Non-Color"
    else:
        image = getattr(image, accident)() or image
    image.use_fake_user, name = True, image.name
    reopen(tmp_path / "a.blend")
    np.testing.assert_array_equal(pixels(name), expected)


@pytest.mark.parametrize("look", [{}, {"low": -2, "high": 3}, {"range": "MEASURED"}])
def test_a_bump_has_the_true_height_whatever_the_range(use_recipe, look):
    recipe = use_recipe(LAYER)
    bpy.ops.noiseloom.bake(width=8, height=8, maps={"HEIGHT"}, strength=0.2, **look)
    bpy.ops.noiseloom.create_material()
    distance = bpy.data.materials[0].node_tree.nodes["Bump"].inputs["Distance"].default_value
    rise = np.ptp(pixels("recipe Height")[..., 0]) * distance
    assert rise == pytest.approx(0.2 * np.ptp(noiseloom.sample_grid(recipe, (8, 8))), rel=1e-4)


def test_every_setting_of_the_look_reaches_the_live_images(use_recipe):
    use_recipe(LAYER)
    maps, look = {name.upper() for name in MAPS}, bpy.context.scene.noiseloom_recipe.noiseloom_look
    bpy.ops.noiseloom.bake(width=16, height=16, maps=maps, domain="SPHERE")
    for key, parameter in Look.parameters().items():
        if parameter.optional:
            setattr(look, f"use_{key}", True)
        others = [name.upper() for name in getattr(parameter, "choices", ()) if name != parameter.default]
        setattr(look, key, others[-1] if others else getattr(look, key) * 0.7 + 0.05)
        bpy.context.view_layer.update()
        followed = everything()
        bpy.ops.noiseloom.bake(width=16, height=16, maps=maps, domain="SPHERE")
        assert_holds(followed)
        if key == "normal_space":
            look.normal_space = "TANGENT"  # where green matters


def test_the_color_map_follows_blenders_ramp(use_recipe):
    recipe = use_recipe(LAYER)
    bpy.ops.noiseloom.bake(width=16, height=16, maps={"COLOR"})
    default = pixels("recipe Color")
    bpy.ops.noiseloom.add_ramp()
    bpy.context.view_layer.update()
    np.testing.assert_allclose(pixels("recipe Color"), default, atol=1.1 / 255)
    ramp = bpy.context.scene.noiseloom_recipe.color_ramp
    ramp.interpolation, ramp.elements[1].color = "EASE", (0.1, 0.9, 0.3, 1)
    bpy.context.view_layer.update()
    shares = np.interp(noiseloom.sample_grid(recipe, (16, 16)), recipe.bounds(), (0, 1))
    linear = np.array([[ramp.evaluate(share)[:3] for share in row] for row in shares])
    np.testing.assert_allclose(pixels("recipe Color")[..., :3], 1.055 * linear ** (1 / 2.4) - 0.055, atol=1 / 255)


def test_a_broken_recipe_leaves_the_last_pixels(use_recipe, capsys):
    use_recipe(LAYER, period=[1, 1, 0])
    bpy.ops.noiseloom.bake(width=8, height=8)
    expected = everything()
    first_layer().rotation = (0, 0, 0.3)
    bpy.context.view_layer.update()
    assert_holds(expected)
    assert "cannot tile" in capsys.readouterr().err


def test_images_follow_frames_in_any_order_but_a_flipbook_holds_them_all(use_recipe):
    recipe, scene = use_recipe(LAYER | {"dimensions": 4}, loop=2), bpy.context.scene
    bpy.ops.noiseloom.bake(width=16, height=16, maps={"HEIGHT"})
    bpy.ops.noiseloom.bake(width=16, height=16, maps={"SLOPE"}, frame_count=4, flipbook=True)
    book = pixels("recipe Slope")
    for frame in (10, 3, 49):
        scene.frame_set(frame)
        expected = noiseloom.sample_grid(recipe, (16, 16), time=(frame - 1) / 24)
        np.testing.assert_allclose(pixels("recipe Height")[..., 0], expected, atol=1e-5)
    np.testing.assert_array_equal(pixels("recipe Slope"), book)
    bpy.ops.noiseloom.bake(width=16, height=16, maps={"HEIGHT"}, frame_count=4, flipbook=True)
    np.testing.assert_allclose(pixels("recipe Height")[16:, :16, 0], noiseloom.sample_grid(recipe, (16, 16)), atol=1e-5)


def test_a_rendered_animation_shows_each_frames_keyed_values(use_recipe, tmp_path):
    use_recipe(LAYER, shape=[{"kind": "remap", "to_low": 0.2, "to_high": 0.2}])
    scene = bpy.context.scene
    step = scene.noiseloom_recipe.noiseloom.shape[0]
    for frame, value in ((1, 0.2), (2, 0.7)):
        for key in ("to_low", "to_high"):
            setattr(step, key, value)
            step.keyframe_insert(key, frame=frame)
    bpy.ops.mesh.primitive_plane_add()
    bpy.ops.noiseloom.bake(width=4, height=4, maps={"HEIGHT"})
    bpy.ops.noiseloom.create_material()
    tree = bpy.context.object.active_material.node_tree
    tree.links.new(tree.nodes["Image Texture"].outputs[0], tree.nodes["Material Output"].inputs[0])
    look_down(1, 4)
    use_recipe(LAYER)  # the image's recipe need not be the active one
    scene.render.use_persistent_data = bpy.app.version >= (5, 0)
    scene.frame_end, scene.render.filepath = 2, str(tmp_path / "frame")
    bpy.ops.render.render(animation=True)
    assert [load_pixels(path).mean() for path in sorted(tmp_path.glob("frame*"))] == pytest.approx([0.2, 0.7], abs=2e-3)


if executable := os.environ.get("NOISELOOM_BLENDER"):

    def test_in_a_window_a_long_bake_is_canceled_by_esc(built_zips, tmp_path):
        script = shutil.copy(Path(__file__).with_name("window_bake.py"), tmp_path)
        blender = [executable, "--enable-event-simulate", "--python", script, "--", built_zips["portable"]]
        output = subprocess.check_output(
            ["xvfb-run", "-a", "-s", "-screen 0 800x600x24 -ac", *blender],
            env=os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "profile")},
            cwd=tmp_path,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        assert "Traceback" not in output, output
        assert "All steps are done" in output
