"""A file of work that 0.2.0 saved opens whole, looks the same, and is as live as it was."""

import json
from functools import partial
from pathlib import Path

import bpy
import numpy as np
import pytest

import noiseloom
from baked_scenes import pixels
from meshes import array, degrees, evaluated, positions, select
from noiseloom.blender.live import scheduler
from users_work import reopen

FILE = Path(__file__).parent / "fixtures" / "version1" / "work.blend"
LIVE = {"Terrain Height", "Terrain Normal", "Tiled Height", "Waves Mask"}


def meshes():
    return {
        obj.name: (positions(evaluated(obj)), array(evaluated(obj).corner_normals))
        for obj in bpy.data.objects
        if not obj.name.startswith(".")
    }


def images():
    return {image.name: pixels(image) for image in bpy.data.images}


def baked_frames():
    found = []
    for frame in (3, 2, 1):
        bpy.context.scene.frame_set(frame)
        found.append({name: arrays for name, arrays in meshes().items() if name.startswith("Baked")})
    return found


def assert_same_meshes(found, expected):
    assert found.keys() == expected.keys()
    for name, (points, normals) in expected.items():
        np.testing.assert_allclose(found[name][0], points, atol=1e-4, err_msg=name)
        # The normals of a deformed mesh now also follow its stretch.
        assert np.median(degrees(found[name][1], normals)) < (3 if name == "Posed" else 0.01), name


def open_file():
    noiseloom.register()
    bpy.ops.wm.open_mainfile(filepath=str(FILE))


def enable_with_it_open():
    bpy.ops.wm.open_mainfile(filepath=str(FILE))
    noiseloom.register()
    bpy.context.scene.frame_set(1)


def enable_and_undo(pushes):
    bpy.ops.wm.open_mainfile(filepath=str(FILE))
    for _ in range(3):
        bpy.context.view_layer.update()
        bpy.ops.ed.undo_push()
    noiseloom.register()
    bpy.context.scene.frame_set(1)
    for _ in range(pushes):
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()


def append_its_scene():
    bpy.ops.wm.read_homefile(use_empty=True)
    noiseloom.register()
    with bpy.data.libraries.load(str(FILE)) as (source, target):
        target.objects, target.images = [name for name in source.objects if name[0] != "."], source.images
    for obj in target.objects:
        bpy.context.collection.objects.link(obj)
    for image in target.images:
        image.use_fake_user = True
    bpy.context.view_layer.update()


@pytest.mark.parametrize(
    "arrive", [open_file, enable_with_it_open, append_its_scene, *(partial(enable_and_undo, n) for n in range(3))]
)
def test_it_opens_whole(tmp_path, arrive):
    noiseloom.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(FILE))
    saved_meshes, saved_images, saved_frames = meshes(), images(), baked_frames()
    assert (len(saved_meshes), len(saved_images)) == (7, 6)

    def assert_as_saved():
        assert_same_meshes(meshes(), saved_meshes)
        assert images().keys() == saved_images.keys()
        for name, expected in saved_images.items():
            np.testing.assert_allclose(pixels(name), expected, atol=1e-4 * (name in LIVE), err_msg=name)
        for found, expected in zip(baked_frames(), saved_frames, strict=True):
            assert_same_meshes(found, expected)

    arrive()
    assert_as_saved()
    assert not scheduler.problems()
    assert all(json.loads(image.noiseloom.job)["version"] == 2 for image in bpy.data.images)
    reopen(tmp_path / "a.blend", with_addon=False)
    assert_as_saved()
    assert not any(".1" in name for mesh in bpy.data.meshes for name in mesh.attributes.keys())  # noqa: SIM118

    noiseloom.register()
    for texture in bpy.data.textures:
        texture.noiseloom.layers[0].seed += 1
    bpy.context.view_layer.update()
    assert not scheduler.problems()
    assert {name for name, old in saved_images.items() if np.abs(pixels(name) - old).max() > 1e-3} == LIVE
    moved = {name for name, (points, _) in meshes().items() if np.abs(points - saved_meshes[name][0]).max() > 1e-3}
    assert moved == {"Terrain", "Posed", "Shaded", "Tiled"}
    script = bpy.data.objects["Shaded"].active_material.node_tree.nodes["Noiseloom Script"]
    seed = next(socket for socket in script.inputs if socket.name.endswith("Seed"))
    assert seed.default_value == bpy.data.textures["Waves"].noiseloom.layers[0].seed


def test_its_results_can_be_ended():
    open_file()
    select(bpy.data.objects["Baked"], bpy.data.objects["Baked.001"], bpy.data.objects["Posed"])
    bpy.ops.noiseloom.free_animation()
    bpy.ops.noiseloom.apply_displacement()
    assert not [obj for obj in bpy.data.objects if obj.name.startswith(".")]
    assert bpy.data.objects["Applied"].data.attributes["custom_normal"].data_type == "INT16_2D"
