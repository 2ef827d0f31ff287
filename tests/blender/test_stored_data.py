"""Files saved by each released version open whole, with the same noise."""

import json
import runpy
from pathlib import Path

import bpy
import numpy as np
import pytest

import noiseloom
from meshes import degrees, select, shown
from noiseloom.blender import registration
from noiseloom.blender.data import recipes

VERSIONS = sorted((Path(__file__).parent / "fixtures").glob("version*"))
stored_properties = runpy.run_path(Path(__file__).parents[2] / "scripts" / "stored_properties.py")["stored_properties"]
MIGRATED = {"Image.noiseloom.bakes", "Image.noiseloom.packed_version"}  # The checksums tell all that these did.


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_names_numbers_and_defaults_are_unchanged(folder):
    saved, now = json.loads((folder / "properties.json").read_text()), stored_properties()
    saved = {path: facts for path, facts in saved.items() if path not in MIGRATED}
    assert {path: now.get(path) for path in saved} == saved


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_the_file_holds_what_this_version_computes(folder):
    noiseloom.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(folder / "scene.blend"))
    objects = bpy.context.scene.objects[:]
    saved = [shown(obj) for obj in objects]
    heights = np.array(next(image for image in bpy.data.images if "Height" in image.name).pixels)
    noiseloom.register()
    assert recipes.read(bpy.context.scene.noiseloom_recipe) == noiseloom.Recipe.load(folder / "recipe.json")
    for obj, (points, normals) in zip(objects, saved, strict=True):
        obj.noiseloom.strength *= 2
        assert np.abs(shown(obj)[0] - points).max() > 0.01
        obj.noiseloom.strength /= 2
        assert np.abs(shown(obj)[0] - points).max() < 1e-4
        assert np.median(degrees(shown(obj)[1], normals)) < 0.01
    select(objects[0])
    bpy.data.batch_remove(bpy.data.images[:])
    bpy.ops.noiseloom.bake(width=16, height=16)
    assert np.abs(next(image for image in bpy.data.images if "Height" in image.name).pixels - heights).max() < 1e-4


def test_every_property_has_a_label_and_a_tooltip():
    classes = [cls for module in registration.MODULES for cls in getattr(module, "CLASSES", ())]
    declared = [(cls, key, p) for cls in classes for key, p in vars(cls).get("__annotations__", {}).items()]
    declared = [
        entry for entry in declared if getattr(entry[2], "function", None) not in (None, bpy.props.CollectionProperty)
    ]
    visible = [(cls, key, p) for cls, key, p in declared if "HIDDEN" not in p.keywords.get("options", ())]
    assert len(visible) > 100
    assert not [
        (cls.__name__, key) for cls, key, p in visible if not (p.keywords.get("name") and p.keywords.get("description"))
    ]
    assert not [cls.__name__ for cls in classes if issubclass(cls, bpy.types.Operator) and not cls.__doc__]
