"""Writing files from Blender."""

import bpy
import numpy as np
import pytest

from image_files import read
from noiseloom.cli import main

LAYER = {"family": "perlin", "dimensions": 4, "frequency": 2, "octaves": 3}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("panel", "options"),
    [
        ({"engine": "UNREAL", "tiles_x": 2}, "--engine unreal --size 127 --tiles-x 2 -o {}/recipe.png"),
        ({"engine": "UNITY"}, "--engine unity --size 33 -o {}/recipe.raw"),
        ({"file_format": "EXR", "frame_count": 3}, "--size 40 --frame-count 3 -o {}/recipe.exr"),
    ],
)
def test_the_panel_writes_the_same_bytes_as_the_command_line(use_recipe, tmp_path, panel, options):
    use_recipe(LAYER, loop=1)
    for name in ("panel", "command"):
        (tmp_path / name).mkdir()
    chosen = bpy.context.scene.noiseloom_bake
    for key, value in {"width": 40, "height": 40, "filepath": "//panel/", **panel}.items():
        setattr(chosen, key, value)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert bpy.ops.noiseloom.export_maps() == {"FINISHED"}
    words = [word.format(tmp_path / "command") for word in options.split()]
    assert main(["bake", str(tmp_path / "recipe.json"), "--maps", "height", "normal", *words]) == 0
    assert len(contents(tmp_path / "panel")) >= 3
    assert contents(tmp_path / "panel") == contents(tmp_path / "command")


def test_an_engine_as_an_argument_brings_its_settings(use_recipe, tmp_path):
    use_recipe(LAYER)
    bpy.ops.noiseloom.export_maps(filepath=str(tmp_path / "land"), engine="UNITY", width=65, maps={"HEIGHT"})
    assert (tmp_path / "land.raw").stat().st_size == 65 * 65 * 2


def test_four_recipes_are_packed(use_recipe, tmp_path):
    scene, others = bpy.context.scene, []
    for seed in range(4):
        use_recipe(LAYER | {"seed": seed})
        others.append(scene.noiseloom_recipe)
        bpy.ops.noiseloom.export_maps(filepath=str(tmp_path / f"{seed}.png"), width=8, height=8, maps={"HEIGHT"})
    for color, texture in zip(("red", "green", "blue", "alpha"), others, strict=True):
        setattr(scene.noiseloom_recipe.noiseloom_look, f"pack_{color}_recipe", texture)
    bpy.ops.noiseloom.export_maps(filepath=str(tmp_path / "all.png"), width=8, height=8, maps={"PACKED"})
    expected = np.dstack([read(tmp_path / f"{seed}.png") for seed in range(4)])
    np.testing.assert_array_equal(read(tmp_path / "all.png"), expected)


def test_files_are_named_after_the_recipe_in_any_script(use_recipe, tmp_path):
    use_recipe(LAYER)
    for name in ("岩石", "砂漠", "a/b", "Rock.001", ".."):
        bpy.context.scene.noiseloom_recipe.name = name
        bpy.ops.noiseloom.export_maps(filepath=str(tmp_path), width=3, height=1, maps={"HEIGHT"})
    assert {path.stem for path in tmp_path.glob("*.png")} == {"岩石", "砂漠", "a_b", "Rock.001", "__"}


def test_refusals(use_recipe, tmp_path):
    with pytest.raises(RuntimeError, match="no active recipe"):
        bpy.ops.noiseloom.export_maps()
    use_recipe(LAYER)
    with pytest.raises(RuntimeError, match="Choose a path"):
        bpy.ops.noiseloom.export_maps()
    (tmp_path / "a_normal.png").write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(RuntimeError, match=r"a_normal\.png exists"):
        bpy.ops.noiseloom.export_maps(filepath=str(tmp_path / "a.png"), width=8, height=8)
    assert contents(tmp_path) == before


def test_presets_are_packed_as_on_the_command_line(tmp_path):
    names = ["clouds", "marble", "cobbles", "dissolve"]
    bpy.ops.noiseloom.new_recipe(preset="clouds")
    for color, name in zip(("red", "green", "blue", "alpha"), names, strict=True):
        bpy.ops.noiseloom.pack_preset(channel=f"pack_{color}", preset=name)
    bpy.ops.noiseloom.export_maps(filepath=str(tmp_path / "panel.png"), width=8, height=8, maps={"PACKED"})
    assert main(["bake", "clouds", "-o", str(tmp_path / "command.png"), "--size", "8", "--pack-recipes", *names]) == 0
    np.testing.assert_array_equal(read(tmp_path / "panel.png"), read(tmp_path / "command.png"))
