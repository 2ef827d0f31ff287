"""Presets, recipes and baked areas that match an object of any size."""

import bpy
import numpy as np
import pytest

from baked_scenes import look_down, pixels, render
from meshes import add, attribute, grid, select
from noiseloom import presets
from noiseloom.blender.data import recipes
from noiseloom.imaging import ramps


def heights(obj):
    return attribute(obj, "noiseloom_height")


def mesa(size):
    obj = grid(16, size=size)
    bpy.ops.noiseloom.new_recipe(preset="mesa")
    bpy.ops.noiseloom.displace()
    return obj


def ground(obj):
    return [stop.color[:3] for stop in obj.active_material.node_tree.nodes["Ground"].color_ramp.elements]


def test_a_preset_and_what_is_added_to_it_grow_to_the_terrain():
    found = []
    for size in (2, 256):
        bpy.ops.noiseloom.add_terrain(resolution=24, size=size)
        for preset in ("dunes", "volcano"):
            bpy.ops.noiseloom.new_recipe(preset=preset)
        for name, kind in (("LAYERS", ""), ("SHAPE", "bands"), ("MASKS", "radial")):
            bpy.ops.noiseloom.edit_list(list=name, action="ADD", kind=kind)
        found.append(heights(bpy.context.object) / size)
    assert np.ptp(found[0]) > 0.05
    np.testing.assert_allclose(*found, atol=1e-4)


def test_the_material_renders_in_the_new_presets_colors():
    bpy.ops.noiseloom.add_terrain(resolution=24)
    look_down(1.9, 8)
    bpy.ops.noiseloom.new_recipe(preset="dunes")
    red, _, blue = render().transpose(2, 0, 1)
    assert (red > 1.5 * blue).all()
    bpy.ops.noiseloom.new_recipe(preset="islands")
    red, _, blue = render()[0, 0]
    assert blue > 2 * red


def test_other_objects_and_the_users_own_colors_are_left_alone():
    bpy.ops.noiseloom.add_terrain(resolution=4, count=2)
    first, second = bpy.data.objects
    before = ground(second)
    bpy.ops.noiseloom.new_recipe(preset="canyon")
    assert ground(second) == before
    np.testing.assert_allclose(ground(first), np.array(ramps.parse(presets.look("canyon").colors.split()))[:, 1:], 1e-5)
    first.active_material.node_tree.nodes["Ground"].color_ramp.elements[0].color = 1, 0, 1, 1
    chosen = ground(first)
    bpy.ops.noiseloom.new_recipe(preset="dunes")
    assert ground(first) == chosen


def test_a_fitted_recipe_looks_the_same_at_any_size_however_often_it_is_fitted():
    found = []
    for size in (2, 64):
        obj = mesa(size)
        obj.select_set(False)  # the panel still shows it
        for _ in range(2):
            bpy.ops.noiseloom.fit_recipe()
        found.append(heights(obj) / size)
    assert np.ptp(found[0]) > 0.05
    np.testing.assert_allclose(*found, atol=1e-4)
    select(grid(2))
    with pytest.raises(RuntimeError, match="that the active recipe displaces"):
        bpy.ops.noiseloom.fit_recipe()


def test_keyframes_are_fitted_too_and_so_are_settings_that_are_off():
    found = []
    for size in (2, 64):
        obj = mesa(size)
        recipe = obj.noiseloom.recipe
        layer, last = recipe.noiseloom.layers[0], recipe.noiseloom.layers[-1]
        layer.dimensions, last.use_warp, last.warp.strength = 4, False, 0.75
        for frame, offset, frequency, strength in ((1, (0, 0, 0, 0), 1, 0), (9, (1, 2, 3, 4), 2, 0.5)):
            layer.offset, layer.frequency, obj.noiseloom.strength = offset, frequency, strength
            for owner, key in ((layer, "offset"), (layer, "frequency"), (obj.noiseloom, "strength")):
                owner.keyframe_insert(key, frame=frame)
        bpy.context.scene.frame_set(1)
        twin = recipe.copy()
        twin.animation_data.action = shared = recipe.animation_data.action
        bpy.ops.noiseloom.fit_recipe()
        assert twin.animation_data.action == shared
        assert (recipe.animation_data.action == shared) == (size == 2)
        assert (last.use_warp, last.warp.strength) == (False, 0.75 * size / 2)
        bpy.context.scene.frame_set(6)
        found.append(heights(obj) / size)
    assert np.ptp(found[0]) > 0.05
    np.testing.assert_allclose(*found, atol=1e-4)


def test_a_tweaked_strip_is_refused_before_anything_is_fitted():
    obj = grid(2, size=20)
    bpy.ops.noiseloom.displace()
    obj.noiseloom.keyframe_insert("strength")
    animation, before = obj.animation_data, recipes.read(obj.noiseloom.recipe)
    track = animation.nla_tracks.active = animation.nla_tracks.new()
    track.strips.new("Strip", 1, animation.action).select = True
    animation.action, animation.use_tweak_mode = None, True
    with pytest.raises(RuntimeError, match="Stop tweaking"):
        bpy.ops.noiseloom.fit_recipe()
    assert (recipes.read(obj.noiseloom.recipe), obj.noiseloom.recipe.noiseloom.preset_scale) == (before, 1)


@pytest.mark.parametrize("space", ["LOCAL", "WORLD", "UV"])
def test_a_fitted_area_bakes_the_heights_of_the_mesh(space):
    bpy.ops.noiseloom.add_terrain(resolution=16, size=50)
    obj = bpy.context.object
    obj.location, obj.noiseloom.space, obj.noiseloom.detail, obj.noiseloom.strength = (9, 3, 2), space, "ALL", 4
    bpy.ops.noiseloom.fit_area()
    bpy.ops.noiseloom.bake(width=17, height=17, sampling="CORNER", fade=False, maps={"HEIGHT"})
    baked = pixels("Terrain Height")[..., 0] * obj.noiseloom.recipe.noiseloom_look.strength
    np.testing.assert_allclose(baked.ravel(), heights(obj), atol=1e-3)


def test_a_fitted_sphere_is_the_objects():
    add("uv_sphere", radius=7)
    bpy.ops.noiseloom.displace()
    chosen = bpy.context.scene.noiseloom_bake
    chosen.domain, chosen.origin = "SPHERE", (1, 2, 3)
    bpy.ops.noiseloom.fit_area()
    assert (chosen.radius, *chosen.origin) == pytest.approx((7, 0, 0, 0), abs=1e-4)


@pytest.mark.parametrize(("preset", "corner"), [("fire", (-1, -1, 0)), ("cobbles", (0, 0, 0))])
def test_with_no_object_the_area_is_the_thumbnails(preset, corner):
    bpy.ops.noiseloom.new_recipe(preset=preset)
    bpy.ops.noiseloom.fit_area()
    chosen = bpy.context.scene.noiseloom_bake
    assert (chosen.origin[:], chosen.extent[:]) == (corner, (2, 2, 0))
