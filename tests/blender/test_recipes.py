"""The recipe datablock and its operators."""

import json
import random
from dataclasses import replace

import bpy
import numpy as np
import pytest

import noiseloom
from meshes import grid, shown
from noiseloom import presets
from noiseloom.blender.data import recipes
from noiseloom.blender.ui import preset_gallery
from recipe.strategies import tame_recipe


def active():
    return recipes.read(bpy.context.scene.noiseloom_recipe)


def as_float32(data):
    return json.loads(json.dumps(data), parse_float=lambda text: float(np.float32(text)))


@pytest.mark.parametrize("name", presets.names())
def test_presets_come_back_exactly(name):
    bpy.ops.noiseloom.new_recipe(preset=name)
    assert active() == presets.load(name)


@pytest.mark.parametrize("seed", range(20))
def test_any_recipe_comes_back_at_float32_precision(tmp_path, seed):
    recipe = replace(tame_recipe(random.Random(seed)), name='山 "*/\n')
    recipe.save(tmp_path / "in.json")
    bpy.ops.noiseloom.import_recipe(filepath=str(tmp_path / "in.json"))
    bpy.ops.noiseloom.export_recipe(filepath=str(tmp_path / "out.json"))
    back = noiseloom.Recipe.load(tmp_path / "out.json")
    assert noiseloom.Recipe.from_dict(as_float32(back.to_dict())) == noiseloom.Recipe.from_dict(
        as_float32(recipe.to_dict())
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"{", "JSON"),
        (b"\x89PNG\xff", "broken.json"),
        (b'{"layers": [{"octaves": 1e9}]}', "layer 1.*octaves"),
        (b'{"version": 99, "layers": [{}]}', "newer"),
    ],
)
def test_a_broken_file_changes_nothing(tmp_path, content, cause):
    bpy.ops.noiseloom.new_recipe()
    if content:
        (tmp_path / "broken.json").write_bytes(content)
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.noiseloom.import_recipe(filepath=str(tmp_path / "broken.json"))
    assert len(bpy.data.textures) == 1
    assert active() == presets.load(presets.DEFAULT)


def test_a_recipe_that_is_no_longer_active_is_still_saved(use_recipe, tmp_path):
    first = use_recipe({"seed": 1}, name="First")
    use_recipe({"seed": 2})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "file.blend"))
    bpy.ops.wm.revert_mainfile()
    assert recipes.read(bpy.data.textures["First"]) == first


def test_a_recipe_from_a_newer_version_is_refused(use_recipe):
    use_recipe({})
    bpy.context.scene.noiseloom_recipe.noiseloom.version += 1
    grid(2)
    with pytest.raises(RuntimeError, match="newer"):
        bpy.ops.noiseloom.displace()


def test_editing_lists_updates_the_displacement(use_recipe):
    use_recipe({"name": "Base"})
    obj = grid(8)
    bpy.ops.noiseloom.displace()
    edit, heights = bpy.ops.noiseloom.edit_list, [shown(obj)[0]]
    for options in (
        {"list": "LAYERS", "action": "ADD"},
        {"list": "MASKS", "action": "ADD", "kind": "radial"},
        {"list": "SHAPE", "action": "ADD", "kind": "terraces"},
        {"list": "STACK_SHAPE", "action": "ADD", "kind": "power"},
        {"list": "MASKS", "action": "REMOVE"},
    ):
        edit(**options)
        heights.append(shown(obj)[0])
        assert not np.array_equal(*heights[-2:])
    edit(list="LAYERS", action="UP", index=1)
    assert [layer.name for layer in active().layers] == ["Layer 2", "Base"]
    edit(list="LAYERS", action="REMOVE", index=0)
    with pytest.raises(RuntimeError, match="1 to 64"):
        edit(list="LAYERS", action="REMOVE", index=0)


def test_choosing_a_family_fits_the_dimensions(use_recipe):
    use_recipe({"dimensions": 2})
    bpy.context.scene.noiseloom_recipe.noiseloom.layers[0].family = "IMPROVED_PERLIN"
    assert active().layers[0].dimensions == 3


def test_browsing_presets_changes_the_selected_object_and_keeps_only_edited_recipes():
    other, obj = grid(2), grid(2)
    bpy.ops.noiseloom.new_recipe()
    bpy.ops.noiseloom.displace()
    for name in ("rock", "planet"):
        bpy.ops.noiseloom.new_recipe(preset=name)
    assert (obj.noiseloom.strength, obj.noiseloom.side) == (pytest.approx(presets.look("planet").strength), "OUTWARD")
    assert bpy.data.textures[:] == [obj.noiseloom.recipe]
    assert not other.is_property_set("noiseloom")
    bpy.ops.noiseloom.new_seed()
    bpy.ops.noiseloom.new_recipe(preset="rock")
    assert bpy.data.textures.keys() == ["Planet", "Rock"]
    bpy.ops.noiseloom.copy_recipe()
    assert obj.noiseloom.recipe.name == "Rock.001"


def test_own_presets(use_recipe, tmp_path, monkeypatch):
    assert "noiseloom/blender" not in str(preset_gallery.user_folder())
    monkeypatch.setattr(preset_gallery, "user_folder", lambda: tmp_path / "presets")
    recipe = use_recipe({"seed": 41})
    bpy.ops.noiseloom.save_preset(name="../Mein Fels 山")
    (stem,) = preset_gallery.user_presets()
    bpy.ops.noiseloom.new_seed()
    with pytest.raises(RuntimeError, match="already have"):
        bpy.ops.noiseloom.save_preset(name="../Mein Fels 山")
    bpy.ops.noiseloom.new_recipe(preset=stem, is_own=True)
    assert active() == replace(recipe, name="../Mein Fels 山")
    bpy.ops.noiseloom.delete_preset(preset=stem)
    assert not preset_gallery.user_presets()


def test_a_new_layer_mask_reads_another_layer_and_follows_its_name(use_recipe):
    use_recipe({"name": "Base"})
    bpy.ops.noiseloom.edit_list(list="LAYERS", action="ADD")
    bpy.ops.noiseloom.edit_list(list="MASKS", action="ADD", kind="layer")
    assert active().layers[1].masks[0].layer == "Base"
    bpy.context.scene.noiseloom_recipe.noiseloom.layers[0].name = "Hills"
    assert active().layers[1].masks[0].layer == "Hills"
