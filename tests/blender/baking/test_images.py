"""Baked images hold the right pixels, and keep them."""

import bpy
import numpy as np
import pytest

import noiseloom

LAYER = {"family": "perlin", "dimensions": 3, "frequency": 2, "octaves": 2, "amplitude": 3}


def pixels(name):
    image = bpy.data.images[name]
    flat = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(flat)
    return flat.reshape(image.size[1], image.size[0], 4)


def everything():
    return {image.name: pixels(image.name) for image in bpy.data.images}


def assert_holds(expected):
    found = everything()
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_array_equal(found[name], expected[name], name)


def layer():
    return bpy.context.scene.noiseloom_recipe.noiseloom.layers[0]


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
    layer().seed = 5
    bpy.ops.noiseloom.bake(width=second_width, height=16)
    expected = everything()
    assert len(expected) == 2
    assert expected["recipe Height"].min() < 0
    reopen(tmp_path / "a.blend")
    assert_holds(expected)


def test_disabling_the_add_on_before_saving_loses_nothing(use_recipe, tmp_path):
    use_recipe(LAYER)
    bpy.ops.noiseloom.bake(width=32, height=16)
    expected = everything()
    noiseloom.unregister()
    reopen(tmp_path / "a.blend")
    assert_holds(expected)


def test_undo_and_redo_bring_back_each_bake(use_recipe, tmp_path):
    use_recipe(LAYER)
    bpy.ops.ed.undo_push()
    states = [{}]
    for seed, width in ((1, 32), (2, 32), (3, 48)):
        layer().seed = seed
        bpy.ops.noiseloom.bake(width=width, height=16)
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
        ({"width": 0}, "'width' must be a whole number from 1 to 32768, not 0"),
        ({"height": 10**6}, "'height' must be a whole number from 1 to 32768, not 1000000"),
        ({"width": 30000, "height": 30000}, "at most 100,000,000 pixels"),
        ({"maps": set()}, "No map is chosen"),
    ],
)
def test_a_refusal_names_the_cause_and_changes_nothing(use_recipe, arguments, cause):
    use_recipe(LAYER)
    bpy.ops.noiseloom.bake(width=8, height=8)
    expected = everything()
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.noiseloom.bake(**arguments)
    assert_holds(expected)
