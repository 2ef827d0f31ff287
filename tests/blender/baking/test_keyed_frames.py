"""Sequences and flipbooks of a recipe that has keyframes or drivers."""

import bpy
import numpy as np
import pytest

from baked_scenes import first_layer, pixels
from image_files import read

SIZE = {"width": 8, "height": 8}
FRAMES = (1, 7, 13, 19)  # four in a second


def key(owner, name, first, last):
    for frame, value in ((1, first), (25, last)):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def key_a_layer(texture):
    key(first_layer(), "frequency", 1, 5)


def drive_a_layer(texture):
    first_layer().driver_add("offset", 0).driver.expression = "frame / 10"


def key_the_look(texture):
    key(texture.noiseloom_look, "threshold", -0.2, 0.2)
    key(texture.noiseloom_look, "high", 1, 0.5)


def key_the_time(texture):
    texture.noiseloom.use_scene_time = False
    key(texture.noiseloom, "time", 0, 3)


def key_a_packed_twin(texture):
    twin = texture.noiseloom_look.pack_green_recipe = texture.copy()
    key(twin.noiseloom.layers[0], "frequency", 2, 5)


@pytest.fixture
def texture(use_recipe):
    use_recipe({"dimensions": 4, "frequency": 2}, name="Noise")
    bpy.context.scene.noiseloom_recipe.noiseloom_look.range = "GIVEN"
    return bpy.context.scene.noiseloom_recipe


@pytest.mark.parametrize("animate", [key_a_layer, drive_a_layer, key_the_look, key_the_time, key_a_packed_twin])
def test_each_file_is_what_the_scene_shows_at_its_frame(texture, tmp_path, animate):
    scene, options = bpy.context.scene, {"maps": {"PACKED"}, "overwrite": True, **SIZE}
    animate(texture)
    scene.frame_set(10)
    before = first_layer().frequency
    bpy.ops.noiseloom.export_maps(filepath=str(tmp_path / "all.png"), frame_count=4, **options)
    assert (scene.frame_current, first_layer().frequency, len(bpy.data.scenes)) == (10, before, 1)
    for number, frame in enumerate(FRAMES):
        scene.frame_set(frame)
        bpy.ops.noiseloom.export_maps(filepath=str(tmp_path / "one.png"), **options)
        np.testing.assert_array_equal(read(tmp_path / f"all_{number:04}.png"), read(tmp_path / "one.png"))


def test_frames_share_a_range_that_holds_them_all(use_recipe, tmp_path, capfd):
    use_recipe({"frequency": 2})
    key(first_layer(), "amplitude", 0.1, 9)
    bpy.ops.noiseloom.export_maps(filepath=str(tmp_path / "a.png"), frame_count=4, maps={"HEIGHT"}, **SIZE)
    assert np.ptp(read(tmp_path / "a_0003.png")) > 20 * float(np.ptp(read(tmp_path / "a_0000.png")))
    assert "Warning" not in capfd.readouterr().out


@pytest.mark.parametrize("catch_up", ["update", "save"])
def test_a_flipbook_follows_the_keyframes_and_not_the_playhead(texture, tmp_path, catch_up):
    def assert_shows_the_frames():
        for frame, cell in zip(FRAMES, np.split(pixels("Noise Height"), 4, axis=1), strict=True):
            bpy.context.scene.frame_set(frame)
            bpy.ops.noiseloom.export_maps(filepath=str(tmp_path / "a.exr"), maps={"HEIGHT"}, overwrite=True, **SIZE)
            np.testing.assert_allclose(cell[::-1, :, 0], np.squeeze(read(tmp_path / "a.exr")), atol=1e-6)

    key_a_layer(texture)
    bpy.ops.noiseloom.bake(frame_count=4, flipbook=True, columns=4, maps={"HEIGHT"}, **SIZE)
    assert_shows_the_frames()
    key(first_layer(), "frequency", 3, 1)
    if catch_up == "save":
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    else:
        bpy.context.view_layer.update()
    before_any_frame_change = pixels("Noise Height").copy()
    assert_shows_the_frames()
    np.testing.assert_array_equal(pixels("Noise Height"), before_any_frame_change)
    assert len(bpy.data.scenes) == 1
